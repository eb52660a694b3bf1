//go:build !linux

package service

// asOwnerOf has nothing to do, since services run only beside a worker on Linux.
func asOwnerOf(string, func()) {}
