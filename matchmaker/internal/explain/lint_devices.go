package explain

import (
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// deviceList returns TARGET.Available<R> for a request's Require<R>, and nil for any other attribute.
func (p *probe) deviceList(name classad.Name) *classad.Expr {
	consumable, ok := strings.CutPrefix(name.Key().String(), "require")
	if !ok || p.Side != pairing.Left || name.Is(pairing.Requirements) || !p.othersDefine(classad.NewName("Available"+consumable)) {
		return nil
	}
	return classad.Reference("TARGET", "Available"+consumable)
}

// lintOnDevices is [probe.lintLeaf] for the values in a leaf of Require<R>, which has them only in a device.
func (p *probe) lintOnDevices(l leaf, list *classad.Expr) (found *mistake) {
	for row := 0; row < len(p.Others) && !p.spent(); row++ {
		p.bind(row)
		for i := range maxDevices {
			l.in = eval.Inside(p.eval(p.own(), classad.Subscript(list, classad.Literal(classad.Int(int64(i))))))
			if l.in == nil {
				break
			}
			if p.holds(l) {
				return nil
			}
			if found == nil {
				found = p.valueMistake(l)
			}
		}
	}
	return found
}
