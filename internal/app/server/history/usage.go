package history

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"go.etcd.io/bbolt"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// longestClass is the [lengthClass] of a claim of a century.
const longestClass = 32

// Usage sums the hours of the claims that are live in a pool, and of those that had ended
// by its revision. The log must have been given the commits up to that.
func (l *Log) Usage(ctx context.Context, req *pb.GetUsageRequest, pool *matchmaker.View, at store.Revision, now time.Time) (*pb.GetUsageResponse, error) {
	sums := usageSums{within: periodOf(req.Period), byGroup: req.ByGroup, of: map[string]*pb.Usage{}}
	for class := range longestClass + 1 {
		until := timeKey(sums.within.Until.Add(time.Second << class))
		for from := timeKey(sums.within.From); from != nil; {
			err := l.read(func(tx *bbolt.Tx) (err error) {
				from, err = sums.addEnded(tx, class, from, until, at)
				return err
			})
			if err != nil {
				return nil, err
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		}
	}
	for c := range pool.Claims(0) {
		if _, ok := sums.within.overlap(period{c.Granted, now}); ok {
			c.Amounts = pool.AmountsOf(c)
			sums.add(message.Brief(c.Submitter), pool.GroupOf(c.Submitter), message.Claim(&c), now)
		}
	}
	resp := &pb.GetUsageResponse{Revision: message.Revision(at), Missing: l.missing(sums.within)}
	for _, name := range slices.Sorted(maps.Keys(sums.of)) {
		resp.Usage = append(resp.Usage, sums.of[name])
	}
	return resp, nil
}

type usageSums struct {
	within  period
	byGroup bool
	of      map[string]*pb.Usage
}

// addEnded adds the claims of one class of length. It returns the key to go on from, or nil.
func (s *usageSums) addEnded(tx *bbolt.Tx, class int, from, until []byte, at store.Revision) (next []byte, _ error) {
	entries, scanned := tx.Bucket(entriesBucket), 0
	for key := range scan(tx.Bucket(indexBucket), []byte{byLength, byte(class)}, from, until, false) {
		if scanned == scanEntries {
			return bytes.Clone(key), nil
		}
		scanned++
		e, err := getEntry(entries, key)
		if err != nil {
			return nil, err
		}
		if e.Revision.GetEpoch() != at.Epoch || e.Revision.GetCounter() <= at.Counter {
			s.add(e.Submitter, e.Group, e.Claim, e.Ended.AsTime())
		}
	}
	return nil, nil
}

func (s *usageSums) add(submitter, group string, c *pb.Claim, ended time.Time) {
	held, ok := s.within.overlap(period{c.Granted.AsTime(), ended})
	if !ok {
		return
	}
	hours := held.Until.Sub(held.From).Hours()
	if !s.byGroup {
		s.charge(submitter, c, hours)
		return
	}
	s.charge(group, c, hours)
	for dot := strings.LastIndex(group, "."); dot >= 0; dot = strings.LastIndex(group[:dot], ".") {
		s.charge(group[:dot], c, hours)
	}
}

func (s *usageSums) charge(name string, c *pb.Claim, hours float64) {
	u := s.of[name]
	if u == nil {
		u = &pb.Usage{Name: name, ResourceHours: map[string]float64{}}
		s.of[name] = u
	}
	u.Claims++
	u.ClaimHours += hours
	u.WeightHours += hours * c.Weight
	for _, a := range c.Amounts {
		u.ResourceHours[a.Name] += hours * a.Quantity
	}
}
