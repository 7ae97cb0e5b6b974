package cli

import (
	"errors"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/policy"
)

// addPeriodFlags adds --from and --until, for a period in the past.
func addPeriodFlags(cmd *cobra.Command) *pb.Period {
	period := &pb.Period{}
	into := func(field **timestamppb.Timestamp) func(string) error {
		return func(text string) error {
			t, err := parsePastTime(text)
			*field = timestamppb.New(t)
			return err
		}
	}
	cmd.Flags().Func("from", "the `time` to start at: a date, RFC 3339, Unix seconds, or how long ago, such as 7d", into(&period.From))
	cmd.Flags().Func("until", "the `time` to stop before, written likewise", into(&period.Until))
	return period
}

func parsePastTime(text string) (time.Time, error) {
	var c clock
	if c.Set(text) == nil {
		return c.Time, nil
	}
	if ago, ok := policy.ParseDuration(text); ok && ago >= 0 {
		return time.Now().Add(-ago), nil
	}
	day, err := time.ParseInLocation(time.DateOnly, text, time.Local)
	if err != nil {
		return day, errors.New("write a date like 2026-07-05, a time like 2026-07-05T21:20:00Z, Unix seconds, or how long ago, such as 7d")
	}
	return day, nil
}

// warnOfMissing names the periods for which a server has no history.
func warnOfMissing(cmd *cobra.Command, missing []*pb.Period) {
	text := func(t *timestamppb.Timestamp) string { return t.AsTime().Local().Format(time.DateTime) }
	for _, p := range missing {
		if p.From == nil {
			warn(cmd, "warning: the server has no history from before %s", text(p.Until))
		} else {
			warn(cmd, "warning: the server has no history from %s until %s", text(p.From), text(p.Until))
		}
	}
}
