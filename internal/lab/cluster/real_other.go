//go:build !linux

package cluster

import (
	"context"
	"errors"
)

var errNeedsLinux = errors.New("real nodes need Linux: use simulated nodes")

// hub exists only on Linux.
type hub struct{}

func checkRealHost(int) error { return errNeedsLinux }

func (*Cluster) makeHub(context.Context) error { return errNeedsLinux }

func (*Cluster) startRealNodes(context.Context) error { return errNeedsLinux }
