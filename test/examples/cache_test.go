//go:build e2e

package examples_test

import (
	"time"

	"suture.dev/suture/api/v1alpha1"
)

const cacheAlert = `ALERTS{alertname="CachePressure", alertstate="firing", NAMESPACE}`

// pressCache starts a cache of 50 entries, and asks it for more keys than that.
func pressCache(e *example, keys int, shorter edits) {
	e.deploy("cache", nil)
	e.adopt("cache-pressure", shorter)
	e.rolledOut("deployment/cache")
	e.measured("to set up")
	e.load("cache", 40, keys)
	e.sees(cacheAlert)
	e.measured("from the load to the alert")
}

func cacheEntries(e *example) string { return e.podSpec("cache").Containers[0].Env[0].Value }

func cacheIsEnlarged(e *example) {
	pressCache(e, 100, nil)
	run := e.run("cache-pressure", 1, v1alpha1.RunSucceeded)
	e.measured("from the alert to the run's success")
	equal(e, "the trigger", run.Spec.Trigger.Type, v1alpha1.ByAlert)
	equal(e, "the cache's size", cacheEntries(e), "100")
	e.sees(`sum(rate(cache_requests_total{result="hit", NAMESPACE}[6s])) > 20 unless on () `+cacheAlert, `sum(rate(cache_requests_total{result="miss", NAMESPACE}[6s])) == 0`)
	e.changed("cache")
}

func cacheIsPutBack(e *example) {
	const cooldown = 5 * time.Second
	pager := e.pager()
	pressCache(e, 1_000_000, edits{"cooldown: 30m": "cooldown: " + cooldown.String(), "timeout: 20m": "timeout: 20s"})
	run := e.run("cache-pressure", 1, v1alpha1.RunFailed)
	e.measured("from the alert to the end of the undo")
	equal(e, "the cache's size", cacheEntries(e), "50")
	e.Until("a person to be called", func() bool { return len(pager.messages()) > 0 })
	e.measured("from there to the escalation")

	// The alert fires on, and is good for no second run.
	e.rolledOut("deployment/cache")
	time.Sleep(3 * cooldown)
	e.sees(cacheAlert)
	equal(e, "runs", len(e.runs("cache-pressure")), 1)
	e.changed("cache", "cache")
	messages := pager.messages()
	equal(e, "messages", len(messages), 1)
	e.Says(messages[0], `"state":"firing"`, `"reason":"RunFailed"`, run.Name)
}
