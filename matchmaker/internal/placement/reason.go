package placement

// A ReasonKind is one of the reasons for which a request waits.
type ReasonKind uint8

// The reasons. Package matchmaker describes them, and their numbers are part of its API.
const (
	Pending ReasonKind = iota + 1
	NoMatch
	TooLarge
	Busy
	AtCeiling
	AtQuota
	AtLimit
	BackingOff
	Draining
	Preempting
	SetAside
	NotIdle
	InGang
	Reserved
	WouldDelay
	Window
)

// ReasonNames are those of the reasons, in order.
var ReasonNames = []string{
	"pending", "no match", "too large", "busy", "ceiling", "quota", "limit", "backing off", "draining", "preempting", "set aside", "not idle", "gang",
	"reserved", "would delay", "window",
}

func (k ReasonKind) String() string { return ReasonNames[k-1] }

// A Reason says why a request waits. The zero Reason is that of one that does not.
type Reason struct {
	Kind            ReasonKind
	Subject, Detail string
}

func (r Reason) String() string {
	if r.Kind == 0 {
		return ""
	}
	return r.Kind.String() + ": " + r.Detail
}
