// Package v1 is version 1 of the idioms.example.com API.
//
// +kubebuilder:object:generate=true
// +groupName=idioms.example.com
package v1

//go:generate go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.19.0 object crd:maxDescLen=0 paths=. output:crd:dir=../../crds

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/scheme"
)

var (
	// GroupVersion is the group and version of these kinds.
	GroupVersion = schema.GroupVersion{Group: "idioms.example.com", Version: "v1"}

	// SchemeBuilder collects these kinds.
	SchemeBuilder = &scheme.Builder{GroupVersion: GroupVersion}

	// AddToScheme adds these kinds to a scheme.
	AddToScheme = SchemeBuilder.AddToScheme
)
