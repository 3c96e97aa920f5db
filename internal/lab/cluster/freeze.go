package cluster

import "syscall"

// FreezeAPIServer stalls the API server: connections stay open, and nothing is answered.
func (c *Cluster) FreezeAPIServer() error { return c.apiServer.Signal(syscall.SIGSTOP) }

// ThawAPIServer undoes FreezeAPIServer.
func (c *Cluster) ThawAPIServer() error { return c.apiServer.Signal(syscall.SIGCONT) }

// FreezeEtcd stalls etcd. The API server still answers what it can from its caches, and everything else waits.
func (c *Cluster) FreezeEtcd() error { return c.etcd.Signal(syscall.SIGSTOP) }

// ThawEtcd undoes FreezeEtcd.
func (c *Cluster) ThawEtcd() error { return c.etcd.Signal(syscall.SIGCONT) }
