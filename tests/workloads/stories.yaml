# Each story has a namespace of its own. A step creates an object, or merge-patches or deletes one;
# after each, the settled states must agree. A Pod whose image is "broken" never becomes ready,
# and one whose image is "fails" exits with 3.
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
  failing: &failing {template: {spec: {containers: [{name: c, image: fails}], restartPolicy: Never}}}
  indexed: &indexed {completionMode: Indexed, completions: 2, parallelism: 2}
  selector: &selector {selector: {matchLabels: {app: a}}}
  no-account: &no-account
    <<: *selector
    template: {metadata: {labels: {app: a}}, spec: {<<: *pod, serviceAccountName: late}}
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
  job-policies:
  - {create: jobs, spec: {<<: [*job, *indexed], parallelism: 1, successPolicy: {rules: [{succeededIndexes: "1"}, {succeededCount: 1}]}}}
  - {create: jobs, name: b, spec: {<<: *failing, podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: NotIn, values: [1]}}]}}}
  - create: jobs
    name: c
    spec:
      <<: [*failing, *indexed]
      backoffLimitPerIndex: 5
      podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {operator: In, values: [3]}}]}
  - {create: jobs, name: d, spec: {<<: [*failing, *indexed], parallelism: 1, backoffLimitPerIndex: 0, maxFailedIndexes: 0}}
  cron-job:
  - {create: cronjobs, spec: {schedule: "@yearly", jobTemplate: {metadata: {labels: {app: a}}, spec: *job}}}
  - {patch: cronjobs, body: {status: {lastScheduleTime: "2020-01-01T00:00:00Z"}}}
  - {patch: cronjobs, body: {spec: {successfulJobsHistoryLimit: 0}}}
  service:
  - {create: services, labels: {tier: web}, spec: {selector: {app: a}, ports: [{name: p, port: 80}, {name: q, port: 81, targetPort: named}]}}
  - {create: replicasets, spec: {<<: *workload, replicas: 2}}
  - {create: pods, name: other, labels: {app: b}, spec: {containers: [{name: c, image: broken, ports: [{name: named, containerPort: 90}]}]}}
  - {patch: services, body: {spec: {selector: {app: b}}}}
  - {delete: services}
  headless-service:
  - {create: statefulsets, spec: {<<: *workload, replicas: 2, serviceName: a}}
  - {create: services, spec: {selector: {app: a}, clusterIP: None}}
  - {patch: statefulsets, body: *broken}
  - {patch: services, body: {spec: {publishNotReadyAddresses: true, ports: [{port: 80, appProtocol: http}]}}}
  budget:
  - {create: poddisruptionbudgets, spec: {<<: *selector, maxUnavailable: 1}}
  - {create: deployments, spec: {<<: *workload, replicas: 3}}
  - {patch: poddisruptionbudgets, body: {spec: {maxUnavailable: null, minAvailable: 50%}}}
  - {patch: poddisruptionbudgets, body: {spec: {minAvailable: 3}}}
  budget-without-scale:
  - {create: daemonsets, spec: *workload}
  - {create: poddisruptionbudgets, spec: {<<: *selector, maxUnavailable: 1}}
  quota:
  - {create: resourcequotas, spec: {hard: {pods: 2, configmaps: 5, count/deployments.apps: 1, count/widgets.example.com: 1, requests.storage: 1Gi}}}
  - {create: deployments, spec: {<<: *workload, replicas: 3}}
  - {patch: deployments, body: {spec: {replicas: 1}}}
  - {delete: deployments}
  refused-pods:
  - {create: statefulsets, spec: {<<: *no-account, replicas: 1}}
  - {create: daemonsets, name: b, spec: *no-account}
  token:
  - {create: serviceaccounts}
  - {create: secrets, type: kubernetes.io/service-account-token, annotations: {kubernetes.io/service-account.name: a}}
  - {delete: serviceaccounts}
  - {delete: configmaps, name: kube-root-ca.crt}
  - {delete: serviceaccounts, name: default}
  missing-class:
  - {create: persistentvolumeclaims, spec: {<<: *storage, storageClassName: missing, resources: {requests: {storage: 1Gi}}}}
