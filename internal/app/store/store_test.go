package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.etcd.io/bbolt"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func records(texts ...string) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for _, text := range texts {
			if text == "fail" && !yield(nil, errors.New(text)) || !yield([]byte(text), nil) {
				return
			}
		}
	}
}

func collect(all iter.Seq2[[]byte, error]) (texts []string, _ error) {
	for record, err := range all {
		if err != nil {
			return texts, err
		}
		texts = append(texts, string(record))
	}
	return texts, nil
}

func expect(t *testing.T, all iter.Seq2[[]byte, error], want ...string) {
	t.Helper()
	if got, err := collect(all); err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %.20q, %v; want %.20q", got, err, want)
	}
}

// testContract is what every kind of store must pass. Each call of open opens the same one.
func testContract(t *testing.T, open func() Store) {
	ctx, s := t.Context(), open()
	expectExtent := func(want Extent) {
		t.Helper()
		if got, err := s.Extent(ctx); err != nil || got != want {
			t.Fatalf("the extent is %v, %v; want %v", got, err, want)
		}
	}
	at := func(counter uint64) Revision { return Revision{7, counter} }
	expectExtent(Extent{})
	check(t, s.Checkpoint(ctx, at(0), records("empty")))

	large := strings.Repeat("x", 3<<20)
	commits := []string{"one", large, "three", large, "five"}
	for i, c := range commits {
		check(t, s.Append(ctx, at(uint64(i+1)), []byte(c)))
	}
	for _, wrong := range []Revision{at(5), at(7), {8, 6}} {
		if s.Append(ctx, wrong, []byte("x")) == nil {
			t.Errorf("commit %v was taken after %v", wrong, at(5))
		}
	}
	expect(t, s.Commits(ctx, at(0)), commits...)
	expect(t, s.Commits(ctx, at(5)))

	if s.Checkpoint(ctx, at(3), records("half", "fail")) == nil || s.Checkpoint(ctx, Revision{8, 0}, records("x")) == nil {
		t.Error("a snapshot that failed, or that is of another epoch, was taken")
	}
	expect(t, s.Snapshot(ctx), "empty")
	check(t, s.Checkpoint(ctx, at(3), func(yield func([]byte, error) bool) {
		yield([]byte(large), nil)
		check(t, s.Append(ctx, at(6), []byte("six")))
		yield([]byte("end"), nil)
	}))
	check(t, s.Trim(ctx, 100))
	check(t, s.Close())

	s = open()
	defer s.Close()
	expectExtent(Extent{Trimmed: 3, Snapshot: at(3), Head: at(6)})
	expect(t, s.Snapshot(ctx), large, "end")
	expect(t, s.Commits(ctx, at(3)), large, "five", "six")
	for _, lost := range []Revision{at(2), at(7), {6, 4}} {
		if _, err := collect(s.Commits(ctx, lost)); !errors.Is(err, ErrTrimmed) {
			t.Errorf("commits after %v: %v, want ErrTrimmed", lost, err)
		}
	}
}

func TestBoltKeepsTheContract(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "folder")
	testContract(t, func() Store {
		s, err := OpenBolt(dir)
		check(t, err)
		return s
	})
}

// filledBolt returns the path of a closed store with this many commits.
func filledBolt(t *testing.T, commits uint64) string {
	s, err := OpenBolt(t.TempDir())
	check(t, err)
	s.db.NoSync = true
	check(t, s.Checkpoint(t.Context(), Revision{1, 0}, EncodeParts(&Record{Revision: Revision{1, 0}})))
	random := rand.NewChaCha8([32]byte{})
	for i := range commits {
		answer := make([]byte, i*i%6000)
		_, _ = random.Read(answer)
		data, err := Encode(&Record{Revision: Revision{1, i + 1}, Operations: []Operation{{Answer: answer}}})
		check(t, err)
		check(t, s.Append(t.Context(), Revision{1, i + 1}, data))
	}
	check(t, s.Close())
	return s.path
}

func TestBoltRefusesANewerFormat(t *testing.T) {
	path := filledBolt(t, 1)
	db, err := bbolt.Open(path, 0o600, nil)
	check(t, err)
	check(t, db.Update(func(tx *bbolt.Tx) error { return tx.Bucket(metaBucket).Put(formatKey, number(Format+1)) }))
	check(t, db.Close())
	if _, err := OpenBolt(filepath.Dir(path)); !errors.Is(err, ErrNewer) {
		t.Errorf("got %v, want ErrNewer", err)
	}
}

