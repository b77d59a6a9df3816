//go:build !linux

package pgtest

import "syscall"

const stopSignal = syscall.SIGQUIT

func unprivileged(string) (*syscall.SysProcAttr, error) { return &syscall.SysProcAttr{}, nil }
