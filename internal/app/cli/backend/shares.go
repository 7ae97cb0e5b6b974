package backend

import (
	"context"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire/message"
	"github.com/symmatch/symmatch/matchmaker"
)

// Shares implements [Pool].
func (l *Local) Shares(context.Context) (matchmaker.Shares, error) {
	if err := l.OpenWithRequests(); err != nil {
		return matchmaker.Shares{}, err
	}
	return l.pool.View().Shares(l.Now), nil
}

// Shares implements [Pool].
func (r *Remote) Shares(ctx context.Context) (matchmaker.Shares, error) {
	var all matchmaker.Shares
	for req := (&pb.ListAccountsRequest{}); ; {
		resp, err := r.Client.ListAccounts(ctx, req)
		if err != nil {
			return matchmaker.Shares{}, err
		}
		page := message.DecodeShares(resp)
		all.Weight, all.Tally = page.Weight, page.Tally
		all.Accounts = append(all.Accounts, page.Accounts...)
		all.Groups = append(all.Groups, page.Groups...)
		all.Resources = append(all.Resources, page.Resources...)
		if resp.NextPageToken == "" {
			return all, nil
		}
		req.PageToken = resp.NextPageToken
	}
}
