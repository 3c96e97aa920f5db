// Package ring runs several replicas of Suture on a stage, and gives them faults: lost packets, and disks that are full
// or corrupt. It needs Linux, and a program that netns.Enclose has started.
package ring
