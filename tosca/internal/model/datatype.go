package model

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/symmatch/symmatch/classad"
)

// A Form is what a data type comes down to.
type Form uint8

// The forms.
const (
	FormComplex Form = iota // a map with named properties
	FormString
	FormInteger
	FormFloat
	FormBoolean
	FormTimestamp
	FormVersion
	FormScalar
	FormRange
	FormList
	FormMap
	FormUnknown
)

// Form returns what the type comes down to. That of a nil schema is not known.
func (s *Schema) Form() Form {
	if s == nil {
		return FormUnknown
	}
	return s.Type.Form
}

// IsAmount reports whether values of the type can be allocated.
func (s *Schema) IsAmount() bool {
	return s.Form() == FormInteger || s.Form() == FormFloat || s.Form() == FormScalar
}

// Inside returns the schema of what a list, a map or a complex value holds under a key.
func (s *Schema) Inside(key string) *Schema {
	if s == nil {
		return nil
	}
	if s.Form() == FormRange {
		return IntegerSchema
	}
	if p := s.Type.Properties.Get(key); p != nil {
		return p.Sound().Schema
	}
	return cmp.Or(s.Entry, s.Type.entry)
}

var primitives = map[string]*Definition{}

func primitive(name string, f Form) *Definition {
	primitives[name] = &Definition{Name: name, Ancestry: []string{name}, Form: f}
	return primitives[name]
}

// The primitive types.
var (
	StringType = primitive("string", FormString)
	// LowerCaseType is for the properties of an operating system, whose case 1.x ignores.
	LowerCaseType = primitive("lower-case", FormString)

	StringSchema    = &Schema{Type: StringType}
	IntegerSchema   = &Schema{Type: primitive("integer", FormInteger)}
	FloatSchema     = &Schema{Type: primitive("float", FormFloat)}
	BooleanSchema   = &Schema{Type: primitive("boolean", FormBoolean)}
	TimestampSchema = &Schema{Type: primitive("timestamp", FormTimestamp)}
	VersionSchema   = &Schema{Type: primitive("version", FormVersion)}
	ListSchema      = &Schema{Type: primitive("list", FormList)}
	MapSchema       = &Schema{Type: primitive("map", FormMap)}
	_               = primitive("range", FormRange)
	_               = primitive("bytes", FormString)
	_               = primitive("scalar", FormScalar)
	_               = primitive("any", FormUnknown)
	_               = primitive("nil", FormUnknown)
	nullType        = primitive("null", FormUnknown)

	SizeType    = scalarUnit("size", "b=1 kb=1e3 mb=1e6 gb=1e9 tb=1e12 kib=0x1p10 mib=0x1p20 gib=0x1p30 tib=0x1p40")
	ScalarUnits = []*Definition{
		SizeType,
		scalarUnit("time", "d=86400 h=3600 m=60 s=1 ms=1e-3 us=1e-6 ns=1e-9"),
		scalarUnit("frequency", "hz=1 khz=1e3 mhz=1e6 ghz=1e9"),
		scalarUnit("bitrate", `bps=1 Kbps=1e3 Mbps=1e6 Gbps=1e9 Tbps=1e12 Kibps=0x1p10 Mibps=0x1p20 Gibps=0x1p30 Tibps=0x1p40
			Bps=8 KBps=8e3 MBps=8e6 GBps=8e9 TBps=8e12 KiBps=0x8p10 MiBps=0x8p20 GiBps=0x8p30 TiBps=0x8p40`),
	}
)

func scalarUnit(name, units string) *Definition {
	d := primitive("scalar-unit."+name, FormScalar)
	d.Units, d.foldCase = map[string]*big.Rat{}, units == strings.ToLower(units)
	for _, entry := range strings.Fields(units) {
		unit, multiplier, _ := strings.Cut(entry, "=")
		d.Units[unit], _ = new(big.Rat).SetString(multiplier)
	}
	return d
}

func (d *Definition) deriveData() {
	d.entry = cmp.Or(ReadSchema(d.Body.Get("entry_schema")), d.entry)
	d.Checks = slices.Concat(d.Checks, checksOf(d.Body))
	if d.Form != FormScalar {
		return
	}
	units := map[string]*big.Rat{}
	maps.Copy(units, d.Units)
	multiplier := func(e *Element) *big.Rat {
		r := ParseNumber(e.Text)
		if r == nil || r.Sign() <= 0 {
			e.Fail("the multiplier %s is not a positive number", e)
		}
		return r
	}
	for _, unit := range d.Nearest("units").AsMap("units") {
		units[unit.Key.Text] = multiplier(unit.Value)
		for _, prefix := range d.Nearest("prefixes").AsMap("prefixes") {
			units[prefix.Key.Text+unit.Key.Text] = new(big.Rat).Mul(multiplier(prefix.Value), multiplier(unit.Value))
		}
	}
	d.Units = units
}

