package server

import (
	"context"
	"encoding/base64"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

func tallyMessage(t matchmaker.Tally) *pb.Tally {
	return &pb.Tally{Usage: t.Usage, Claims: int32(t.Claims), Waiting: int32(t.Waiting)}
}

func (s *service) ListAccounts(ctx context.Context, req *pb.ListAccountsRequest) (*pb.ListAccountsResponse, error) {
	pageSize, err := parsePageSize(req.PageSize)
	if err != nil {
		return nil, err
	}
	first, err := base64.RawURLEncoding.DecodeString(req.PageToken)
	if err != nil {
		return nil, errPageToken
	}
	var shares matchmaker.Shares
	resp := &pb.ListAccountsResponse{}
	err = s.keeper.read(ctx, func(t *turn) error {
		resp.Revision, shares = revisionMessage(t.revision), t.pool.Shares(t.now)
		return nil
	})
	if err != nil {
		return nil, err
	}
	resp.Weight, resp.Tally = shares.Weight, tallyMessage(shares.Tally)
	size := 0
	for _, a := range slices.DeleteFunc(shares.Accounts, func(a matchmaker.Account) bool { return a.Name < string(first) }) {
		if len(resp.Accounts) == pageSize || size >= wire.PageBytes {
			resp.NextPageToken = base64.RawURLEncoding.EncodeToString([]byte(a.Name))
			return resp, nil
		}
		account := &pb.Account{
			Name: validText(a.Name), Group: a.Group, Priority: a.Priority, RealPriority: a.RealPriority,
			Factor: a.Terms.Factor, Floor: a.Terms.Floor, Ceiling: a.Terms.Ceiling, Tally: tallyMessage(a.Tally),
		}
		resp.Accounts, size = append(resp.Accounts, account), size+proto.Size(account)
	}
	for _, g := range shares.Groups {
		resp.Groups = append(resp.Groups, &pb.Group{Name: g.Name, Quota: g.Quota, AcceptSurplus: g.AcceptSurplus, Tally: tallyMessage(g.Tally)})
	}
	return resp, nil
}

func (s *service) SetAccount(ctx context.Context, req *pb.SetAccountRequest) (*pb.SetAccountResponse, error) {
	if err := checkName(req.Name); err != nil {
		return nil, badField.inField("name", "%v", err)
	}
	edit := matchmaker.AccountEdit{Factor: req.Factor, Floor: req.Floor, Ceiling: req.Ceiling, RealPriority: req.RealPriority}
	return write(ctx, s, req, &pb.SetAccountResponse{}, func(t *turn) error {
		changes, err := t.pool.SetAccount(t.now, req.Name, edit)
		if t.add(changes); err != nil {
			return badField.errorf("%v", err)
		}
		return nil
	})
}
