package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AppSpec says what to run. Each operator reads the fields that its idiom needs.
type AppSpec struct {
	// Image is the program to run.
	Image string `json:"image"`

	// Args are its arguments.
	// +optional
	Args []string `json:"args,omitempty"`

	// PullPolicy is left to Kubernetes if it is empty.
	// +kubebuilder:default=""
	// +optional
	PullPolicy corev1.PullPolicy `json:"pullPolicy,omitempty"`

	// RevisionHistoryLimit is how many old revisions to keep.
	// +kubebuilder:default=2
	// +kubebuilder:validation:Minimum=0
	// +optional
	RevisionHistoryLimit *int32 `json:"revisionHistoryLimit,omitempty"`

	// RetainClaim has the App's data outlive it.
	// +optional
	RetainClaim bool `json:"retainClaim,omitempty"`

	// Every is the time between runs.
	// +optional
	Every *metav1.Duration `json:"every,omitempty"`
}

// Release is an image that was rolled out.
type Release struct {
	Image string      `json:"image"`
	Time  metav1.Time `json:"time"`
}

// AppStatus has the fields of every idiom.
type AppStatus struct {
	// CurrentRevision names the ControllerRevision of the spec.
	// +optional
	CurrentRevision string `json:"currentRevision,omitempty"`

	// History has the latest releases, the oldest first.
	// +optional
	History []Release `json:"history,omitempty"`

	// Failures counts the attempts to deploy that have failed.
	// +optional
	Failures int32 `json:"failures,omitempty"`

	// Port is the App's own, from the cluster's pool.
	// +optional
	Port int32 `json:"port,omitempty"`

	// LastScheduleTime is when the latest run was due.
	// +optional
	LastScheduleTime *metav1.Time `json:"lastScheduleTime,omitempty"`

	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// App is a program in a container.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type App struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   AppSpec   `json:"spec"`
	Status AppStatus `json:"status,omitempty"`
}

// AppList is a list of Apps.
//
// +kubebuilder:object:root=true
type AppList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []App `json:"items"`
}

func init() {
	SchemeBuilder.Register(&App{}, &AppList{})
}
