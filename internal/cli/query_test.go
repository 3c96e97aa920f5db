package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"suture.dev/suture/internal/core/model"
)

func TestNamesFindWhatPeopleMean(t *testing.T) {
	all := []model.Subject{
		{Kind: model.KindDeployment, Namespace: "shop", Name: "web"}, {Kind: model.KindService, Namespace: "shop", Name: "web"},
		{Kind: model.KindNode, Name: "web"}, {Kind: model.KindNode, Name: "n1.example.test"},
		{Kind: model.KindRack, Name: "a"}, {Kind: model.KindRack, Name: "rack-a"},
		{Kind: model.KindRunbook, Namespace: "shop", Name: "web"}, {Kind: model.KindRun, Namespace: "shop", Name: "web-a"},
	}
	for args, want := range map[string]string{
		"web": "shop/deployment/web", "deployment-web": "shop/deployment/web", "wh/deployment-web": "shop/deployment/web",
		"deployments.apps/web": "shop/deployment/web", "svc/web": "shop/service/web", "wh/web": "", "nh/deployment-web": "",
		"node/web": "node/web", "no web": "node/web", "nh/web": "node/web", "Nodes/web": "node/web", "nodehealths.suture.dev/web": "node/web",
		"n1.example.test": "node/n1.example.test", "rack a": "rack/a", "rack-a": "rack/rack-a", "gh/rack-a": "rack/a",
		"runbook/web": "shop/runbook/web", "runbook-web": "shop/runbook/web", "wh/runbook-web": "shop/runbook/web",
		"web-a": "shop/runbookrun/web-a", "runbookruns.suture.dev/web-a": "shop/runbookrun/web-a",
	} {
		q := queryOf(strings.Fields(args))
		found := q.choose(slices.DeleteFunc(slices.Clone(all), func(s model.Subject) bool { return !q.names(s) }))
		if got := fmt.Sprint(found); got != "["+want+"]" {
			t.Errorf("%s finds %s", args, got)
		}
	}
}
