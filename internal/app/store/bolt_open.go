package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/gofrs/flock"
	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	boltFile = "pool.db"
	// lockWait lets a server start while the one before it is still exiting.
	lockWait = 2 * time.Second
)

// OpenBolt opens the store in a folder, and creates both if need be. A damaged file
// is left as it is.
func OpenBolt(dir string) (*Bolt, error) {
	path := filepath.Join(dir, boltFile)
	db, err := openBolt(path)
	if errors.Is(err, bolterrors.ErrTimeout) {
		err = errors.New("another process is using it")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Bolt{db: db, path: path}, nil
}

func openBolt(path string) (db *bbolt.DB, err error) {
	// bbolt trusts its pages, and panics or faults on one that is damaged.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if p := recover(); p != nil {
			err = damaged("%v", p)
		}
	}()

	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = createBolt(path)
	case err == nil:
		err = checkBolt(path, info.Size())
	}
	if err != nil {
		return nil, err
	}
	db, err = bbolt.Open(path, 0o600, &bbolt.Options{
		Timeout: lockWait,
		// Otherwise every commit writes the list of all free pages.
		NoFreelistSync: true,
		FreelistType:   bbolt.FreelistMapType,
	})
	if err != nil {
		return nil, err
	}
	// Otherwise the file doubles, or grows by 16 MB, and its size says little of what it holds.
	db.AllocSize = 256 << 10
	if err := noteRollback(db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// createBolt makes the file under another name first. So a file that lacks its
// buckets is damaged, and never taken for a new one.
func createBolt(path string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	// Without the lock, the rename could replace the file of a process that was quicker.
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	_, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = createLockedBolt(path)
	}
	if err := errors.Join(err, lock.Close()); err != nil {
		return err
	}
	_ = os.Remove(lock.Path()) // whoever takes the lock from now on finds the file
	return syncDir(dir)
}

func createLockedBolt(path string) error {
	draft := path + ".new"
	if err := os.RemoveAll(draft); err != nil { // left by a crash
		return err
	}
	db, err := bbolt.Open(draft, 0o600, &bbolt.Options{Timeout: lockWait})
	if err != nil {
		return err
	}
	err = db.Update(func(tx *bbolt.Tx) error {
		for _, name := range [][]byte{metaBucket, commitsBucket, snapshotsBucket} {
			if _, err := tx.CreateBucketIfNotExists(name); err != nil {
				return err
			}
		}
		return errors.Join(tx.Bucket(metaBucket).Put(formatKey, number(firstFormat)), writeIndex(tx, boltIndex{}))
	})
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func syncDir(dir string) error {
	if runtime.GOOS == "windows" { // where a folder cannot be synced
		return nil
	}
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// checkBolt comes before opening the file for writing, which would not survive a damaged page.
func checkBolt(path string, size int64) error {
	if size == 0 {
		return damaged("the file is empty")
	}
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: lockWait, ReadOnly: true})
	if errors.Is(err, bolterrors.ErrTimeout) || errors.As(err, new(*fs.PathError)) {
		return err
	} else if err != nil {
		return damaged("%v", err)
	}
	defer db.Close()
	return db.View(func(tx *bbolt.Tx) error {
		if size < tx.Size() {
			return damaged("the file is cut short, at %d of %d bytes", size, tx.Size())
		}
		if err := checkPages(tx); err != nil {
			return err
		}
		meta := tx.Bucket(metaBucket)
		if meta == nil || len(meta.Get(formatKey)) != 8 {
			return damaged("the file has no format version")
		}
		if err := checkFormat(boltFormat(tx)); err != nil {
			return err
		}
		if tx.Bucket(commitsBucket) == nil || tx.Bucket(snapshotsBucket) == nil {
			return damaged("the file lacks a bucket")
		}
		_, err := readIndex(tx)
		return err
	})
}
