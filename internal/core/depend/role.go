package depend

import (
	"slices"
	"strings"
	"unicode"
)

// A role is what the name of a variable, key or flag says about its value.
type role uint8

const (
	// rolePlain says nothing: a host counts if it looks like one, as in a URL or with a port.
	rolePlain role = iota
	// roleHost makes a bare word a host too.
	roleHost
	// roleIgnored holds nothing that the workload needs, however it looks.
	roleIgnored
)

// A workload lives without its telemetry.
var (
	telemetryProducts = setOf(`otel otelcol otlp opentelemetry jaeger zipkin statsd dogstatsd datadog sentry newrelic
		honeycomb lightstep pyroscope skywalking instana dynatrace fluentd fluentbit pushgateway`)
	telemetryWords = setOf("dd apm telemetry trace traces tracer tracing metrics collector profiler profiling tempo loki graphite syslog")
	telemetryPorts = setOf("4317 4318 5775 5778 6831 6832 8125 8126 9125 9411 14250 14268 24224 55678 55680 55681")
)

var (
	// inboundWords mark the workload's own address, or those of its clients. Two words may be joined.
	inboundWords = setOf(`listen listener listeners bind advertise advertised announce cors origin origins allowed trusted whitelist
		allowlist redirect callback noproxy nonproxy vhost virtualhost publicurl externalurl rooturl`)
	// qualifiers follow the word that matters, as in DB_HOST_READ.
	qualifiers = setOf("read write reader writer ro rw primary replica secondary list internal")

	ignoredEndings = strings.Fields("password passwd pass pwd secret token key auth credentials user username userid image images tag version")
	hostEndings    = strings.Fields(`host hosts hostname hostnames addr addrs address addresses server servers endpoint endpoints url urls
		uri uris broker brokers upstream upstreams backends nodes seeds peers service svc fqdn quorum datasource contactpoints zookeeperconnect`)
)

// roleOf judges a name in any style: DB_HOST, db.host, dbHost or --db-host.
func roleOf(name string) role {
	words := wordsOf(name)
	for i, word := range words {
		if telemetryProducts[word] || telemetryWords[word] || inboundWords[word] ||
			i > 0 && (inboundWords[words[i-1]+word] || telemetryProducts[words[i-1]+word]) {
			return roleIgnored
		}
	}
	for len(words) > 1 && qualifiers[words[len(words)-1]] {
		words = words[:len(words)-1]
	}
	joined := strings.Join(words, "")
	endsIn := func(ending string) bool { return strings.HasSuffix(joined, ending) }
	switch {
	case slices.ContainsFunc(ignoredEndings, endsIn):
		return roleIgnored
	case slices.ContainsFunc(hostEndings, endsIn):
		return roleHost
	}
	return rolePlain
}

// wordsOf gives a name's runs of letters in lower case, cut also where camel case begins a word.
func wordsOf(name string) []string {
	var spaced strings.Builder
	var previous rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

// roleOfFlag judges a command's flag or a key within a value.
func roleOfFlag(flag string) role {
	switch flag {
	case "-h":
		return roleHost
	case "-u", "-U", "-H": // a user, or an HTTP header
		return roleIgnored
	}
	return roleOf(strings.TrimPrefix(flag, "-D"))
}
