package service

import (
	"slices"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/internal/app/wire"
)

func (s *service) Backup(_ *pb.BackupRequest, stream pb.MatchmakerService_BackupServer) error {
	view, err := s.feed.View()
	if err != nil {
		return err
	}
	return store.WriteBackup(backupWriter{stream}, store.EncodeParts(view.Snapshot()))
}

type backupWriter struct {
	stream pb.MatchmakerService_BackupServer
}

func (w backupWriter) Write(data []byte) (int, error) {
	for chunk := range slices.Chunk(data, wire.PageBytes) {
		if err := w.stream.Send(&pb.BackupResponse{Data: chunk}); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}
