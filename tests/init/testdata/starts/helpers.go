// Options in a struct, a run function, and helpers that wait for certificates.
package main

import (
	"flag"
	"fmt"
	"log"
	"net/http"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"

	shopv1 "example.com/shop/api/v1"
	"example.com/shop/internal/certs"
	"example.com/shop/internal/cloud"
	"example.com/shop/internal/controller"
	"example.com/shop/internal/webhook"
)

type settings struct {
	greeting string
	widgets  bool
}

func (s *settings) bind(flags *flag.FlagSet) {
	flags.StringVar(&s.greeting, "greeting", "unset", "")
	flags.BoolVar(&s.widgets, "enable-widgets", false, "")
}

func main() {
	options := settings{}
	options.bind(flag.CommandLine)
	flag.Parse()
	if err := run(options); err != nil {
		log.Fatal(err)
	}
}

func run(given settings) error {
	kinds := runtime.NewScheme()
	for _, add := range []func(*runtime.Scheme) error{scheme.AddToScheme, shopv1.AddToScheme} {
		if err := add(kinds); err != nil {
			return err
		}
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return fmt.Errorf("no cluster: %w", err)
	}
	config.QPS = 50
	options := ctrl.Options{Scheme: kinds}
	options.HealthProbeBindAddress = ":8081"
	manager, err := ctrl.NewManager(config, options)
	if err != nil {
		return fmt.Errorf("no manager: %w", err)
	}
	ctx := ctrl.SetupSignalHandler()
	ready, certificate := make(chan struct{}), "absent.crt"
	if err := certs.Manage(manager, ready, certificate); err != nil {
		return err
	}
	clientset := kubernetes.NewForConfigOrDie(config)
	go setUp(manager, ready, given, clientset)
	addProbes(manager)
	go func() { _ = http.ListenAndServe(manager.GetConfig().ServerName, nil) }()
	return manager.Start(ctx)
}

func setUp(mgr ctrl.Manager, ready chan struct{}, given settings, _ kubernetes.Interface) {
	<-ready
	if err := webhook.SetupWidgetWebhookWithManager(mgr); err != nil {
		log.Fatal(err)
	}
	if !given.widgets {
		return
	}
	api, _ := cloud.New("https://cloud.invalid")
	reconciler := controller.New(mgr, api, given.greeting)
	if err := reconciler.SetupWithManager(mgr); err != nil {
		log.Fatal(err)
	}
}

func addProbes(mgr ctrl.Manager) {
	if err := mgr.AddHealthzCheck("healthz", healthz.Ping); err != nil {
		log.Fatal(err)
	}
}
