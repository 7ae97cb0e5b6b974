package web

import (
	"strconv"
)

// A pager says which part of a list is shown, and links to the parts beside it.
type pager struct {
	First, Last, Total int
	Previous, Next     string
}

// offset returns how many items come before the page that the visitor asks for.
func (v *visit) offset(pageSize int) int {
	const lastPage = 1_000_000
	number, _ := strconv.Atoi(v.query.Get("page")) // anything else is the first
	return (min(max(number, 1), lastPage) - 1) * pageSize
}

func (v *visit) pager(path string, pageSize, shown, total int) pager {
	offset := v.offset(pageSize)
	p := pager{First: offset + 1, Last: offset + shown, Total: total}
	if offset > 0 {
		// The list may have shrunk, so that the page before is empty too.
		p.Previous = linkWith(path, v.query, "page", strconv.Itoa(max(1, min(offset/pageSize, (total+pageSize-1)/pageSize))))
	}
	if p.Last < total {
		p.Next = linkWith(path, v.query, "page", strconv.Itoa(offset/pageSize+2))
	}
	return p
}
