package report

// Receipt is what a command that changes something has done.
type Receipt struct {
	Header
	// Objects are those that were written or deleted.
	Objects []Object `json:"objects"`
	// Messages say the same for people.
	Messages []string `json:"messages"`
}

// Text gives the messages.
func (r Receipt) Text() string {
	p := newPage(r.Header)
	for _, m := range r.Messages {
		p.row(m)
	}
	return p.finish(r.Header)
}

// Build says which Suture this is.
type Build struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

// Text gives one line.
func (b Build) Text() string { return "suture " + b.Version + " (" + b.Go + ", " + b.Platform + ")\n" }
