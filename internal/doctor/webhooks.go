package doctor

import (
	"net/url"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/utils/ptr"

	"suture.dev/suture/internal/core/model"
)

// placeholderPort is in the urls of deploy/webhooks, until a leader has put its own there.
const placeholderPort = "1"

func (f *facts) behindService() bool {
	return slices.ContainsFunc(f.webhooks.value.Webhooks, func(w admissionv1.ValidatingWebhook) bool { return w.ClientConfig.Service != nil })
}

func readyIn(endpoints discoveryv1.EndpointSliceList) (ready int) {
	for _, slice := range endpoints.Items {
		for _, e := range slice.Endpoints {
			if ptr.Deref(e.Conditions.Ready, true) {
				ready++
			}
		}
	}
	return ready
}

func webhooks(f *facts) finding {
	switch {
	case f.webhooks.hidden():
		return unseen(f.webhooks.err)
	case f.webhooks.missing():
		return warning("none is registered, so the API server checks no repair window and holds no one back").mend(f.reinstall("webhooks", "webhooks.enabled=true"))
	case f.leaderless():
		return notChecked(noLeader + " to point them")
	}
	found := failed("the API server cannot call them as they are, so Suture's account can repair nothing")
	for _, w := range f.webhooks.value.Webhooks {
		if at, err := url.Parse(ptr.Deref(w.ClientConfig.URL, "")); len(w.ClientConfig.CABundle) == 0 || err != nil || at.Port() == placeholderPort {
			found = found.with("the leader has not put its authority and address in " + w.Name).
				mend("the leader's log says why: it needs the role suture-webhooks, and GitOps must leave caBundle and url alone")
		}
	}
	if f.behindService() && f.endpoints.found() && readyIn(f.endpoints.value) == 0 {
		found = found.with("the Service "+home+"/"+name+" has no ready endpoint").mend("mend the replicas or, if they are ready, put the Service back", f.reinstall("webhooks"))
	}
	if len(found.Details) > 0 {
		return found
	}
	return pointedWebhooks(f)
}

// pointedWebhooks is for those that a leader has kept.
func pointedWebhooks(f *facts) finding {
	has := f.webhooks.value.Webhooks
	found := warning("they are not as this release and its leader would have them")
	for _, want := range f.wanted.webhooks.Webhooks {
		switch i := slices.IndexFunc(has, func(w admissionv1.ValidatingWebhook) bool { return w.Name == want.Name }); {
		case i < 0:
			found = found.with(want.Name + " is missing").mend(f.reinstall("webhooks"))
		case !slices.Equal(want.MatchConditions, has[i].MatchConditions):
			found = found.with(want.Name + " does not bind the calls that this release has it bind").mend(f.reinstall("webhooks"))
		}
	}
	var hosts []string
	for _, w := range has {
		if at, err := url.Parse(ptr.Deref(w.ClientConfig.URL, "")); err == nil {
			hosts = added(hosts, at.Host)
		}
	}
	if own := f.answer.value.Setup.Admission; own != "" && slices.ContainsFunc(hosts, func(host string) bool { return host != own }) {
		found = found.with("they are at " + strings.Join(hosts, " and ") + ", and the leader is at " + own).mend("the leader's log says why it cannot point them")
	}
	switch {
	case len(found.Details) > 0:
		return found
	case !f.behindService():
		return ok("%d are registered, at %s", len(has), strings.Join(hosts, " and "))
	case !f.endpoints.found():
		return unseen(f.endpoints.err).with("they are registered, and have a caBundle")
	default:
		return ok("%d are registered, and their Service has %s", len(has), model.Counted(readyIn(f.endpoints.value), "ready endpoint", "ready endpoints"))
	}
}
