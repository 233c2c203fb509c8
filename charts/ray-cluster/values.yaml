# The defaults of the newest ray-cluster release. schemas/ray-cluster.json has every key.

# The Ray image of every group that names none.
image:
  repository: rayproject/ray
  tag: 2.52.0
  pullPolicy: IfNotPresent

# The RayCluster is named RELEASE-kuberay, or RELEASE where that already holds "kuberay".
nameOverride: kuberay

gcsFaultTolerance:
  enabled: false

common:
  # Variables for the Ray container of every group.
  containerEnv: []

head:
  containerEnv: []
  # Maps merge, so a lower memory limit needs a lower request beside it.
  resources:
    limits: {cpu: "1", memory: 5Gi}
    requests: {cpu: "1", memory: 5Gi}
  # Lists replace, so volumes of your own must keep log-volume, or volumeMounts must drop it.
  volumes: &volumes
    - {name: log-volume, emptyDir: {}}
  volumeMounts: &mounts
    - {name: log-volume, mountPath: /tmp/ray}

worker:
  groupName: workergroup
  # The operator holds replicas between the two bounds.
  replicas: 1
  minReplicas: 1
  maxReplicas: 5
  containerEnv: []
  resources: &small
    limits: {cpu: "1", memory: 1Gi}
    requests: {cpu: "1", memory: 1Gi}
  volumes: *volumes
  volumeMounts: *mounts

additionalWorkerGroups:
  # Off until you set disabled: false. A group of any other name has none of these defaults.
  smallGroup:
    disabled: true
    replicas: 0
    minReplicas: 0
    maxReplicas: 5
    containerEnv: []
    resources: *small
    volumes: *volumes
    volumeMounts: *mounts

service:
  type: ClusterIP
