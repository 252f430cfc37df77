# Pod security admission by version, and the checks of a Pod's security settings.

# Only anchors, for the cases below.
shapes:
- &name [metadata.name]
- &why [reason, details.causes]
- &said [message]
- &a {name: a}
- &plain {name: c, image: "app:1"}
- &label {PATCH: "/api/v1/namespaces/${ns}", type: merge, only: *why}
- &try {POST: "${core}/pods?dryRun=All", only: *why}
- &loose
  metadata: {name: a, annotations: {seccomp.security.alpha.kubernetes.io/pod: unconfined, container.apparmor.security.beta.kubernetes.io/c: unconfined}}
  spec:
    securityContext: {runAsUser: 0, seLinuxOptions: {type: container_engine_t}, sysctls: [{name: net.ipv4.ip_local_reserved_ports, value: "1"}, {name: net.ipv4.tcp_fin_timeout, value: "1"}, {name: net.ipv4.tcp_rmem, value: "1"}]}
    containers:
    - {<<: *plain, securityContext: {capabilities: {add: [NET_ADMIN]}}, livenessProbe: {tcpSocket: {host: b, port: 1}}}
    - {<<: *plain, name: b, lifecycle: {preStop: {httpGet: {host: a, port: 1}}}}
- &judged {POST: "${core}/pods?dryRun=All", body: *loose, until: {code: 403}, only: *said}

cases:

- name: restricted at v1.0
  steps: [{<<: *label, body: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/enforce-version: v1.0}}}}, *judged]
- name: restricted at v1.19
  steps: [{<<: *label, body: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/enforce-version: v1.19}}}}, *judged]
- name: restricted at v1.22, which spares no Windows Pod
  steps:
  - {<<: *label, body: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/enforce-version: v1.22}}}}
  - *judged
  - {<<: *judged, body: &windows {metadata: *a, spec: {os: {name: windows}, containers: [*plain]}}}
- name: restricted at v1.27
  steps:
  - {<<: *label, body: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/enforce-version: v1.27}}}}
  - *judged
  - {<<: *judged, body: *windows}
- name: baseline at v1.31
  steps: [{<<: *label, body: {metadata: {labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.31}}}}, *judged]
- name: baseline at a version to come
  steps: [{<<: *label, body: {metadata: {labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.99}}}}, *judged]

- name: a later version is checked against the Pods that exist, and so is an ephemeral container
  steps:
  - {<<: *label, body: {metadata: {labels: {pod-security.kubernetes.io/enforce-version: v1.x, pod-security.kubernetes.io/warn-version: v1.01}}}}
  - {POST: "${core}/pods", body: {metadata: *a, spec: {containers: [{<<: *plain, startupProbe: {httpGet: {host: a, port: 1}}}]}}, only: *name}
  - {<<: *label, body: {metadata: {labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.33, pod-security.kubernetes.io/warn-version: latest}}}}
  - {PATCH: "${core}/pods/a/ephemeralcontainers?dryRun=All", type: merge, body: {spec: {ephemeralContainers: [{<<: *plain, name: e, securityContext: {privileged: true}}]}}, until: {code: 403}, only: *said}
  - {PATCH: "${core}/pods/a/ephemeralcontainers?dryRun=All", type: merge, body: {spec: {ephemeralContainers: [{<<: *plain, name: e}]}}, only: *said}
  - {<<: *label, body: {metadata: {labels: {pod-security.kubernetes.io/enforce-version: v1.34}}}}

- name: a sysctl may not reach into a namespace that the Pod shares with its host
  steps:
  - {<<: *try, body: {metadata: *a, spec: {hostNetwork: true, hostIPC: true, containers: [*plain], securityContext: {sysctls: [{name: net.core.somaxconn, value: "1"}, {name: net/ipv4/tcp_rmem, value: "1"}, {name: kernel.shmmax, value: "1"}, {name: kernel.shm_rmid_forced, value: "1"}, {name: kernel.msgmax, value: "1"}, {name: kernel.sem, value: "1"}, {name: fs.mqueue.msg_max, value: "1"}, {name: kernel.shmother, value: "1"}, {name: vm.swappiness, value: "1"}]}}}}

