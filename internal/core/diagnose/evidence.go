package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"suture.dev/suture/internal/core/model"
)

// describe gives the evidence, in Kubernetes' own words where it has any. It holds nothing that
// changes with the mere passing of time, or the status would be written without end.
func (a ailment) describe() []string {
	pod := "pod " + a.pod.Name
	if a.pod.Node != "" {
		pod += " on " + a.pod.Node
	}
	if a.symptom == stranded {
		return []string{pod + " is out of reach with its node"}
	}
	if a.pod.Obstacle == nil || len(a.pod.Obstacle.Words) == 0 {
		return []string{a.describeSymptom(pod)}
	}
	lines := slices.Clone(a.pod.Obstacle.Words)
	lines[0] = pod + ": " + lines[0]
	return lines
}

func (a ailment) describeSymptom(pod string) string {
	if symptom := a.describeContainer(); symptom != "" {
		return pod + ": " + symptom
	}
	return fmt.Sprintf("%s is not Ready: %s", pod, cmp.Or(a.pod.Trouble, "its node has reported nothing"))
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
