package tosca

import (
	"cmp"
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

// A form is what a data type comes down to.
type form uint8

const (
	formComplex form = iota // a map with named properties
	formString
	formInteger
	formFloat
	formBoolean
	formTimestamp
	formVersion
	formScalar
	formRange
	formList
	formMap
	formUnknown
)

func (s *schema) form() form {
	if s == nil {
		return formUnknown
	}
	return s.typ.form
}

func (s *schema) isAmount() bool {
	return s.form() == formInteger || s.form() == formFloat || s.form() == formScalar
}

// inside returns the schema of what a list, a map or a complex value holds under a key.
func (s *schema) inside(key string) *schema {
	if s == nil {
		return nil
	}
	if s.form() == formRange {
		return integerSchema
	}
	if p := s.typ.properties.get(key); p != nil {
		return p.schema
	}
	return cmp.Or(s.entry, s.typ.entry)
}

var primitives = map[string]*definition{}

func primitive(name string, f form) *definition {
	primitives[name] = &definition{name: name, ancestry: []string{name}, form: f}
	return primitives[name]
}

var (
	stringType = primitive("string", formString)
	// lowerCaseType is for the properties of an operating system, whose case 1.x ignores.
	lowerCaseType = primitive("lower-case", formString)

	stringSchema    = &schema{typ: stringType}
	integerSchema   = &schema{typ: primitive("integer", formInteger)}
	floatSchema     = &schema{typ: primitive("float", formFloat)}
	booleanSchema   = &schema{typ: primitive("boolean", formBoolean)}
	timestampSchema = &schema{typ: primitive("timestamp", formTimestamp)}
	versionSchema   = &schema{typ: primitive("version", formVersion)}
	listSchema      = &schema{typ: primitive("list", formList)}
	mapSchema       = &schema{typ: primitive("map", formMap)}
	_               = primitive("range", formRange)
	_               = primitive("bytes", formString)
	_               = primitive("scalar", formScalar)
	_               = primitive("any", formUnknown)
	_               = primitive("nil", formUnknown)

	sizeType    = scalarUnit("size", "b=1 kb=1e3 mb=1e6 gb=1e9 tb=1e12 kib=0x1p10 mib=0x1p20 gib=0x1p30 tib=0x1p40")
	scalarUnits = []*definition{
		sizeType,
		scalarUnit("time", "d=86400 h=3600 m=60 s=1 ms=1e-3 us=1e-6 ns=1e-9"),
		scalarUnit("frequency", "hz=1 khz=1e3 mhz=1e6 ghz=1e9"),
		scalarUnit("bitrate", `bps=1 Kbps=1e3 Mbps=1e6 Gbps=1e9 Tbps=1e12 Kibps=0x1p10 Mibps=0x1p20 Gibps=0x1p30 Tibps=0x1p40
			Bps=8 KBps=8e3 MBps=8e6 GBps=8e9 TBps=8e12 KiBps=0x8p10 MiBps=0x8p20 GiBps=0x8p30 TiBps=0x8p40`),
	}
)

func scalarUnit(name, units string) *definition {
	d := primitive("scalar-unit."+name, formScalar)
	d.units, d.foldCase = map[string]*big.Rat{}, units == strings.ToLower(units)
	for _, entry := range strings.Fields(units) {
		unit, multiplier, _ := strings.Cut(entry, "=")
		d.units[unit], _ = new(big.Rat).SetString(multiplier)
	}
	return d
}

func (d *definition) deriveData() {
	d.entry = cmp.Or(readSchema(d.body.get("entry_schema")), d.entry)
	d.checks = slices.Concat(d.checks, checksOf(d.body))
	if d.form != formScalar {
		return
	}
	units := map[string]*big.Rat{}
	maps.Copy(units, d.units)
	multiplier := func(e *element) *big.Rat {
		r := parseNumber(e.text)
		if r == nil || r.Sign() <= 0 {
			e.fail("the multiplier %s is not a positive number", e)
		}
		return r
	}
	for _, unit := range d.nearest("units").asMap("units") {
		units[unit.key.text] = multiplier(unit.value)
		for _, prefix := range d.nearest("prefixes").asMap("prefixes") {
			units[prefix.key.text+unit.key.text] = new(big.Rat).Mul(multiplier(prefix.value), multiplier(unit.value))
		}
	}
	d.units = units
}

// nearest returns a key of the type's body, or else of an ancestor's.
func (d *definition) nearest(key string) *element {
	for ; d != nil; d = d.parent {
		if value := d.body.get(key); value != nil {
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

func parseNumber(text string) *big.Rat {
	if !numberText.MatchString(text) {
		return nil
	}
	r, _ := new(big.Rat).SetString(text)
	return r
}

// numberValue gives equal numbers the same value: an integer where one will do.
func numberValue(r *big.Rat) classad.Value {
	if r.IsInt() && r.Num().IsInt64() {
		return classad.Int(r.Num().Int64())
	}
	f, _ := r.Float64()
	return classad.Real(f)
}

var infinities = map[string]float64{".inf": math.Inf(1), "+.inf": math.Inf(1), "-.inf": math.Inf(-1), ".nan": math.NaN()}

// parseScalar returns an amount in the base unit, or nil.
func (d *definition) parseScalar(text string, spaced bool) *big.Rat {
	parts := scalarText.FindStringSubmatch(text)
	if parts == nil || spaced && parts[2] == "" {
		return nil
	}
	unit := parts[3]
	if d.foldCase {
		unit = strings.ToLower(unit)
	}
	if d.units[unit] == nil {
		return nil
	}
	amount := parseNumber(parts[1])
	return amount.Mul(amount, d.units[unit])
}

// parseVersion returns {major, minor, fix, qualifier, build}. The zero version is undefined.
func parseVersion(text string) (classad.Value, bool) {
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

// parseTimestamp returns seconds since 1970.
func parseTimestamp(text string) (classad.Value, bool) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05TZ07:00", time.DateOnly} {
		if t, err := time.Parse(layout, strings.ToUpper(strings.ReplaceAll(text, " ", "T"))); err == nil {
			seconds := big.NewRat(int64(t.Nanosecond()), int64(time.Second))
			return numberValue(seconds.Add(seconds, big.NewRat(t.Unix(), 1))), true
		}
	}
	return classad.Undefined(), false
}

func parseBool(text string) (value, ok bool) {
	value = strings.EqualFold(text, "true")
	return value, value || strings.EqualFold(text, "false")
}

func readBool(e *element) bool {
	value, ok := parseBool(e.text)
	if !ok {
		e.fail("%s is not true or false", e)
	}
	return value
}
