package server_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	st "github.com/symmatch/symmatch/internal/app/servertest"
)

func TestALostCommitsRevisionAndClaimIDAreNotUsedAgain(t *testing.T) {
	cfg := st.Config(t)
	s := st.Start(t, cfg)
	s.Put(st.Ads(st.Resource, st.Plain("node", "")))
	s.Put(st.Ads(st.Request, st.Plain("first", "")))
	lost, before := s.ClaimOf("first"), s.State().Revision
	s.Stop()

	// Flip a bit of the checksum in the meta page with the higher transaction id.
	path, newer := filepath.Join(cfg.Data, "pool.db"), 0
	file := st.Must(os.ReadFile(path))(t)
	if binary.NativeEndian.Uint64(file[os.Getpagesize()+64:]) > binary.NativeEndian.Uint64(file[64:]) {
		newer = os.Getpagesize()
	}
	file[newer+72] ^= 1
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}

	s = st.Start(t, cfg)
	s.Put(st.Ads(st.Resource, st.Plain("other", "")))
	after := s.Put(st.Ads(st.Request, st.Plain("second", "")))
	if claim := s.ClaimOf("second"); claim.Id <= lost.Id+1 || after.Epoch <= before.Epoch {
		t.Errorf("claim %d at %v came after claim %d at %v", claim.Id, after, lost.Id, before)
	}
	s.Stop()
	if again := st.Start(t, cfg).State().Revision; again.Epoch != after.Epoch {
		t.Errorf("the next start went from %v to %v", after, again)
	}
}
