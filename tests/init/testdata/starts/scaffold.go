// All in main, as the scaffolds have it.
package main

import (
	"crypto/tls"
	"flag"
	"os"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	shopv1 "example.com/shop/api/v1"
	"example.com/shop/internal/cloud"
	"example.com/shop/internal/controller"
	shopwebhook "example.com/shop/internal/webhook"
)

var (
	scheme   = runtime.NewScheme()
	setupLog = ctrl.Log.WithName("setup")
)

func init() {
	utilruntime.Must(clientgoscheme.AddToScheme(scheme))
	utilruntime.Must(shopv1.AddToScheme(scheme))
}

func main() {
	var certPath, greeting string
	var elect, widgets bool
	flag.StringVar(&certPath, "cert-path", "absent", "")
	flag.StringVar(&greeting, "greeting", "unset", "")
	flag.BoolVar(&elect, "leader-elect", false, "")
	flag.BoolVar(&widgets, "enable-widgets", false, "")
	cloudURL := flag.String("cloud-url", "https://cloud.invalid", "")
	flag.Parse()

	var watcher *certwatcher.CertWatcher
	var tlsOptions []func(*tls.Config)
	if certPath != "" {
		var err error
		watcher, err = certwatcher.New(certPath, certPath)
		if err != nil {
			os.Exit(1)
		}
		tlsOptions = append(tlsOptions, func(config *tls.Config) { config.GetCertificate = watcher.GetCertificate })
	}
	own := fields.OneTermEqualSelector("metadata.namespace", "default")
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{
		Scheme:           scheme,
		WebhookServer:    webhook.NewServer(webhook.Options{TLSOpts: tlsOptions}),
		LeaderElection:   elect,
		LeaderElectionID: "shop",
		Cache:            cache.Options{ByObject: map[client.Object]cache.ByObject{&corev1.ConfigMap{}: {Field: own}}},
	})
	if err != nil {
		setupLog.Error(err, "cannot make the manager")
		os.Exit(1)
	}
	api, err := cloud.New(*cloudURL)
	if err != nil {
		os.Exit(1)
	}
	if widgets {
		if err = (&controller.WidgetReconciler{
			Client:   mgr.GetClient(),
			Log:      ctrl.Log.WithName("widget"),
			Recorder: mgr.GetEventRecorderFor("widget"),
			Clock:    clock.RealClock{},
			Cloud:    api,
			Greeting: greeting,
		}).SetupWithManager(mgr); err != nil {
			setupLog.Error(err, "cannot make the controller")
			os.Exit(1)
		}
	} else {
		setupLog.Info("widgets are off")
	}
	if os.Getenv("ENABLE_WEBHOOKS") != "false" {
		if err := shopwebhook.SetupWidgetWebhookWithManager(mgr); err != nil {
			os.Exit(1)
		}
	}
	if watcher != nil {
		if err := mgr.Add(watcher); err != nil {
			os.Exit(1)
		}
	}
	if err := mgr.AddHealthzCheck("healthz", healthz.Ping); err != nil {
		os.Exit(1)
	}
	if err := mgr.Start(ctrl.SetupSignalHandler()); err != nil {
		os.Exit(1)
	}
}
