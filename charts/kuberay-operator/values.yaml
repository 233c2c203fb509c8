# The defaults of the newest kuberay-operator release. schemas/kuberay-operator.json has every key.

# Objects are named kuberay-operator whatever the release is called.
nameOverride: kuberay-operator
fullnameOverride: kuberay-operator
componentOverride: kuberay-operator

replicas: 1
leaderElectionEnabled: true

# The chart passes flags and gates that only its own release of the operator is sure to know.
image:
  repository: quay.io/kuberay/operator
  tag: v1.7.0
  pullPolicy: IfNotPresent
operatorCommand: /manager

# The operator gives every worker Pod an init container, wait-gcs-ready, that holds the worker
# back until the head answers. To stop that:
#
#   env:
#     - {name: ENABLE_INIT_CONTAINER_INJECTION, value: "false"}
#
# Only "false" does it; "0", "no" and "off" leave it on. With it off, nothing makes workers wait
# for the head, unless you give each worker group an init container that does.
env: []

# With limits alone, the API server requests the same amounts.
resources:
  limits: {cpu: 100m, memory: 512Mi}

# Meets the restricted Pod Security level.
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  runAsNonRoot: true
  capabilities: {drop: [ALL]}
  seccompProfile: {type: RuntimeDefault}

livenessProbe: &probe
  initialDelaySeconds: 10
  periodSeconds: 5
  failureThreshold: 5
readinessProbe: *probe

serviceAccount:
  create: true
  name: kuberay-operator

# One ClusterRole for all namespaces. singleNamespaceInstall makes it a Role in each watched one.
rbacEnable: true
singleNamespaceInstall: false
crNamespacedRbacEnable: true

# A list of your own replaces this one. Gates that it omits keep the operator's own defaults.
featureGates:
  - {name: RayClusterStatusConditions, enabled: true}
  - {name: RayJobDeletionPolicy, enabled: true}
  - {name: RayMultiHostIndexing, enabled: true}
  - {name: RayServiceIncrementalUpgrade, enabled: true}
  - {name: RayCronJob, enabled: false}
  - {name: RayClusterMTLS, enabled: false}
  - {name: RayClusterNetworkPolicy, enabled: false}
  - {name: RayClusterHistoryServer, enabled: false}

reconcileConcurrency: 1
kubeClient:
  qps: 100
  burst: 200

batchScheduler:
  enabled: false

# Nothing else under configuration counts until this is true.
configuration:
  enabled: false

logging:
  stdoutEncoder: json
  fileEncoder: json

metrics:
  enabled: true
  serviceMonitor:
    enabled: false
    interval: 30s
    honorLabels: true

service:
  type: ClusterIP
  port: 8080
