package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/symmatch/symmatch/internal/app/server"
)

// reloadTimeout bounds a reload that waits for the store or the leader.
const reloadTimeout = time.Minute

// catchHangups keeps SIGHUP from ending the process. One that comes while the pool loads waits in the channel.
func catchHangups() <-chan os.Signal {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	return hangups
}

func reloadOn(ctx context.Context, hangups <-chan os.Signal, s *server.Server) {
	for {
		select {
		case <-hangups:
			ctx, cancel := context.WithTimeout(ctx, reloadTimeout)
			_, _ = s.Reload(ctx) // it logs the outcome
			cancel()
		case <-ctx.Done():
			return
		}
	}
}
