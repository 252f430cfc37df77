# The checks of Services and the other kinds that route traffic.
cases:

- name: a Service's ports are checked
  steps:
  - {POST: &services "${core}/services", body: {metadata: &a {name: a}}}
  - {POST: *services, body: {metadata: {name: 1a}, spec: {ports: [{port: 80}, {port: 80}]}}}
  - {POST: *services, body: {metadata: *a, spec: {ports: [{name: A, port: 0, protocol: HTTP, appProtocol: a b}, {name: b, port: 1, targetPort: "80", nodePort: 30000}, {name: b, port: 2, targetPort: 70000}]}}}
  - {POST: *services, body: {metadata: *a, spec: {type: NodePort, ports: [{port: 80, nodePort: 80}]}}}

- name: a Service's type decides which fields it may have
  steps:
  - {POST: *services, body: {metadata: *a, spec: {ports: &ports [{port: 80}], type: Other, sessionAffinity: Some, selector: {k: a b}}}}
  - {POST: *services, body: {metadata: *a, spec: {ports: *ports, externalTrafficPolicy: Local, healthCheckNodePort: 30001, loadBalancerClass: c, allocateLoadBalancerNodePorts: true, loadBalancerSourceRanges: [x], internalTrafficPolicy: Some, trafficDistribution: Some}}}
  - {POST: *services, body: {metadata: *a, spec: {type: ExternalName}}}
  - {POST: *services, body: {metadata: *a, spec: {type: ExternalName, externalName: A, clusterIP: None, ipFamilyPolicy: SingleStack}}}
  - {POST: *services, body: {metadata: *a, spec: {ports: *ports, type: LoadBalancer, clusterIP: None}}}
  - {POST: *services, body: {metadata: *a, spec: {ports: *ports, externalIPs: [x, 127.0.0.1, 0.0.0.0], sessionAffinity: ClientIP, sessionAffinityConfig: {clientIP: {timeoutSeconds: 0}}}}}

- name: a Service's address must be of the cluster's range and family
  steps:
  - {POST: *services, body: {metadata: *a, spec: {ports: *ports, clusterIP: x}}}
  - {POST: *services, body: {metadata: *a, spec: {ports: *ports, clusterIP: 192.0.2.1}}}
  - {POST: *services, body: {metadata: *a, spec: {ports: *ports, clusterIP: 10.0.0.1}}}
  - {POST: *services, body: {metadata: *a, spec: {ports: *ports, clusterIP: "2001:db8::1"}}}
  - {POST: *services, body: {metadata: *a, spec: {ports: *ports, clusterIPs: [None]}}}
  - {POST: *services, body: {metadata: *a, spec: {ports: *ports, ipFamilies: [IPv6]}}}
  - {POST: *services, body: {metadata: *a, spec: {ports: *ports, ipFamilies: [IPv4, IPv6]}}}
  - {POST: *services, body: {metadata: *a, spec: {ports: *ports, ipFamilies: [IPv5], ipFamilyPolicy: Some}}}
  - {POST: *services, body: {metadata: *a, spec: {ports: *ports, ipFamilyPolicy: RequireDualStack}}}
  - {POST: *services, body: {metadata: *a, spec: {ports: *ports, ipFamilyPolicy: PreferDualStack, externalIPs: [192.0.2.1], externalName: a.b}}}
  - &delete {DELETE: &service "${core}/services/a", only: [kind]}

- name: node ports come and go with a Service's type
  steps:
  - {POST: *services, body: {metadata: *a, spec: {type: NodePort, ports: [{name: a, port: 53}, {name: b, port: 53, protocol: UDP}, {name: c, port: 80}]}}, only: &spec [spec]}
  - {PATCH: *service, type: merge, body: {spec: {type: ClusterIP}}, only: *spec}
  - {PATCH: *service, type: merge, body: {spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false, loadBalancerClass: example.com/a}}, only: *spec}
  - {PATCH: *service, type: merge, body: {spec: {loadBalancerClass: example.com/b}}}
  - {PATCH: "${core}/services/a/status", type: merge, body: {status: {loadBalancer: {ingress: [{ip: x}, {hostname: 192.0.2.1, ipMode: VIP}]}}}}
  - {PATCH: *service, type: merge, body: {spec: {type: NodePort, ports: [{port: 80}]}}, only: *spec}
  - {GET: "${core}/services?fieldSelector=spec.type=NodePort", only: [items.0.metadata.name]}
  - *delete

