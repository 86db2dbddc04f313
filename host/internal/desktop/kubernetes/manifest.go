package kubernetes

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"
	documents "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/deskhost/deskhost/host/internal/config"
)

const (
	managedBy        = "app.kubernetes.io/managed-by"
	desktopContainer = "desktop"
	// idleScript is the container's own process. As process 1 a shell also reaps orphans.
	idleScript = "trap 'exit 0' TERM INT; while :; do sleep 86400 & wait; done"
)

// object is JSON as it is decoded. Fields that this package does not know pass through it.
type object = map[string]any

// manifest is the pod of every desktop: the operator's template, completed. It does not change.
type manifest struct {
	metadata, spec object
	container      string   // the name of the desktop's container
	serve          []string // the command that is run in it
}

func loadManifest(cfg config.Desktop) (*manifest, error) {
	if cfg.Kubernetes.PodTemplate == "" {
		return newManifest(nil, cfg)
	}
	text, err := os.ReadFile(cfg.Kubernetes.PodTemplate)
	if err != nil {
		return nil, fmt.Errorf("reading pod_template: %w", err)
	}
	m, err := newManifest(text, cfg)
	if err != nil {
		return nil, fmt.Errorf("pod_template %s: %w", cfg.Kubernetes.PodTemplate, err)
	}
	return m, nil
}

func newManifest(template []byte, cfg config.Desktop) (*manifest, error) {
	pod, err := decode(template)
	if err != nil {
		return nil, err
	}
	var s shape
	metadata := s.object(pod, "metadata")
	m := &manifest{
		metadata: object{"labels": s.object(metadata, "labels"), "annotations": s.object(metadata, "annotations")},
		spec:     s.object(pod, "spec"),
	}
	s.object(m.metadata, "labels")[managedBy] = "deskhost"
	if m.spec["automountServiceAccountToken"] == true {
		return nil, errors.New("automountServiceAccountToken is true, but a desktop never gets a token; remove it")
	}
	m.spec["automountServiceAccountToken"] = false
	m.spec["restartPolicy"] = "Never" // a restarted desktop would be an empty one
	fill(m.spec, object{"enableServiceLinks": false, "terminationGracePeriodSeconds": 1})
	fill(s.object(m.spec, "securityContext"), object{"runAsNonRoot": true, "seccompProfile": object{"type": "RuntimeDefault"}})

	c, err := m.findContainer(&s, cfg.Kubernetes.Image)
	if err != nil {
		return nil, errors.Join(s.err, err)
	}
	m.completeContainer(&s, c, cfg)
	for _, c := range slices.Concat(s.objects(m.spec, "initContainers"), s.objects(m.spec, "containers")) {
		security := s.object(c, "securityContext")
		fill(security, object{"allowPrivilegeEscalation": false})
		fill(s.object(security, "capabilities"), object{"drop": []any{"ALL"}})
	}
	return m, s.err
}

// decode reads a Pod, or its metadata and spec alone, in YAML or JSON.
func decode(text []byte) (object, error) {
	var pod object
	reader := documents.NewYAMLReader(bufio.NewReader(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff")))))
	for {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		var next object
		if err == nil {
			err = yaml.UnmarshalStrict(document, &next)
		}
		switch {
		case err != nil:
			return nil, err
		case next != nil && pod != nil:
			return nil, errors.New("it has several documents; it must be one Pod")
		case next != nil:
			pod = next
		}
	}
	if kind, ok := pod["kind"]; ok && kind != "Pod" {
		return nil, fmt.Errorf("it is a %v; it must be a Pod", kind)
	}
	for _, key := range slices.Sorted(maps.Keys(pod)) {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "spec", "status"}, key) {
			return nil, fmt.Errorf("%q is not a field of a Pod; the pod's settings go under spec", key)
		}
	}
	if pod == nil {
		pod = object{}
	}
	return pod, nil
}

// findContainer returns the desktop's container, which it adds to a template that has none.
func (m *manifest) findContainer(s *shape, image string) (object, error) {
	containers := s.objects(m.spec, "containers")
	var c object
	switch i := slices.IndexFunc(containers, func(c object) bool { return c["name"] == desktopContainer }); {
	case i >= 0:
		c = containers[i]
	case len(containers) == 0:
		c = object{}
		m.spec["containers"] = []any{c}
	case len(containers) == 1 && (image == "" || containers[0]["image"] == nil):
		c = containers[0]
	default:
		return nil, fmt.Errorf("it is not clear which container is the desktop; name that one %q", desktopContainer)
	}
	if image != "" {
		c["image"] = image
	}
	if c["image"] == nil {
		return nil, errors.New("the desktop's container has no image; set image here or in the desktop block")
	}
	fill(c, object{"name": desktopContainer})
	m.container = fmt.Sprint(c["name"])
	return c, nil
}

