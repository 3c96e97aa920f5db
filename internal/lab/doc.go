// Package lab groups the packages that run throwaway clusters and faulty workloads. Begin with
// cluster and app. Its own tests, behind the e2e tag, hold simulated nodes to what real ones do.
package lab
