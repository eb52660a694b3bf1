//go:build !linux

package namespaces

import (
	"errors"
	"io"
	"net"
)

// Available always fails here.
func Available() error { return errors.New("the local sandbox needs Linux") }

// Keep is never called here.
func Keep() error { return Available() }

// Sandbox cannot be had here.
type Sandbox struct{}

// Start always fails here.
func Start(io.Writer) (*Sandbox, error) { return nil, Available() }

// Build always fails here.
func (*Sandbox) Build(View, Layers) error { return Available() }

// Worker always fails here.
func (*Sandbox) Worker() (net.Conn, error) { return nil, Available() }

// Close has nothing to end.
func (*Sandbox) Close() error { return nil }
