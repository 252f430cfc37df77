// An ordinary envtest suite. Nothing in it knows of reckon.
package test

import (
	"context"
	"os"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/yaml"

	webv1 "example.com/reckon/examples/website-operator/api/v1"
	"example.com/reckon/examples/website-operator/internal/controller"
	webhookv1 "example.com/reckon/examples/website-operator/internal/webhook/v1"
)

var (
	admin client.Client
	// The operator's identity, which has only the generated role.
	operator *rest.Config
)

func TestOperator(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(20 * time.Second)
	RunSpecs(t, "Website operator")
}

var _ = BeforeSuite(func(ctx SpecContext) {
	ctrl.SetLogger(zap.New(zap.WriteTo(GinkgoWriter)))
	Expect(webv1.AddToScheme(scheme.Scheme)).To(Succeed())
	env := &envtest.Environment{
		CRDDirectoryPaths:     []string{"../config/crd/bases"},
		ErrorIfCRDPathMissing: true,
		WebhookInstallOptions: envtest.WebhookInstallOptions{Paths: []string{"../config/webhook"}},
	}
	config, err := env.Start()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(env.Stop)
	admin, err = client.New(config, client.Options{})
	Expect(err).NotTo(HaveOccurred())
	operator = addOperatorUser(ctx, env)
	startManager(&env.WebhookInstallOptions)
})

func addOperatorUser(ctx context.Context, env *envtest.Environment) *rest.Config {
	text, err := os.ReadFile("../config/rbac/role.yaml")
	Expect(err).NotTo(HaveOccurred())
	var role rbacv1.ClusterRole
	Expect(yaml.Unmarshal(text, &role)).To(Succeed())
	binding := rbacv1.ClusterRoleBinding{
		ObjectMeta: role.ObjectMeta,
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: "User", Name: "operator"}},
	}
	Expect(admin.Create(ctx, &role)).To(Succeed())
	Expect(admin.Create(ctx, &binding)).To(Succeed())
	user, err := env.AddUser(envtest.User{Name: "operator"}, nil)
	Expect(err).NotTo(HaveOccurred())
	return user.Config()
}

func startManager(hooks *envtest.WebhookInstallOptions) {
	mgr, err := ctrl.NewManager(operator, ctrl.Options{
		Metrics: metrics.Options{BindAddress: "0"},
		WebhookServer: webhook.NewServer(webhook.Options{
			Host: hooks.LocalServingHost, Port: hooks.LocalServingPort, CertDir: hooks.LocalServingCertDir,
		}),
	})
	Expect(err).NotTo(HaveOccurred())
	reconciler := &controller.WebsiteReconciler{Client: mgr.GetClient(), Scheme: mgr.GetScheme()}
	Expect(reconciler.SetupWithManager(mgr)).To(Succeed())
	Expect(webhookv1.SetupWebsiteWebhookWithManager(mgr)).To(Succeed())

	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- mgr.Start(ctx) }()
	DeferCleanup(func() error {
		cancel()
		return <-stopped
	})
	Eventually(func() error { return mgr.GetWebhookServer().StartedChecker()(nil) }).Should(Succeed())
}
