// Package identity says what an ad is called.
package identity

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
)

var (
	names             = []classad.Name{classad.NewName("Name"), classad.NewName("GlobalJobId")}
	clusterID, procID = classad.NewName("ClusterId"), classad.NewName("ProcId")
)

// Of returns the ad's Name, or else its GlobalJobId, or else ClusterId.ProcId.
// It reports false if the ad has none of them.
func Of(ad *classad.Ad) (string, bool) {
	return nameBy(func(attr classad.Name) classad.Value { return value(ad, attr) })
}

func nameBy(valueOf func(classad.Name) classad.Value) (string, bool) {
	for _, name := range names {
		if s, _ := valueOf(name).AsString(); s != "" {
			return s, true
		}
	}
	cluster, hasCluster := valueOf(clusterID).AsInt()
	proc, hasProc := valueOf(procID).AsInt()
	if !hasCluster || !hasProc {
		return "", false
	}
	return fmt.Sprintf("%d.%d", cluster, proc), true
}

// HashName hashes an ad's name, as def gives its attributes. It reports false unless
// the name is written as a literal, since evaluating one could cost any amount.
func HashName(def func(classad.Name) *classad.Expr) (uint64, bool) {
	name, ok := nameBy(func(attr classad.Name) classad.Value {
		v, _ := def(attr).Constant()
		return v
	})
	return hash([]byte(name)), ok
}

// HashAll hashes all of an ad's attributes, in any order. Unlike [classad.Expr.Hash]
// it is the same in every process.
func HashAll(ad *classad.Ad) (sum uint64) {
	var text []byte
	for name, def := range ad.All() {
		text = append(append(text[:0], name.Key().String()...), '=')
		text = def.Append(text, classad.StyleExact)
		sum += hash(text)
	}
	return sum
}

// hash must mix well, or sums such as those of [A = 1; B = 2] and [A = 2; B = 1] would collide.
func hash(text []byte) uint64 {
	sum := sha256.Sum256(text)
	return binary.LittleEndian.Uint64(sum[:])
}

// value holds the clock and random() still, so that an ad always has the same name.
func value(ad *classad.Ad, name classad.Name) classad.Value {
	def := ad.Lookup(name)
	if v, ok := def.Constant(); ok || def == nil {
		return v
	}
	return eval.Still(def, ad)
}
