# The defaults, checks and status rules of the kinds that make Pods.
cases:

- name: a Deployment's strategy and deadlines are checked
  steps:
  - POST: &deployments ${apps}/deployments
    body:
      metadata: &a {name: a}
      spec:
        <<: &spec {selector: {matchLabels: {app: a}}, template: &template {metadata: {labels: {app: a}}, spec: {containers: &cs [{name: c, image: "app:1"}]}}}
        strategy: {type: Slowly}
        minReadySeconds: 700
        revisionHistoryLimit: -1
  - {POST: *deployments, body: {metadata: *a, spec: {<<: *spec, strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0%}}}}}
  - {POST: *deployments, body: {metadata: *a, spec: {<<: *spec, strategy: {rollingUpdate: {maxSurge: "1", maxUnavailable: 200%}}}}}
  - {POST: *deployments, body: {metadata: *a, spec: {<<: *spec, selector: &broken {matchExpressions: [{key: k, operator: In}]}}}}
  - {POST: *deployments, body: {metadata: *a}}
  - {POST: *deployments, body: {metadata: *a, spec: {<<: *spec, template: &odd {metadata: {labels: {app: a, k: a b}, annotations: {a b: v}}, spec: {containers: *cs, activeDeadlineSeconds: 1}}}}}

- name: a template's warnings come with each new generation
  steps:
  - {POST: *deployments, body: {metadata: *a, spec: {<<: *spec, template: {<<: *template, spec: {terminationGracePeriodSeconds: -1, containers: [{name: c, image: "app:1", env: [{name: A}, {name: A}]}]}}}}, only: &name [metadata.name]}
  - {PATCH: "${apps}/deployments/a", type: merge, body: {metadata: {labels: {k: v}}}, only: *name}
  - {PATCH: "${apps}/deployments/a", type: merge, body: {metadata: {annotations: {k: v}}}, only: *name}
  - {PATCH: "${apps}/deployments/a", type: merge, body: {spec: {replicas: 2}}, only: *name}
  - {PATCH: "${apps}/deployments/a/scale", type: merge, body: {spec: {replicas: 3}}, only: *name}

- name: the counts in a workload's status must add up
  steps:
  - {POST: *deployments, body: &minimal {metadata: *a, spec: *spec}, only: *name}
  - {PATCH: "${apps}/deployments/a/status", type: merge, body: &counts {status: {replicas: 1, readyReplicas: 2, availableReplicas: 3, observedGeneration: -1}}}
  - {PATCH: "${apps}/deployments/a/status", type: merge, body: {status: {collisionCount: 2, terminatingReplicas: 1, conditions: [{type: Available, status: "True"}]}}, only: [status]}
  - {PATCH: "${apps}/deployments/a/status", type: merge, body: {status: {collisionCount: 1}}}
  - {POST: "${apps}/replicasets", body: *minimal}
  - {PATCH: "${apps}/replicasets/a/status", type: merge, body: *counts}
  - {POST: &sets "${apps}/statefulsets", body: *minimal, only: *name}
  - {PATCH: "${apps}/statefulsets/a/status", type: merge, body: *counts}
  - {POST: &daemons "${apps}/daemonsets", body: *minimal, only: *name}
  - {PATCH: "${apps}/daemonsets/a/status", type: merge, body: {status: {numberReady: -1}}}

- name: a ReplicaSet needs a selector, which is immutable
  steps:
  - {POST: "${apps}/replicasets", body: {metadata: *a}}
  - {POST: "${apps}/replicasets", body: {metadata: *a, spec: {<<: *spec, selector: {}, replicas: -1}}}
  - {POST: "${apps}/replicasets", body: {metadata: {name: a.b}, spec: *spec}, only: *name}
  - {PATCH: "${apps}/replicasets/a.b", type: merge, body: {spec: {selector: {matchLabels: {k: v}}, minReadySeconds: -1}}}
  - {GET: "${apps}/replicasets?fieldSelector=status.replicas=0", only: [items.0.metadata.name]}

- name: a StatefulSet's policies, claims and template are checked
  steps:
  - {POST: *sets, body: {metadata: *a}}
  - {POST: *sets, body: {metadata: *a, spec: {<<: *spec, podManagementPolicy: Any, updateStrategy: {type: Never}, persistentVolumeClaimRetentionPolicy: {whenScaled: Keep}, ordinals: {start: -1}, replicas: -1, serviceName: a.b}}}
  - {POST: *sets, body: {metadata: *a, spec: {<<: *spec, updateStrategy: {type: OnDelete, rollingUpdate: {partition: 1}}, volumeClaimTemplates: [{metadata: *a}]}}}
  - {POST: *sets, body: {metadata: *a, spec: {<<: *spec, template: *odd, updateStrategy: {rollingUpdate: {partition: -1}}}}}
  - {POST: *sets, body: {metadata: *a, spec: {<<: *spec, selector: *broken}}}
  - {POST: *sets, body: {metadata: *a, spec: {<<: *spec, template: {<<: *template, spec: {containers: [{name: c, volumeMounts: [{name: v, mountPath: /v}]}]}}}}, only: [message]}

