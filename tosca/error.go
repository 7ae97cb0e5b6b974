package tosca

import (
	"fmt"
	"slices"
)

// A Position is a place in a file. Lines and columns count from 1.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// An Error is a fault in a file, or a warning about one.
type Error struct {
	Position
	Message string

	// unknown marks a value that is well-formed but cannot be had, which is a
	// fault only if matching needs it.
	unknown bool
	// fatal marks a fault that no other choice of substitution can avoid.
	fatal bool
}

func (e *Error) Error() string { return fmt.Sprintf("%v: %s", e.Position, e.Message) }

func (p Position) errorf(format string, args ...any) *Error {
	return &Error{Position: p, Message: fmt.Sprintf(format, args...)}
}

// fail abandons the work in hand. Each entry to the package recovers with [try].
func (p Position) fail(format string, args ...any) { panic(p.errorf(format, args...)) }

func (p Position) failUnknown(format string, args ...any) {
	err := p.errorf(format, args...)
	err.unknown = true
	panic(err)
}

// try runs f and returns the fault that ended it, if one did.
func try(f func()) (fault *Error) {
	defer func() {
		if r := recover(); r != nil {
			var ours bool
			if fault, ours = r.(*Error); !ours {
				panic(r)
			}
		}
	}()
	f()
	return nil
}

// warnings holds each warning once, however many nodes share its line.
type warnings struct {
	list []*Error
	seen map[Error]bool
}

func (w *warnings) add(at Position, format string, args ...any) {
	warning := at.errorf(format, args...)
	if w.seen == nil {
		w.seen = map[Error]bool{}
	}
	if !w.seen[*warning] {
		w.seen[*warning] = true
		w.list = append(w.list, warning)
	}
}

func (w *warnings) all() []*Error { return slices.Clone(w.list) }
