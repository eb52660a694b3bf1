// Package expiring has a map that forgets.
package expiring

import (
	"maps"
	"sync"
	"time"
)

const sweepInterval = time.Minute

// Map is safe for concurrent use. Its zero value is empty.
type Map[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]entry[V]
	swept   time.Time
}

type entry[V any] struct {
	value V
	until time.Time
}

func (e entry[V]) live() bool { return time.Now().Before(e.until) }

// Get finds no value whose time is over.
func (m *Map[K, V]) Get(key K) (value V, found bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if e := m.entries[key]; e.live() {
		return e.value, true
	}
	return value, false
}

// Put keeps a value until then. It also frees those that have expired, so the map needs no goroutine.
func (m *Map[K, V]) Put(key K, value V, until time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries == nil {
		m.entries = map[K]entry[V]{}
	}
	if time.Since(m.swept) > sweepInterval {
		maps.DeleteFunc(m.entries, func(_ K, e entry[V]) bool { return !e.live() })
		m.swept = time.Now()
	}
	m.entries[key] = entry[V]{value, until}
}

// Delete forgets a value before its time.
func (m *Map[K, V]) Delete(key K) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.entries, key)
}
