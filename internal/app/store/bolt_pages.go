package store

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"

	"go.etcd.io/bbolt"
)

// bbolt trusts its pages. It follows a damaged link in circles until memory runs out,
// and its own check panics in a goroutine where nothing can recover. So the pages are
// first read from the file, in version 2 of bbolt's format.
type (
	pageHeader struct {
		ID           uint64
		Flags, Count uint16
		Overflow     uint32 // how many more pages it takes
	}
	// An element's key lies KeyAt bytes after its own start, and its value after that.
	branchElement struct {
		KeyAt, KeySize uint32
		Child          uint64
	}
	leafElement struct{ Flags, KeyAt, KeySize, ValueSize uint32 }
	// A bucketValue with no root page is followed by its only leaf.
	bucketValue struct{ Root, _ uint64 }
)

const (
	branchPage, leafPage = 1, 2
	bucketElement        = 1
	// headerBytes is the size of each of the four.
	headerBytes = 16
)

func decodePart[T pageHeader | branchElement | leafElement | bucketValue](data []byte) (part T, ok bool) {
	_, err := binary.Decode(data, binary.NativeEndian, &part)
	return part, err == nil
}

type pageCheck struct {
	file     io.ReaderAt
	pageSize int64
	seen     []bool // by page
}

// checkPages returns an error unless the pages make a tree, with its keys in order.
func checkPages(tx *bbolt.Tx) error {
	file, err := os.Open(tx.DB().Path())
	if err != nil {
		return err
	}
	defer file.Close()
	pageSize := int64(tx.DB().Info().PageSize)
	c := pageCheck{file, pageSize, make([]bool, tx.Size()/pageSize)}
	if !c.page(uint64(tx.Cursor().Bucket().Root()), &keyOrder{}) {
		return damaged("its pages do not make a tree with the keys in order")
	}
	return nil
}

// keyOrder follows the keys of one bucket. A branch's key may come again below it.
type keyOrder struct {
	last      []byte
	mayRepeat bool
}

func (o *keyOrder) admits(key []byte, ofBranch bool) bool {
	order := bytes.Compare(o.last, key)
	ok := order < 0 || order == 0 && o.mayRepeat
	o.last, o.mayRepeat = key, ofBranch
	return ok
}

func (c *pageCheck) read(first, count uint64) []byte {
	data := make([]byte, int64(count)*c.pageSize)
	n, _ := c.file.ReadAt(data, int64(first)*c.pageSize) // what is short fails as damage
	return data[:n]
}

func (c *pageCheck) page(id uint64, keys *keyOrder) bool {
	if id >= uint64(len(c.seen)) {
		return false
	}
	data := c.read(id, 1)
	header, ok := decodePart[pageHeader](data)
	if !ok || header.ID != id {
		return false
	}
	for i := id; i <= id+uint64(header.Overflow); i++ {
		if i >= uint64(len(c.seen)) || c.seen[i] {
			return false
		}
		c.seen[i] = true
	}
	if header.Overflow > 0 {
		data = c.read(id, 1+uint64(header.Overflow))
	}
	if header.Flags == branchPage {
		return header.Count > 0 && eachElement(data, header, func(element []byte) bool {
			e, ok := decodePart[branchElement](element)
			end := int64(e.KeyAt) + int64(e.KeySize)
			return ok && end <= int64(len(element)) && keys.admits(element[e.KeyAt:end], true) && c.page(e.Child, keys)
		})
	}
	return c.leaf(data, keys)
}

// eachElement tests what is left of a page from each of its elements on.
func eachElement(page []byte, header pageHeader, sound func(element []byte) bool) bool {
	for i := range int(header.Count) {
		if !sound(page[min((1+i)*headerBytes, len(page)):]) {
			return false
		}
	}
	return true
}

func (c *pageCheck) leaf(data []byte, keys *keyOrder) bool {
	header, ok := decodePart[pageHeader](data)
	return ok && header.Flags == leafPage && eachElement(data, header, func(element []byte) bool {
		e, ok := decodePart[leafElement](element)
		middle := int64(e.KeyAt) + int64(e.KeySize)
		end := middle + int64(e.ValueSize)
		return ok && end <= int64(len(element)) && keys.admits(element[e.KeyAt:middle], false) &&
			(e.Flags&bucketElement == 0 || c.bucket(element[middle:end]))
	})
}

func (c *pageCheck) bucket(value []byte) bool {
	b, ok := decodePart[bucketValue](value)
	if ok && b.Root == 0 {
		return c.leaf(value[headerBytes:], &keyOrder{})
	}
	return ok && c.page(b.Root, &keyOrder{})
}
