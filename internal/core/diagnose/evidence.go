package diagnose

import (
	"cmp"
	"fmt"
	"strconv"

	"suture.dev/suture/internal/core/model"
)

// describe adds the evidence, in Kubernetes' own words where it has any. It holds nothing that
// changes with the mere passing of time, or the status would be written without end.
func (a ailment) describe(evidence []string) []string {
	evidence = append(evidence, a.headline())
	if o := a.pod.Obstacle; a.symptom != stranded && o != nil && len(o.Words) > 1 {
		return append(evidence, o.Words[1:]...)
	}
	return evidence
}

// headline is the first line of that.
func (a ailment) headline() string {
	on := ""
	if a.pod.Node != "" {
		on = " on "
	}
	about := func(joint, words string) string { return "pod " + a.pod.Name + on + a.pod.Node + joint + words }
	if a.symptom == stranded {
		return about(" ", "is out of reach with its node")
	}
	if o := a.pod.Obstacle; o != nil && len(o.Words) > 0 {
		return about(": ", o.Words[0])
	}
	if symptom := a.describeContainer(); symptom != "" {
		return about(": ", symptom)
	}
	return about(" is not Ready: ", cmp.Or(a.pod.Trouble, "its node has reported nothing"))
}

// describeContainer is empty where no container is to blame.
func (a ailment) describeContainer() string {
	switch c := a.container; {
	case c == nil:
		return ""
	case a.inLoop():
		return "container " + c.Name + " is in a crash loop; " + lastExit(c)
	case a.symptom == wedged:
		return fmt.Sprintf("container %s is running, and no longer Ready", c.Name)
	case c.Waiting != "":
		return fmt.Sprintf("container %s is waiting: %s", c.Name, c.Waiting)
	case c.LastExit != nil:
		return fmt.Sprintf("container %s is not Ready; %s", c.Name, lastExit(c))
	default:
		return ""
	}
}

func lastExit(c *model.Container) string {
	return "it last exited with code " + strconv.Itoa(int(c.LastExit.Code)) + " (" + c.LastExit.Reason + ")"
}
