package runbook

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/expr"
	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

const deadlinePath = "/spec/activeDeadlineSeconds"

// jobRef is the same for each replica and each try, so that a step has one Job.
func (s *step) jobRef() model.Ref {
	return usual("Job", s.Namespace, s.Spec.Runbook+"-"+digest(s.UID, strconv.Itoa(len(s.Status.Steps))))
}

func (s *step) job() {
	switch {
	case s.observed() && s.made():
		s.done("run", "", "a Job")
	case s.Changed || (inDoubt(s.StepStatus) && !s.observed()):
		if a := s.inquire(model.Inquiry{Target: s.jobRef()}); a != nil {
			s.followJob(a)
		}
	case !s.rebuffed():
		if a := s.read(); a != nil {
			s.createJob(a)
		}
	}
}

func (s *step) createJob(a *model.Answer) {
	var env []any
	for _, v := range s.spec.Job.Env {
		text, err := expr.Eval[string](v.ValueFrom, s.facts(a))
		if err != nil {
			s.fail(model.ReasonStepFailed, "env %s: %v", v.Name, err)
			return
		}
		// The kubelet would put another variable's value in the place of $(NAME).
		env = append(env, map[string]any{"name": v.Name, "value": strings.ReplaceAll(text, "$", "$$")})
	}
	ref := s.jobRef()
	job := manifest(s.spec, s.book.Subject, env)
	_ = field.Set(job, "/metadata/name", field.Text(ref.Name)) // manifest made the metadata
	_ = field.Set(job, "/metadata/ownerReferences", field.Text([]map[string]string{
		{"apiVersion": v1alpha1.GroupVersion.String(), "kind": string(model.KindRun), "name": s.Run.Name, "uid": s.UID},
	}))
	create := model.Action{Op: model.Create, Target: ref, Edit: &model.Edit{Resource: "jobs", Object: field.Text(job)}}
	s.act(create, nil, "It runs "+ref.Short()+".")
}

func (s *step) followJob(a *model.Answer) {
	ref, job := s.jobRef(), unstructured.Unstructured{Object: a.Object}
	condition := func(name, part string) string {
		return strings.Trim(field.Get(a.Object, "/status/conditions/type="+name+"/"+part), `"`)
	}
	if a.Object != nil && !s.Changed {
		s.Call.Outcome, s.Changed = v1alpha1.CallMade, true
	}
	why, cancelled := s.cancellation()
	cancelled = cancelled && s.Undoes == nil
	switch failed := condition("Failed", "status") == "True"; {
	case !s.Changed:
		if s.settled(a.Asked) {
			s.Call = nil
		}
	case a.Object == nil:
		s.fail(model.ReasonStepFailed, "%s was deleted before it was seen to end", ref.Short())
	case condition("Complete", "status") == "True":
		s.done("", "ran", ref.Short())
	case failed && cancelled:
		s.stop(model.ReasonCancelled, why)
	case failed:
		s.fail(model.ReasonStepFailed, "%s failed (%s); see: kubectl logs %s", ref.Short(), condition("Failed", "reason"), ref.Args())
	case s.reached(job.GetCreationTimestamp().Add(timeoutOf(s.spec) + policy.JobGrace)): // its own deadline should have ended it
		s.fail(model.ReasonStepFailed, "%s has not ended, though its time is up", ref.Short())
	case cancelled && field.Get(a.Object, deadlinePath) != "1":
		s.stopJob(a)
	default:
		s.report(model.Verdict{Message: "It runs " + ref.Short() + "."})
	}
}

// stopJob brings its deadline forward. Kubernetes then fails it once its pods have gone, so no undo runs beside them.
func (s *step) stopJob(a *model.Answer) {
	if s.Call != nil && !s.made() && !s.settled(a.Asked) {
		return
	}
	ref := s.jobRef()
	ref.UID = string((&unstructured.Unstructured{Object: a.Object}).GetUID())
	change := v1alpha1.Change{Path: deadlinePath, From: field.Get(a.Object, deadlinePath), To: "1"}
	s.act(model.Action{Op: model.Patch, Target: ref, Edit: &model.Edit{Resource: "jobs", Changes: []v1alpha1.Change{change}}}, nil, "It is stopping "+ref.Short()+".")
}

// manifest gives a step's Job, which has been checked, without a name. It ends by the step's timeout even if Suture is gone by then.
func manifest(s v1alpha1.Step, book model.Subject, env []any) model.Document {
	job, _ := decodeJob(s.Job)
	job["metadata"] = map[string]any{"namespace": book.Namespace, "labels": map[string]any{v1alpha1.RunbookLabel: book.Name}}
	seconds := max(int(timeoutOf(s).Seconds()), 2)
	if own, err := strconv.Atoi(field.Get(job, deadlinePath)); err == nil {
		seconds = min(seconds, own)
	}
	const restart = "/spec/template/spec/restartPolicy"
	for path, value := range map[string]string{
		deadlinePath: strconv.Itoa(seconds), "/spec/ttlSecondsAfterFinished": "",
		"/spec/backoffLimit": cmp.Or(field.Get(job, "/spec/backoffLimit"), "0"), restart: cmp.Or(field.Get(job, restart), `"Never"`),
	} {
		_ = field.Set(job, path, value) // decodeJob has seen that these are objects
	}
	for _, c := range containersOf(job) {
		own, _ := c["env"].([]any)
		c["env"] = append(own, env...) // last, so that none of its own can refer to them
	}
	return job
}

func rehearsal(s v1alpha1.Step, book model.Subject) string {
	job := manifest(s, book, nil)
	_ = field.Set(job, "/metadata/generateName", `"rehearsal-"`) // manifest made the metadata
	return field.Text(job)
}

func decodeJob(j *v1alpha1.Job) (model.Document, error) {
	var spec model.Document
	err := json.Unmarshal(j.Spec.Raw, &spec)
	job := model.Document{"apiVersion": "batch/v1", "kind": "Job", "spec": spec}
	if err != nil || len(containersOf(job)) == 0 {
		return job, errors.New("the job's spec needs template.spec.containers")
	}
	return job, nil
}

func containersOf(job model.Document) (containers []model.Document) {
	for _, list := range []string{"containers", "initContainers"} {
		found, _, _ := unstructured.NestedFieldNoCopy(job, "spec", "template", "spec", list)
		items, _ := found.([]any)
		for _, item := range items {
			if c, is := item.(model.Document); is {
				containers = append(containers, c)
			}
		}
	}
	return containers
}

func checkJob(j *v1alpha1.Job) error {
	job, err := decodeJob(j)
	for _, v := range j.Env {
		for _, c := range containersOf(job) {
			if delete(c, "env"); strings.Contains(field.Text(c), "$("+v.Name+")") {
				return fmt.Errorf(`$(%[1]s) would make a value part of a command; have the program read the variable, as "$%[1]s" does in a shell`, v.Name)
			}
		}
	}
	return err
}
