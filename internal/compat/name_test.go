package compat

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/runbook"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/translate"
	"suture.dev/suture/internal/pulse/certs"
	"suture.dev/suture/internal/pulse/fence"
)

// key matches that of an annotation, a label or a taint, whether Suture's or one that it heeds.
var key = regexp.MustCompile(`^"([a-z0-9-]+\.)+(dev|io|sh|com)/[\w.-]+"$`)

// notKey matches what only looks like one: an API's version, and the module's path.
var notKey = regexp.MustCompile(`/(v\d\w*|suture)"$`)

func nameFacts(*testing.T) (f facts) {
	for _, root := range []string{"api", "internal"} {
		check(fs.WalkDir(os.DirFS(checkout), root, func(folder string, entry fs.DirEntry, err error) error {
			if folder == "internal/lab" || folder == "internal/dist" {
				return fs.SkipDir
			}
			if err == nil && entry.IsDir() {
				f.keys(parse(folder, token.NewFileSet()))
			}
			return err
		}))
	}
	for subject, name := range map[string]string{
		"the field manager": kube.FieldManager, "the field manager of sleep": kube.SleepManager,
		"the fence's Secret": fence.SecretName, "the authority's Secret": certs.SecretName,
	} {
		f.add(subject, "is %s", name)
	}
	f.add("the Lease", "is %s", constant.StringVal(load("internal/pulse/lease").Scope().Lookup("name").(*types.Const).Val()))
	f.optOuts()
	f.recipes()
	return f
}

func (f *facts) keys(files []*ast.File) {
	imports := map[*ast.BasicLit]bool{}
	for spec := range each[*ast.ImportSpec](files) {
		imports[spec.Path] = true
	}
	for literal := range each[*ast.BasicLit](files) {
		if !imports[literal] && key.MatchString(literal.Value) && !notKey.MatchString(literal.Value) {
			f.add(strings.Trim(literal.Value, `"`), "is known")
		}
	}
}

// optOuts adds the marks that are known by their ends alone.
func (f *facts) optOuts() {
	for mark, value := range map[string]string{"karpenter.sh/do-not-disrupt": "true", "cluster-autoscaler.kubernetes.io/safe-to-evict": "false"} {
		var d appsv1.Deployment
		if d.Annotations = map[string]string{mark: value}; translate.Deployment(&d).OptOut != "" {
			f.add(mark, "keeps Suture away if it is %s", value)
		}
	}
}

// recipes adds the names that one release works out, and the next must find again.
func (f *facts) recipes() {
	for about, s := range map[string]model.Subject{
		"a Deployment": {Kind: model.KindDeployment, Namespace: "shop", Name: "web"},
		"a long name":  {Kind: model.KindStatefulSet, Namespace: "shop", Name: strings.Repeat("a", 253)},
		"a Runbook":    {Kind: model.KindRunbook, Namespace: "shop", Name: "grow"},
		"an outage":    {Kind: model.KindOutage, Name: "shop"},
		"a node":       {Kind: model.KindNode, Name: "node-1"},
		"a rack":       {Kind: model.KindRack, Name: "r1"},
		"an odd rack":  {Kind: model.KindRack, Name: "Row_4.B"},
	} {
		f.add("the record of "+about, "is %s", s.RecordSubject())
	}
	ref := model.Ref{Subject: model.Subject{Kind: model.KindRunbook, Namespace: "shop", Name: "grow"}, UID: "0f8e7d6c-5b4a"}
	began := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	f.add("an alert's ID", "is %s", runbook.NewAlert(map[string]string{"alertname": "Full", "namespace": "shop"}, began, time.Time{}).ID)
	f.add("a step's span", "is %x", (&model.Run{Ref: ref}).SpanID(1))
	f.add("a Runbook's revision", "is %s", (&model.Runbook{Ref: ref, Generation: 3, Spec: new(v1alpha1.RunbookSpec)}).Revision())
	f.add("the Pause of a namespace", "is %s", v1alpha1.PauseName("shop"))
	f.add("the Pause of the cluster", "is %s", v1alpha1.PauseName(""))
}
