package store

import (
	"github.com/symmatch/symmatch/internal/app/store/internal/storepb"
	"github.com/symmatch/symmatch/matchmaker"
)

func encodeJobPart(p *matchmaker.Part) *storepb.Part {
	if p == nil {
		return nil
	}
	return &storepb.Part{Index: int64(p.Index), Within: []byte(p.Within)}
}

func decodeJobPart(p *storepb.Part) *matchmaker.Part {
	if p == nil {
		return nil
	}
	return &matchmaker.Part{Index: int(p.Index), Within: string(p.Within)}
}

func encodeProgressed(c matchmaker.Progressed) *storepb.Progressed {
	return &storepb.Progressed{Request: []byte(c.Request), Next: int64(c.Next), Retries: convert(c.Retries, func(i int) int64 { return int64(i) })}
}

func decodeProgressed(c *storepb.Progressed) matchmaker.Progressed {
	return matchmaker.Progressed{Request: string(c.Request), Next: int(c.Next), Retries: convert(c.Retries, func(i int64) int { return int(i) })}
}
