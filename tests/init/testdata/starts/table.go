// A function that returns the manager, flags of the package, and a table of controllers.
package main

import (
	"flag"
	"os"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	shopv1 "example.com/shop/api/v1"
	"example.com/shop/internal/cloud"
	"example.com/shop/internal/controller"
	"example.com/shop/internal/webhook"
)

const (
	webhooks = iota
	widgets
)

var greeting = flag.String("greeting", "unset", "")

func newManager(elect bool) (manager.Manager, error) {
	config, err := rest.InClusterConfig()
	if err != nil {
		return nil, err
	}
	mgr, err := manager.New(config, manager.Options{LeaderElection: elect})
	if err != nil {
		return nil, err
	}
	if err := shopv1.AddToScheme(mgr.GetScheme()); err != nil {
		return nil, err
	}
	return mgr, nil
}

func main() {
	flag.Parse()
	mgr, err := newManager(true)
	if err != nil {
		os.Exit(1)
	}
	reconciler := controller.New(mgr, nil, *greeting)
	if url := os.Getenv("SHOP_IMAGE"); url != "" {
		reconciler.Cloud, err = cloud.New(url)
	}
	for index, part := range []int{webhooks, widgets, -1} {
		if part < 0 {
			continue
		}
		println(index)
		switch part {
		case webhooks:
			err = webhook.SetupWidgetWebhookWithManager(mgr)
		case widgets:
			err = reconciler.SetupWithManager(mgr)
		}
		if err != nil {
			os.Exit(1)
		}
	}
	_ = mgr.Start(signals.SetupSignalHandler())
}
