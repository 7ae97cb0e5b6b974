package service

import (
	"context"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/policy"
	"github.com/symmatch/symmatch/internal/app/server/config"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/server/state"
)

// Settings are those of the server that the service is part of.
type Settings interface {
	Settings() (config.Settings, error)
	Reload(context.Context) ([]*pb.SettingChange, error)
}

func (s *service) GetConfig(context.Context, *pb.GetConfigRequest) (*pb.GetConfigResponse, error) {
	settings, err := s.settings.Settings()
	if err != nil {
		return nil, err
	}
	return &pb.GetConfigResponse{Settings: settings, Overridden: s.config.Overridden}, nil
}

func (s *service) ReloadConfig(ctx context.Context, _ *pb.ReloadConfigRequest) (*pb.ReloadConfigResponse, error) {
	changes, err := s.settings.Reload(ctx)
	if err != nil {
		return nil, err
	}
	return &pb.ReloadConfigResponse{Changes: changes}, nil
}

func (s *service) SetPolicy(ctx context.Context, req *pb.SetPolicyRequest) (*pb.SetPolicyResponse, error) {
	if req.Policy == "" {
		return nil, fault.BadField.InField("policy", `it is empty; for the default policy, give "{}"`)
	}
	poolConfig, text, err := policy.Parse(req.Policy)
	if err != nil {
		return nil, fault.BadField.InField("policy", "%v", err)
	}
	if err := s.keeper.SetPolicy(ctx, state.Policy{Text: text, Config: poolConfig, Origin: req.Origin}); err != nil {
		return nil, err
	}
	view, err := s.feed.View()
	if err != nil {
		return nil, err
	}
	return &pb.SetPolicyResponse{Revision: message.Revision(view.Revision)}, nil
}
