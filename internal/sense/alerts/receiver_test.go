package alerts

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/runbook"
)

const token, private = "a-token-for-tests", "a-private-value"

// desk is a Receiver whose Runbooks, one in each namespace, are stored in memory.
type desk struct {
	*Receiver
	log bytes.Buffer

	mu      sync.Mutex
	books   map[string]*model.Runbook
	calls   int
	last    model.Receipt
	takes   time.Duration
	refused string
}

func newDesk(t *testing.T, namespaces ...string) *desk {
	d := &desk{books: map[string]*model.Runbook{}}
	var cached []model.Runbook
	for _, namespace := range namespaces {
		b := model.Runbook{Spec: &v1alpha1.RunbookSpec{Trigger: &v1alpha1.Trigger{Alert: &v1alpha1.AlertTrigger{MatchLabels: map[string]string{"alertname": "Backlog"}}}}}
		b.Subject = model.Subject{Kind: model.KindRunbook, Namespace: namespace, Name: "backlog"}
		d.books[namespace], cached = &b, append(cached, b)
	}
	d.Receiver = New(t.Context(), Options{
		Tokens: TokenFile(write(t, filepath.Join(t.TempDir(), "token"), token+"\n")), Runbooks: func() []model.Runbook { return cached },
		Blind: func() error { return nil }, ControlPlane: func() (well model.ControlPlane) { return well }, Recorder: d,
		Answered: func(r model.Receipt) { d.mu.Lock(); d.last = r; d.mu.Unlock() },
		Log:      slog.New(slog.NewTextHandler(&d.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	})
	t.Cleanup(func() {
		if log := d.log.String(); strings.Contains(log, token) || strings.Contains(log, private) {
			t.Errorf("the log has a token or a label:\n%s", log)
		}
	})
	return d
}

func write(t *testing.T, file, text string) string {
	t.Helper()
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func (d *desk) Hear(ctx context.Context, book model.Ref, alerts []runbook.Alert) (map[string]bool, error) {
	select {
	case <-time.After(d.takes):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.calls++; book.Namespace == d.refused {
		return nil, errors.New("the write was refused")
	}
	b := d.books[book.Namespace]
	h := runbook.Hear(b, alerts, time.Now())
	b.Status.Firings = h.Firings
	return h.NoRoom, nil
}

func (d *desk) firings(namespace string) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.books[namespace].Status.Firings)
}

func (d *desk) ask(method, authorization string, body io.Reader) *httptest.ResponseRecorder {
	r, w := httptest.NewRequestWithContext(context.Background(), method, Path, body), httptest.NewRecorder()
	r.Header.Set("Authorization", authorization)
	d.ServeHTTP(w, r)
	return w
}

func (d *desk) answers(t *testing.T, code int, words, body string) {
	t.Helper()
	if w := d.ask(http.MethodPost, "Bearer "+token, strings.NewReader(body)); w.Code != code || !strings.Contains(w.Body.String(), words) {
		t.Errorf("%.120s: the answer is %d %q, not %d %q", body, w.Code, w.Body, code, words)
	}
}

func alert(namespace string, queue any) string {
	return fmt.Sprintf(`{"status": "firing", "startsAt": "2026-03-01T12:00:00.5Z", "endsAt": "0001-01-01T00:00:00Z", "fingerprint": "0", "annotations": {},
"labels": {"alertname": "Backlog", "namespace": %q, "queue": "%v", "note": %q}}`, namespace, queue, private)
}

func group(alerts ...string) string {
	return `{"version": "4", "status": "firing", "routeLabels": {}, "notification_reason": "new", "alerts": [` + strings.Join(alerts, ",") + `]}`
}

func TestEachAlertGoesToTheRunbooksThatItReaches(t *testing.T) {
	d := newDesk(t, "shop", "bank")
	d.answers(t, http.StatusOK, "2 recorded, 1 for no Runbook", group(alert("shop", 1), alert("", 2), alert("farm", 3), alert("shop", 1)))
	if d.firings("shop") != 2 || d.firings("bank") != 1 || d.calls != 2 {
		t.Errorf("%d calls recorded %d and %d", d.calls, d.firings("shop"), d.firings("bank"))
	}
	if d.last.Result != model.PostAccepted || d.last.Alerts[model.AlertRecorded] != 2 || d.last.Alerts[model.AlertUnmatched] != 1 {
		t.Errorf("the receipt is %+v", d.last)
	}
	d.answers(t, http.StatusOK, "0 recorded", group())
}

func TestAResolveNeedsNoEndsAtAndAFiringAlertMayHaveOne(t *testing.T) {
	alerts, err := parse([]byte(group(
		strings.Replace(alert("shop", 1), "firing", "resolved", 1), strings.Replace(alert("shop", 1), "0001-01-01", "2026-03-02", 1))))
	if err != nil || !alerts[0].Resolved() || alerts[1].Resolved() || alerts[0].ID != alerts[1].ID {
		t.Errorf("%+v, %v", alerts, err)
	}
}

func TestAMalformedPostRecordsNothing(t *testing.T) {
	d, good := newDesk(t, "shop"), alert("shop", 1)
	spoil := func(old, with string) string { return group(good, strings.Replace(good, old, with, 1)) }
	for _, c := range [][2]string{
		{"", "list of alerts"}, {"null", "list of alerts"}, {"{}", "list of alerts"}, {"[" + good + "]", "list of alerts"}, {`{"alerts": {}}`, "list of alerts"},
		{group(good)[:200], "list of alerts"}, {group(good) + "x", "list of alerts"}, {strings.Repeat("[", 1<<20), "list of alerts"},
		{group(good, "null"), "status"}, {group(good, "7"), "an object"},
		{spoil("firing", private), "status"}, {spoil("labels", "tags"), "have labels"}, {spoil(`"1"`, "1"), "strings for labels"},
		{spoil("startsAt", "at"), "startsAt"}, {spoil("2026-03-01T12:00:00.5Z", private), "RFC 3339"},
		{spoil("2026-03-01T12:00:00.5Z", "9999-12-31T23:00:00-05:00"), "startsAt"},
	} {
		d.answers(t, http.StatusBadRequest, c[1], c[0])
	}
	if d.calls > 0 {
		t.Error("something was recorded")
	}
}

func TestOnlyAPostWithAKnownTokenIsRead(t *testing.T) {
	d := newDesk(t, "shop")
	unread := iotest.ErrReader(errors.New("read"))
	for _, authorization := range []string{"", "Bearer", "Bearer ", token, "Basic " + token, "Bearer " + token[1:], "Bearer " + token + "x"} {
		if w := d.ask(http.MethodPost, authorization, unread); w.Code != http.StatusUnauthorized || w.Header().Get("WWW-Authenticate") != "Bearer" {
			t.Errorf("%q gets %d", authorization, w.Code)
		}
	}
	if w := d.ask(http.MethodPut, "Bearer "+token, unread); w.Code != http.StatusMethodNotAllowed || w.Header().Get("Allow") != http.MethodPost {
		t.Errorf("a PUT gets %d", w.Code)
	}
	if w := d.ask(http.MethodPost, "bearer "+token, unread); w.Code != http.StatusServiceUnavailable {
		t.Errorf("a post that breaks off gets %d, and so is not sent again", w.Code)
	}
}

func TestTheTokensFollowTheirFile(t *testing.T) {
	d := newDesk(t)
	for _, step := range []struct {
		file string
		code int
	}{{"new\r\n" + token + "\r\n", http.StatusOK}, {"new", http.StatusUnauthorized}, {"\n", http.StatusServiceUnavailable}, {token, http.StatusOK}} {
		write(t, string(d.Tokens), step.file)
		d.answers(t, step.code, "", group())
	}
}

func TestAnOversizedPostOrAlertIsRefused(t *testing.T) {
	d := newDesk(t, "shop")
	full := group() + strings.Repeat(" ", maxBody-len(group()))
	d.answers(t, http.StatusOK, "", full)
	d.answers(t, http.StatusRequestEntityTooLarge, "8 MiB", full+" ")
	if w := d.ask(http.MethodPost, "Bearer "+token, io.MultiReader(strings.NewReader(full+" "))); w.Code != http.StatusRequestEntityTooLarge {
		t.Errorf("one of no stated length gets %d", w.Code)
	}

	long := strings.Repeat("x", v1alpha1.MaxLabelBytes)
	d.answers(t, http.StatusOK, "", group(alert("farm", long), strings.Replace(alert("shop", long), "firing", "resolved", 1)))
	d.answers(t, http.StatusRequestEntityTooLarge, "1 of the alerts", group(alert("shop", 1), alert("shop", long), alert("shop", 2)))
	if d.firings("shop") != 2 {
		t.Errorf("%d of the others are recorded", d.firings("shop"))
	}
}

func TestWhatIsNotRecordedIsLeftForLaterAndTheRestIsRecorded(t *testing.T) {
	post := []string{alert("shop", 0), alert("shop", strings.Repeat("x", v1alpha1.MaxLabelBytes))} // a 503 comes before a 413
	for i := range v1alpha1.MaxFirings + 1 {
		post = append(post, alert("bank", i))
	}
	for words, c := range map[string]struct {
		befall   func(*desk)
		recorded int
	}{
		"1 of the alerts must wait": {func(*desk) {}, 1},
		"the write was refused":     {func(d *desk) { d.refused = "bank" }, 1},
		"still reading":             {func(d *desk) { d.Blind = func() error { return errors.New("still reading") } }, 1},
		"etcd is slow": {func(d *desk) {
			d.ControlPlane = func() model.ControlPlane { return model.ControlPlane{Sick: "etcd is slow"} }
		}, 0},
	} {
		d := newDesk(t, "bank", "shop")
		c.befall(d)
		if d.answers(t, http.StatusServiceUnavailable, words, group(post...)); d.firings("shop") != c.recorded {
			t.Errorf("%s: %d are recorded", words, d.firings("shop"))
		}
	}
}

func TestPostsThatWaitAreWrittenTogetherAndAnsweredEachForItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t, "shop")
		d.takes = time.Second
		var posting sync.WaitGroup
		for i := range 3 * v1alpha1.MaxFirings {
			code := http.StatusOK
			if i >= v1alpha1.MaxFirings {
				code = http.StatusServiceUnavailable
			}
			posting.Go(func() { d.answers(t, code, "", group(alert("shop", i))) })
			synctest.Wait()
		}
		posting.Wait()
		if synctest.Wait(); d.calls != 2 || len(d.trays.waiting) > 0 {
			t.Errorf("there were %d writes, and %d trays are left", d.calls, len(d.trays.waiting))
		}
	})
}

