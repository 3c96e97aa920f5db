package depend

import "strings"

// hostless schemes have a bucket, a path or an image where others have a host.
var hostless = setOf("file unix sqlite sqlite3 s3 s3a gs wasb abfs azblob docker oci classpath secret configmap spiffe")

// url reads what follows "scheme://", to the end of the path.
func (s *scanner) url(scheme string) {
	scheme = strings.ToLower(scheme[strings.LastIndex(scheme, ":")+1:])
	if scheme == "dns" || scheme == "xds" { // gRPC's dns:///host:port
		s.rest = strings.TrimPrefix(s.rest, "/")
	}
	// Looking no further than the next URL keeps the scan linear.
	text, _, another := strings.Cut(s.rest, "://")
	if short := before(text, quotes+blanks); len(short) < len(text) {
		text, another = short, false
	}
	start := credentialsEnd(text)
	authority := before(text[start:], "/?#="+stops)
	if another && start+len(authority) == len(text) { // it has run on into the next scheme
		authority = authority[:max(0, strings.LastIndex(authority, ","))]
	}
	if !hostless[scheme] && !telemetryProducts[scheme] {
		s.hosts(authority)
	}
	s.rest = s.rest[start+len(authority):]
	s.rest = s.rest[len(before(s.rest, quotes+blanks+stops+",")):]
	s.awaiting, s.keyed, s.dialing = false, true, false
}

// hosts reads a URL's authority, which for some databases lists several hosts.
func (s *scanner) hosts(authority string) {
	for member := range strings.SplitSeq(authority, ",") {
		if host, port := splitPort(member); isPortOrNone(port) {
			s.host(host, port, true)
		}
	}
}

// credentialsEnd gives the offset of the host in what follows "://". People leave "/" and "@"
// unescaped in passwords, and "@" in paths and queries too.
func credentialsEnd(text string) int {
	authority := before(text, "/?#;")
	if at := strings.LastIndex(before(text, "?;"), "@"); at >= 0 && strings.ContainsAny(authority, ":@") {
		return at + 1
	}
	if _, port := splitPort(before(authority, ","+stops)); !isPortOrNone(port) {
		return strings.LastIndex(text, "@") + 1
	}
	return 0
}

func isPortOrNone(text string) bool {
	_, unknown := unexpanded(text)
	return text == "" || unknown || isNumber(text)
}