- name: only some fields of a StatefulSet may change
  wording: ["1.34", "1.37"]
  steps:
  - POST: *sets
    body:
      metadata: *a
      spec:
        <<: *spec
        template: {<<: *template, spec: {containers: [{name: c, image: "app:1", volumeMounts: [{name: v, mountPath: /v}]}]}}
        volumeClaimTemplates: [{metadata: {name: v}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
    only: *name
  - {PATCH: &set "${apps}/statefulsets/a", type: merge, body: {spec: {serviceName: s}}}
  - {PATCH: *set, type: json, body: [{op: replace, path: /spec/volumeClaimTemplates/0/spec/resources/requests/storage, value: 2Gi}]}
  - {PATCH: *set, type: merge, body: {spec: {selector: {matchLabels: {k: v}}, replicas: -1}}}
  - {PATCH: *set, type: merge, body: {spec: {revisionHistoryLimit: -1, minReadySeconds: 1, ordinals: {start: 1}, updateStrategy: {rollingUpdate: {maxUnavailable: 2}}}}, only: [metadata.generation, spec.updateStrategy]}

- name: a DaemonSet rolls by surge or by unavailability, not both
  steps:
  - {POST: *daemons, body: {metadata: *a}}
  - {POST: *daemons, body: {metadata: *a, spec: {<<: *spec, updateStrategy: {rollingUpdate: {maxSurge: 1}}}}}
  - {POST: *daemons, body: {metadata: *a, spec: {<<: *spec, updateStrategy: {rollingUpdate: {maxUnavailable: 0}}, selector: {}}}}
  - {POST: *daemons, body: {metadata: *a, spec: {<<: *spec, updateStrategy: {type: Never}, template: *odd}}}
  - {POST: *daemons, body: {metadata: {name: a.b, annotations: {deprecated.daemonset.template.generation: "7"}}, spec: {<<: *spec, updateStrategy: {type: OnDelete}}}, only: [metadata.annotations, spec.updateStrategy]}

- name: a ReplicationController takes its selector and labels from its template
  steps:
  - {POST: &controllers "${core}/replicationcontrollers", body: {metadata: *a}}
  - {POST: *controllers, body: {metadata: *a, spec: {selector: {k: v}, replicas: -1, template: *odd}}}
  - {POST: *controllers, body: {metadata: *a, spec: {template: *template}}}
  - {GET: "${core}/replicationcontrollers/a/scale"}
  - {DELETE: "${core}/replicationcontrollers/a", only: [kind, metadata.finalizers]}

- name: a PodTemplate has a generation, and a ControllerRevision fixed data
  steps:
  - {POST: "${core}/podtemplates", body: {metadata: *a}}
  - {POST: "${core}/podtemplates", body: {metadata: *a, template: *template}}
  - {PATCH: "${core}/podtemplates/a", type: merge, body: {template: {spec: {hostname: h}}}, only: [metadata.generation]}
  - {DELETE: "${core}/podtemplates/a", only: [kind]}
  - {POST: &revisions "${apps}/controllerrevisions", body: {metadata: *a, revision: -1}}
  - {POST: *revisions, body: {metadata: *a, revision: 1, data: {k: v}}}
  - {PATCH: "${apps}/controllerrevisions/a", type: merge, body: {data: {k: w}}}

- name: a Job's counts and modes are checked
  steps:
  - {POST: &jobs "/apis/batch/v1/namespaces/${ns}/jobs", body: {metadata: *a, spec: {template: &once {spec: {restartPolicy: Never, containers: *cs}}, parallelism: -1, backoffLimit: -1, ttlSecondsAfterFinished: -1, completionMode: Some, managedBy: me, podReplacementPolicy: Soon}}}
  - {POST: *jobs, body: {metadata: *a, spec: {template: *once, completionMode: Indexed, parallelism: 2, maxFailedIndexes: 1}}}
  - {POST: *jobs, body: {metadata: *a, spec: {template: *once, backoffLimitPerIndex: 1, successPolicy: {rules: [{succeededCount: 1}]}}}}
  - {POST: *jobs, body: {metadata: {name: a.b}, spec: {template: *once, completionMode: Indexed, completions: 3, successPolicy: {rules: [{}, {succeededIndexes: "2,1"}, {succeededCount: 4}]}}}}
  - {POST: *jobs, body: {metadata: *a, spec: {template: {<<: *once, metadata: {labels: {job-name: other}}}}}}
  - {POST: *jobs, body: {metadata: *a, spec: {template: *once, manualSelector: true}}}
  - {POST: *jobs, body: {metadata: *a, spec: {template: *once, completionMode: Indexed, completions: 3, backoffLimitPerIndex: 1}}, only: [spec.backoffLimit]}
  - {PATCH: &job "/apis/batch/v1/namespaces/${ns}/jobs/a", type: merge, body: {spec: {completions: 4, backoffLimitPerIndex: 2, managedBy: example.com/me}}}
  - {PATCH: *job, type: merge, body: {spec: {completions: 4, parallelism: 4}}, only: [metadata.generation]}

- name: a Job's failure policy is checked, and changes its defaults
  steps:
  - POST: *jobs
    body:
      metadata: *a
      spec:
        template: {spec: {restartPolicy: OnFailure, containers: *cs}}
        podReplacementPolicy: TerminatingOrFailed
        podFailurePolicy:
          rules:
          - {}
          - {action: FailIndex, onExitCodes: {operator: In, containerName: x, values: [2, 0, 2]}}
          - {action: Stop, onExitCodes: {}, onPodConditions: [{type: T}]}
  - {POST: *jobs, body: {metadata: *a, spec: {template: *once, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}}}, only: [spec.podFailurePolicy, spec.podReplacementPolicy]}

- name: a suspended Job that never started may change where it runs
  steps:
  - {POST: *jobs, body: {metadata: *a, spec: {template: *once, suspend: true}}, only: *name}
  - {PATCH: *job, type: merge, body: {spec: {template: {metadata: {annotations: {k: v}}, spec: {nodeSelector: {k: v}}}}}, only: [metadata.generation]}
  - {PATCH: *job, type: merge, body: {spec: {template: {spec: {hostname: h}}}}}
  - {PATCH: *job, type: merge, body: {spec: {suspend: false}}, only: [metadata.generation]}
  - {PATCH: *job, type: merge, body: {spec: {template: {spec: {nodeSelector: {k: w}}}}}, only: [details.causes.0.field]}

- name: a Job's status cannot contradict itself or go back
  steps:
  - {POST: *jobs, body: {metadata: *a, spec: {template: *once}}, only: *name}
  - {PATCH: &progress "/apis/batch/v1/namespaces/${ns}/jobs/a/status", type: merge, body: {status: {active: 1, ready: 2, failed: -1, completedIndexes: "0", failedIndexes: "0"}}}
  - {PATCH: *progress, type: merge, body: {status: {active: 1, terminating: 1, uncountedTerminatedPods: {failed: [u]}, conditions: [{type: Failed, status: "True"}]}}}
  - {PATCH: *progress, type: merge, body: {status: {startTime: "2020-01-02T00:00:00Z", completionTime: "2020-01-01T00:00:00Z", conditions: [{type: Complete, status: "True"}, {type: Failed, status: "True"}, {type: FailureTarget, status: "True"}, {type: SuccessCriteriaMet, status: "True"}]}}}
  - {PATCH: *progress, type: merge, body: {status: {startTime: "2020-01-02T00:00:00Z", succeeded: 1, failed: 1, conditions: [{type: FailureTarget, status: "True"}]}}, only: [status]}
  - {PATCH: *progress, type: merge, body: {status: {startTime: null, succeeded: 0, failed: 0, conditions: null}}}
  - {PATCH: *progress, type: merge, body: {status: {startTime: "2020-01-03T00:00:00Z"}}, only: [message]}
  - {GET: "/apis/batch/v1/namespaces/${ns}/jobs?fieldSelector=status.successful=1", only: [items.0.metadata.name]}

- name: a CronJob's schedule and time zone are checked
  steps:
  - {POST: &crons "/apis/batch/v1/namespaces/${ns}/cronjobs?dryRun=All", body: {metadata: *a}}
  - {POST: *crons, body: {metadata: *a, spec: {jobTemplate: &run {spec: {template: *once}}, schedule: "* * *", timeZone: Mars/Olympus}}}
  - {POST: *crons, body: {metadata: *a, spec: {jobTemplate: *run, schedule: "60 * * * *", timeZone: Local}}}
  - {POST: *crons, body: {metadata: *a, spec: {jobTemplate: *run, schedule: "* * 0 * *", timeZone: ""}}}
  - {POST: *crons, body: {metadata: *a, spec: {jobTemplate: *run, schedule: "*/0 * * * *"}}}
  - {POST: *crons, body: {metadata: *a, spec: {jobTemplate: *run, schedule: "x * * * *"}}}
  - {POST: *crons, body: {metadata: *a, spec: {jobTemplate: *run, schedule: "5-1 * * * *"}}}
  - {POST: *crons, body: {metadata: *a, spec: {jobTemplate: *run, schedule: "@often"}}}
  - {POST: *crons, body: {metadata: *a, spec: {jobTemplate: *run, schedule: "TZ=UTC 0 0 * * *"}}}
  - {POST: *crons, body: {metadata: *a, spec: {jobTemplate: *run, schedule: "@every 1h30m"}}, only: *name}
  - {POST: *crons, body: {metadata: {name: a.b}, spec: {jobTemplate: *run, schedule: "0,30 9-17/2 ? JAN-mar mon", timeZone: Europe/Paris}}, only: *name}
  - POST: *crons
    body:
      metadata: {name: a2345678901234567890123456789012345678901234567890123}
      spec: {schedule: "@daily", concurrencyPolicy: Some, startingDeadlineSeconds: -1, failedJobsHistoryLimit: -1, jobTemplate: {spec: {template: *once, selector: {}, manualSelector: true}}}

- name: an autoscaler is one object in two versions
  steps:
  - {POST: &v1 "/apis/autoscaling/v1/namespaces/${ns}/horizontalpodautoscalers", body: {metadata: *a, spec: &scaled {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 3}}}
  - {PATCH: &one "/apis/autoscaling/v1/namespaces/${ns}/horizontalpodautoscalers/a", type: merge, body: {spec: {targetCPUUtilizationPercentage: 50}}}
  - {GET: &two "/apis/autoscaling/v2/namespaces/${ns}/horizontalpodautoscalers/a"}
  - PATCH: *two
    type: merge
    body:
      spec:
        behavior: {scaleDown: {stabilizationWindowSeconds: 60}}
        metrics:
        - {type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1Gi}}}
        - {type: Pods, pods: {metric: {name: m}, target: {type: AverageValue, averageValue: 1}}}
        - {type: Object, object: {describedObject: {kind: Service, name: s, apiVersion: v1}, metric: {name: m}, target: {type: Value, value: 2}}}
        - {type: External, external: {metric: {name: m, selector: {matchLabels: {k: v}}}, target: {type: AverageValue, averageValue: 3}}}
        - {type: ContainerResource, containerResource: {name: cpu, container: c, target: {type: Utilization, averageUtilization: 4}}}
  - PATCH: /apis/autoscaling/v2/namespaces/${ns}/horizontalpodautoscalers/a/status
    type: merge
    body: {status: {currentReplicas: 1, conditions: [{type: AbleToScale, status: "True", reason: R}], currentMetrics: [{type: Resource, resource: {name: cpu, current: {averageUtilization: 5, averageValue: 1m}}}]}}
    only: [status]
  - {PATCH: *one, type: merge, body: {spec: {maxReplicas: 4}}}
  - {GET: *two}
  - {POST: *v1, body: {metadata: {name: b}, spec: {<<: *scaled, targetCPUUtilizationPercentage: 0}}}

