//go:build e2e

package ui_test

import (
	"testing"

	"suture.dev/suture/internal/ui/uitest"
)

func TestWhatSleepsIsShownAsleepAndAsNoTrouble(t *testing.T) {
	c := uitest.New()
	c.Node("node-1", "rack-1")
	c.App(uitest.App{Namespace: "shop", Name: "db", Asleep: true})
	c.App(uitest.App{Namespace: "shop", Name: "web", Nodes: []string{"node-1"}, Crashing: 1, DependsOn: "db"})
	b := serve(t, c)

	b.shows("#summary", "No trouble found")
	b.shows(tile("shop/deployment/db"), "asleep")
	b.click(tile("shop/deployment/web"))
	b.shows("#panel", "Dependency asleep", "The dependency service/db is asleep.", "Asleep")
	b.shoot("asleep")
	b.click(tile("shop/deployment/db"))
	b.shows("#panel", "It is asleep.")
	b.isSound()
}
