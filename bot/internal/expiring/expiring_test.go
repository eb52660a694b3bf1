package expiring

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestValuesExpireAndAreFreed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m Map[string, int]
		want := func(key string, value int) {
			t.Helper()
			if got, found := m.Get(key); got != value || found != (value != 0) {
				t.Errorf("%s is %d, found %t; want %d", key, got, found, value)
			}
		}
		want("short", 0)
		m.Put("short", 1, time.Now().Add(time.Second))
		m.Put("long", 2, time.Now().Add(time.Hour))
		want("short", 1)
		time.Sleep(2 * sweepInterval)
		want("short", 0)
		m.Put("new", 3, time.Now().Add(time.Hour))
		m.Delete("new")
		want("new", 0)
		want("long", 2)
		if len(m.entries) != 1 {
			t.Errorf("it holds %v", m.entries)
		}
	})
}
