// Package idioms holds correct operators whose results rightly depend on their history, the clock
// or the server. A search must not fail them. With Buggy set, each makes one mistake beside its
// idiom, which a search must still find.
package idioms

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

const appLabel = "idioms.example.com/app"

// Base is what each reconciler has.
type Base struct {
	client.Client
	// APIReader reads the server, for decisions that an old view would get wrong for good.
	APIReader client.Reader
	Buggy     bool
}

func labelsOf(parent client.Object) map[string]string {
	return map[string]string{appLabel: parent.GetName()}
}

// childMeta has no owner yet.
func childMeta(parent client.Object, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: parent.GetNamespace(), Name: name, Labels: labelsOf(parent)}
}

func newDeployment(parent client.Object) *appsv1.Deployment {
	return &appsv1.Deployment{
		ObjectMeta: childMeta(parent, parent.GetName()),
		Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labelsOf(parent)},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labelsOf(parent)},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app"}}},
			},
		},
	}
}

// deploy has the parent's Deployment run the image, and says whether that changed anything.
func (b Base) deploy(ctx context.Context, parent client.Object, image string) (bool, error) {
	deployment := newDeployment(parent)
	result, err := controllerutil.CreateOrUpdate(ctx, b.Client, deployment, func() error {
		deployment.Spec.Template.Spec.Containers[0].Image = image
		return ctrl.SetControllerReference(parent, deployment, b.Scheme())
	})
	return result != controllerutil.OperationResultNone, err
}
