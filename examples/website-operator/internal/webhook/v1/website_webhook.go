// Package v1 defaults and validates Websites.
package v1

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	webv1 "example.com/reckon/examples/website-operator/api/v1"
)

// +kubebuilder:webhook:path=/mutate-web-example-com-v1-website,mutating=true,failurePolicy=fail,sideEffects=None,groups=web.example.com,resources=websites,verbs=create;update,versions=v1,name=mwebsite.web.example.com,admissionReviewVersions=v1
// +kubebuilder:webhook:path=/validate-web-example-com-v1-website,mutating=false,failurePolicy=fail,sideEffects=None,groups=web.example.com,resources=websites,verbs=create,versions=v1,name=vwebsite.web.example.com,admissionReviewVersions=v1

// SetupWebsiteWebhookWithManager registers both webhooks.
func SetupWebsiteWebhookWithManager(mgr ctrl.Manager) error {
	hook := &websiteWebhook{reader: mgr.GetAPIReader()}
	return ctrl.NewWebhookManagedBy(mgr, &webv1.Website{}).WithDefaulter(hook).WithValidator(hook).Complete()
}

type websiteWebhook struct {
	reader client.Reader
}

// Default gives a Website without a host one made of its name.
func (*websiteWebhook) Default(_ context.Context, site *webv1.Website) error {
	if site.Spec.Host == "" {
		site.Spec.Host = fmt.Sprintf("%s.%s.example.com", site.Name, site.Namespace)
	}
	return nil
}

// ValidateCreate refuses a host that is taken. It calls the API server that is waiting for it.
func (w *websiteWebhook) ValidateCreate(ctx context.Context, site *webv1.Website) (admission.Warnings, error) {
	var sites webv1.WebsiteList
	if err := w.reader.List(ctx, &sites); err != nil {
		return nil, err
	}
	for _, other := range sites.Items {
		if other.Spec.Host == site.Spec.Host {
			return nil, apierrors.NewInvalid(webv1.GroupVersion.WithKind("Website").GroupKind(), site.Name,
				field.ErrorList{field.Duplicate(field.NewPath("spec", "host"), site.Spec.Host)})
		}
	}
	return nil, nil
}

// ValidateUpdate allows all: the CRD's own rule keeps the host from changing.
func (*websiteWebhook) ValidateUpdate(context.Context, *webv1.Website, *webv1.Website) (admission.Warnings, error) {
	return nil, nil
}

// ValidateDelete allows all.
func (*websiteWebhook) ValidateDelete(context.Context, *webv1.Website) (admission.Warnings, error) {
	return nil, nil
}