- name: security annotations must be well formed, name a container and agree with their fields
  steps:
  - {<<: *try, body: {metadata: {name: a, annotations: {container.apparmor.security.beta.kubernetes.io/x: runtime/default, seccomp.security.alpha.kubernetes.io/pod: strict, container.seccomp.security.alpha.kubernetes.io/c: localhost/../a}}, spec: {containers: [*plain]}}}
  - {<<: *try, body: {metadata: {name: a, annotations: {container.apparmor.security.beta.kubernetes.io/c: unconfined, seccomp.security.alpha.kubernetes.io/pod: unconfined, container.seccomp.security.alpha.kubernetes.io/c: localhost/a}}, spec: &profiles {securityContext: {seccompProfile: {type: RuntimeDefault}}, containers: [{<<: *plain, securityContext: {appArmorProfile: {type: RuntimeDefault}, seccompProfile: {type: Localhost, localhostProfile: b}}}]}}}
  - {<<: *try, body: {metadata: {name: a, annotations: {container.apparmor.security.beta.kubernetes.io/c: runtime/default, seccomp.security.alpha.kubernetes.io/pod: docker/default, container.seccomp.security.alpha.kubernetes.io/c: localhost/b}}, spec: *profiles}}
  - {<<: *try, body: {metadata: {name: a, annotations: {container.apparmor.security.beta.kubernetes.io/c: localhost/a}}, spec: {containers: [{<<: *plain, securityContext: {appArmorProfile: {type: Localhost, localhostProfile: b}}}]}}}
  - {<<: *try, body: {metadata: {name: a, annotations: {container.apparmor.security.beta.kubernetes.io/c: unconfined}}, spec: {securityContext: {appArmorProfile: {type: Unconfined}}, containers: [*plain]}}, only: [spec.containers.0.securityContext]}
  - {POST: "${core}/podtemplates?dryRun=All", body: {metadata: *a, template: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/c: unconfined, container.apparmor.security.beta.kubernetes.io/x: strict}}, spec: {securityContext: {appArmorProfile: {type: RuntimeDefault}}, containers: [*plain]}}}, only: *why}
  - {POST: "${core}/podtemplates?dryRun=All", body: {metadata: *a, template: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/c: unconfined}}, spec: {containers: [*plain]}}}, only: *why}
  - {POST: "${core}/pods", body: {metadata: *a, spec: {containers: [*plain]}}, only: *name}
  - {PATCH: "${core}/pods/a", type: merge, body: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/c: unconfined}}}, only: *why}

- name: host-process containers go all together, and Windows user names have a syntax
  steps:
  - {<<: *try, body: {metadata: *a, spec: {hostNetwork: true, containers: [{<<: *plain, securityContext: {windowsOptions: {hostProcess: true}}}, {<<: *plain, name: d}]}}}
  - {<<: *try, body: {metadata: *a, spec: {hostNetwork: true, securityContext: {windowsOptions: {hostProcess: true}}, containers: [{<<: *plain, securityContext: {windowsOptions: {hostProcess: false}}}]}}}
  - {<<: *try, body: {metadata: *a, spec: {containers: [{<<: *plain, securityContext: {windowsOptions: {runAsUserName: 'a\b\c'}}}, {<<: *plain, name: d, securityContext: {windowsOptions: {runAsUserName: 'a:\'}}}, {<<: *plain, name: e, securityContext: {windowsOptions: {runAsUserName: "a@b"}}}, {<<: *plain, name: f, securityContext: {windowsOptions: {runAsUserName: ". ."}}}, {<<: *plain, name: g, securityContext: {windowsOptions: {runAsUserName: "a\tb"}}}, {<<: *plain, name: h, securityContext: {windowsOptions: {runAsUserName: 'NT AUTHORITY\SYSTEM'}}}]}}}
