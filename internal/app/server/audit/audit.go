// Package audit writes the lines of the log that say who changed what.
package audit

import (
	"context"
	"log/slog"
	"time"
)

// Write logs a line with the message "audit", whatever the logger's level is.
func Write(ctx context.Context, log *slog.Logger, action string, details ...slog.Attr) {
	line := slog.NewRecord(time.Now(), slog.LevelInfo, "audit", 0)
	line.AddAttrs(slog.String("action", action))
	line.AddAttrs(details...)
	_ = log.Handler().Handle(ctx, line) // as with any line, there is nowhere to report a failure
}
