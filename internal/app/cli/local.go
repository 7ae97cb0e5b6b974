package cli

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/internal/app/policy"
	"github.com/symmatch/symmatch/matchmaker"
)

// poolFlags are the flags of a command that works on a pool made from files.
type poolFlags struct {
	cmd                 *cobra.Command
	resources, requests *[]string
	files               *loader
	now                 *clock
	config              string
}

func addPoolFlags(cmd *cobra.Command) *poolFlags {
	f := &poolFlags{
		cmd: cmd, files: newLoader(cmd), now: addNowFlag(cmd),
		resources: addFilesFlag(cmd, "resources", "resource ads"),
		requests:  addFilesFlag(cmd, "requests", "request ads"),
	}
	cmd.Flags().StringVar(&f.config, "config", "", "`file` with the pool's policy, as the server takes it")
	return f
}

// onFiles reports whether the pool is in files. If not, it is on a server.
func (f *poolFlags) onFiles() bool { return len(*f.resources) > 0 }

// refuseOnServer returns an error if any of the flags was given.
func (f *poolFlags) refuseOnServer(flags ...string) error {
	for _, flag := range flags {
		if f.cmd.Flags().Changed(flag) {
			return usageError(f.cmd, fmt.Errorf("--%s applies only to a pool in files, given with --resources", flag))
		}
	}
	return nil
}

// A localPool is a pool made from files.
type localPool struct {
	*matchmaker.Pool
	config              matchmaker.Config
	cmd                 *cobra.Command
	now                 time.Time
	resources, requests []loadedAd
	// loaded is when the files had been read.
	loaded time.Time
}

// open reads the files, and advertises the resources. If order is not empty, it overrides the config's.
func (f *poolFlags) open(order string) (*localPool, error) {
	p, err := f.read(order)
	if err != nil {
		return nil, err
	}
	return p, p.fill()
}

// read is open, up to [localPool.fill].
func (f *poolFlags) read(order string) (*localPool, error) {
	var config matchmaker.Config
	var err error
	if f.config != "" {
		var others []string
		if config, others, err = policy.Load(f.config); err != nil {
			return nil, err
		}
		if len(others) > 0 {
			warn(f.cmd, "%s: only the policy applies to files, not %s", f.config, printable(strings.Join(others, ", ")))
		}
	}
	if order != "" {
		config.Order = policy.Orders[order]
	}
	p := &localPool{config: config, cmd: f.cmd, now: f.now.Time}
	if p.resources, err = f.files.load(*f.resources); err != nil {
		return nil, err
	}
	if p.requests, err = f.files.load(*f.requests); err != nil {
		return nil, err
	}
	p.loaded = time.Now()
	return p, nil
}

// fill makes the pool, with the resources in it.
func (p *localPool) fill() (err error) {
	if p.Pool, err = matchmaker.New(p.config); err != nil {
		return err
	}
	return p.advertise(matchmaker.Resource, p.resources)
}

// A pool holds one ad of a name, and a file may hold more. So that none is lost,
// the later ones get a suffix that no name can have, and that is never shown.
var repeatSuffix = regexp.MustCompile("\x00[0-9]{9}")

// shown returns a name, or a text with names in it, as the user knows them.
func shown(text string) string {
	if !strings.Contains(text, "\x00") {
		return text
	}
	return repeatSuffix.ReplaceAllString(text, "")
}

// advertise puts ads in the pool, and sets their names to those that they have there.
func (p *localPool) advertise(kind matchmaker.Kind, ads []loadedAd) error {
	for i := range ads {
		ad := &ads[i]
		if ad.repeated {
			ad.Name += fmt.Sprintf("\x00%09d", i)
		}
		if _, err := p.Advertise(p.now, matchmaker.Advert{ID: matchmaker.ID{Kind: kind, Name: ad.Name}, Ad: ad.Ad}); err != nil {
			return fmt.Errorf("%s: %w", ad.Position, err)
		}
	}
	return nil
}

func warnSetAside(cmd *cobra.Command, id matchmaker.ID, reason string) {
	id.Name = shown(id.Name)
	warn(cmd, "warning: %v is set aside: %s", id, printable(shown(reason)))
}

// A stopwatch is the value of --stats.
type stopwatch struct {
	on      bool
	started time.Time
}

func addStatsFlag(cmd *cobra.Command) *stopwatch {
	s := &stopwatch{started: time.Now()}
	cmd.Flags().BoolVar(&s.on, "stats", false, "end standard error with the seconds spent loading and matching, as JSON")
	return s
}

func (s *stopwatch) print(cmd *cobra.Command, loaded time.Time) {
	if s.on {
		warn(cmd, `{"load_seconds":%.6f,"match_seconds":%.6f}`, loaded.Sub(s.started).Seconds(), time.Since(loaded).Seconds())
	}
}
