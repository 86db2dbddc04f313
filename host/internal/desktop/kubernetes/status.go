package kubernetes

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/host/internal/desktop/link"
)

// state is what the API server last said about a pod.
type state struct {
	Metadata struct{ ResourceVersion, DeletionTimestamp string }
	Status   struct {
		Phase, Reason, Message string
		Conditions             []condition
		InitContainerStatuses  []containerStatus
		ContainerStatuses      []containerStatus
	}
	gone bool
}

type condition struct{ Type, Status, Reason, Message string }

type containerStatus struct {
	Name  string
	State struct {
		Running    *struct{}
		Waiting    *struct{ Reason, Message string }
		Terminated *struct {
			Reason, Message string
			ExitCode        int
		}
	}
}

func (s *state) containers() []containerStatus {
	return slices.Concat(s.Status.InitContainerStatuses, s.Status.ContainerStatuses)
}

func (s *state) running(container string) bool {
	return slices.ContainsFunc(s.Status.ContainerStatuses, func(c containerStatus) bool {
		return c.Name == container && c.State.Running != nil
	})
}

// failure says why the pod will never serve a desktop, or no longer does. It is nil while there is hope.
// It reads as the end of a sentence whose subject is the pod.
func (s *state) failure(container string) error {
	for _, c := range s.Status.Conditions {
		if c.Type == "DisruptionTarget" && c.Status == "True" && (s.Metadata.DeletionTimestamp != "" || s.gone) {
			return errors.New("was evicted: " + explain(c.Reason, c.Message))
		}
	}
	switch {
	case s.Status.Reason == "Evicted":
		return errors.New("was evicted: " + link.Printable(s.Status.Message))
	case s.Status.Phase == "Failed" && s.Status.Reason != "":
		return errors.New("failed: " + explain(s.Status.Reason, s.Status.Message))
	case s.Metadata.DeletionTimestamp != "" || s.gone:
		return errors.New("was deleted from the cluster")
	}
	for _, c := range s.containers() {
		if err := c.failure(c.Name == container, s.Status.Phase == "Failed"); err != nil {
			return err
		}
	}
	if s.Status.Phase == "Failed" || s.Status.Phase == "Succeeded" {
		return errors.New("has ended")
	}
	return nil
}

func (c containerStatus) failure(isDesktop, podFailed bool) error {
	// A kubelet limits its own rate of pulls, and tries again later.
	if w := c.State.Waiting; w != nil && !strings.Contains(w.Message, "pull QPS exceeded") {
		switch w.Reason {
		case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName":
			return errors.New("cannot get its image: " + explain(w.Reason, w.Message))
		case "CreateContainerConfigError", "RunContainerError":
			return fmt.Errorf("cannot start container %q: %s", c.Name, explain(w.Reason, w.Message))
		}
	}
	t := c.State.Terminated
	switch {
	case t == nil, !isDesktop && (!podFailed || t.ExitCode == 0):
		return nil
	case t.Reason == "OOMKilled":
		return fmt.Errorf("ran out of memory (OOMKilled); raise desktop.memory, or the memory limit of container %q in the pod template", c.Name)
	}
	return fmt.Errorf("lost container %q, which ended with status %d: %s", c.Name, t.ExitCode, explain(t.Reason, t.Message))
}

// obstacle says what a pod that is still starting waits for.
func (s *state) obstacle() string {
	for _, c := range s.Status.Conditions {
		if c.Type == "PodScheduled" && c.Status == "False" {
			return explain(c.Reason, c.Message)
		}
	}
	for _, c := range s.containers() {
		if w := c.State.Waiting; w != nil {
			return explain(w.Reason, w.Message)
		}
	}
	return "no node has started it yet"
}

func explain(reason, message string) string {
	return link.Printable(strings.Trim(reason+": "+message, ": "))
}
