//go:build !linux

package process

import "syscall"

// dieWithParent does nothing, as only Linux can tie a child's life to its parent's.
func dieWithParent(*syscall.SysProcAttr) {}