- name: an autoscaler's target, metrics and behaviour are checked
  steps:
  - {POST: &v2 "/apis/autoscaling/v2/namespaces/${ns}/horizontalpodautoscalers", body: {metadata: *a}}
  - {POST: *v2, body: {metadata: *a, spec: {maxReplicas: 1, scaleTargetRef: {kind: Deployment, name: a}}}, only: [message]}
  - POST: *v2
    body:
      metadata: *a
      spec:
        <<: *scaled
        metrics:
        - {}
        - {type: Resource, resource: {}}
        - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 1, averageValue: 0}}}
        - {type: Pods, pods: {target: {type: Value}}, resource: {}}
        - {type: External, external: {metric: {name: m}, target: {type: Value}}}
        - {type: Object, object: {metric: {name: m}, target: {type: Value}}}
  - {POST: *v2, body: {metadata: *a, spec: {<<: *scaled, behavior: {scaleUp: {stabilizationWindowSeconds: 4000, selectPolicy: Any, policies: [{}, {type: Pods, value: 1, periodSeconds: 2000}]}}}}}

- name: a disruption budget's bounds and status are checked
  steps:
  - {POST: &budgets "/apis/policy/v1/namespaces/${ns}/poddisruptionbudgets", body: {metadata: *a, spec: {minAvailable: -1, unhealthyPodEvictionPolicy: Some, selector: *broken}}}
  - {POST: *budgets, body: {metadata: *a, spec: {maxUnavailable: 101%}}}
  - {POST: *budgets, body: {metadata: {name: A}}}
  - {PUT: "/apis/policy/v1/namespaces/${ns}/poddisruptionbudgets/A", body: {metadata: {name: A}, spec: {minAvailable: 1}}}
  - {PATCH: "/apis/policy/v1/namespaces/${ns}/poddisruptionbudgets/A/status", type: merge, body: {status: {currentHealthy: -1, conditions: [{type: T, status: Maybe}, {type: T, status: "True", reason: a b}]}}}