func TestAPostForManyRunbooksIsAnsweredInTimeAndStillRecorded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var namespaces []string
		for i := range 200 {
			namespaces = append(namespaces, fmt.Sprint(i))
		}
		d := newDesk(t, namespaces...)
		d.takes = time.Second
		began := time.Now()
		if d.answers(t, http.StatusServiceUnavailable, "still waiting", group(alert("", 1))); time.Since(began) != answerWithin {
			t.Errorf("the answer took %v", time.Since(began))
		}
		time.Sleep(time.Minute)
		for _, namespace := range namespaces {
			if d.firings(namespace) != 1 {
				t.Fatalf("%s has not heard", namespace)
			}
		}
	})
}

func TestPostsUnderWayAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t, "shop")
		body, sender := io.Pipe()
		for range maxHeld / maxBody {
			go d.ask(http.MethodPost, "Bearer "+token, body)
		}
		synctest.Wait()
		d.answers(t, http.StatusServiceUnavailable, "too many", group())
		_ = sender.Close()
		synctest.Wait()
		d.answers(t, http.StatusOK, "", group())
	})
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(group(alert("shop", 1))))
	f.Fuzz(func(t *testing.T, body []byte) {
		alerts, _ := parse(body)
		for _, a := range alerts {
			if _, err := a.Since.UTC().MarshalJSON(); err != nil || len(a.ID) != 10 || len(a.Labels) == 0 {
				t.Errorf("%+v cannot be stored", a)
			}
		}
	})
}
