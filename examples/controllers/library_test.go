// Package controllers_test keeps what the library's own tests import in this
// module's go.mod, so that they can be run from here at the newest versions.
package controllers_test

import (
	_ "github.com/containerd/nri/pkg/adaptation"
	_ "github.com/containerd/nri/pkg/stub"
	_ "github.com/containerd/nri/plugins/default-validator"
	_ "github.com/google/go-cmp/cmp"
	_ "google.golang.org/protobuf/encoding/protojson"
	_ "pgregory.net/rapid"
	_ "sigs.k8s.io/kustomize/api/krusty"
	_ "sigs.k8s.io/kustomize/kyaml/yaml"
)
