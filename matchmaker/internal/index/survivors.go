package index

import "slices"

// survivors are the rows that no conjunct has yet ruled out. If they are few,
// they are listed too, and nothing takes time for the rest of the pool.
type survivors struct {
	bitmap
	// some says that they started as only some of the rows that may match.
	some bool
	few  bool
	rows []Row // may still hold some that have left the bitmap
}

func (s *survivors) empty() bool { return s.few && len(s.rows) == 0 }

func (s *survivors) subtract(failed bitmap) {
	if !s.few {
		s.bitmap.subtract(failed)
		return
	}
	kept := s.rows[:0]
	for _, row := range s.rows {
		if failed.has(row) {
			s.remove(row)
		} else if s.has(row) {
			kept = append(kept, row)
		}
	}
	s.rows = kept
}

func (s *survivors) intersects(other bitmap) bool {
	if s.few {
		return slices.ContainsFunc(s.rows, other.has)
	}
	return s.bitmap.intersects(other)
}

func (s *survivors) appendRows(rows []Row, within, except bitmap) []Row {
	if !s.few {
		return s.bitmap.appendRows(rows, within, except)
	}
	if within == nil {
		within = s.bitmap
	}
	// This loop takes no branch on the bitmaps, which would be mispredicted.
	kept, end := 0, len(rows)
	rows = slices.Grow(rows, len(s.rows))[:end+len(s.rows)]
	for _, row := range s.rows {
		alive := s.bit(row)
		wanted := alive & within.bit(row)
		if except != nil {
			wanted &^= except.bit(row)
		}
		s.rows[kept], rows[end] = row, row
		kept, end = kept+int(alive), end+int(wanted)
	}
	s.rows = s.rows[:kept]
	return rows[:end]
}
