# What the operator may do. A grant holds from `since`, until `before`, and only `when` stated.

operator:
  - groups: [ray.io]
    resources: [rayclusters, rayjobs, rayservices]
    verbs: &everything [get, list, watch, create, update, patch, delete]
  - groups: [ray.io]
    resources: [rayclusters/status, rayjobs/status, rayservices/status]
    verbs: &amend [get, update, patch]
  - groups: [ray.io]
    resources: [rayclusters/finalizers, rayjobs/finalizers, rayservices/finalizers]
    verbs: [update]
  - {groups: [ray.io], resources: [raycronjobs], verbs: *everything, since: 1.6.0}
  - {groups: [ray.io], resources: [raycronjobs/status], verbs: *amend, since: 1.6.0}
  - {groups: [ray.io], resources: [raycronjobs/finalizers], verbs: [update], since: 1.6.0}

  # Pods, and what they need.
  - {groups: [""], resources: [pods, pods/status, services], verbs: *everything}
  - {groups: [""], resources: [pods], verbs: [deletecollection], since: 1.2.0}
  - {groups: [""], resources: [pods], verbs: [deletecollection], since: 1.1.0, before: 1.2.0, when: cluster-wide}
  - {groups: [""], resources: [pods/resize], verbs: [patch], since: 1.5.0}
  - {groups: [""], resources: [persistentvolumeclaims], verbs: *everything, since: 1.7.0}
  - {groups: [""], resources: [secrets], verbs: &provide [get, list, watch, create], since: 1.5.1, before: 1.7.0}
  - {groups: [""], resources: [secrets], verbs: &manage [get, list, watch, create, update, delete], since: 1.7.0}
  - {groups: [batch], resources: [jobs], verbs: *everything, since: 1.1.0}
  - {groups: [batch], resources: [jobs], verbs: *everything, before: 1.1.0, when: cluster-wide}

  # The autoscaler's identity.
  - {groups: [""], resources: [serviceaccounts], verbs: &own [get, list, watch, create, delete]}
  - {groups: [rbac.authorization.k8s.io], resources: [rolebindings], verbs: *own}
  - {groups: [rbac.authorization.k8s.io], resources: [roles], verbs: *manage}

  # Traffic.
  - {groups: [""], resources: [services/status], verbs: *amend}
  - {groups: [""], resources: [pods/proxy], verbs: *amend, since: 1.2.0}
  - {groups: [""], resources: [services/proxy], verbs: [get, create, update, patch], since: 1.2.0}
  - {groups: [""], resources: [endpoints], verbs: [get, list], since: 1.1.0, before: 1.2.0}
  - {groups: [""], resources: [endpoints], verbs: &read [get, list, watch], since: 1.2.0, before: 1.6.0}
  - {groups: [discovery.k8s.io], resources: [endpointslices], verbs: *read, since: 1.6.0}
  - {groups: [networking.k8s.io, extensions], resources: [ingresses], verbs: *everything}
  - {groups: [networking.k8s.io], resources: [ingressclasses], verbs: *read}
  - {groups: [networking.k8s.io], resources: [networkpolicies], verbs: *manage, since: 1.7.0}
  - {groups: [route.openshift.io], resources: [routes], verbs: *everything, since: 1.2.0}
  - {groups: [route.openshift.io], resources: [routes], verbs: *everything, before: 1.2.0, when: cluster-wide}
  - groups: [gateway.networking.k8s.io]
    resources: [gateways, httproutes]
    verbs: &maintain [get, list, watch, create, update]
    since: 1.5.0
    before: 1.7.0
  - {groups: [gateway.networking.k8s.io], resources: [gateways, httproutes], verbs: *manage, since: 1.7.0}
  - {groups: [cert-manager.io], resources: [certificates], verbs: *maintain, since: 1.7.0}
  - {groups: [cert-manager.io], resources: [certificates/status], verbs: [get], since: 1.7.0}
  - {groups: [cert-manager.io], resources: [issuers], verbs: *provide, since: 1.7.0}

  # Its own housekeeping.
  - {groups: [""], resources: [events], verbs: *everything, before: 1.7.0}
  - {groups: [events.k8s.io], resources: [events], verbs: [create, patch], since: 1.7.0}
  - &leases {groups: [coordination.k8s.io], resources: [leases], verbs: [get, list, create, update]}

  # Gang scheduling.
  - {groups: [scheduling.volcano.sh], resources: [podgroups], verbs: *manage, when: volcano}
  - {groups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get], before: 1.5.0, when: volcano}
  - {groups: [scheduling.x-k8s.io], resources: [podgroups], verbs: *provide, since: 1.4.0, when: scheduler-plugins}
  - {groups: [scheduling.k8s.io], resources: [podgroups, workloads], verbs: *everything, since: 1.7.0, when: workload-scheduling}

leaderElection:
  - *leases
  - {groups: [""], resources: [configmaps], verbs: *everything}
  - {groups: [""], resources: [configmaps/status], verbs: *amend, before: 1.3.0}
  - {groups: [""], resources: [events], verbs: [create]}
