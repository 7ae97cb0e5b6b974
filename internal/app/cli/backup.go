package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
)

func backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Save a copy of the server's pool",
		Long: `Save a consistent copy of the server's pool while it runs; - is standard output.

The file is replaced only once the copy is whole. "matchmaker restore" reads it.`,
		Example: "  negotiator backup pool.backup",
		Args:    takes(1, 1),
	}
	server := addServerFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return server.use(func(c *client.Client) error {
			if args[0] == "-" {
				return copyBackup(cmd.Context(), c, cmd.OutOrStdout())
			}
			draft, err := os.CreateTemp(filepath.Dir(args[0]), filepath.Base(args[0])+".*")
			if err != nil {
				return err
			}
			defer os.Remove(draft.Name())
			defer draft.Close()
			if err := copyBackup(cmd.Context(), c, draft); err != nil {
				return err
			}
			if err := errors.Join(draft.Sync(), draft.Close()); err != nil {
				return err
			}
			return os.Rename(draft.Name(), args[0])
		})
	}
	return cmd
}

func copyBackup(ctx context.Context, c *client.Client, to io.Writer) error {
	stream, err := c.Backup(ctx, &pb.BackupRequest{})
	for err == nil {
		var part *pb.BackupResponse
		if part, err = stream.Recv(); err == nil {
			_, err = to.Write(part.Data)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
