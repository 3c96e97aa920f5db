package depend

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// hidden stands for text that may be a password.
const hidden = "***"

const separator = "[" + separators + "]"

var (
	urlStart  = regexp.MustCompile(separator + `(-?(?i:jdbc:)?([a-zA-Z+]+)://)`)
	secretKey = regexp.MustCompile(`(?i)(pass\w*|pwd|secret\w*|token|key|auth) *=`)
	// endsEarly matches supposed credentials that begin like a whole URL, with more after it.
	endsEarly = regexp.MustCompile(`(^|@)([\w.-]*(:\d+)?([/?#][^@]*)?` + separator + `|([\w.-]+:\d+|[\w-]+\.[\w.-]+)[/?#]|\[[\da-fA-F:]+\])`)
	// openPassword matches a URL's "user:password" where it cannot be a "host:port".
	openPassword = regexp.MustCompile(`^[^:/?#\[` + separators + `]*:(\d*[^\d/?#` + separators + `]|[/?#` + separators + `])`)
	onlyPort     = regexp.MustCompile(`^\d{0,5}$`)
)

// In a URL of these schemes, a word after the colon is more likely a port's name than a password.
var seldomCredentialed = setOf("tcp udp")

// conceal takes passwords out of an annotation before it is split, since a password may hold any
// separator. Where it had to take out text that might have been entries, it gives a problem.
func conceal(text string) (safe string, problems []string) {
	var kept []string
	for text != "" {
		stretch := text[:nextURL(text)]
		text = text[len(stretch):]
		head, secret := cutSecret(stretch)
		start := firstWithColon(head)
		kept = append(kept, head[:start])
		url := head[start:]

		if unfinished(url, secret+text) {
			problems = append(problems, problem(before(url, separators), errCredentials))
			break
		}
		clean, sure := withoutCredentials(url, secret)
		kept = append(kept, clean, " ")
		if !sure || strings.ContainsAny(strings.Trim(secret, separators), separators) {
			scheme := schemePrefix.FindString(strings.TrimPrefix(url, "-"))
			problems = appendNew(problems, problem(scheme+hidden, errCredentials))
		}
	}
	return strings.Join(kept, ""), problems
}

// nextURL gives the offset of the next entry that begins with a known scheme, or the end. It is
// the only sign of a new entry that is trusted after a password has begun.
func nextURL(text string) int {
	for offset := 0; ; {
		match := urlStart.FindStringSubmatchIndex(text[offset:])
		if match == nil {
			return len(text)
		}
		if _, known := defaultPorts[strings.ToLower(text[offset+match[4]:offset+match[5]])]; known {
			return offset + match[2]
		}
		offset += match[1]
	}
}

// cutSecret cuts after "password=" or the like. Nothing marks the end of such a value.
func cutSecret(text string) (head, secret string) {
	if match := secretKey.FindStringIndex(text); match != nil {
		return text[:match[1]], text[match[1]:]
	}
	return text, ""
}

// firstWithColon gives the offset of the first word that has a colon, or the end.
func firstWithColon(text string) int {
	head, _, found := strings.Cut(text, ":")
	if !found {
		return len(text)
	}
	return len(strings.TrimRightFunc(head, func(r rune) bool { return !isSeparator(r) }))
}

// unfinished reports whether url begins a password that it does not end.
func unfinished(url, following string) bool {
	scheme, rest := cutScheme(strings.TrimPrefix(url, "-"))
	if strings.Contains(url, "@") || !openPassword.MatchString(rest) {
		return false
	}
	if scheme == "" {
		_, afterColon, _ := strings.Cut(rest, ":")
		return strings.HasPrefix(afterColon, "/") // a mistyped scheme
	}
	return !seldomCredentialed[scheme] || strings.Contains(following, "@")
}

// withoutCredentials hides what lies between a URL's scheme and the last "@". If that could also be
// read as several entries, the URL is left out and the result is not sure.
func withoutCredentials(url, secret string) (clean string, sure bool) {
	if strings.Contains(secret, "@") && strings.ContainsAny(url, "@"+separators) {
		return "", false // "password=" may itself lie within a password
	}
	at := strings.LastIndex(url, "@")
	if at < 0 {
		return url, true
	}
	scheme, credentials := cutScheme(strings.TrimPrefix(url[:at], "-"))
	if scheme == "" || endsEarly.MatchString(credentials) {
		return url[at+len(before(url[at:], separators)):], false
	}
	return url[:at-len(credentials)] + hidden + url[at:], true
}

// quotable gives as much of a malformed entry as is safe to repeat, and short enough to leave
// room for the advice that follows it.
func quotable(entry string) string {
	const maxRunes = 60
	_, rest := cutScheme(strings.TrimPrefix(entry, "-"))
	prefix := entry[:len(entry)-len(rest)]
	if at := strings.LastIndex(rest, "@"); at >= 0 && strings.ContainsAny(entry[:len(prefix)+at], ":/") {
		prefix, rest = prefix+hidden+"@", rest[at+1:]
	}
	if host, port := splitPort(rest); !isIP(rest) && !onlyPort.MatchString(port) {
		rest = host + ":" + hidden
	}
	if end := len(before(rest, "?=")); end < len(rest) {
		rest = rest[:end+1] + hidden
	}
	if entry = prefix + rest; utf8.RuneCountInString(entry) > maxRunes {
		return string([]rune(entry)[:maxRunes]) + "..."
	}
	return entry
}
