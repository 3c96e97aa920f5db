package sleep

import (
	"strings"

	"sigs.k8s.io/yaml"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// grant is a resource that the namespace's account needs for a patch.
type grant struct{ group, resource string }

const rbacGroup = "rbac.authorization.k8s.io"

type rule struct {
	APIGroups     []string `json:"apiGroups"`
	Resources     []string `json:"resources"`
	ResourceNames []string `json:"resourceNames,omitempty"`
	Verbs         []string `json:"verbs"`
}

// patchRole is named after what it grants, so that applying it takes nothing away from an earlier one.
func patchRole(namespace string, grants []grant) string {
	manifests := []string{manifest("v1", "ServiceAccount", namespace, v1alpha1.RunbookAccount, model.Document{})}
	for _, g := range grants {
		manifests = append(manifests, role(namespace, strings.TrimSuffix("suture-sleep-"+g.resource+"."+g.group, "."),
			model.Subject{Namespace: namespace, Name: v1alpha1.RunbookAccount},
			rule{APIGroups: []string{g.group}, Resources: []string{g.resource}, Verbs: []string{"get", "list", "patch"}}))
	}
	return strings.Join(manifests, "")
}

func secretRole(namespace, secret string) string {
	return role(namespace, "suture-"+secret, model.Subject{Namespace: v1alpha1.SystemNamespace, Name: "suture"},
		rule{APIGroups: []string{""}, Resources: []string{"secrets"}, ResourceNames: []string{secret}, Verbs: []string{"get"}})
}

func role(namespace, name string, account model.Subject, r rule) string {
	account.Kind = "ServiceAccount"
	return manifest(rbacGroup+"/v1", "Role", namespace, name, model.Document{"rules": []rule{r}}) +
		manifest(rbacGroup+"/v1", "RoleBinding", namespace, name, model.Document{
			"roleRef": map[string]string{"apiGroup": rbacGroup, "kind": "Role", "name": name}, "subjects": []model.Subject{account},
		})
}

func manifest(apiVersion, kind, namespace, name string, fields model.Document) string {
	fields["apiVersion"], fields["kind"], fields["metadata"] = apiVersion, kind, map[string]string{"namespace": namespace, "name": name}
	text, _ := yaml.Marshal(fields) // strings, lists and maps always can be
	return "---\n" + string(text)
}
