package store

import (
	"bytes"
	"errors"
	"iter"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/store/internal/storepb"
	"github.com/symmatch/symmatch/matchmaker"
)

func TestEveryLaterFieldHasAFormat(t *testing.T) {
	messages := new(storepb.Record).ProtoReflect().Descriptor().ParentFile().Messages()
	for name, last := range firstFields {
		fields := messages.ByName(name).Fields()
		if fields.ByNumber(last) == nil {
			t.Errorf("%s has lost field %d", name, last)
		}
		for i := range fields.Len() {
			if field := fields.Get(i); field.Number() > last && laterFields[shortName(field)] == 0 {
				t.Errorf("add %q to laterFields: with 2 if older versions must not read a record that has it, or else with 1", shortName(field))
			}
		}
	}
}

func encoded(t *testing.T, what matchmaker.Change) []byte {
	t.Helper()
	data, err := Encode(&Record{Changes: []Change{{What: matchmaker.Numbered{}}, {What: what}}})
	check(t, err)
	return data
}

func advertised(attribute string, value int64) matchmaker.Change {
	ad := classad.New(classad.Attr(attribute, classad.Int(value)))
	return matchmaker.Advertised{Entry: matchmaker.Entry{Advert: matchmaker.Advert{ID: matchmaker.ID{Kind: matchmaker.Request}, Ad: ad}}}
}

func TestARecordHasTheOldestFormatThatItsContentAllows(t *testing.T) {
	for _, c := range []struct {
		what matchmaker.Change
		want uint64
	}{
		{advertised("RequestCpus", 2), 1},
		{advertised("MinHosts", 1), 1},
		{advertised("minHOSTS", 2), 2},
		{matchmaker.Patched{Set: []classad.Attribute{classad.Attr("ArraySize", classad.Int(1))}}, 2},
		{matchmaker.Patched{Set: []classad.Attribute{{Name: classad.NewName("ArraySize")}}}, 1},
		{matchmaker.Held{Resource: "n", Request: "a", Weight: 2}, 1},
		{matchmaker.Held{Resource: "n", Request: "a", Weight: -2}, 2},
		{matchmaker.Ended{Cause: matchmaker.CauseMoved}, 1},
		{matchmaker.Ended{Cause: matchmaker.CauseMoved + 1}, 2},
		{matchmaker.Removed{Cause: matchmaker.CauseMoved + 1}, 2},
	} {
		data := encoded(t, c.what)
		_, err := Decode(data)
		check(t, err)
		// The first format's reader takes nothing but a bare frame.
		_, err = decompressor.DecodeAll(data, nil)
		if got := formatOf(data); got != c.want || (err == nil) != (c.want == 1) {
			t.Errorf("%+v has format %d, want %d; as a bare frame: %v", c.what, got, c.want, err)
		}
	}
	if _, err := Decode(appendFormat(nil, Format+1)); !errors.Is(err, ErrNewer) {
		t.Errorf("got %v, want ErrNewer", err)
	}
}

var secondFormat = string(appendFormat(nil, 2))

func TestABackupHasTheNewestFormatOfItsRecords(t *testing.T) {
	for want, last := range map[byte]string{1: "two", 2: secondFormat} {
		var file bytes.Buffer
		check(t, WriteBackup(&file, records("one", last)))
		if got := file.Bytes()[len(backupMagic)]; got != want {
			t.Errorf("got format %d, want %d", got, want)
		}
		expect(t, ReadBackup(&file), "one", last)
	}
}

// testFormats opens a new store twice. Its format must rise with the first record that needs it.
func testFormats(t *testing.T, open func(name string) (_ Store, format func() uint64)) {
	ctx := t.Context()
	for name, parts := range map[string]func(Store) iter.Seq2[[]byte, error]{
		"snapshot": func(Store) iter.Seq2[[]byte, error] { return records("first", secondFormat) },
		"commit": func(s Store) iter.Seq2[[]byte, error] {
			return func(yield func([]byte, error) bool) {
				check(t, s.Append(ctx, Revision{1, 2}, []byte(secondFormat)))
				yield([]byte("first"), nil)
			}
		},
	} {
		s, format := open(name)
		check(t, s.Checkpoint(ctx, Revision{1, 0}, records("empty")))
		check(t, s.Append(ctx, Revision{1, 1}, []byte("one")))
		before := format()
		check(t, s.Checkpoint(ctx, Revision{1, 1}, parts(s)))
		check(t, s.Checkpoint(ctx, Revision{1, 1}, records("first")))
		if after := format(); before != 1 || after != 2 {
			t.Errorf("%s: the format went from %d to %d, want from 1 to 2", name, before, after)
		}
		check(t, s.Close())
	}
}

func TestBoltRaisesItsFormat(t *testing.T) {
	testFormats(t, func(string) (Store, func() uint64) {
		s, err := OpenBolt(t.TempDir())
		check(t, err)
		return s, func() (format uint64) {
			check(t, s.db.View(func(tx *bbolt.Tx) error {
				format = boltFormat(tx)
				return nil
			}))
			return format
		}
	})
}

func TestEtcdRaisesItsFormat(t *testing.T) {
	address := startEtcd(t)
	testFormats(t, func(pool string) (Store, func() uint64) {
		e := lead(t, openEtcd(t, address, pool))
		return e, func() uint64 {
			p, err := e.position(t.Context())
			check(t, err)
			return p.Format
		}
	})
}

func TestAFollowerLooksAtTheFormatBeforeTheCommitThatRaisesIt(t *testing.T) {
	e, ctx := newPool(t, startEtcd(t)), t.Context()
	p, err := e.position(ctx)
	check(t, err)
	check(t, e.Append(ctx, Revision{1, 1}, []byte(secondFormat)))
	e.watch(ctx, p, func([]byte, error) bool {
		t.Error("the watch passed the commit on")
		return false
	})
	_, err = clientOf(e).Put(ctx, e.root+indexName, fixed(etcdIndex{Format: Format + 1}))
	check(t, err)
	if _, err := collect(e.Commits(ctx, p.head)); !errors.Is(err, ErrNewer) {
		t.Errorf("got %v, want ErrNewer", err)
	}
}
