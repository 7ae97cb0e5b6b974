// Package identity says what an ad is called.
package identity

import (
	"fmt"
	"hash/fnv"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/eval"
)

var (
	names             = []classad.Name{classad.NewName("Name"), classad.NewName("GlobalJobId")}
	clusterID, procID = classad.NewName("ClusterId"), classad.NewName("ProcId")
)

// Of returns the ad's Name, or else its GlobalJobId, or else ClusterId.ProcId.
// It reports false if the ad has none of them.
func Of(ad *classad.Ad) (string, bool) {
	for _, name := range names {
		if s, _ := value(ad, name).AsString(); s != "" {
			return s, true
		}
	}
	cluster, hasCluster := value(ad, clusterID).AsInt()
	proc, hasProc := value(ad, procID).AsInt()
	if !hasCluster || !hasProc {
		return "", false
	}
	return fmt.Sprintf("%d.%d", cluster, proc), true
}

// Hash tells ads apart by the attributes that name them, as def gives them. It goes
// by how they are written, since evaluating them could cost any amount.
func Hash(def func(classad.Name) *classad.Expr) uint64 {
	h := fnv.New64a()
	for _, name := range [...]classad.Name{names[0], names[1], clusterID, procID} {
		e := def(name)
		_, _ = h.Write(append([]byte(e.String()), 0)) // a hash takes all it is given
		v, _ := e.Constant()
		if s, _ := v.AsString(); s != "" {
			break
		}
	}
	return h.Sum64()
}

// value holds the clock and random() still, so that an ad always has the same name.
func value(ad *classad.Ad, name classad.Name) classad.Value {
	def := ad.Lookup(name)
	if v, ok := def.Constant(); ok || def == nil {
		return v
	}
	return eval.Still(def, ad)
}
