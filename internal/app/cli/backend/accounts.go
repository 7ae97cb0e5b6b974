package backend

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/cli/input"
	"github.com/symmatch/symmatch/matchmaker"
)

// setAccounts gives the submitters the priorities in the ads of the AccountFiles. Where several
// domains make one account, it gets the worst of their priorities.
func (l *Local) setAccounts(ads []input.Ad) error {
	priorities := map[string]float64{}
	for _, ad := range ads {
		for _, suffix := range accountSuffixes(ad.Ad) {
			if err := l.setAccount(ad, suffix, priorities); err != nil {
				return fmt.Errorf("%s: %w", ad.Position, err)
			}
		}
	}
	if len(ads) > 0 && len(priorities) == 0 {
		return errors.New("--accounts has no submitter's Accounting ad; give it the output of condor_userprio -long")
	}
	return nil
}

// accountSuffixes returns what follows Name, Priority and the like for each account in an ad.
// condor_userprio prints either an ad for each, or one ad with Name1, Name2 and so on.
func accountSuffixes(ad *classad.Ad) []string {
	var numbers []string
	for n := 1; ad.Lookup(classad.NewName("Name"+strconv.Itoa(n))) != nil; n++ {
		numbers = append(numbers, strconv.Itoa(n))
	}
	if numbers == nil {
		return []string{""}
	}
	return numbers
}

func (l *Local) setAccount(ad input.Ad, suffix string, priorities map[string]float64) error {
	value := func(name string) classad.Value { return ad.Ad.Value(name + suffix) }
	name, _ := value("Name").AsString()
	if name == "" || name == "<none>" || value("IsAccountingGroup").IsTrue() || value("Priority").IsUndefined() {
		return nil
	}
	if at := strings.LastIndexByte(name, '@'); at >= 0 && !l.config.KeepDomains {
		name = name[:at]
	}
	priority, isNumber := value("Priority").AsNumber()
	factor, hasFactor := value("PriorityFactor").AsNumber()
	if !isNumber || !hasFactor || factor < 1 {
		return fmt.Errorf("account %q needs a number as Priority, and one of 1 or more as PriorityFactor", name)
	}
	if priority < priorities[name] {
		return nil
	}
	priorities[name] = priority
	edit := matchmaker.AccountEdit{Factor: &factor, RealPriority: new(priority / factor)}
	if ceiling, _ := value("Ceiling").AsNumber(); ceiling > 0 { // -1 is none
		edit.Ceiling = &ceiling
	}
	if floor, _ := value("Floor").AsNumber(); floor > 0 {
		edit.Floor = &floor
	}
	_, err := l.pool.SetAccount(l.Now, name, edit)
	return err
}

// warnOfEqualPriorities warns of a by_priority that cannot act, as it needs one priority to be better than another.
func (l *Local) warnOfEqualPriorities() {
	if l.config.Preemption.ByPriority == nil {
		return
	}
	accounts := l.pool.View().Shares(l.Now).Accounts
	if len(accounts) > 1 && !slices.ContainsFunc(accounts, func(a matchmaker.Account) bool { return a.Priority != accounts[0].Priority }) {
		l.Loader.Warnf("warning: by_priority cannot act, as all priorities are equal; give --accounts the output of condor_userprio -long")
	}
}
