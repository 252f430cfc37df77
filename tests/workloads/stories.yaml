# Each story has a namespace of its own. A step creates an object, or merge-patches or deletes one;
# after each, the settled states must agree. A Pod whose image is "broken" never becomes ready.
shared:
  workload: &workload
    selector: {matchLabels: {app: a}}
    template:
      metadata: {labels: {app: a}}
      spec: &pod {containers: [{name: c, image: one}]}
  two: &two {spec: {template: {spec: {containers: [{name: c, image: two}]}}}}
  broken: &broken {spec: {template: {spec: {containers: [{name: c, image: broken}]}}}}
  one: &one {spec: {template: {spec: *pod}}}
  job: &job {template: {spec: {<<: *pod, restartPolicy: Never}}}
  storage: &storage {accessModes: [ReadWriteOnce], storageClassName: manual}

stories:
  deployment:
  - {create: deployments, spec: {<<: *workload, replicas: 3}}
  - {patch: deployments, body: *two}
  - {patch: deployments, body: {spec: {replicas: 1}}}
  - {patch: deployments, body: *one}
  - {delete: deployments}
  stuck-rollout:
  - {create: deployments, spec: {<<: *workload, replicas: 4}}
  - {patch: deployments, body: *broken}
  - {patch: deployments, body: *two}
  recreate:
  - {create: deployments, spec: {<<: *workload, replicas: 2, strategy: {type: Recreate}, revisionHistoryLimit: 1}}
  - {patch: deployments, body: *two}
  - {patch: deployments, body: *broken}
  - {patch: deployments, body: *one}
  paused:
  - {create: deployments, spec: {<<: *workload, replicas: 1}}
  - {patch: deployments, body: {spec: {paused: true, replicas: 2, template: {spec: {containers: [{name: c, image: two}]}}}}}
  - {patch: deployments, body: {spec: {paused: false}}}
  adoption:
  - {create: pods, name: stray, labels: {app: a}, spec: *pod}
  - {create: replicasets, spec: {<<: *workload, replicas: 2}}
  - {patch: pods, name: stray, body: {metadata: {labels: {app: other}}}}
  stateful-set:
  - {create: statefulsets, spec: {<<: *workload, replicas: 3, serviceName: a}}
  - patch: statefulsets
    body: {spec: {updateStrategy: {rollingUpdate: {partition: 2}}, template: {spec: {containers: [{name: c, image: two}]}}}}
  - {patch: statefulsets, body: {spec: {updateStrategy: {rollingUpdate: {partition: 0}}}}}
  - {patch: statefulsets, body: {spec: {replicas: 2}}}
  - {patch: statefulsets, body: *broken}
  claims:
  - create: statefulsets
    spec:
      <<: *workload
      replicas: 2
      serviceName: a
      podManagementPolicy: Parallel
      persistentVolumeClaimRetentionPolicy: {whenScaled: Delete, whenDeleted: Retain}
      volumeClaimTemplates: [{metadata: {name: data}, spec: {<<: *storage, resources: {requests: {storage: 1Gi}}}}]
  - {patch: statefulsets, body: {spec: {replicas: 1}}}
  - {delete: statefulsets}
  daemon-set:
  - {create: daemonsets, spec: *workload}
  - {patch: daemonsets, body: *two}
  - {patch: daemonsets, body: {spec: {template: {spec: {nodeSelector: {kubernetes.io/hostname: n1}}}}}}
  job:
  - {create: jobs, spec: {<<: *job, completions: 3, parallelism: 2}}
  - {delete: jobs}
  indexed-job:
  - {create: jobs, spec: {<<: *job, completions: 3, parallelism: 3, completionMode: Indexed, suspend: true}}
  - {patch: jobs, body: {spec: {suspend: false}}}
