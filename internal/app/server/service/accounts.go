package service

import (
	"context"
	"encoding/base64"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

func (s *service) ListAccounts(ctx context.Context, req *pb.ListAccountsRequest) (*pb.ListAccountsResponse, error) {
	pageSize, err := parsePageSize(req.PageSize)
	if err != nil {
		return nil, err
	}
	first, err := base64.RawURLEncoding.DecodeString(req.PageToken)
	if err != nil {
		return nil, errPageToken
	}
	view, err := s.feed.View()
	if err != nil {
		return nil, err
	}
	var shares matchmaker.Shares
	resp := &pb.ListAccountsResponse{Revision: message.Revision(view.Revision)}
	err = s.workers.Do(ctx, func() error {
		shares = view.Pool.Shares(s.config.Now())
		return nil
	})
	if err != nil {
		return nil, err
	}
	resp.Weight, resp.Tally = shares.Weight, message.Tally(shares.Tally)
	size := 0
	for _, a := range slices.DeleteFunc(shares.Accounts, func(a matchmaker.Account) bool { return a.Name < string(first) }) {
		if len(resp.Accounts) == pageSize || size >= wire.PageBytes {
			resp.NextPageToken = base64.RawURLEncoding.EncodeToString([]byte(a.Name))
			return resp, nil
		}
		account := &pb.Account{
			Name: message.Text(a.Name), Group: a.Group, Priority: a.Priority, RealPriority: a.RealPriority,
			Factor: a.Terms.Factor, Floor: a.Terms.Floor, Ceiling: a.Terms.Ceiling, Tally: message.Tally(a.Tally),
		}
		resp.Accounts, size = append(resp.Accounts, account), size+proto.Size(account)
	}
	uses := map[string][]*pb.ResourceUse{}
	for _, u := range shares.Resources {
		uses[u.Group] = append(uses[u.Group], &pb.ResourceUse{Name: u.Resource, Usage: u.Usage, Quota: u.Quota, Limited: u.Limited})
	}
	for _, g := range shares.Groups {
		resp.Groups = append(resp.Groups, &pb.Group{
			Name: g.Name, Quota: g.Quota, AcceptSurplus: g.AcceptSurplus, Tally: message.Tally(g.Tally), Resources: uses[g.Name], AnyWeight: g.AnyWeight,
		})
	}
	return resp, nil
}

func (s *service) SetAccount(ctx context.Context, req *pb.SetAccountRequest) (*pb.SetAccountResponse, error) {
	if err := message.CheckName(req.Name); err != nil {
		return nil, fault.BadField.InField("name", "%v", err)
	}
	edit := matchmaker.AccountEdit{Factor: req.Factor, Floor: req.Floor, Ceiling: req.Ceiling, RealPriority: req.RealPriority}
	return write(ctx, s, req, &pb.SetAccountResponse{}, func(tx *state.Tx) error {
		changes, err := tx.Pool.SetAccount(tx.Now, req.Name, edit)
		tx.Add(changes)
		if err != nil {
			return fault.BadField.Errorf("%v", err)
		}
		return nil
	})
}
