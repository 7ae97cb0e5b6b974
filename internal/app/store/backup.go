package store

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"iter"
)

// A backup is this line, the format version, the records of a snapshot, each after
// its length, and then a zero and the number of records. Numbers are varints.
const backupMagic = "symmatch backup\n"

// WriteBackup writes the records of a snapshot as one file, which any kind of
// store can be restored from.
func WriteBackup(w io.Writer, records iter.Seq2[[]byte, error]) error {
	// The format comes first, and depends on every record.
	var all [][]byte
	format := uint64(firstFormat)
	for record, err := range records {
		if err != nil {
			return err
		}
		all, format = append(all, record), max(format, formatOf(record))
	}
	if _, err := w.Write(binary.AppendUvarint([]byte(backupMagic), format)); err != nil {
		return err
	}
	for _, record := range all {
		if _, err := w.Write(append(binary.AppendUvarint(nil, uint64(len(record))), record...)); err != nil {
			return err
		}
	}
	_, err := w.Write(binary.AppendUvarint([]byte{0}, uint64(len(all))))
	return err
}

// ReadBackup yields the records of a backup. An error comes last.
func ReadBackup(r io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		err := readBackup(bufio.NewReader(r), func(record []byte) bool { return yield(record, nil) })
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = damaged("the backup is cut short")
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

func readBackup(r *bufio.Reader, visit func([]byte) bool) error {
	magic := make([]byte, len(backupMagic))
	if _, err := io.ReadFull(r, magic); err != nil {
		return err
	} else if string(magic) != backupMagic {
		return errors.New("not a Symmatch backup")
	}
	format, err := binary.ReadUvarint(r)
	if err := errors.Join(err, checkFormat(format)); err != nil {
		return err
	}
	for count := uint64(0); ; count++ {
		length, err := binary.ReadUvarint(r)
		switch {
		case err != nil:
			return err
		case length > maxRecordBytes:
			return damaged("a record of %d bytes", length)
		case length == 0:
			return checkBackupEnd(r, count)
		}
		record := make([]byte, length)
		if _, err := io.ReadFull(r, record); err != nil || !visit(record) {
			return err
		}
	}
}

func checkBackupEnd(r *bufio.Reader, count uint64) error {
	written, err := binary.ReadUvarint(r)
	if err != nil {
		return err
	}
	if _, err := r.ReadByte(); written != count || !errors.Is(err, io.EOF) {
		return damaged("the backup's end does not fit its records")
	}
	return nil
}
