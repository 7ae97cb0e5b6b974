package blueprint

import (
	"maps"
	"sync"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/tosca"
)

// A Library is the substituting templates in a pool. It is immutable, so that any
// goroutine can compile a gang with it. The zero Library is empty.
type Library struct{ byName map[string]templateAd }

// A templateAd is a resource that holds a template, which is parsed when first needed.
type templateAd struct {
	ad   *classad.Ad
	load func() (*tosca.Template, error)
}

// With returns the library after a resource has changed. ad is nil if the resource has
// gone. It returns l itself if no template is affected.
func (l *Library) With(name string, ad *classad.Ad) *Library {
	if ad != nil && !tosca.IsTemplateAd(ad) {
		ad = nil
	}
	if l.byName[name].ad == ad {
		return l
	}
	next := &Library{map[string]templateAd{}}
	maps.Copy(next.byName, l.byName)
	delete(next.byName, name)
	if ad != nil {
		next.byName[name] = templateAd{ad, sync.OnceValues(func() (*tosca.Template, error) { return tosca.LoadAd(ad) })}
	}
	return next
}

// templates leaves out any that another version stored, and that this one refuses.
func (l *Library) templates() []*tosca.Template {
	var all []*tosca.Template
	for _, s := range l.byName {
		if t, err := s.load(); err == nil {
			all = append(all, t)
		}
	}
	return all
}
