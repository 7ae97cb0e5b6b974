package localetcd

import (
	"io"
	"net"
	"sync"
)

// A Link is a path to an address that can be cut. What is sent meanwhile arrives once
// it is mended, as TCP delivers it after a partition.
type Link struct {
	net.Listener
	up, down sync.RWMutex
}

// NewLink listens on loopback, and passes each connection on to an address.
func NewLink(to string) (*Link, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	l := &Link{Listener: listener}
	go func() {
		for near, err := l.Accept(); err == nil; near, err = l.Accept() {
			far, err := net.Dial("tcp", to)
			if err != nil {
				_ = near.Close()
				continue
			}
			go carry(far, near, &l.up)
			go carry(near, far, &l.down)
		}
	}()
	return l, nil
}

// Cut holds up both directions until mend is called.
func (l *Link) Cut() (mend func()) {
	l.up.Lock()
	l.down.Lock()
	return sync.OnceFunc(func() { l.up.Unlock(); l.down.Unlock() })
}

// CutAnswers lets requests through, and holds up their answers.
func (l *Link) CutAnswers() (mend func()) {
	l.down.Lock()
	return sync.OnceFunc(l.down.Unlock)
}

func carry(to, from net.Conn, gate *sync.RWMutex) {
	_, _ = io.Copy(gated{to, gate}, from) // either end may drop the connection
	_ = to.Close()
}

type gated struct {
	to   io.Writer
	gate *sync.RWMutex
}

func (g gated) Write(data []byte) (int, error) {
	g.gate.RLock()
	defer g.gate.RUnlock()
	return g.to.Write(data)
}
