namespace: shop-system
namePrefix: shop-
resources: [../crd, ../webhook, issuer.yaml]
