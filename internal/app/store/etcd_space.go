package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/coreos/go-semver/semver"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	defaultQuota = 2 << 30
	// New ads are refused from these parts of the quota, which leaves room to end claims,
	// withdraw ads and hold elections. The file may be the larger, as its free pages are used again.
	crowdedPercent, crowdedFilePercent = 80, 90

	measureEvery = time.Second
	// scrapeEvery is longer, because a member's metrics are far more to read than its status.
	scrapeEvery = 5 * time.Second
	// A member's figures no longer count once they are this much older than another's.
	measurementLasts = 3 * scrapeEvery
)

var oldestEtcd = semver.Version{Major: 3, Minor: 5}

// Space is how full etcd is, in bytes. It counts all that is in etcd, not only the pool.
type Space struct {
	// File is what the quota limits. It shrinks only when etcd is defragmented.
	File int64
	// InUse is the part of the file that compaction has not freed.
	InUse int64
	Quota int64
}

// A measurement is what one member has said of itself.
type measurement struct {
	Space
	version  string
	at, next time.Time
}

// Space returns the worst figures among the members, as any one can raise the alarm for all.
func (e *Etcd) Space() (worst Space) {
	var newest time.Time
	for _, m := range e.members.all {
		if got := m.measured.Load(); got != nil && got.at.After(newest) {
			newest = got.at
		}
	}
	for _, m := range e.members.all {
		if got := m.measured.Load(); got != nil && newest.Sub(got.at) < measurementLasts {
			worst = Space{max(worst.File, got.File), max(worst.InUse, got.InUse), min(cmp.Or(worst.Quota, got.Quota), got.Quota)}
		}
	}
	return worst
}

// Size implements [Store].
func (e *Etcd) Size() int64 { return e.Space().File }

// Room implements [Store].
func (e *Etcd) Room() error {
	switch s := e.Space(); {
	case s.Quota == 0:
	case s.InUse >= s.Quota/100*crowdedPercent:
		return fmt.Errorf("%w: etcd holds %d bytes, and new ads are refused from %d%% of its quota of %d (limit etcd.quota_bytes)",
			ErrFull, s.InUse, crowdedPercent, s.Quota)
	case s.File >= s.Quota/100*crowdedFilePercent:
		return fmt.Errorf("%w: etcd's file has %d bytes, and new ads are refused from %d%% of its quota of %d; only %d are in use, so run etcdctl defrag --cluster",
			ErrFull, s.File, crowdedFilePercent, s.Quota, s.InUse)
	}
	return nil
}

// measure notes how full a member is, and warns of a version that is too old.
func (e *Etcd) measure(ctx context.Context, m *member) error {
	ctx, cancel := context.WithTimeout(ctx, lastAttempt)
	defer cancel()
	var got measurement
	err := m.do(ctx, got.readStatus)
	wait := measureEvery
	// Some releases of 3.5 and 3.6 tell their status only to root, but their metrics to anyone.
	if status.Code(err) == codes.PermissionDenied {
		err, wait = got.readMetrics(ctx, m.endpoint, e.options), scrapeEvery
	}
	if err != nil {
		return err
	}
	got.Quota = cmp.Or(e.options.Quota, got.Quota, defaultQuota)
	got.at, got.next = time.Now(), time.Now().Add(wait)
	if before := m.measured.Swap(&got); before == nil || before.version != got.version {
		if version, err := semver.NewVersion(got.version); err == nil && version.LessThan(oldestEtcd) {
			e.options.Log.Warn("this version of etcd is not supported: upgrade it", "endpoint", m.endpoint, "version", got.version, "oldest_supported", oldestEtcd.String())
		}
	}
	return nil
}

func (got *measurement) readStatus(ctx context.Context, client *clientv3.Client) error {
	// The client's own Status makes a new connection each time.
	s, err := etcdserverpb.NewMaintenanceClient(client.ActiveConnection()).Status(ctx, &etcdserverpb.StatusRequest{})
	got.Space, got.version = Space{s.GetDbSize(), s.GetDbSizeInUse(), s.GetDbSizeQuota()}, s.GetVersion()
	return err
}

func (got *measurement) readMetrics(ctx context.Context, endpoint string, options EtcdOptions) error {
	switch {
	case strings.Contains(endpoint, "://"):
	case options.TLS != nil:
		endpoint = "https://" + endpoint
	default:
		endpoint = "http://" + endpoint
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(endpoint, "/")+"/metrics", nil)
	if err != nil {
		return err
	}
	resp, err := (&http.Transport{TLSClientConfig: options.TLS, DisableKeepAlives: true}).RoundTrip(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	series, err := parser.TextToMetricFamilies(resp.Body)
	gauge := func(name string) (value int64) {
		for _, sample := range series[name].GetMetric() {
			value = int64(sample.GetGauge().GetValue())
		}
		return value
	}
	got.Space = Space{
		File: gauge("etcd_mvcc_db_total_size_in_bytes"), InUse: gauge("etcd_mvcc_db_total_size_in_use_in_bytes"),
		Quota: gauge("etcd_server_quota_backend_bytes"),
	}
	for _, sample := range series["etcd_server_version"].GetMetric() {
		for _, label := range sample.GetLabel() {
			got.version = label.GetValue()
		}
	}
	if err != nil || got.File == 0 {
		return errors.Join(fmt.Errorf("the user may not ask for etcd's status, and %s (%s) does not give its size", req.URL, resp.Status), err)
	}
	return nil
}

func (e *Etcd) keepMeasuring(ctx context.Context, m *member) {
	for wait := time.Duration(0); sleep(ctx, wait); {
		wait = measureEvery
		if e.measure(ctx, m) == nil {
			wait = time.Until(m.measured.Load().next)
		}
	}
}

// checkCompaction complains of history that is never compacted. etcd does not tell its
// settings, so that shows only with time.
func (e *Etcd) checkCompaction(ctx context.Context) {
	var old int64
	var since time.Time
	for sleep(ctx, measureEvery) {
		if time.Since(since) < e.options.CompactedWithin {
			continue
		}
		p, err := e.position(ctx)
		if err != nil {
			continue
		}
		if old > 1 {
			if _, err := e.members.get(ctx, e.root+headName, clientv3.WithRev(old-1)); err == nil {
				e.options.Log.Error("etcd is not compacting its history, and will fill up: run it with --auto-compaction-retention=5m",
					"uncompacted_for", time.Since(since).Round(time.Second))
			}
		}
		old, since = p.asOf, time.Now()
	}
}
