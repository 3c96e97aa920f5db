// Package simulation has only tests. They drive the real core, evaluator and repair through hours
// of a modelled cluster in virtual time, with the default thresholds, and crash Suture between writes.
//
// A feature adds its faults to faults_test.go and its promises to promises_test.go.
package simulation
