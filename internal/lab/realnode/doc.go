// Package realnode runs real nodes on one Linux machine. Each is a kubelet and a containerd in
// namespaces and cgroups of their own, joined to a hub that has no route out.
//
// A node's first process is this same executable, which the package's init function takes over.
// So any program that links the package can start nodes, a test binary too.
package realnode
