package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// A format says which versions of Symmatch can read what is stored. Each record has the
// oldest format that its content allows (see format_content.go). A backup has the newest
// format among its records, and a store the newest that it has ever been given.
const (
	firstFormat = 1
	// Format is the newest format that this version reads and writes.
	Format = 2
)

func checkFormat(format uint64) error {
	if format > Format {
		return fmt.Errorf("%w: it has format %d, and this version reads up to %d", ErrNewer, format, Format)
	}
	return nil
}

// A record of the first format is a zstd frame. Any other has this mark and its format,
// as a varint, before the frame.
const formatMark = "\x00format"

func appendFormat(record []byte, format uint64) []byte {
	if format == firstFormat {
		return record
	}
	return binary.AppendUvarint(append(record, formatMark...), format)
}

// cutFormat splits a stored record into its format and its frame.
func cutFormat(record []byte) (format uint64, frame []byte) {
	if rest, marked := bytes.CutPrefix(record, []byte(formatMark)); marked {
		if format, n := binary.Uvarint(rest); n > 0 {
			return format, rest[n:]
		}
	}
	return firstFormat, record
}

func formatOf(record []byte) uint64 {
	format, _ := cutFormat(record)
	return format
}
