package store

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/symmatch/symmatch/matchmaker"
)

// FuzzRecord checks that any bytes are refused, or are a record that can be stored again. It
// reads them as a backup, as a stored record, and as the content of one whose checksum is right.
func FuzzRecord(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 0))
	records := []*Record{{Policy: &Policy{Text: "order: input"}, Operations: filled[[]Operation](random), Departures: filled[[]matchmaker.Removed](random)}}
	for _, like := range everyChange {
		records = append(records, &Record{Changes: []Change{randomChange(random, like)}})
	}
	var backup bytes.Buffer
	if err := WriteBackup(&backup, EncodeParts(&Record{})); err != nil {
		f.Fatal(err)
	}
	f.Add(backup.Bytes())
	for _, r := range records {
		data, encodeErr := Encode(r)
		_, frame := cutFormat(data)
		content, err := decompressor.DecodeAll(frame, nil)
		if err := errors.Join(encodeErr, err); err != nil {
			f.Fatal(err)
		}
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for record, err := range ReadBackup(bytes.NewReader(data)) {
			if err == nil {
				checkStoredAgain(t, record)
			}
		}
		checkStoredAgain(t, data)
		checkStoredAgain(t, compressor.EncodeAll(data, nil))
	})
}

func checkStoredAgain(t *testing.T, data []byte) {
	t.Helper()
	r, err := Decode(data)
	if err != nil {
		if !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrNewer) {
			t.Fatalf("an error of no kind: %v", err)
		}
		return
	}
	data, err = Encode(r)
	check(t, err)
	again, err := Decode(data)
	check(t, err)
	if same, _ := Encode(again); bytes.Equal(same, data) {
		return // which is far quicker to see
	}
	if diff := cmp.Diff(r, again, asPrinted, cmpopts.EquateNaNs(), cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("stored again (-first +second):\n%s", diff)
	}
}
