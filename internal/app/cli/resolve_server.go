package cli

import (
	"fmt"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/matchmaker/answer"
)

// resolve binds a gang in the server's pool.
func (r *remote) resolve(flags *poolFlags, templates *toscaFlags, file string, budget int) (report *answer.Report, err error) {
	for _, flag := range []string{"resources", "inventory", "config", "show-ads"} {
		if flags.cmd.Flags().Changed(flag) {
			return nil, usageError(flags.cmd, fmt.Errorf("--%s does not apply with --server, which resolves in the server's pool", flag))
		}
	}
	req := &pb.ResolveRequest{Budget: int64(budget)}
	if req.Gang, err = templates.gangMessage(file); err != nil {
		return nil, err
	}
	if flags.now.given {
		req.Now = timestamppb.New(flags.now.Time)
	}
	err = r.useForGang(func(c *client.Client) error {
		resp, err := c.Resolve(flags.cmd.Context(), req)
		warnAll(flags.cmd, resp.GetWarnings())
		report = reportOf(resp.GetReport())
		return err
	})
	return report, err
}
