name: a JobSet runs to completion
workloads: {}
steps:
  - apply:
      apiVersion: jobset.x-k8s.io/v1alpha2
      kind: JobSet
      metadata: {name: train}
      spec:
        replicatedJobs:
          - name: workers
            replicas: 2
            template:
              spec:
                completions: 1
                parallelism: 1
                template:
                  spec:
                    containers: [{name: worker, image: "worker:1"}]
