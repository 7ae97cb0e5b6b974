package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/langcase"
)

// answerBatch answers each line as soon as no other is waiting, so that a program
// can ask one question at a time.
func answerBatch(stdin io.Reader, stdout io.Writer, now time.Time) error {
	in, out := bufio.NewReader(stdin), bufio.NewWriter(stdout)
	encoder := json.NewEncoder(out)
	for number := 1; ; number++ {
		line, err := in.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(line) > 0 {
			var question langcase.Question
			if err := json.Unmarshal(line, &question); err != nil {
				err = fmt.Errorf(`%w; write one question on each line, such as {"expr": "1 + 1"}`, err)
				return errors.Join(&classad.SyntaxError{File: "<stdin>", Line: number, Column: 1, Err: err}, out.Flush())
			}
			if err := encoder.Encode(question.Answer(now)); err != nil {
				return err
			}
		}
		if in.Buffered() == 0 {
			if failed := out.Flush(); failed != nil || errors.Is(err, io.EOF) {
				return failed
			}
		}
	}
}