func TestBoltRefusesASecondProcess(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s, err := OpenBolt(dir)
	check(t, err)
	defer s.Close()
	if _, err := OpenBolt(dir); err == nil || !strings.Contains(err.Error(), "another process") {
		t.Errorf("got %v", err)
	}
}

func countCommits(t *testing.T, dir string) (n uint64, err error) {
	s, err := OpenBolt(dir)
	if err != nil {
		return 0, err
	}
	defer s.Close()
	for data, err := range s.Commits(t.Context(), Revision{1, 0}) {
		if err != nil {
			return n, err
		}
		r, err := Decode(data)
		if err != nil {
			return n, err
		}
		if n++; r.Revision.Counter != n {
			return n, damaged("record %v is out of place", r.Revision)
		}
	}
	return n, nil
}

func TestDamageIsRefusedOrHarmless(t *testing.T) {
	const commits, page = 120, 4096
	sound, err := os.ReadFile(filledBolt(t, commits))
	check(t, err)
	used := len(bytes.TrimRight(sound, "\x00")) / page
	random := rand.New(rand.NewPCG(1, 2))
	files := [][]byte{nil, []byte("not a store"), bytes.Repeat([]byte("text\n"), 9000), sound[:page], sound[:used/2*page]}
	dir, refused := t.TempDir(), 0
	for i := range 300 {
		var file []byte
		if i < len(files) {
			file = files[i]
		} else {
			// Damage to the first two pages has a test of its own.
			file = bytes.Clone(sound)
			spot := file[(2+random.IntN(used-2))*page:][:page]
			if i%3 == 0 {
				clear(spot)
			} else {
				spot[random.IntN([]int{64, page}[i%2])] ^= 1 << random.IntN(8)
			}
		}
		path := filepath.Join(dir, fmt.Sprint(i), boltFile)
		check(t, errors.Join(os.Mkdir(filepath.Dir(path), 0o700), os.WriteFile(path, file, 0o600)))
		switch n, err := countCommits(t, filepath.Dir(path)); {
		case errors.Is(err, ErrDamaged):
			refused++
			if after, _ := os.ReadFile(path); !bytes.Equal(after, file) {
				t.Errorf("file %d was changed", i)
			}
		case err != nil || n != commits:
			t.Errorf("file %d gives %d commits, %v", i, n, err)
		}
		check(t, os.Remove(path))
	}
	if refused < 100 {
		t.Errorf("only %d files were refused, so the damage missed", refused)
	}
}

// Left to itself, bbolt would use up all memory on these.
func TestDamagedLinksAreRefused(t *testing.T) {
	sound, err := os.ReadFile(filledBolt(t, 400))
	check(t, err)
	for name, spoil := range map[string]func(page []byte){
		"a branch that leads to itself": func(page []byte) { copy(page[24:32], page[:8]) },
		"a page of endless length":      func(page []byte) { binary.NativeEndian.PutUint32(page[12:], 1<<31) },
	} {
		file, dir := bytes.Clone(sound), t.TempDir()
		for page := range slices.Chunk(file, os.Getpagesize()) {
			if binary.NativeEndian.Uint16(page[8:]) == branchPage {
				spoil(page)
			}
		}
		check(t, os.WriteFile(filepath.Join(dir, boltFile), file, 0o600))
		if _, err := countCommits(t, dir); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: got %v, want ErrDamaged", name, err)
		}
	}
}

func TestBackupIsWholeOrRefused(t *testing.T) {
	var file bytes.Buffer
	check(t, WriteBackup(&file, records("one", "two")))
	whole := file.String()
	expect(t, ReadBackup(strings.NewReader(whole)), "one", "two")
	bad := []string{whole + "x", strings.Replace(whole, "\x03two", "", 1)}
	for n := range len(whole) {
		bad = append(bad, whole[:n])
	}
	for _, text := range bad {
		if _, err := collect(ReadBackup(strings.NewReader(text))); !errors.Is(err, ErrDamaged) {
			t.Errorf("%q: got %v, want ErrDamaged", text, err)
		}
	}
	if _, err := collect(ReadBackup(strings.NewReader(backupMagic + "\x7f"))); !errors.Is(err, ErrNewer) {
		t.Errorf("got %v, want ErrNewer", err)
	}
}
