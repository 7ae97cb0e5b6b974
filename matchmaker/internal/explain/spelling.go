package explain

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/symmatch/symmatch/classad"
)

// misspelling returns the edits between two words, and whether they are few enough for a typo.
func misspelling(a, b string) (int, bool) {
	short, long := min(len(a), len(b)), max(len(a), len(b))
	if long > maxValue || long-short > 2 {
		return 0, false
	}
	a, b = strings.ToLower(a), strings.ToLower(b)
	typos := levenshtein.ComputeDistance(a, b)
	switch {
	case long < 4:
		return typos, typos == 0
	case typos == 2:
		// Two letters that changed places count as two edits.
		return typos, short >= 8 || slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
	default:
		return typos, typos < 2
	}
}

// anotherWord reports whether two short names differ in one letter, as Rack and Rank do.
// Without a pool to show that one is in use and the other not, that is no sign of a typo.
func anotherWord(a, b classad.Name) bool {
	const short = 5
	x, y := a.Key().String(), b.Key().String()
	return len(x) == len(y) && len(x) <= short && levenshtein.ComputeDistance(x, y) == 1
}

// digitsOf tells Slot1_State from Slot2_State, which are no typos for each other.
func digitsOf(name classad.Name) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return r
		}
		return -1
	}, name.String())
}

// wellKnown has attributes that HTCondor or the pool gives a meaning to. None is a
// typo for another, though RequestGPUs is one letter from RequestCpus.
var wellKnown = func() *classad.Ad {
	var attrs []classad.Attribute
	for name := range strings.FieldsSeq(`
		Name MyType TargetType Requirements Rank CurrentRank Start WithinResourceLimits State Activity Machine
		Arch Microarch OpSys OpSysAndVer OpSysName OpSysVer OpSysMajorVer FileSystemDomain UidDomain
		Cpus Memory Disk GPUs Swap TotalCpus TotalMemory TotalDisk TotalGPUs AvailableGPUs AssignedGPUs
		KFlops Mips LoadAvg KeyboardIdle Capability GlobalMemoryMb DeviceName DriverVersion
		HasFileTransfer HasDocker HasSingularity HAS_SINGULARITY HasContainer HasJava HasVM
		PartitionableSlot DynamicSlot Shared MachineResources RemoteUser RemoteOwner RemoteGroup
		Owner User AccountingGroup AcctGroup ProjectName ClusterId ProcId GlobalJobId QDate JobStatus JobPrio JobUniverse
		RequestCpus RequestMemory RequestDisk RequestGPUs RequireGPUs ConcurrencyLimits
		MemoryUsage DiskUsage CpusUsage GPUsUsage ImageSize ResidentSetSize TransferInputSizeMB Gang
		SubmitterUserPrio SubmitterUserResourcesInUse SubmitterGroup SubmitterGroupResourcesInUse SubmitterGroupQuota
		SubmitterNegotiatingGroup SubmittorPrio RemoteUserPrio RemoteUserResourcesInUse RemoteGroupResourcesInUse
		RemoteGroupQuota RemoteNegotiatingGroup`) {
		attrs = append(attrs, classad.Attr(name, classad.Undefined()))
	}
	return classad.New(attrs...)
}()

// A vocabulary is what has been learnt of the names in the other ads.
type vocabulary struct {
	defined map[classad.Key]bool
	// names are those of a sample of the ads, and of the records in them.
	names *classad.Ad
}

// othersDefine reports whether any of the others has an attribute. It says yes
// if the budget does not allow finding out.
func (p *probe) othersDefine(name classad.Name) bool {
	defined, known := p.vocabulary.defined[name.Key()]
	if known {
		return defined
	}
	for _, other := range p.Others {
		if p.budget--; p.spent() {
			return true
		}
		if defined = other.Ad.Lookup(name) != nil; defined {
			break
		}
	}
	if p.vocabulary.defined == nil {
		p.vocabulary.defined = map[classad.Key]bool{}
	}
	p.vocabulary.defined[name.Key()] = defined
	return defined
}

// maxSampled bounds the attributes that are read for their names.
const maxSampled = 50_000

