package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/depend"
	"suture.dev/suture/internal/core/model"
)

const (
	pagerDutyURL = "https://events.pagerduty.com/v2/enqueue"
	// maxSecret is more than any token or URL needs.
	maxSecret = 8 << 10
)

var (
	// plainHost leaves out what the HTTP client would rewrite, so that the host that is judged is the one that is called.
	plainHost = regexp.MustCompile(`^[a-zA-Z0-9._:-]+$`)
	oneWord   = regexp.MustCompile(`^[!-~]+$`)
)

// Obstacle is why nothing can be sent until a person acts. It quotes no secret.
type Obstacle model.Verdict

func (o *Obstacle) Error() string { return o.Message }

func invalid(format string, args ...any) *Obstacle {
	return &Obstacle{Reason: model.ReasonInvalidDestination, Message: fmt.Sprintf(format, args...)}
}

// route is a Destination's spec, with its Secrets read.
type route struct {
	generation int64
	// edition changes whenever the spec or a Secret does. It is empty if the route is unfit.
	edition           string
	unfit             model.Verdict
	endpoints         []endpoint
	token, routingKey string
}

type endpoint struct {
	url *url.URL
	// address is its host and port.
	address string
	// name is what people are told: the address, unless that is from a Secret.
	name string
}

// obstacle is asked before every call, so that a host that is taken off the list gets no more.
func (r *route) obstacle(d *model.Destination, troubles *model.Troubles) model.Verdict {
	if r.unfit.Holds() || d.ClusterWide() {
		return r.unfit
	}
	allowed, _ := depend.Allow(troubles.AllowedHosts) // the policy's own status names the entries that allow nothing
	for _, e := range r.endpoints {
		if !allowed.Permits(model.Subject{Kind: model.KindAddress, Name: e.address}) {
			return model.Verdict{Reason: model.ReasonHostNotAllowed, Message: fmt.Sprintf(
				"Suture may not call %s. Ask the cluster's owner to add it to escalation.allowedHosts of clusterhealingpolicy/cluster.", e.name)}
		}
	}
	return model.Verdict{}
}

// findRoute fails only if the API server does.
func findRoute(ctx context.Context, secrets Secrets, d *model.Destination) (route, error) {
	f := &finder{secrets: secrets, namespace: d.Namespace, route: route{generation: d.Generation, edition: strconv.FormatInt(d.Generation, 10)}}
	switch spec := d.Spec; {
	case spec.Alertmanager != nil:
		for _, u := range spec.Alertmanager.URLs {
			f.lead(ctx, u, nil)
		}
		f.token = f.read(ctx, spec.Alertmanager.TokenFrom)
	case spec.PagerDuty != nil:
		f.lead(ctx, cmp.Or(spec.PagerDuty.URL, pagerDutyURL), nil)
		f.routingKey = f.read(ctx, &spec.PagerDuty.RoutingKeyFrom)
		if from := spec.PagerDuty.RoutingKeyFrom; f.err == nil && len(f.routingKey) != routingKeyLength {
			f.err = invalid("The key %s of secret/%s is no routing key, which has %d characters.", from.Key, from.Name, routingKeyLength)
		}
	case spec.Slack != nil:
		f.lead(ctx, "", &spec.Slack.URLFrom)
	case spec.Webhook != nil:
		f.lead(ctx, spec.Webhook.URL, spec.Webhook.URLFrom)
		f.token = f.read(ctx, spec.Webhook.TokenFrom)
	default:
		f.err = invalid("It names no service that this release knows.")
	}
	if obstacle, is := errors.AsType[*Obstacle](f.err); is {
		return route{generation: d.Generation, unfit: model.Verdict(*obstacle)}, nil
	}
	return f.route, f.err
}

// finder does nothing more after its first error.
type finder struct {
	route
	secrets   Secrets
	namespace string
	err       error
}

func (f *finder) read(ctx context.Context, from *v1alpha1.SecretKey) (value string) {
	if from == nil || f.err != nil {
		return ""
	}
	var version string
	value, version, f.err = f.secrets.Read(ctx, f.namespace, *from)
	f.edition += "/" + version
	// echo adds a newline, and some editors a byte order mark.
	value = strings.TrimSpace(strings.TrimPrefix(value, "\ufeff"))
	if f.err == nil && (len(value) > maxSecret || !oneWord.MatchString(value)) {
		f.err = invalid("The key %s of secret/%s must be one word of ASCII, of %d characters at most.", from.Key, from.Name, maxSecret)
	}
	return value
}

// lead adds the endpoint that is given, or else is in a Secret.
func (f *finder) lead(ctx context.Context, given v1alpha1.URL, from *v1alpha1.SecretKey) {
	text := cmp.Or(f.read(ctx, from), string(given))
	if f.err != nil {
		return
	}
	e, fit := endpointAt(text)
	what := strconv.Quote(string(given))
	if from != nil {
		what, e.name = fmt.Sprintf("The key %s of secret/%s", from.Key, from.Name), "the host in secret/"+from.Name
	}
	if f.endpoints = append(f.endpoints, e); !fit {
		f.err = invalid("%s must be a URL, with http:// or https:// and a host in ASCII.", what)
	}
}

func endpointAt(text string) (e endpoint, fit bool) {
	u, err := url.Parse(text)
	if err != nil { // it quotes the text
		return e, false
	}
	usual, known := map[string]string{"http": "80", "https": "443"}[u.Scheme]
	port := cmp.Or(u.Port(), usual)
	_, err = strconv.ParseUint(port, 10, 16)
	address := net.JoinHostPort(strings.TrimSuffix(u.Hostname(), "."), port)
	return endpoint{url: u, address: address, name: address}, known && err == nil && plainHost.MatchString(u.Hostname())
}
