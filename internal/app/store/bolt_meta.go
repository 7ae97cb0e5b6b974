package store

import (
	"context"
	"encoding/binary"
	"hash/fnv"
	"os"

	"go.etcd.io/bbolt"
)

// bbolt's first two pages each name a root, and transactions write them in turn. If the
// newer one fails its checksum, bbolt silently uses the older. That is right after a torn
// write, but after damage it drops a commit that was acknowledged, and the two look alike.
const (
	metaPages = 2
	// metaBytes is what lies between the page's header and its checksum.
	metaBytes = 56
)

// hasBadMetaPage reports a bad page whichever it is, as its own word on its age is worthless.
func hasBadMetaPage(db *bbolt.DB) (bool, error) {
	file, err := os.Open(db.Path())
	if err != nil {
		return false, err
	}
	defer file.Close()
	for page := range metaPages {
		var meta [metaBytes + 8]byte
		if _, err := file.ReadAt(meta[:], int64(page*db.Info().PageSize+headerBytes)); err != nil {
			return false, err
		}
		sum := fnv.New64a()
		sum.Write(meta[:metaBytes])
		if sum.Sum64() != binary.NativeEndian.Uint64(meta[metaBytes:]) {
			return true, nil
		}
	}
	return false, nil
}

// noteRollback must be the first write to the file. It replaces a bad meta page, so the
// same transaction leaves a note of it, which stays until a new epoch begins.
func noteRollback(db *bbolt.DB) error {
	if bad, err := hasBadMetaPage(db); err != nil || !bad {
		return err
	}
	return db.Update(func(tx *bbolt.Tx) error { return tx.Bucket(metaBucket).Put(rolledBackKey, []byte{1}) })
}

func isRolledBack(tx *bbolt.Tx) bool { return tx.Bucket(metaBucket).Get(rolledBackKey) != nil }

// RolledBack implements [Store].
func (b *Bolt) RolledBack() (rolledBack bool) {
	// If the file cannot be read, loading it says so.
	_ = b.view(context.Background(), func(tx *bbolt.Tx, _ boltIndex) error {
		rolledBack = isRolledBack(tx)
		return nil
	})
	return rolledBack
}

// dropHistory makes way for a new epoch.
func dropHistory(tx *bbolt.Tx) error {
	if err := tx.DeleteBucket(commitsBucket); err != nil {
		return err
	}
	if _, err := tx.CreateBucket(commitsBucket); err != nil {
		return err
	}
	return tx.Bucket(metaBucket).Delete(rolledBackKey)
}
