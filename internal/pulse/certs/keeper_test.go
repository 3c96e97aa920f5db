package certs

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
)

var errDown = errors.New("the API server is down")

// slowWrites has every replica read before any of them writes.
func slowWrites(_ context.Context, verb string) error {
	if verb != "get" {
		time.Sleep(time.Second)
	}
	return nil
}

func noWrites(_ context.Context, verb string) error {
	if verb != "get" {
		return errDown
	}
	return nil
}

func TestReplicasThatStartTogetherAgree(t *testing.T) {
	for name, tc := range map[string]struct {
		away        time.Duration
		authorities int
	}{
		"with no Secret":                  {0, 1},
		"when a rotation is due":          {300 * day, 2},
		"after the authority has expired": {2 * authorityLife, 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := newCluster(t)
				if tc.away > 0 {
					c.open()
					pass(tc.away)
				}
				c.writes.Store(0)
				c.intercept(slowWrites)
				keepers := make([]*Keeper, 5)
				var starting sync.WaitGroup
				for i := range keepers {
					starting.Go(func() { keepers[i] = c.open() })
				}
				starting.Wait()
				wantAgreement(t, keepers...)
				if writes, n := c.writes.Load(), len(keepers[0].lineage()); writes != 1 || n != tc.authorities {
					t.Errorf("%d writes left %d authorities", writes, n)
				}
				if got := c.secret().Type; got != corev1.SecretTypeOpaque {
					t.Errorf("the Secret's type is %q", got)
				}
			})
		})
	}
}

func TestASettledClusterIsNotWrittenTo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t)
		c.start()
		c.start()
		pass(5 * time.Minute)
		if writes, lines := c.writes.Load(), c.logged("\n"); writes != 1 || lines != 2 {
			t.Errorf("%d writes and %d lines of log, want the first write and a line from each", writes, lines)
		}
	})
}

func TestDeletingTheSecretReplacesTheAuthorityWithinFiveSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t)
		var keepers []*Keeper
		for range 3 {
			keepers = append(keepers, c.start())
			pass(time.Second)
		}
		thief := c.open()
		c.deleteSecret()
		pass(5 * time.Second)
		wantAgreement(t, keepers...)
		for _, k := range keepers {
			leaked := presenting(k.PeerClient("b", "a"), leafOf(thief.PeerServer("b")))
			wantError(t, meet(k.PeerServer("a"), leaked).err, "unknown authority")
			wantError(t, meet(thief.WebhookServer(webhookHost), apiServer(k.Bundle(), webhookHost)).err, "unknown authority")
		}
	})
}

func TestARotationDoesNotBringBackADeletedAuthority(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t)
		leaked := c.open().Bundle()
		pass(300 * day)
		c.intercept(func(_ context.Context, verb string) error {
			if verb == "update" {
				c.deleteSecret()
			}
			return nil
		})
		if bytes.Contains(c.open().Bundle(), leaked) {
			t.Error("it is still trusted")
		}
	})
}

func TestKeepersOutlastAnOutage(t *testing.T) {
	for name, outage := range map[string]func(context.Context, string) error{
		"refused":    func(context.Context, string) error { return errDown },
		"unanswered": func(ctx context.Context, _ string) error { <-ctx.Done(); return ctx.Err() },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := newCluster(t)
				a, b := c.start(), c.start()
				before := a.Bundle()
				c.intercept(outage)
				if _, err := c.tryOpen(); err == nil {
					t.Error("a keeper opened with no authority")
				}
				pass(leafLife + time.Hour)
				wantAgreement(t, a, b)
				if warnings := c.logged("level=WARN"); warnings != 2 || !bytes.Equal(a.Bundle(), before) {
					t.Errorf("%d warnings, want one from each and the same authority", warnings)
				}
				c.intercept(nil)
				c.deleteSecret()
				pass(patience + period)
				wantAgreement(t, a, b)
				if bytes.Equal(a.Bundle(), before) {
					t.Error("they no longer follow the Secret")
				}
			})
		})
	}
}

func TestARotationThatCannotBeWrittenIsNeitherUsedNorFatal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t)
		first := c.open()
		pass(300 * day)
		c.intercept(noWrites)
		k := c.start()
		pass(period)
		wantAgreement(t, first, k)
		if c.logged(errDown.Error()) != 1 {
			t.Error("the failure was not logged once")
		}
	})
}

func TestALaterFormatIsUsedButNeverWritten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t)
		first := c.open()
		c.edit(func(data map[string][]byte) { data[versionKey], data["more"] = []byte("2"), []byte("x") })
		before := c.secret()
		pass(300 * day)
		wantAgreement(t, first, c.open())
		pass(authorityLife)
		_, err := c.tryOpen()
		wantError(t, err, "format 2, and no authority in it is valid")
		if !reflect.DeepEqual(c.secret(), before) {
			t.Error("the Secret was changed")
		}
	})
}

func TestALaterFormatThatCannotBeReadIsLeftAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t)
		a, b := c.start(), c.start()
		pass(time.Second)
		c.edit(func(data map[string][]byte) {
			data[versionKey] = []byte("2")
			delete(data, authoritiesKey)
		})
		pass(time.Minute)
		wantAgreement(t, a, b)
		_, err := c.tryOpen()
		wantError(t, err, "run that release, or delete the Secret")
		if c.writes.Load() != 1 {
			t.Error("the Secret was changed")
		}
	})
}
