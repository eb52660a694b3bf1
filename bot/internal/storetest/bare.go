//go:build !ci

package storetest

const withPostgres = false
