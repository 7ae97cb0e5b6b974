package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/cli/input"
	"github.com/symmatch/symmatch/internal/app/cli/terminal"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/internal/lang/identity"
	"github.com/symmatch/symmatch/matchmaker"
)

// defaultKeepTTL is the lease of --keep without --ttl.
const defaultKeepTTL = 30 * time.Second

// An advertisement is one run of the advertise command.
type advertisement struct {
	cmd               *cobra.Command
	ttl               time.Duration
	keep, sync, force bool

	receipt  *receipt
	refused  int
	sessions []*client.Session
	kept     atomic.Int64 // the ads that have not left for good
}

// An adList is the ads of one kind.
type adList struct {
	kind pb.Kind
	ads  []input.Ad
}

func advertiseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "advertise",
		Short: "Send ads to the server",
		Long: `Send ads to the server. An ad replaces the one of the same name, and keeps its claims.

Nothing is sent unless every file can be read. The server takes or refuses each ad
by itself.`,
		Example: `  negotiator advertise --resources pool.ads --requests jobs.ads
  negotiator advertise --resources this-machine.ad --ttl 30s --keep
  negotiator advertise --inventory hosts.yaml --inventory elk.yaml
  condor_status -long | negotiator advertise --resources - --sync`,
		Args: onlyFlags,
	}
	resources, requests := addFilesFlag(cmd, "resources", "resource ads"), addFilesFlag(cmd, "requests", "request ads")
	files, server := newLoader(cmd), addServerFlags(cmd)
	templates := addToscaFlags(cmd, files).withInventory()
	a := &advertisement{cmd: cmd, receipt: newReceipt(cmd)}
	cmd.Flags().Var((*duration)(&a.ttl), "ttl", "let the ads expire after this long (default: never, or "+defaultKeepTTL.String()+" with --keep)")
	cmd.Flags().BoolVar(&a.keep, "keep", false, "renew the ads until interrupted")
	cmd.Flags().BoolVar(&a.sync, "sync", false, "withdraw your ads of the same kind that the input lacks")
	cmd.Flags().BoolVar(&a.force, "force", false, "let --sync withdraw everything if the input is empty")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if len(*resources) == 0 && len(*requests) == 0 && len(*templates.inventories) == 0 {
			return usageError(cmd, errors.New("give --resources, --requests or --inventory"))
		}
		if a.force && !a.sync {
			return usageError(cmd, errors.New("--force applies only to --sync"))
		}
		if a.keep && a.ttl == 0 {
			a.ttl = defaultKeepTTL
		}
		inventory, err := templates.inventoryAds()
		if err != nil {
			return err
		}
		var lists []adList
		for kind, names := range [][]string{pb.Kind_KIND_RESOURCE: *resources, pb.Kind_KIND_REQUEST: *requests} {
			withInventory := pb.Kind(kind) == pb.Kind_KIND_RESOURCE && len(*templates.inventories) > 0
			if len(names) == 0 && !withInventory {
				continue
			}
			ads, err := files.Load(names)
			if err != nil {
				return err
			}
			if withInventory {
				ads = append(ads, inventory...)
			}
			lists = append(lists, adList{pb.Kind(kind), gangAdsFirst(ads)})
			if err := a.check(lists[len(lists)-1]); err != nil {
				return err
			}
		}
		return server.use(func(c *client.Client) error { return a.run(c, lists) })
	}
	return cmd
}

// gangAdsFirst keeps a member from reaching the server before its gang, and being granted alone.
func gangAdsFirst(ads []input.Ad) []input.Ad {
	var gangs, others []input.Ad
	for _, ad := range ads {
		if matchmaker.IsGangAd(ad.Ad) {
			gangs = append(gangs, ad)
		} else {
			others = append(others, ad)
		}
	}
	return append(gangs, others...)
}

