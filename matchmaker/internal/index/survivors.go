package index

import "slices"

// survivors are the rows that no conjunct has yet ruled out. If they are few,
// they are listed too, and nothing takes time for the rest of the pool.
type survivors struct {
	bitmap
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
	for _, row := range s.rows {
		if s.has(row) && (within == nil || within.has(row)) && (except == nil || !except.has(row)) {
			rows = append(rows, row)
		}
	}
	return rows
}