- name: an update creates a missing Service, and a headless one warns of what it ignores
  steps:
  - {PUT: *service, body: {metadata: *a, spec: {clusterIP: None, selector: {k: v}, sessionAffinity: ClientIP, externalIPs: [192.0.2.1], loadBalancerIP: 192.0.2.2}}}

- name: Endpoints are deprecated, and need routable addresses
  steps:
  - {POST: "${core}/endpoints", body: {metadata: *a, subsets: [{}, {addresses: [{ip: x, hostname: A}, {ip: 169.254.0.1}], ports: [{port: 0}, {name: b, port: 1, protocol: tcp}]}]}}
  - {PUT: "${core}/endpoints/a", body: {metadata: *a, subsets: [{addresses: [{ip: 192.0.2.2}, {ip: 192.0.2.1}], ports: *ports}]}}
  - {DELETE: "${core}/endpoints/a"}

- name: an EndpointSlice's addresses and ports are checked
  steps:
  - {POST: &slices "/apis/discovery.k8s.io/v1/namespaces/${ns}/endpointslices", body: {metadata: *a}}
  - {POST: *slices, body: {metadata: *a, addressType: IPv4, endpoints: [{}, {addresses: ["2001:db8::1", 127.0.0.1], hostname: A}], ports: [{}, {}, {name: A, protocol: tcp}]}}
  - {POST: *slices, body: {metadata: *a, addressType: FQDN, endpoints: [{addresses: [host]}]}}
  - {POST: *slices, body: {metadata: *a, addressType: FQDN, endpoints: [{addresses: [a.example.com], deprecatedTopology: {k: v}}]}}

- name: an Ingress's hosts, paths and backends are checked
  steps:
  - POST: &ingresses /apis/networking.k8s.io/v1/namespaces/${ns}/ingresses
    body:
      metadata: *a
      spec:
        defaultBackend: {}
        ingressClassName: A
        tls: [{hosts: [A], secretName: B}]
        rules:
        - {host: 192.0.2.1, http: {}}
        - host: "a.*.com"
          http:
            paths:
            - {path: /a//b/., pathType: Exact, backend: {service: {}}}
            - {path: a, pathType: Regex, backend: {service: {name: A, port: {name: p, number: 1}}}}
            - {pathType: ImplementationSpecific, backend: {service: &backend {name: s, port: {number: 70000}}, resource: {}}}
            - {pathType: Prefix, backend: {service: *backend}}
            - {path: /, pathType: Prefix, backend: {resource: {}}}
  - {POST: *ingresses, body: {metadata: &annotated {name: a, annotations: {kubernetes.io/ingress.class: a}}, spec: {ingressClassName: b, rules: [{}]}}}
  - {POST: *ingresses, body: {metadata: *annotated, spec: {rules: [{host: "*.example.com"}]}}}
  - {PATCH: "/apis/networking.k8s.io/v1/namespaces/${ns}/ingresses/a/status", type: merge, body: {status: {loadBalancer: {ingress: [{ip: x}, {hostname: 192.0.2.1}]}}}}

- name: an IngressClass has a fixed controller
  steps:
  - {POST: &classes /apis/networking.k8s.io/v1/ingressclasses, body: {metadata: &own {name: "${ns}"}, spec: {controller: c, parameters: {scope: Namespace}}}}
  - {POST: *classes, body: {metadata: *own, spec: {controller: example.com/c, parameters: {kind: K, name: p}}}}
  - {PATCH: "/apis/networking.k8s.io/v1/ingressclasses/${ns}", type: merge, body: {spec: {controller: example.com/d, parameters: {namespace: a}}}}
  - {DELETE: "/apis/networking.k8s.io/v1/ingressclasses/${ns}"}

- name: a NetworkPolicy's ports and peers are checked
  steps:
  - POST: /apis/networking.k8s.io/v1/namespaces/${ns}/networkpolicies
    body:
      metadata: *a
      spec:
        policyTypes: [Inbound]
        ingress:
        - ports: [{protocol: ICMP}, {endPort: 1}, {port: p, endPort: 1}, {port: 2, endPort: 1}, {port: 0}]
          from: [{}, {ipBlock: {cidr: x}, podSelector: {}}, {ipBlock: {}}]
        egress: [{to: [{ipBlock: {cidr: 192.0.2.0/24, except: [198.51.100.0/25, x]}}]}]
