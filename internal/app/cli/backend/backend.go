// Package backend gives the commands one interface to a pool, whether it is in files or on a server.
//
// Each method of [Pool] has a file here that holds both of its sides. A side returns the
// values of package matchmaker and prints no result, so a command prints the same from either.
package backend

import (
	"context"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/cli/input"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/matchmaker/answer"
)

// A Pool is a [Local] or a [Remote].
type Pool interface {
	// Load reads the command's files, if that has not been done, and returns the requests in them.
	Load() (requests []input.Ad, err error)

	// Explain returns an explanation for each question.
	Explain(ctx context.Context, questions []matchmaker.Question) ([]matchmaker.Explanation, error)

	// ExplainQueue says why the requests wait, and ExplainIdle why capacity is not in use: one resource's,
	// or all if the name is empty. On files, that is after a negotiation.
	ExplainQueue(ctx context.Context) (matchmaker.QueueSummary, error)
	ExplainIdle(ctx context.Context, resource string) (matchmaker.IdleSummary, error)

	// EstimateDemand says how many machines of each template, up to a limit, the waiting requests would fill.
	EstimateDemand(ctx context.Context, templates []*classad.Ad, limit int) (matchmaker.Demand, error)

	// Match returns the matches of each request, with up to limit of the best. It reserves nothing.
	Match(ctx context.Context, requests []*classad.Ad, limit int) ([]matchmaker.Matches, error)

	// Negotiate runs a cycle. It finds out why requests wait only if asked, as that takes time.
	Negotiate(ctx context.Context, withReasons bool) (Negotiation, error)

	// Query returns the ads that a query selects, or their groups.
	Query(ctx context.Context, q Query) (matchmaker.Table, error)

	// Resolve binds a gang in at most budget steps, or the default if that is 0. It reserves nothing.
	Resolve(ctx context.Context, g *Gang, budget int) (*answer.Report, error)

	// Shares says who has how much of the pool.
	Shares(ctx context.Context) (matchmaker.Shares, error)
}
