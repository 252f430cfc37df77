package test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	webv1 "example.com/reckon/examples/website-operator/api/v1"
)

var _ = Describe("A Website", func() {
	var site *webv1.Website

	deployment := func(ctx SpecContext) (*appsv1.Deployment, error) {
		found := &appsv1.Deployment{}
		return found, admin.Get(ctx, client.ObjectKeyFromObject(site), found)
	}
	readiness := func(ctx SpecContext) (*metav1.Condition, error) {
		err := admin.Get(ctx, client.ObjectKeyFromObject(site), site)
		return meta.FindStatusCondition(site.Status.Conditions, "Ready"), err
	}
	patch := func(text string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(text)) }

	BeforeEach(func(ctx SpecContext) {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
		Expect(admin.Create(ctx, namespace)).To(Succeed())
		site = &webv1.Website{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: "blog"},
			Spec:       webv1.WebsiteSpec{Image: "web:1"},
		}
		Expect(admin.Create(ctx, site)).To(Succeed())
		Eventually(ctx, readiness).Should(HaveField("Reason", "RollingOut"))
	})

	It("is defaulted by its schema and its webhook", func() {
		Expect(site.Spec.Replicas).To(HaveValue(BeEquivalentTo(1)))
		Expect(site.Spec.Host).To(Equal("blog." + site.Namespace + ".example.com"))
	})

	It("cannot take another's host", func(ctx SpecContext) {
		rival := &webv1.Website{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "rival"}, Spec: site.Spec}
		err := admin.Create(ctx, rival)
		Expect(err).To(MatchError(apierrors.IsInvalid, "IsInvalid"))
		Expect(err).To(MatchError(ContainSubstring(`admission webhook "vwebsite.web.example.com" denied the request`)))
	})

	It("cannot change its host", func(ctx SpecContext) {
		err := admin.Patch(ctx, site, patch(`{"spec": {"host": "other.example.com"}}`))
		Expect(err).To(MatchError(ContainSubstring("host is immutable")))
	})

	It("owns a Deployment that follows its spec", func(ctx SpecContext) {
		Expect(admin.Patch(ctx, site, patch(`{"spec": {"image": "web:2"}}`))).To(Succeed())
		Eventually(ctx, deployment).Should(And(
			HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Image", "web:2"))),
			HaveField("OwnerReferences", ConsistOf(HaveField("UID", site.UID))),
		))
	})

	It("gets its Deployment back", func(ctx SpecContext) {
		first, err := deployment(ctx)
		Expect(err).NotTo(HaveOccurred())
		Expect(admin.Delete(ctx, first)).To(Succeed())
		Eventually(ctx, deployment).ShouldNot(HaveField("UID", first.UID))
	})

	It("is ready once its Deployment is", func(ctx SpecContext) {
		found, err := deployment(ctx)
		Expect(err).NotTo(HaveOccurred())
		status := patch(`{"status": {"observedGeneration": 1, "replicas": 1, "readyReplicas": 1}}`)
		Expect(admin.Status().Patch(ctx, found, status)).To(Succeed())
		Eventually(ctx, readiness).Should(HaveField("Reason", "Serving"))
	})

	It("cannot be deleted by the operator", func(ctx SpecContext) {
		limited, err := client.New(operator, client.Options{})
		Expect(err).NotTo(HaveOccurred())
		Expect(limited.Delete(ctx, site)).To(MatchError(apierrors.IsForbidden, "IsForbidden"))
	})
})
