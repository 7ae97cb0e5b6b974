package web

import (
	"fmt"
	"html/template"
	"math"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/chart"
	"github.com/symmatch/symmatch/internal/app/wire"
)

var templateFunctions = template.FuncMap{
	"label": label, "prose": prose, "link": link, "word": wire.Word,
	"number": anyNumber, "counted": func(n any, noun string) string { return counted(asFloat(n), noun) },
	"hours":   func(h float64) string { return number(math.Round(h*10) / 10) },
	"percent": percent, "amounts": amounts, "ago": ago, "instant": instant,
	"passages": passages, "reasonTone": reasonTone, "useBar": useBar,
}

// label fits a user's name or value into a cell or a link.
func label(text string) string { return visible(text, 80) }

// prose fits a sentence or an expression, with users' text in it, into a paragraph.
func prose(text string) string { return visible(text, 600) }

// visible shortens a text, and writes as escapes the characters that would hide or reorder what is around them.
func visible(text string, mostCharacters int) string {
	var out strings.Builder
	for count := 0; text != ""; count++ {
		if count == mostCharacters {
			return out.String() + "…"
		}
		r, size := utf8.DecodeRuneInString(text)
		if unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1) {
			out.WriteString(text[:size])
		} else {
			out.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		}
		text = text[size:]
	}
	return out.String()
}

// link returns the address of a view, given the names and values of its parameters in turn. Empty ones are left out.
func link(path string, parameters ...string) string { return linkWith(path, nil, parameters...) }

// linkWith is [link] with changes to the parameters that a page has.
func linkWith(path string, query url.Values, parameters ...string) string {
	changed := url.Values{}
	for name := range query {
		parameters = append([]string{name, query.Get(name)}, parameters...)
	}
	for i := 0; i+1 < len(parameters); i += 2 {
		changed.Del(parameters[i])
		if parameters[i+1] != "" {
			changed.Set(parameters[i], parameters[i+1])
		}
	}
	if len(changed) == 0 {
		return Root + path
	}
	return Root + path + "?" + changed.Encode()
}

// asFloat converts any kind of number that a template has.
func asFloat(n any) float64 { return reflect.ValueOf(n).Convert(reflect.TypeFor[float64]()).Float() }

func anyNumber(n any) string { return number(asFloat(n)) }

// number writes 0.25, 12.5, 1,234 or 12.3M.
func number(n float64) string {
	size := math.Abs(n)
	switch {
	case !(size < 1e15) || size > 0 && size < 0.01:
		return strconv.FormatFloat(n, 'g', 3, 64)
	case size >= 1e6:
		thousands := int(math.Log10(size)) / 3
		return strconv.FormatFloat(n/math.Pow(1000, float64(thousands)), 'f', 1, 64) + []string{2: "M", "G", "T", "P"}[thousands]
	case size >= 999.995:
		digits := strconv.FormatFloat(n, 'f', 0, 64)
		return digits[:len(digits)-3] + "," + digits[len(digits)-3:]
	}
	return strconv.FormatFloat(math.Round(n*100)/100, 'f', -1, 64)
}

func counted(n float64, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "ch"):
		return number(n) + " " + noun + "es"
	}
	return number(n) + " " + noun + "s"
}

// percent gives 0% and 100% only for none and all.
func percent(part, whole float64) string {
	if whole <= 0 {
		return "0%"
	}
	rounded := math.Round(100 * part / whole)
	if part > 0 && part < whole {
		rounded = min(max(rounded, 1), 99)
	}
	return number(rounded) + "%"
}

func amounts(all []*pb.Amount) string {
	var parts []string
	for _, a := range first(all, 6) {
		parts = append(parts, number(a.Quantity)+"\u00a0"+visible(a.Name, 24))
	}
	return strings.Join(parts, ", ")
}

// span writes a length of time in its one or two largest units.
func span(d time.Duration) string {
	const day = 24 * time.Hour
	switch d = d.Abs(); {
	case d < time.Minute:
		return fmt.Sprintf("%d\u00a0s", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%d\u00a0min", d/time.Minute)
	case d < 2*day && d%time.Hour >= time.Minute:
		return fmt.Sprintf("%d\u00a0h\u00a0%d\u00a0min", d/time.Hour, d%time.Hour/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%d\u00a0h", d/time.Hour)
	}
	return fmt.Sprintf("%d\u00a0days", d/day)
}

// ago writes a time as its distance from now, in either direction.
func ago(now time.Time, t *timestamppb.Timestamp) template.HTML {
	if t == nil {
		return ""
	}
	d := now.Sub(t.AsTime())
	text := span(d) + " ago"
	if d.Abs() < time.Second {
		text = "just now"
	} else if d < 0 {
		text = "in " + span(d)
	}
	return template.HTML(fmt.Sprintf(`<time title="%s">%s</time>`, instant(t.AsTime()), text))
}

func instant(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04:05 UTC") }

// timeOf returns the zero time for one that is unset.
func timeOf(t *timestamppb.Timestamp) time.Time {
	if t == nil {
		return time.Time{}
	}
	return t.AsTime()
}

// A badge is a state in a word or two. Its tone is a class of the style sheet: good, info, warn, bad or none.
type badge struct{ Text, Tone string }

// reasonTone is "bad" for a request that will not run unless someone acts.
func reasonTone(kind pb.Reason_Kind) string {
	switch kind {
	case pb.Reason_KIND_NO_MATCH, pb.Reason_KIND_TOO_LARGE, pb.Reason_KIND_SET_ASIDE:
		return "bad"
	case pb.Reason_KIND_PENDING, pb.Reason_KIND_RESERVED, pb.Reason_KIND_DRAINING, pb.Reason_KIND_PREEMPTING:
		return "info"
	case pb.Reason_KIND_NOT_IDLE, pb.Reason_KIND_UNSPECIFIED:
		return ""
	}
	return "warn"
}

// useBar shows what is in use, and then what is neither in use nor on offer.
func useBar(c *pb.Capacity) chart.Bar {
	withheld := c.Total - c.InUse - c.Free
	if withheld < c.Total*1e-9 {
		withheld = 0
	}
	return chart.Bar{Whole: c.Total, Parts: []chart.Part{{Class: "used", Value: c.InUse}, {Class: "withheld", Value: withheld}}}
}

func first[T any](items []T, most int) []T { return items[:min(len(items), most)] }
