// Command website-operator runs the Website controller and its webhooks.
package main

//go:generate go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.19.0 object crd:maxDescLen=0 webhook rbac:roleName=website-operator paths=../api/... paths=../internal/... output:crd:dir=../config/crd/bases output:webhook:dir=../config/webhook output:rbac:dir=../config/rbac

import (
	"log"

	"k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	webv1 "example.com/reckon/examples/website-operator/api/v1"
	"example.com/reckon/examples/website-operator/internal/controller"
	webhookv1 "example.com/reckon/examples/website-operator/internal/webhook/v1"
)

func main() {
	ctrl.SetLogger(zap.New())
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	if err := webv1.AddToScheme(scheme.Scheme); err != nil {
		return err
	}
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{})
	if err != nil {
		return err
	}
	reconciler := &controller.WebsiteReconciler{Client: mgr.GetClient(), Scheme: mgr.GetScheme()}
	if err := reconciler.SetupWithManager(mgr); err != nil {
		return err
	}
	if err := webhookv1.SetupWebsiteWebhookWithManager(mgr); err != nil {
		return err
	}
	return mgr.Start(ctrl.SetupSignalHandler())
}
