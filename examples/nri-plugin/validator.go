package main

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"sync"

	"github.com/containerd/nri/pkg/api"

	"github.com/plumbline/plumbline/nripolicy"
)

// A validator answers the runtime. It remembers each container's pod, because
// an update to a container names only its ID.
type validator struct {
	policy func() *nripolicy.Policy
	log    *slog.Logger
	// readyFile, if named, exists from the end of a handshake until disconnected.
	readyFile string

	mutex sync.Mutex
	pods  map[string]pod
}

type pod struct{ id, namespace string }

func (v *validator) ValidateContainerAdjustment(_ context.Context, request *api.ValidateContainerAdjustmentRequest) error {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	verdict, err := v.policy().Evaluate(request, nripolicy.EvaluateOptions{NamespaceOf: func(id string) (string, bool) {
		known, ok := v.pods[id]
		return known.namespace, ok
	}})
	if err != nil {
		return err
	}
	if len(verdict.Violations) > 0 {
		v.log.Warn(verdict.Message, "allowed", verdict.Allowed,
			"namespace", request.Pod.Namespace, "pod", request.Pod.Name, "container", request.Container.GetName())
	}
	if !verdict.Allowed {
		delete(v.pods, request.Container.GetId())
		return errors.New(verdict.Message)
	}
	return nil
}

func (v *validator) Synchronize(_ context.Context, sandboxes []*api.PodSandbox, containers []*api.Container) ([]*api.ContainerUpdate, error) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	byID := make(map[string]pod, len(sandboxes))
	for _, sandbox := range sandboxes {
		byID[sandbox.GetId()] = pod{sandbox.GetId(), sandbox.GetNamespace()}
	}
	v.pods = make(map[string]pod, len(containers))
	for _, container := range containers {
		if known, ok := byID[container.GetPodSandboxId()]; ok {
			v.pods[container.GetId()] = known
		}
	}
	v.log.Info("connected", "containers", len(v.pods))
	if v.readyFile == "" {
		return nil, nil
	}
	// Returning this error would end the connection, and with it all validation.
	if err := os.WriteFile(v.readyFile, nil, 0o600); err != nil {
		v.log.Error("cannot write the ready file", "error", err)
	}
	return nil, nil
}

func (v *validator) disconnected() {
	if v.readyFile == "" {
		return
	}
	if err := os.Remove(v.readyFile); err != nil && !errors.Is(err, os.ErrNotExist) {
		v.log.Error("cannot remove the ready file", "error", err)
	}
}

// CreateContainer changes nothing. Since the validator is called last, it also
// lets the runtime notice a dead validator just before relying on it.
func (v *validator) CreateContainer(_ context.Context, sandbox *api.PodSandbox, container *api.Container) (*api.ContainerAdjustment, []*api.ContainerUpdate, error) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.pods[container.GetId()] = pod{sandbox.GetId(), sandbox.GetNamespace()}
	return nil, nil, nil
}

func (v *validator) RemoveContainer(_ context.Context, _ *api.PodSandbox, container *api.Container) error {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	delete(v.pods, container.GetId())
	return nil
}

// RemovePodSandbox forgets containers whose creation failed after we saw it.
func (v *validator) RemovePodSandbox(_ context.Context, sandbox *api.PodSandbox) error {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	maps.DeleteFunc(v.pods, func(_ string, known pod) bool { return known.id == sandbox.GetId() })
	return nil
}