func (a *advertisement) check(s adList) error {
	if a.sync && !a.force && len(s.ads) == 0 {
		return fmt.Errorf("the input has no %ss, so --sync would withdraw all of yours; add --force if you mean that", wire.Word(s.kind))
	}
	for _, ad := range s.ads {
		if _, ok := identity.Of(ad.Ad); !ok {
			return &classad.SyntaxError{File: ad.File, Line: ad.Line, Column: ad.Column,
				Err: errors.New("on a server an ad needs a Name, a GlobalJobId, or ClusterId and ProcId")}
		}
	}
	return nil
}

var errAllLeft = errors.New("every ad has left the pool")

func (a *advertisement) run(c *client.Client, lists []adList) error {
	ctx, stop := signal.NotifyContext(a.cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	keeping, end := context.WithCancelCause(ctx)
	defer end(nil)
	left := func() {
		if a.kept.Add(-1) == 0 {
			end(errAllLeft)
		}
	}
	a.kept.Add(1) // keeps the count above 0 until every ad has been sent
	var err error
	for _, s := range lists {
		if err = a.send(keeping, c, s, left); err == nil && a.sync {
			err = a.withdrawOthers(ctx, c, s)
		}
		if err != nil {
			break
		}
	}
	if printErr := a.receipt.print(a.cmd.OutOrStdout()); err == nil {
		err = printErr
	}
	if err == nil && a.refused > 0 {
		err = fmt.Errorf("the server refused %s", counted(a.refused, "ad"))
	}
	if err != nil || !a.keep {
		return err
	}
	left()
	for _, session := range a.sessions {
		go func() { end(session.Wait()) }()
	}
	<-keeping.Done()
	if err := context.Cause(keeping); ctx.Err() == nil && !errors.Is(err, errAllLeft) {
		return err
	}
	return nil
}

func (a *advertisement) send(ctx context.Context, c *client.Client, s adList, left func()) error {
	ads := make([]*classad.Ad, len(s.ads))
	for i, ad := range s.ads {
		ads[i] = ad.Ad
	}
	terms := client.Terms{Kind: s.kind, TTL: a.ttl}
	if !a.keep {
		sent := 0
		for result, err := range c.AdvertiseAll(ctx, terms, ads) {
			if err != nil {
				return err
			}
			a.record(s.kind, s.ads[sent], result)
			sent++
		}
		return nil
	}
	session := c.NewSession(ctx, terms, client.Hooks{Left: func(name string, cause pb.Cause) {
		warn(a.cmd, "%s %s has left the pool: %s", wire.Word(s.kind), terminal.Printable(name), wire.Word(cause))
		left()
	}})
	a.sessions = append(a.sessions, session)
	a.kept.Add(int64(len(s.names())))
	results, err := session.Advertise(ctx, ads...)
	for i, result := range results {
		a.record(s.kind, s.ads[i], result)
	}
	return err
}

func (a *advertisement) record(kind pb.Kind, ad input.Ad, result *pb.Result) {
	const mostMessages = 20
	if result.Failure == nil {
		a.receipt.add("advertised", wire.Word(kind), result.Name)
		return
	}
	a.refused++
	if a.refused <= mostMessages {
		where := fmt.Sprint(ad.Position)
		if ad.File == "" { // it is made from an inventory
			where = terminal.Printable(ad.Name)
		}
		warn(a.cmd, "%s: %s", where, terminal.Printable(result.Failure.Message))
	}
}

func (s adList) names() map[string]bool {
	names := make(map[string]bool, len(s.ads))
	for _, ad := range s.ads {
		names[ad.Name] = true
	}
	return names
}

func (a *advertisement) withdrawOthers(ctx context.Context, c *client.Client, s adList) error {
	me, err := c.Status(ctx, &pb.StatusRequest{})
	if err != nil {
		return err
	}
	var others []*pb.AdID
	wanted := s.names()
	mine := &pb.QueryRequest{Kind: s.kind, Format: pb.AdFormat_AD_FORMAT_NONE, Filter: &pb.Filter{Owners: []string{me.Identity}}}
	for entry, err := range c.QueryAll(ctx, mine) {
		if err != nil {
			return err
		}
		if !wanted[entry.Id.Name] {
			others = append(others, entry.Id)
		}
	}
	_, err = withdraw(ctx, c, others, true, a.receipt)
	return err
}
