//go:build !linux

package dbgen

func preferHugePages([]byte) {}
