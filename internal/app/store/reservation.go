package store

import (
	"time"

	"github.com/symmatch/symmatch/internal/app/store/internal/storepb"
	"github.com/symmatch/symmatch/matchmaker"
)

func encodeReserved(c matchmaker.Reserved) *storepb.Reserved {
	v := c.Reservation
	return &storepb.Reserved{
		Request: []byte(v.Request), Start: nanos(v.Start), Duration: int64(v.Duration),
		Claims: convert(v.Claims, func(c matchmaker.Claim) *storepb.Claim { return encodeClaim(&c) }),
	}
}

func decodeReserved(c *storepb.Reserved) matchmaker.Reserved {
	return matchmaker.Reserved{Reservation: matchmaker.Reservation{
		Request: string(c.Request), Start: instant(c.Start), Duration: time.Duration(c.Duration), Claims: convert(c.Claims, decodeClaim),
	}}
}
