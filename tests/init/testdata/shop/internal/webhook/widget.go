// Package webhook gives a Widget its default colour.
package webhook

import (
	"cmp"
	"context"

	ctrl "sigs.k8s.io/controller-runtime"

	shopv1 "example.com/shop/api/v1"
)

type defaulter struct{}

func (defaulter) Default(_ context.Context, widget *shopv1.Widget) error {
	widget.Spec.Colour = cmp.Or(widget.Spec.Colour, "red")
	return nil
}

func SetupWidgetWebhookWithManager(mgr ctrl.Manager) error {
	return ctrl.NewWebhookManagedBy(mgr, &shopv1.Widget{}).WithDefaulter(defaulter{}).Complete()
}
