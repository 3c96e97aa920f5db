package notify

import (
	"slices"
	"strings"
)

// slackText keeps a pod's words from becoming a link or a mention.
var slackText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// post is one of Slack's incoming webhooks. The bounds of a message keep it far below the 40,000 characters that Slack takes.
type post struct {
	Text        string `json:"text"`
	Markup      bool   `json:"mrkdwn"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

func posts(_ route, letters []letter) []any {
	l := letters[0]
	lines := slices.Concat([]string{l.Title}, l.description(), []string{l.labelLine()})
	return []any{post{Text: slackText.Replace(strings.TrimSpace(strings.Join(lines, "\n")))}}
}
