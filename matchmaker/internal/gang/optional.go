package gang

// IsOptional reports whether the member is inside an Optional, so that the gang can do without it.
func (m *Member) IsOptional() bool { return m.late }
