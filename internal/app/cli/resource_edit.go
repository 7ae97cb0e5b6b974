package cli

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
)

// A resourceEdit is a call to make for some resources: those that are named or, if none is, those that a constraint selects.
type resourceEdit struct {
	names      []string
	constraint string
	// action is the word for the receipt.
	action string
	call   func(c *client.Client, name string) error
}

// editsAtOnce lets the server commit many calls together.
const editsAtOnce = 64

func (e resourceEdit) check(cmd *cobra.Command) error {
	if len(e.names) > 0 {
		return nil
	}
	_, err := parseArgument(cmd, "--constraint", e.constraint)
	return err
}

// run prints what was done. After a failure it starts no more calls.
func (e resourceEdit) run(cmd *cobra.Command, c *client.Client, done *receipt) error {
	if len(e.names) == 0 {
		ids, err := selectAds(cmd.Context(), c, pb.Kind_KIND_RESOURCE, e.constraint)
		if err != nil {
			return err
		}
		if len(ids) == 0 {
			warn(cmd, "no resources satisfy the constraint")
		}
		for _, id := range ids {
			e.names = append(e.names, id.Name)
		}
	}
	var failure error
	for names := range slices.Chunk(e.names, editsAtOnce) {
		errs := make([]error, len(names))
		var calls sync.WaitGroup
		for i, name := range names {
			calls.Go(func() { errs[i] = e.call(c, name) })
		}
		calls.Wait()
		for i, name := range names {
			if errs[i] == nil {
				done.add(e.action, "resource", name)
			}
		}
		failure = cmp.Or(errs...)
		if failure != nil {
			break
		}
	}
	if failure != nil && len(done.lines) == 0 {
		return failure
	}
	return errors.Join(failure, done.print(cmd.OutOrStdout()))
}
