resources: [bases/widgets.yaml]
