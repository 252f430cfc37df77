// Package pitfalls holds small controllers for Websites. Each makes a mistake that a public
// operator once made, unless its Fixed field is set. Their tests find every one with no assertion.
package pitfalls

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	webv1 "example.com/reckon/examples/website-operator/api/v1"
)

const (
	siteLabel    = "web.example.com/site"
	dnsFinalizer = "web.example.com/dns"
	// The cluster's name server reads the ConfigMaps of this namespace.
	dnsNamespace = "dns"
)

func forWebsites(mgr ctrl.Manager, options ...builder.ForOption) *builder.Builder {
	return ctrl.NewControllerManagedBy(mgr).For(&webv1.Website{}, options...)
}

func isDeleting(site *webv1.Website) bool { return !site.DeletionTimestamp.IsZero() }

func labelsOf(site *webv1.Website) map[string]string {
	return map[string]string{siteLabel: site.Name}
}

// ownedBy is the metadata of a child.
func ownedBy(site *webv1.Website, name string) metav1.ObjectMeta {
	owner := metav1.NewControllerRef(site, webv1.GroupVersion.WithKind("Website"))
	return metav1.ObjectMeta{
		Namespace: site.Namespace, Name: name, Labels: labelsOf(site), OwnerReferences: []metav1.OwnerReference{*owner},
	}
}

// serverPod has a fixed image, since only StandIn goes on to roll out the Website's.
func serverPod(site *webv1.Website, name string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: ownedBy(site, name),
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "web", Image: "nginx:1.27"}}},
	}
}

// dnsRecord lives in another namespace, so it cannot have the Website as its owner.
func dnsRecord(site *webv1.Website) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: dnsNamespace, Name: site.Name + "." + site.Namespace}}
}

func publishHost(ctx context.Context, c client.Client, site *webv1.Website) error {
	record := dnsRecord(site)
	_, err := controllerutil.CreateOrUpdate(ctx, c, record, func() error {
		record.Data = map[string]string{"host": site.Spec.Host}
		return nil
	})
	return err
}
