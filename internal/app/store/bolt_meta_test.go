package store

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestABadMetaPageIsReportedUntilANewEpochBegins(t *testing.T) {
	sound, err := os.ReadFile(filledBolt(t, 3))
	check(t, err)
	ctx, lost := t.Context(), 0
	for page := range metaPages {
		// These are in the magic number, the root, the transaction's id and the checksum.
		for _, offset := range []int{16, 32, 64, 72} {
			file, dir := bytes.Clone(sound), t.TempDir()
			file[page*os.Getpagesize()+offset] ^= 1
			check(t, os.WriteFile(filepath.Join(dir, boltFile), file, 0o600))
			reopen := func(want bool) *Bolt {
				t.Helper()
				s, err := OpenBolt(dir)
				check(t, err)
				if s.RolledBack() != want {
					t.Fatalf("page %d, byte %d: RolledBack is %v", page, offset, !want)
				}
				return s
			}
			check(t, reopen(true).Close())
			s := reopen(true)
			extent, err := s.Extent(ctx)
			check(t, err)
			lost += 3 - int(extent.Head.Counter)
			check(t, s.Checkpoint(ctx, Revision{2, 0}, records("anew")))
			check(t, s.Append(ctx, Revision{2, 1}, []byte("one")))
			check(t, s.Close())
			s = reopen(false)
			expect(t, s.Commits(ctx, Revision{2, 0}), "one")
			check(t, s.Close())
		}
	}
	if lost != 4 {
		t.Errorf("%d files lost a commit, want the 4 whose newer page is bad", lost)
	}
}

func TestCreatingAStoreNeverReplacesOne(t *testing.T) {
	path := filledBolt(t, 3)
	fresh := filepath.Join(t.TempDir(), boltFile)
	check(t, os.WriteFile(fresh+".new", []byte("left by a crash"), 0o600))
	var creating sync.WaitGroup
	for _, path := range []string{path, path, fresh, fresh, fresh} {
		creating.Go(func() {
			if err := createBolt(path); err != nil {
				t.Error(err)
			}
		})
	}
	creating.Wait()
	if n, err := countCommits(t, filepath.Dir(path)); n != 3 || err != nil {
		t.Errorf("the old store has %d commits, %v", n, err)
	}
	s, err := OpenBolt(filepath.Dir(fresh))
	check(t, err)
	check(t, s.Close())
	if files, _ := filepath.Glob(fresh + "*"); len(files) != 1 {
		t.Errorf("the new folder has %v", files)
	}
}
