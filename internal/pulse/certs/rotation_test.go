package certs

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"maps"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// A keeper that ran for years would read the Secret millions of times, so here one of three reads it at each step.
// While a rotation is under way the steps are short, and the others are hours behind, which is far worse than in life.
func TestYearsOfRotationCauseNoOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t)
		keepers := []*Keeper{c.open(), c.open(), c.open()}
		server, caller := keepers[0].PeerServer("a"), keepers[1].PeerClient("b", "a")
		webhook := keepers[2].WebhookServer(webhookHost)
		issuers := map[string]bool{}
		var shown []*x509.Certificate
		for step, end := 0, time.Now().Add(3*authorityLife); time.Now().Before(end); step++ {
			caBundle := keepers[0].Bundle()
			pass(stepFor(keepers))
			err := keepers[step%3].refresh(t.Context())
			m := meet(server, caller)
			if err = errors.Join(err, m.err, meet(webhook, apiServer(caBundle, webhookHost)).err); err != nil {
				t.Fatalf("at %s: %v", time.Now(), err)
			}
			issuers[m.client.PeerCertificates[0].Issuer.CommonName] = true
			shown = stillTrusted(t, keepers[step%3], append(shown, m.client.PeerCertificates[0]))
		}
		if writes := c.writes.Load(); len(issuers) != 5 || writes != 9 {
			t.Errorf("%d authorities signed after %d writes, want 5, and two writes for each rotation", len(issuers), writes)
		}
	})
}

func stepFor(keepers []*Keeper) time.Duration {
	for _, k := range keepers {
		if len(k.lineage()) > 1 {
			return 5 * time.Hour
		}
	}
	return 20 * day
}

// stillTrusted checks the leaves that have not expired, and gives them back.
func stillTrusted(t *testing.T, k *Keeper, leaves []*x509.Certificate) (live []*x509.Certificate) {
	t.Helper()
	for _, leaf := range leaves {
		if time.Now().After(leaf.NotAfter) {
			continue
		}
		if _, err := k.verifyMember([]*x509.Certificate{leaf}, x509.ExtKeyUsageServerAuth); err != nil {
			t.Fatalf("at %s: %v", time.Now(), err)
		}
		live = append(live, leaf)
	}
	return live
}

func TestARotationTrustsThenSignsThenForgets(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t)
		k := c.open()
		server, old, start := k.PeerServer("a"), k.lineage()[0].name(), time.Now()
		for _, step := range []struct {
			at       time.Duration
			keys     int
			oldSigns bool
		}{
			{245*day - time.Second, 1, true},
			{245 * day, 2, true},
			{246*day - time.Second, 2, true},
			{246 * day, 2, false},
			{247*day + time.Hour, 2, false},
			{247*day + time.Hour + time.Second, 1, false},
		} {
			pass(time.Until(start.Add(step.at)))
			if err := k.refresh(t.Context()); err != nil {
				t.Fatal(err)
			}
			keys := strings.Count(string(c.secret().Data[authoritiesKey]), "BEGIN EC PRIVATE KEY")
			trusted := strings.Count(string(k.Bundle()), "BEGIN CERTIFICATE")
			if oldSigns := issuerOf(server) == old; keys != step.keys || trusted != step.keys || oldSigns != step.oldSigns {
				t.Errorf("%+v: %d keys, %d trusted, the old one signs: %t", step, keys, trusted, oldSigns)
			}
		}
	})
}

func issuerOf(server *tls.Config) string { return leafOf(server).Leaf.Issuer.CommonName }

func TestReplicasThatComeBackJustBeforeTheEndRotateInTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t)
		old := c.open().lineage()[0].name()
		pass(authorityLife - time.Minute)
		a, b := c.start(), c.start()
		if issuerOf(a.PeerServer("a")) != old {
			t.Error("the successor signs with no notice")
		}
		for range 8 {
			wantAgreement(t, a, b)
			pass(10 * time.Second)
		}
		if names := a.lineage().names(); len(names) != 1 || names[0] == old {
			t.Errorf("%v are trusted after %s has expired", names, old)
		}
	})
}

func TestAnAuthorityFromAClockThatWasAhead(t *testing.T) {
	for ahead, wantKept := range map[time.Duration]bool{59 * time.Minute: true, 10 * authorityLife: false} {
		c := newCluster(t)
		c.open()
		then := time.Now().Add(ahead)
		made := lineage{must(newAuthority(then, then))}
		c.edit(func(data map[string][]byte) { maps.Copy(data, must(encode(made))) })
		k := c.open()
		wantAgreement(t, k, c.open())
		if kept := k.lineage().equal(made); kept != wantKept {
			t.Errorf("%s ahead: kept is %t", ahead, kept)
		}
	}
}
