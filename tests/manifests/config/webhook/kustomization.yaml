resources: [manifests.yaml]
configurations: [kustomizeconfig.yaml]
