// Package simulation has only tests. They drive the real core, evaluator and repair through hours of a modelled cluster in
// virtual time: in fixed stories, and in seeded histories. docs/simulation.md says what is modelled, and what is promised.
//
// A feature adds its faults to faults_test.go and its promises to promises_test.go.
package simulation
