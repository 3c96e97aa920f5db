package field_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/json"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/model"
)

const sample = `{"spec":{"containers":[{"env":[{"name":"A","value":"1"}],"name":"app"},{"name":"side"}],"ports":[{"port":80}],"replicas":9007199254740993}}`

func object(t *testing.T) (o model.Document) {
	t.Helper()
	if err := json.Unmarshal([]byte(sample), &o); err != nil {
		t.Fatal(err)
	}
	return o
}

func TestAChangeIsToTheFirstFieldThatIsMissing(t *testing.T) {
	for _, c := range []struct{ path, to, want string }{
		{"/spec/replicas", "2", `[{"path":"/spec/replicas","from":"9007199254740993","to":"2"}]`},
		{"/spec/replicas", " 9007199254740993 ", ""},
		{"/spec/a/b~1c~0", "true", `[{"path":"/spec/a","to":"{'b/c~':true}"}]`},
		{"/spec/containers/name=app/env/name=A/value", `"2"`, `[{"path":"/spec/containers/name=app/env/name=A/value","from":"'1'","to":"'2'"}]`},
		{"/spec/containers/0/env/name=B/value", `"2"`, `[{"path":"/spec/containers/0/env/name=B","to":"{'name':'B','value':'2'}"}]`},
		{"/spec/containers/name=side/env/name=B/value", `"2"`, `[{"path":"/spec/containers/name=side/env","to":"[{'name':'B','value':'2'}]"}]`},
		{"/spec/ports/port=80", "", `[{"path":"/spec/ports/port=80","from":"{'port':80}"}]`},
		{"/spec/absent/too", "", ""},
	} {
		changes, err := field.Plan(object(t), []v1alpha1.Change{{Path: c.path, To: c.to}})
		if got := strings.ReplaceAll(field.Text(changes), `\"`, "'"); err != nil || got != c.want {
			t.Errorf("%s: %s, %v", c.path, got, err)
		}
	}
}

func TestAPathThatMeansNothingIsRefused(t *testing.T) {
	for _, c := range []struct{ path, to, want string }{
		{"/spec/containers/app/image", `"a"`, "name one as in name=app"},
		{"/spec/containers/2/image", `"a"`, "no item 2"},
		{"/spec/volumes/0/name", `"a"`, "no item 0"},
		{"/spec/containers/0", "", "only by its name"},
		{"/spec/containers/name=app/name", `"b"`, "no longer have name=app"},
		{"/spec/replicas/more", "1", "neither an object nor a list"},
		{"/spec/replicas", "one", "not JSON"},
	} {
		if _, err := field.Plan(object(t), []v1alpha1.Change{{Path: c.path, To: c.to}}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v", c.path, err)
		}
	}
}

func TestToReverseAnyPlanGivesTheObjectBack(t *testing.T) {
	paths := []string{
		"/spec/replicas", "/spec/a/b", "/spec/a/c/d", "/metadata/labels/x", "/spec/containers/name=app/env/name=A/value", "/spec/containers/name=app/env",
		"/spec/containers/name=side/env/name=A/value", "/spec/containers/name=side/env/name=B/value", "/spec/containers/name=new/image", "/spec/ports",
	}
	dice := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var wanted []v1alpha1.Change
		for range 1 + dice.IntN(4) {
			wanted = append(wanted, v1alpha1.Change{Path: paths[dice.IntN(len(paths))], To: []string{"", "[]", `[{"name":"A"}]`}[dice.IntN(3)]})
		}
		before := object(t)
		changes, err := field.Plan(before, wanted)
		direct, _ := field.Apply(before, wanted)
		after, _ := field.Apply(before, changes)
		back, _ := field.Apply(after, field.Reverse(changes))
		if err != nil || !field.Due(before, changes...) || !field.Made(after, changes...) || field.Text(after) != field.Text(direct) || field.Text(back) != sample || field.Text(before) != sample {
			t.Fatalf("%v gave %v, %v: %s and then %s", wanted, changes, err, field.Text(after), field.Text(back))
		}
	}
}
