// Command differential evaluates random expressions, over random pairs of ads,
// here and in HTCondor's library. It narrows each disagreement to the smallest
// parts that disagree, and fails unless those are documented differences.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/exprgen"
	"github.com/symmatch/symmatch/internal/lang/langcase"
	"github.com/symmatch/symmatch/scope"
)

var now = time.Unix(1783286400, 0)

func main() {
	program := flag.String("reference", "bench/reference/reference", "the program that runs HTCondor's library")
	expressions := flag.Int("expressions", 100_000, "how many random expressions")
	regexps := flag.Int("regexps", 50_000, "how many random calls of regexp functions")
	seed := flag.Uint64("seed", 1, "the generator's seed")
	flag.Parse()

	questions := make(chan langcase.Question, 1024)
	go func() {
		defer close(questions)
		g := exprgen.New(*seed)
		for i := range *expressions + *regexps {
			q := langcase.Question{Expr: g.RegexpCall()}
			if i < *expressions {
				q = langcase.Question{Expr: g.Expr(1 + i%4), My: new(g.Ad()), Other: new(g.Ad())}
			}
			questions <- q
		}
	}()
	counts := countVerdicts(*program, questions)
	for _, verdict := range slices.Sorted(maps.Keys(counts)) {
		fmt.Printf("%7d  %s\n", counts[verdict], verdict)
	}
	if counts[unexplained] > 0 {
		os.Exit(1)
	}
}

// countVerdicts runs several copies of the reference, as each side mostly waits for the other.
func countVerdicts(program string, questions <-chan langcase.Question) map[string]int {
	counts := map[string]int{}
	var mutex sync.Mutex
	var judges sync.WaitGroup
	for range 2 * runtime.GOMAXPROCS(0) {
		ref := &reference{program: program}
		// One starts after another, as the first may have to install and compile.
		if err := ref.start(); err != nil {
			log.Fatal(err)
		}
		judges.Go(func() {
			for q := range questions {
				verdict, err := judge(ref, q)
				if err != nil {
					log.Fatal(err)
				}
				mutex.Lock()
				counts[verdict]++
				mutex.Unlock()
			}
			ref.stop()
		})
	}
	judges.Wait()
	return counts
}

const agreed, unexplained = "agree", "UNEXPLAINED"

// judge returns the verdict on a question. outer holds those that it is a part of, as definitions may form a cycle.
func judge(ref *reference, q langcase.Question, outer ...langcase.Question) (string, error) {
	theirs, err := ref.ask(q)
	ours := q.Answer(now)
	if err != nil || ours.Agrees(theirs) {
		return agreed, err
	}
	for _, part := range parts(q) {
		if slices.Contains(outer, part) {
			continue
		}
		if verdict, err := judge(ref, part, append(outer, q)...); err != nil || verdict != agreed {
			return verdict, err
		}
	}
	if difference := documented(q, ours, theirs); difference != "" {
		return "documented: " + difference, nil
	}
	report := fmt.Sprintf("%s\n\tours %s %.500s, theirs %s %.500s\n", q.Expr, ours.Type, ours.Value, theirs.Type, theirs.Value)
	if q.My != nil && reads(q) {
		report += fmt.Sprintf("\tmy %s\n\tother %s\n", *q.My, *q.Other)
	}
	fmt.Print(report)
	return unexplained, nil
}

// parts returns a question for each operand, field and definition that q's expression is made of.
func parts(q langcase.Question) []langcase.Question {
	if q.Answer(now).Type == "syntax" {
		return nil
	}
	e := classad.MustParseExpr(q.Expr)
	var all []langcase.Question
	add := func(part *classad.Expr, my, other *string) {
		if part != nil {
			all = append(all, langcase.Question{Expr: part.String(), My: my, Other: other})
		}
	}
	if q.My != nil && (e.Op() == classad.OpReference || e.Op() == classad.OpSelect) {
		add(classad.MustParse(*q.My).Lookup(e.Name()), q.My, q.Other)
		add(classad.MustParse(*q.Other).Lookup(e.Name()), q.Other, q.My)
	}
	for _, operand := range e.Operands() {
		if !isSide(operand) {
			add(operand, q.My, q.Other)
		}
	}
	// Outside its record, a field that reads another is undefined, which may hide a disagreement further in.
	for _, def := range e.Record().All() {
		for _, part := range withAllOperands(def) {
			add(part, q.My, q.Other)
		}
	}
	if text, ok := evaluatedText(e, pairOf(q)); ok {
		all = append(all, langcase.Question{Expr: text, My: q.My, Other: q.Other})
	}
	return all
}

func withAllOperands(e *classad.Expr) []*classad.Expr {
	all := []*classad.Expr{e}
	for _, operand := range e.Operands() {
		if operand != nil && !isSide(operand) {
			all = append(all, withAllOperands(operand)...)
		}
	}
	return all
}

// evaluatedText returns the text that a call of eval reads as an expression.
func evaluatedText(e *classad.Expr, pair scope.Pair) (string, bool) {
	if e.Op() != classad.OpCall || e.Name().Key().String() != "eval" || len(e.Operands()) != 1 {
		return "", false
	}
	return pair.Eval(scope.Left, classad.Call("string", e.Operands()[0])).AsString()
}

func isSide(e *classad.Expr) bool {
	return e.Op() == classad.OpReference && slices.Contains([]string{"my", "other", "target"}, e.Name().Key().String())
}

// reads reports whether the answer depends on the ads.
func reads(q langcase.Question) bool {
	return !q.Answer(now).Agrees(langcase.Question{Expr: q.Expr}.Answer(now))
}
