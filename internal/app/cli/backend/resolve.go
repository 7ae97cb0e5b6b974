package backend

import (
	"context"
	"fmt"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/cli/terminal"
	"github.com/symmatch/symmatch/internal/app/wire/message"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/matchmaker/answer"
	"github.com/symmatch/symmatch/tosca"
)

// Resolve implements [Pool].
func (l *Local) Resolve(ctx context.Context, g *Gang, budget int) (*answer.Report, error) {
	compiled, err := g.Compile(l.Inventory.Substitutes)
	if err != nil {
		return nil, err
	}
	if err := l.open(); err != nil {
		return nil, err
	}
	if err := l.advertiseProviders(); err != nil {
		return nil, err
	}
	providers := tosca.ProvidersIn(l.pool.View())
	if err := l.Loader.WarnOfTemplate(compiled.Warnings(providers)); err != nil {
		return nil, err
	}
	found, err := l.pool.View().Resolve(ctx, l.Now, compiled.Gang, matchmaker.Search{Budget: budget})
	if err != nil {
		return nil, err
	}
	report := compiled.report(found, providers)
	l.reportSetAside(found.Costly...)
	for i, b := range report.Bindings {
		report.Bindings[i].Target = withoutSuffixes(b.Target)
	}
	removeSuffixes(report.Reason)
	removeSuffixes(report.Unbound...)
	return report, nil
}

func (l *Local) advertiseProviders() error {
	for _, ad := range l.Inventory.Providers {
		id := matchmaker.ID{Kind: matchmaker.Resource, Name: matchmaker.NameOf(ad)}
		if _, taken := l.pool.Entry(id); taken {
			return fmt.Errorf("a provider and a resource are both named %q", id.Name)
		}
		if _, err := l.pool.Advertise(l.Now, matchmaker.Advert{ID: id, Ad: ad}); err != nil {
			return err
		}
	}
	return nil
}

func removeSuffixes(shortfalls ...*answer.Shortfall) {
	for _, s := range shortfalls {
		if s != nil {
			s.Message = withoutSuffixes(s.Message)
			removeSuffixes(s.Causes...)
		}
	}
}

// Resolve implements [Pool].
func (r *Remote) Resolve(ctx context.Context, g *Gang, budget int) (*answer.Report, error) {
	gang, err := g.Message()
	if err != nil {
		return nil, err
	}
	resp, err := r.Client.Resolve(ctx, &pb.ResolveRequest{Gang: gang, Budget: int64(budget), Now: r.Now})
	if err != nil {
		return nil, err
	}
	for _, warning := range resp.Warnings {
		r.Loader.Warnf("%s", terminal.Printable(warning))
	}
	return message.DecodeReport(resp.Report), nil
}
