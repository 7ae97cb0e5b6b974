package tosca

import (
	"fmt"

	"github.com/symmatch/symmatch/tosca/internal/model"
)

// A Position is a place in a file. Lines and columns count from 1.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

func (p Position) String() string { return model.Position(p).String() }

// An Error is a fault in a file, or a warning about one.
type Error struct {
	Position
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%v: %s", e.Position, e.Message) }

func errorFrom(fault *model.Error) *Error { return &Error{Position(fault.Position), fault.Message} }

func warningsFrom(faults []*model.Error) []*Error {
	var all []*Error
	for _, fault := range faults {
		all = append(all, errorFrom(fault))
	}
	return all
}

// try runs f, and returns the fault that ended it as an [*Error].
func try(f func()) error {
	if fault := model.Try(f); fault != nil {
		return errorFrom(fault)
	}
	return nil
}
