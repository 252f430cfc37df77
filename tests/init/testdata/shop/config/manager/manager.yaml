apiVersion: apps/v1
kind: Deployment
metadata: {name: controller-manager, namespace: system}
spec:
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec:
      serviceAccountName: controller-manager
      containers:
        - name: manager
          image: shop
          args: [--leader-elect, --greeting, hello, --enable-widgets]
          env: [{name: SHOP_IMAGE, value: "shop:1"}]
