// Package netns makes Linux network namespaces. They have no name and no mount, only a file
// descriptor, so they cannot clash with anyone else's or outlive the lab.
package netns