// Nearest returns a key of the type's body, or else of an ancestor's.
func (d *Definition) Nearest(key string) *Element {
	for ; d != nil; d = d.parent {
		if value := d.Body.Get(key); value != nil {
			return value
		}
	}
	return nil
}

// The exponent is bounded because the number is computed exactly.
const decimalPattern = `[-+]?(?:\d{1,400}\.?\d{0,400}|\.\d{1,400})(?:[eE][-+]?\d{1,3})?`

var (
	numberText  = regexp.MustCompile(`^(?:` + decimalPattern + `|0x[0-9a-fA-F]{1,16}|0o[0-7]{1,22})$`)
	scalarText  = regexp.MustCompile(`^\s*(` + decimalPattern + `)(\s*)(\S+)\s*$`)
	versionText = regexp.MustCompile(`^(\d{1,18})(?:\.(\d{1,18})(?:\.(\d{1,18})(?:\.(\w+)(?:-(\d{1,18}))?)?)?)?$`)
)

// ParseNumber returns the exact value of a number, or nil.
func ParseNumber(text string) *big.Rat {
	if !numberText.MatchString(text) {
		return nil
	}
	r, _ := new(big.Rat).SetString(text)
	return r
}

// NumberValue gives equal numbers the same value: an integer where one will do.
func NumberValue(r *big.Rat) classad.Value {
	if r.IsInt() && r.Num().IsInt64() {
		return classad.Int(r.Num().Int64())
	}
	f, _ := r.Float64()
	return classad.Real(f)
}

// Infinities holds the floats of YAML that are no rational number.
var Infinities = map[string]float64{".inf": math.Inf(1), "+.inf": math.Inf(1), "-.inf": math.Inf(-1), ".nan": math.NaN()}

// ParseScalar returns an amount in the base unit, or nil.
func (d *Definition) ParseScalar(text string, spaced bool) *big.Rat {
	parts := scalarText.FindStringSubmatch(text)
	if parts == nil || spaced && parts[2] == "" {
		return nil
	}
	unit := parts[3]
	if d.foldCase {
		unit = strings.ToLower(unit)
	}
	if d.Units[unit] == nil {
		return nil
	}
	amount := ParseNumber(parts[1])
	return amount.Mul(amount, d.Units[unit])
}

// ParseVersion returns {major, minor, fix, qualifier, build}. The zero version is undefined.
func ParseVersion(text string) (classad.Value, bool) {
	parts := versionText.FindStringSubmatch(text)
	if parts == nil {
		return classad.Undefined(), false
	}
	if strings.Trim(text, "0.") == "" {
		return classad.Undefined(), true
	}
	number := func(i int) classad.Value {
		n, _ := strconv.ParseInt(parts[i], 10, 64) // what is left out is 0
		return classad.Int(n)
	}
	return classad.List(number(1), number(2), number(3), classad.String(parts[4]), number(5)), true
}

// ParseTimestamp returns seconds since 1970.
func ParseTimestamp(text string) (classad.Value, bool) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05TZ07:00", time.DateOnly} {
		if t, err := time.Parse(layout, strings.ToUpper(strings.ReplaceAll(text, " ", "T"))); err == nil {
			seconds := big.NewRat(int64(t.Nanosecond()), int64(time.Second))
			return NumberValue(seconds.Add(seconds, big.NewRat(t.Unix(), 1))), true
		}
	}
	return classad.Undefined(), false
}

// ParseBool also reads the booleans of YAML 1.1 in a 1.x file, as the processors of that time do.
func ParseBool(text string, in Dialect) (value, ok bool) {
	switch strings.ToLower(text) {
	case "true":
		return true, true
	case "false":
		return false, true
	case "yes", "on":
		return true, in != Tosca20
	case "no", "off":
		return false, in != Tosca20
	}
	return false, false
}

func readBool(e *Element) bool {
	value, ok := ParseBool(e.Text, e.Source.Dialect)
	if !ok {
		e.Fail("%s is not true or false", e)
	}
	return value
}

// usualSpelling restores the case of the 1.x units that ignore it.
var usualSpelling = strings.NewReplacer("kib", "KiB", "ib", "iB", "b", "B", "hz", "Hz", "g", "G", "t", "T", "m", "M")

// FormatScalar writes an amount in the largest unit of which it is a whole number, or else in the smallest.
func (d *Definition) FormatScalar(amount *big.Rat) string {
	units := slices.SortedFunc(maps.Keys(d.Units), func(a, b string) int { return cmp.Or(d.Units[b].Cmp(d.Units[a]), strings.Compare(a, b)) })
	for i, unit := range units {
		if n := new(big.Rat).Quo(amount, d.Units[unit]); n.IsInt() || i == len(units)-1 {
			if d.foldCase && !d.Is("scalar-unit.time") {
				unit = usualSpelling.Replace(unit)
			}
			return fmt.Sprintf("%v %s", NumberValue(n), unit)
		}
	}
	return NumberValue(amount).String()
}