func (m *manifest) completeContainer(s *shape, c object, cfg config.Desktop) {
	for _, word := range slices.Concat(s.list(c, "command"), s.list(c, "args")) {
		m.serve = append(m.serve, fmt.Sprint(word))
	}
	if len(m.serve) == 0 {
		m.serve = []string{"host", "desktop", "serve"}
	}
	c["command"] = []any{"/bin/sh", "-c", idleScript}
	delete(c, "args")
	// Only the log tells of an image for another architecture.
	fill(c, object{"terminationMessagePolicy": "FallbackToLogsOnError"})
	if len(s.object(c, "resources")) == 0 {
		c["resources"] = object{"requests": object{"cpu": "100m", "memory": "256Mi"}, "limits": object{"memory": "2Gi"}}
	}
	if cfg.Limits.Memory > 0 {
		s.limit(c, "memory", *resource.NewQuantity(cfg.Limits.Memory, resource.BinarySI))
	}
	if cfg.Limits.CPUs > 0 {
		s.limit(c, "cpu", *resource.NewMilliQuantity(int64(cfg.Limits.CPUs*1000), resource.DecimalSI))
	}

	size := strconv.FormatInt(cfg.TempSize, 10)
	m.mount(s, c, "deskhost-tmp", "/tmp", object{"sizeLimit": size})
	// Browsers crash on the 64 MiB that a container gets by default.
	m.mount(s, c, "deskhost-shm", "/dev/shm", object{"sizeLimit": size, "medium": "Memory"})
}

// limit sets one of a container's limits, and lowers a request that is above it, which the API server would refuse.
func (s *shape) limit(c object, name string, most resource.Quantity) {
	resources := s.object(c, "resources")
	s.object(resources, "limits")[name] = most.String()
	requests := s.object(resources, "requests")
	if asked, err := resource.ParseQuantity(fmt.Sprint(requests[name])); err == nil && asked.Cmp(most) > 0 {
		requests[name] = most.String()
	}
}

// mount gives the container an empty directory at path, unless the template mounts something there.
func (m *manifest) mount(s *shape, c object, name, path string, emptyDir object) {
	if slices.ContainsFunc(s.objects(c, "volumeMounts"), func(mount object) bool { return mount["mountPath"] == path }) {
		return
	}
	c["volumeMounts"] = append(s.list(c, "volumeMounts"), object{"name": name, "mountPath": path})
	m.spec["volumes"] = append(s.list(m.spec, "volumes"), object{"name": name, "emptyDir": emptyDir})
}

func (m *manifest) template() object { return object{"metadata": m.metadata, "spec": m.spec} }

func (m *manifest) pod(name string, owner *lease) object {
	metadata := maps.Clone(m.metadata)
	metadata["name"] = name
	metadata["ownerReferences"] = []any{object{"apiVersion": "batch/v1", "kind": "Job", "name": owner.name, "uid": owner.uid}}
	return object{"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": m.spec}
}

// fill sets the fields that o lacks.
func fill(o, defaults object) {
	for key, value := range defaults {
		if o[key] == nil {
			o[key] = value
		}
	}
}

// shape reads fields of a template, and keeps an error for one of the wrong kind.
type shape struct{ err error }

// object returns the mapping under key, which it adds if there is none.
func (s *shape) object(parent object, key string) object {
	child, ok := parent[key].(object)
	if !ok {
		if parent[key] != nil {
			s.err = fmt.Errorf("%s must be a mapping", key)
		}
		child = object{}
		parent[key] = child
	}
	return child
}

func (s *shape) list(parent object, key string) []any {
	list, ok := parent[key].([]any)
	if !ok && parent[key] != nil {
		s.err = fmt.Errorf("%s must be a list", key)
	}
	return list
}

func (s *shape) objects(parent object, key string) (objects []object) {
	for _, item := range s.list(parent, key) {
		if o, ok := item.(object); ok {
			objects = append(objects, o)
		} else {
			s.err = fmt.Errorf("each item of %s must be a mapping", key)
		}
	}
	return objects
}
