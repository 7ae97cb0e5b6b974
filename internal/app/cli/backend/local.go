package backend

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/symmatch/symmatch/internal/app/cli/input"
	"github.com/symmatch/symmatch/internal/app/cli/terminal"
	"github.com/symmatch/symmatch/internal/app/policy"
	"github.com/symmatch/symmatch/matchmaker"
)

// Local is a pool that is made from files, and lasts for one command. It reads the
// files when it first needs them. Set the exported fields before calling a method.
type Local struct {
	Loader *input.Loader
	// ResourceFiles and RequestFiles hold ads.
	ResourceFiles, RequestFiles []string
	// AccountFiles hold the Accounting ads that give the submitters their priorities.
	AccountFiles []string
	// ConfigFile, unless empty, holds the policy.
	ConfigFile string
	// Order, unless empty, is a key of [policy.Orders] that overrides the policy's.
	Order string
	// Inventory adds providers to the resources when a gang is resolved.
	Inventory Inventory
	// Now is the time that expressions see.
	Now time.Time
	// OnSetAside is told once of each ad that turns out too costly to evaluate.
	OnSetAside func(matchmaker.SetAside)

	loaded              bool
	config              matchmaker.Config
	resources, requests []input.Ad

	// pool is nil until open is called, and holds no requests until OpenWithRequests is.
	pool        *matchmaker.Pool
	hasRequests bool
	// reported holds the ads that OnSetAside has been told of.
	reported map[matchmaker.ID]bool
}

// Load reads the policy, the resources and the requests.
func (l *Local) Load() (requests []input.Ad, err error) {
	if l.loaded {
		return l.requests, nil
	}
	if l.config, err = l.loadConfig(); err != nil {
		return nil, err
	}
	if l.resources, err = l.Loader.Load(l.ResourceFiles); err != nil {
		return nil, err
	}
	if l.requests, err = l.Loader.Load(l.RequestFiles); err != nil {
		return nil, err
	}
	l.loaded = true
	return l.requests, nil
}

func (l *Local) loadConfig() (config matchmaker.Config, err error) {
	if l.ConfigFile != "" {
		var otherKeys []string
		if config, otherKeys, err = policy.Load(l.ConfigFile); err != nil {
			return config, err
		}
		// A command that fails, as in "config import ... > policy.yaml", leaves an empty file.
		if info, err := os.Stat(l.ConfigFile); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
			l.Loader.Warnf("warning: %s is empty, so the policy is the default", l.ConfigFile)
		}
		if len(otherKeys) > 0 {
			l.Loader.Warnf("%s: only the policy applies to files, not %s", l.ConfigFile, terminal.Printable(strings.Join(otherKeys, ", ")))
		}
	}
	if l.Order != "" {
		config.Order = policy.Orders[l.Order]
	}
	return config, nil
}

// open makes the pool and advertises the resources, if that has not been done.
func (l *Local) open() (err error) {
	if l.pool != nil {
		return nil
	}
	if _, err = l.Load(); err != nil {
		return err
	}
	if l.pool, err = matchmaker.New(l.config); err != nil {
		return err
	}
	accounts, err := l.Loader.Load(l.AccountFiles)
	if err != nil {
		return err
	}
	if err := l.setAccounts(accounts); err != nil {
		return err
	}
	return l.advertise(matchmaker.Resource, l.resources)
}

// OpenWithRequests makes the pool and advertises the resources and the requests, if that has not been done.
func (l *Local) OpenWithRequests() error {
	if err := l.open(); err != nil || l.hasRequests {
		return err
	}
	l.hasRequests = true
	return l.advertise(matchmaker.Request, l.requests)
}

func (l *Local) advertise(kind matchmaker.Kind, ads []input.Ad) error {
	for i, ad := range ads {
		advert := matchmaker.Advert{ID: matchmaker.ID{Kind: kind, Name: uniqueName(ad, i)}, Ad: ad.Ad}
		if _, err := l.pool.Advertise(l.Now, advert); err != nil {
			return fmt.Errorf("%s: %w", ad.Position, err)
		}
	}
	return nil
}

func (l *Local) reportSetAside(ads ...matchmaker.SetAside) {
	if l.reported == nil {
		l.reported = map[matchmaker.ID]bool{}
	}
	for _, s := range ads {
		if l.reported[s.ID] {
			continue
		}
		l.reported[s.ID] = true
		s.ID.Name, s.Reason = withoutSuffixes(s.ID.Name), withoutSuffixes(s.Reason)
		l.OnSetAside(s)
	}
}
