package model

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

	// Unknown marks a value that is well-formed but cannot be had, which is a
	// fault only if matching needs it.
	Unknown bool
	// Fatal marks a fault that no other choice of substitution can avoid.
	Fatal bool
}

func (e *Error) Error() string { return fmt.Sprintf("%v: %s", e.Position, e.Message) }

// Errorf returns a fault at this place.
func (p Position) Errorf(format string, args ...any) *Error {
	return &Error{Position: p, Message: fmt.Sprintf(format, args...)}
}

// Fail abandons the work in hand. Each entry to the package recovers with [try].
func (p Position) Fail(format string, args ...any) { panic(p.Errorf(format, args...)) }

// FailUnknown is Fail for a value that is well-formed but cannot be had.
func (p Position) FailUnknown(format string, args ...any) {
	err := p.Errorf(format, args...)
	err.Unknown = true
	panic(err)
}

// Try runs f and returns the fault that ended it, if one did.
func Try(f func()) (fault *Error) {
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

// Warnings holds each warning once, however many nodes share its line.
type Warnings struct {
	list []*Error
	seen map[Error]bool
}

// Add notes a warning, unless it is there already.
func (w *Warnings) Add(at Position, format string, args ...any) {
	warning := at.Errorf(format, args...)
	if w.seen == nil {
		w.seen = map[Error]bool{}
	}
	if !w.seen[*warning] {
		w.seen[*warning] = true
		w.list = append(w.list, warning)
	}
}

// All returns the warnings in the order in which they were noted.
func (w *Warnings) All() []*Error { return slices.Clone(w.list) }

// Has reports whether a fault is among the warnings.
func (w *Warnings) Has(fault *Error) bool {
	return w.seen[Error{Position: fault.Position, Message: fault.Message}]
}
