package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// RolloutSpec says what to roll out.
type RolloutSpec struct {
	// Image is the program to run.
	Image string `json:"image"`

	// Reason is for people, and changes nothing that runs.
	// +optional
	Reason string `json:"reason,omitempty"`
}

// RolloutStatus says how far it has come.
type RolloutStatus struct {
	// ObservedGeneration is text, since an earlier release kept a hash of the spec here.
	// +optional
	ObservedGeneration string `json:"observedGeneration,omitempty"`
}

// Rollout is an image on its way to a Deployment.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type Rollout struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   RolloutSpec   `json:"spec"`
	Status RolloutStatus `json:"status,omitempty"`
}

// RolloutList is a list of Rollouts.
//
// +kubebuilder:object:root=true
type RolloutList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Rollout `json:"items"`
}

func init() {
	SchemeBuilder.Register(&Rollout{}, &RolloutList{})
}
