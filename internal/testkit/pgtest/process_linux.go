package pgtest

import (
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// stopSignal stops the server without a checkpoint.
const stopSignal = syscall.SIGQUIT

// unprivileged returns how to start the server's programs, so that they end with the test's
// process. They refuse to run as root, which therefore hands dir to the user nobody.
func unprivileged(dir string) (*syscall.SysProcAttr, error) {
	attributes := &syscall.SysProcAttr{Pdeathsig: stopSignal}
	if os.Geteuid() != 0 {
		return attributes, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, _ := strconv.Atoi(nobody.Uid)
	gid, _ := strconv.Atoi(nobody.Gid)
	attributes.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return attributes, os.Chown(dir, uid, gid)
}
