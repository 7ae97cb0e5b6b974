package classad

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/antlr4-go/antlr/v4"

	"github.com/symmatch/symmatch/classad/internal/parser"
)

// parseWithGrammar runs ANTLR on a text that has passed checkText.
func parseWithGrammar(text string, src source) (tree *Expr, err *SyntaxError) {
	defer func() {
		if r := recover(); r != nil {
			var ours bool
			if err, ours = r.(*SyntaxError); !ours {
				panic(r)
			}
		}
	}()
	b := &treeBuilder{text: text, source: src}
	lexer := parser.NewClassAdLexer(antlr.NewInputStream(src.dialect.mask(text)))
	lexer.RemoveErrorListeners() // every character is some token
	p := parser.NewClassAdParser(antlr.NewCommonTokenStream(lexer, antlr.TokenDefaultChannel))
	p.RemoveErrorListeners()
	p.AddErrorListener(&firstError{builder: b})
	if src.record {
		return b.record(p.WholeRecord().Record()), nil
	}
	return b.expression(p.WholeExpression().Expression()), nil
}

// mask returns what ANTLR is shown: a text of the same length, so that tokens
// can be cut from the original. ANTLR reads characters where we have bytes, and
// the grammar knows only new-style strings.
func (d dialect) mask(text string) string {
	const filler = 0x7f
	masked := []byte(text)
	for i, c := range masked {
		masked[i] = min(c, filler)
	}
	if d == newStyle {
		return string(masked)
	}
	s := surveyor{dialect: d, text: text, open: make([]bracket, 1)}
	for i, end := 0, 0; i < len(text); i = end {
		end = s.token(i)
		for j := i + 1; text[i] == '"' && j < end-1; j++ {
			masked[j] = filler
		}
		if text[i] == '"' && d.endOfQuoted(text, i) < 0 {
			masked[end-1] = filler
		}
	}
	return string(masked)
}

// firstError stops the parser, as ANTLR's recovery takes quadratic time.
type firstError struct {
	antlr.DefaultErrorListener
	builder *treeBuilder
}

func (l *firstError) SyntaxError(recognizer antlr.Recognizer, symbol any, _, _ int, _ string, _ antlr.RecognitionException) {
	b, token := l.builder, symbol.(antlr.Token)
	for ctx := antlr.Tree(recognizer.(antlr.Parser).GetParserRuleContext()); ctx != nil; ctx = ctx.GetParent() {
		if _, ok := ctx.(*parser.RecordContext); !ok || !b.source.record || ctx.GetChildCount() == 0 {
			continue
		}
		if a, ok := ctx.GetChild(ctx.GetChildCount() - 1).(*parser.AttributeContext); ok && a.ASSIGN() != nil {
			b.attribute = b.name(a.Name())
		}
	}
	if token.GetTokenType() == antlr.TokenEOF {
		b.failAt(len(b.text), "unexpected end of text", "")
	}
	word := b.slice(token)
	switch {
	case word == `"` || word == "'":
		b.failAt(token.GetStart(), "unclosed quote", "")
	case token.GetTokenType() == parser.ClassAdLexerBAD_NUMBER:
		b.failAt(token.GetStart(), "malformed number "+excerpt(word), "write no leading zero, and a digit after the point")
	case word[0] >= 0x80:
		word = string([]rune(b.text[token.GetStart():min(token.GetStart()+4, len(b.text))])[0])
	}
	b.failAt(token.GetStart(), "unexpected "+excerpt(word), hints[lower(word)])
}

// hints holds advice for tokens that are often typed by mistake.
var hints = map[string]string{
	"=":   `to compare, write "=="`,
	"and": `write "&&"`,
	"or":  `write "||"`,
	"#":   `a comment in an expression starts with "//"`,
	"$":   "submit-file macros must be expanded first",
	"“":   "use straight quotes",
	"”":   "use straight quotes",
}

// failAt ends the parse.
func (b *treeBuilder) failAt(offset int, problem, hint string) {
	if !b.attribute.IsZero() {
		problem += " in " + strings.Trim(excerpt(b.attribute.String()), `"`)
	}
	if hint != "" {
		problem = fmt.Sprintf("%s; %s", problem, hint)
	}
	panic(errorAt(b.text, offset, errors.New(problem)))
}

// excerpt quotes the start of a text for a message.
func excerpt(text string) string {
	const most = 40
	if len(text) > most {
		text = text[:most] + "..."
	}
	return strconv.Quote(text)
}
