// A command whose flags are defined after the closure that makes the manager, as with cobra.
package main

import (
	"errors"
	"flag"
	"os"

	"k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"

	shopv1 "example.com/shop/api/v1"
	"example.com/shop/internal/controller"
	"example.com/shop/internal/webhook"
)

type command struct {
	flags flag.FlagSet
	run   func(arguments []string) error
}

func (c *command) Execute() error { return c.run(os.Args[1:]) }

func main() {
	var greeting string
	cmd := &command{run: func([]string) error {
		if err := shopv1.AddToScheme(scheme.Scheme); err != nil {
			return err
		}
		mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{})
		if err != nil {
			return err
		}
		if err := errors.Join(controller.New(mgr, nil, greeting).SetupWithManager(mgr), webhook.SetupWidgetWebhookWithManager(mgr)); err != nil {
			return err
		}
		return mgr.Start(ctrl.SetupSignalHandler())
	}}
	cmd.flags.StringVar(&greeting, "greeting", "hello", "")
	if cmd.Execute() != nil {
		os.Exit(1)
	}
}
