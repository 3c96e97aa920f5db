package story

import (
	"fmt"
	"log/slog"

	"github.com/go-logr/logr"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/deploy"
)

// Bind gives a service account a Role with some rules, in YAML's flow style, in the story's namespace.
func (s *Story) Bind(role, namespace, account, rules string) {
	s.T.Helper()
	s.Given(fmt.Sprintf(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: %[1]s, namespace: NAMESPACE}, rules: [%[4]s]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %[1]s, namespace: NAMESPACE},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: %[1]s}, subjects: [{kind: ServiceAccount, namespace: %[2]s, name: %[3]s}]}`, role, namespace, account, rules))
}

// ClientFor connects with no limit on its rate, and logs no warning.
func (s *Story) ClientFor(config *rest.Config) client.Client {
	s.T.Helper()
	config.QPS = -1
	c, err := client.New(config, client.Options{Mapper: s.Client().RESTMapper(), Log: logr.FromSlogHandler(slog.DiscardHandler)})
	s.Must(err)
	return c
}

// ClientAs acts as a user whom RBAC refuses nothing, so that only admission can. The webhooks of OwnWebhooks match it.
func (s *Story) ClientAs(user string) client.Client {
	s.T.Helper()
	config := s.Config()
	config.Impersonate = rest.ImpersonationConfig{UserName: user, Groups: []string{"system:masters", s.Namespace}}
	return s.ClientFor(config)
}

// OwnWebhooks gives a copy of Suture's webhooks, yet to be created, that matches only the users of ClientAs.
func (s *Story) OwnWebhooks() *registrationv1.ValidatingWebhookConfiguration {
	s.T.Helper()
	manifest, err := deploy.Manifests.ReadFile("webhooks/webhooks.yaml")
	s.Must(err)
	c := &registrationv1.ValidatingWebhookConfiguration{}
	s.Must(yaml.UnmarshalStrict(manifest, c))
	c.Name = s.Namespace
	for i := range c.Webhooks {
		c.Webhooks[i].MatchConditions = append(c.Webhooks[i].MatchConditions,
			registrationv1.MatchCondition{Name: "in-the-story", Expression: fmt.Sprintf("%q in request.userInfo.groups", s.Namespace)})
	}
	return c
}