// othersNames samples the others: ads of each size first, as those differ in their names for sure.
func (p *probe) othersNames() *classad.Ad {
	if p.vocabulary.names != nil {
		return p.vocabulary.names
	}
	var attrs []classad.Attribute
	seen, sizes, sampled := map[classad.Key]bool{}, map[int]bool{}, 0
	var take func(ad *classad.Ad)
	take = func(ad *classad.Ad) {
		for name, def := range ad.All() {
			if sampled++; sampled > maxSampled {
				return
			}
			if !seen[name.Key()] {
				seen[name.Key()] = true
				attrs = append(attrs, classad.Attribute{Name: name, Expr: absent})
			}
			take(def.Record())
			for _, item := range def.Operands()[:min(len(def.Operands()), 1)] {
				take(item.Record())
			}
		}
	}
	for _, other := range p.Others {
		if size := other.Ad.Len(); !sizes[size] {
			sizes[size] = true
			take(other.Ad)
		}
	}
	for i := 0; i < len(p.Others) && sampled < maxSampled; i++ {
		take(p.Others[i].Ad)
	}
	p.vocabulary.names = classad.New(attrs...)
	return p.vocabulary.names
}

// nearest returns the name in the ads that a name is most likely a typo for, or the zero Name.
func (p *probe) nearest(name classad.Name, ads ...*classad.Ad) (best classad.Name) {
	fewest := maxValue
	for _, ad := range ads {
		for candidate := range ad.All() {
			if p.budget -= 2 * len(name.String()); p.spent() {
				return best
			}
			if wellKnown.Lookup(name) != nil && wellKnown.Lookup(candidate) != nil {
				continue
			}
			if typos, near := misspelling(name.String(), candidate.String()); near && typos > 0 && typos < fewest && digitsOf(name) == digitsOf(candidate) {
				best, fewest = candidate, typos
			}
		}
	}
	return best
}

var nameWord = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+|[0-9]+`)

// wordsOf splits a name into the words that tell it from others: NumCpus has "cpus".
func wordsOf(name classad.Name) []string {
	var words []string
	for _, word := range nameWord.FindAllString(clip(name.String(), maxValue), -1) {
		if word = strings.ToLower(word); word != "num" && word != "has" {
			words = append(words, word)
		}
	}
	return words
}

// withSameWords returns a name in the ads that has the same words as another, in full or cut short, or the zero Name.
func (p *probe) withSameWords(name classad.Name, ads ...*classad.Ad) classad.Name {
	const shortest = 3
	words := wordsOf(name)
	for _, ad := range ads {
		for candidate := range ad.All() {
			if p.budget -= 10 * overhead; p.spent() || len(words) == 0 {
				return classad.Name{}
			}
			if !candidate.Is(name) && digitsOf(name) == digitsOf(candidate) && slices.EqualFunc(words, wordsOf(candidate), func(a, b string) bool {
				n := min(len(a), len(b))
				return a == b || n >= shortest && a[:n] == b[:n]
			}) {
				return candidate
			}
		}
	}
	return classad.Name{}
}

func isFunction(name string, arguments int) bool {
	return classad.Call(name, slices.Repeat([]*classad.Expr{absent}, arguments)...).CheckCalls() == nil
}

// nearestFunction returns a function whose name is one typo away, or "".
func (p *probe) nearestFunction(name string, arguments int) string {
	for i := 0; i <= len(name) && len(name) <= maxValue && !p.spent(); i++ {
		before, rest := name[:i], name[i:]
		after := rest[min(1, len(rest)):]
		tries := []string{before + after}
		if after != "" {
			tries = append(tries, before+after[:1]+rest[:1]+after[1:])
		}
		for _, letter := range "abcdefghijklmnopqrstuvwxyz" {
			tries = append(tries, before+string(letter)+rest, before+string(letter)+after)
		}
		p.budget -= len(tries) * (overhead + arguments)
		if found := slices.IndexFunc(tries, func(try string) bool { return isFunction(try, arguments) }); found >= 0 {
			return tries[found]
		}
	}
	return ""
}
