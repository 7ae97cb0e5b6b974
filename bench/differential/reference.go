package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/symmatch/symmatch/internal/lang/langcase"
)

// crashed is the type of the answer when the library crashes or hangs.
const crashed = "crash"

// A reference is a running "reference eval", started again whenever it dies.
type reference struct {
	program   string
	cmd       *exec.Cmd
	questions *json.Encoder
	answers   *json.Decoder
}

func (r *reference) start() error {
	r.cmd = exec.Command(r.program, "eval", "--now", strconv.FormatInt(now.Unix(), 10))
	r.cmd.Stderr = os.Stderr
	in, errIn := r.cmd.StdinPipe()
	out, errOut := r.cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut, r.cmd.Start()); err != nil {
		return err
	}
	r.questions, r.answers = json.NewEncoder(in), json.NewDecoder(out)
	// This answer has no deadline, as the first run installs and compiles.
	if _, err := r.exchange(langcase.Question{Expr: "1"}); err != nil {
		return fmt.Errorf("%s gave no answer: %w", r.program, err)
	}
	return nil
}

func (r *reference) stop() {
	if r.cmd != nil {
		_, _ = r.cmd.Process.Kill(), r.cmd.Wait() // it may have died already
		r.cmd = nil
	}
}

func (r *reference) exchange(q langcase.Question) (a langcase.Answer, err error) {
	if err = r.questions.Encode(q); err == nil {
		err = r.answers.Decode(&a)
	}
	return a, err
}

func (r *reference) ask(q langcase.Question) (langcase.Answer, error) {
	if r.cmd == nil {
		if err := r.start(); err != nil {
			return langcase.Answer{}, err
		}
	}
	process := r.cmd.Process
	deadline := time.AfterFunc(5*time.Second, func() { _ = process.Kill() })
	defer deadline.Stop()
	a, err := r.exchange(q)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		r.stop()
		return langcase.Answer{Type: crashed}, nil
	}
	return a, err
}
