package localetcd

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// A Link is a path to an address that can be cut. What is sent meanwhile arrives once
// it is mended, as TCP delivers it after a partition.
type Link struct {
	net.Listener
	up, down sync.RWMutex
	sent     atomic.Int64
}

// spacing keeps held requests apart. Sent all at once, a stale write would be
// followed so closely by its cancellation that it would seldom take effect.
const spacing = 30 * time.Millisecond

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
			go carry(far, counted{near, &l.sent}, &l.up, spacing)
			go carry(near, far, &l.down, 0)
		}
	}()
	return l, nil
}

// Sent returns how many bytes have been sent to the address.
func (l *Link) Sent() int64 { return l.sent.Load() }

type counted struct {
	net.Conn
	read *atomic.Int64
}

func (c counted) Read(to []byte) (int, error) {
	n, err := c.Conn.Read(to)
	c.read.Add(int64(n))
	return n, err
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

type packet struct {
	data []byte
	held bool
}

// carry pauses after each packet that the gate has held up.
func carry(to, from net.Conn, gate *sync.RWMutex, pause time.Duration) {
	packets := make(chan packet, 1024)
	go func() {
		defer close(packets)
		buffer := make([]byte, 32<<10)
		for n, err := from.Read(buffer); err == nil; n, err = from.Read(buffer) {
			open := gate.TryRLock()
			if open {
				gate.RUnlock()
			}
			packets <- packet{bytes.Clone(buffer[:n]), !open}
		}
	}()
	for p := range packets {
		gate.RLock()
		_, err := to.Write(p.data)
		gate.RUnlock()
		if err != nil {
			_ = from.Close()
		} else if p.held {
			time.Sleep(pause)
		}
	}
	_ = to.Close()
}
