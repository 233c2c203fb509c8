# What the schemas say about Kubernetes objects beyond their structure.
# "" is among an enum's choices where the API server reads it as unset.

Quantity: An amount, such as 2, 500m (half a CPU), 512Mi or 8Gi.
IntOrString: A number, or a name.

ObjectMeta.name: Unique among the namespace's objects of this kind.
ObjectMeta.generateName: In place of name, for kubectl create. The server adds five characters.
EmbeddedMeta: The metadata of an object inside another.
PodTemplateSpec: What each Pod is made from.
PodSpec.containers: The Pod's programs. In a Ray Pod the first runs Ray.
PodSpec.initContainers: Programs that run to their end, one by one, before the containers start.
PodSpec.restartPolicy: {description: Which ended containers start again., enum: [Always, OnFailure, Never, ""]}
PodSpec.dnsPolicy: {enum: [ClusterFirst, ClusterFirstWithHostNet, Default, None, ""]}
PodSpec.preemptionPolicy: {enum: [PreemptLowerPriority, Never]}
PodSpec.activeDeadlineSeconds: {minimum: 1, maximum: 2147483647}
PodSpec.serviceAccountName: The ServiceAccount that the Pod runs as.
PodSpec.nodeSelector: Labels that a node must have.
PodSpec.volumes: Storage that the containers can mount.

Container: One program in a Pod.
Container.name: Unique in the Pod, among init containers too. Lower-case letters, digits and dashes.
Container.image: The image to run, as repository:tag.
Container.imagePullPolicy:
  description: When the node downloads the image. If unset, Always for the tag latest and IfNotPresent for others.
  enum: [Always, IfNotPresent, Never, ""]
Container.command: Replaces the image's entry point. No shell reads it.
Container.args: Replaces the image's default arguments.
Container.workingDir: The folder that the command starts in.
Container.env: Environment variables, one by one.
Container.envFrom: ConfigMaps and Secrets whose keys all become environment variables.
Container.ports: The ports that the program listens on.
Container.resources: What this container reserves and may use. The largest init container can decide the Pod's size.
Container.restartPolicy:
  description: Always turns an init container into a sidecar that keeps running beside the others.
  enum: [Always, OnFailure, Never]
Container.securityContext: This container's privileges. It takes none from the Ray container.
Container.volumeMounts: Where the Pod's volumes appear in this container.
Container.volumeDevices: Block volumes to attach as devices.
Container.lifecycle: Hooks that run after the start and before the stop.
Container.livenessProbe: A test whose failure restarts the container.
Container.readinessProbe: A test whose failure takes the Pod out of its Services.
Container.startupProbe: A test that must pass before the other probes begin.
Container.terminationMessagePolicy: {enum: [File, FallbackToLogsOnError, ""]}
ContainerPort: A port that a container listens on.
ContainerPort.name: At most 15 lower-case letters, digits and dashes.
ContainerPort.containerPort: {description: The port inside the Pod., minimum: 1, maximum: 65535}
ContainerPort.hostPort: {description: A port of the node to forward. The baseline security level forbids it., minimum: 0, maximum: 65535}
ContainerPort.protocol: {description: TCP if unset., enum: [TCP, UDP, SCTP, ""]}

EnvVar: One environment variable.
EnvVar.name: The variable's name.
EnvVar.value: Its text. Quote numbers and booleans.
EnvVar.valueFrom: Where to read it from, in place of value.
EnvVarSource: The one place that a variable is read from.
EnvVarSource.secretKeyRef: A key of a Secret in the same namespace.
EnvVarSource.configMapKeyRef: A key of a ConfigMap in the same namespace.
EnvVarSource.fieldRef: A field of the Pod itself, such as status.podIP.
EnvVarSource.resourceFieldRef: A request or limit of a container, such as limits.memory.
EnvFromSource: A ConfigMap or a Secret to turn into environment variables.
EnvFromSource.configMapRef: The ConfigMap to read.
EnvFromSource.secretRef: The Secret to read.
EnvFromSource.prefix: Text to put before each variable's name.
SecretKeySelector.name: The Secret's name.
SecretKeySelector.key: The key within it.
ConfigMapKeySelector.name: The ConfigMap's name.
ConfigMapKeySelector.key: The key within it.
LocalObjectReference: {description: An object in the same namespace., required: []}
LocalObjectReference.name: The object's name.

ResourceRequirements: CPU, memory, GPUs and other resources, by name.
ResourceRequirements.requests: What the scheduler reserves. A missing request copies its limit.
ResourceRequirements.limits: The most that the container may use. GPUs go here.
ResourceRequirements.claims: Which of the Pod's resourceClaims this container uses.
PodResourceClaim: A device to allocate dynamically.

SecurityContext: A container's privileges. Where it overlaps the Pod's, it wins.
SecurityContext.allowPrivilegeEscalation: Whether a process may gain privileges, as sudo does. The restricted level needs false.
SecurityContext.capabilities: Linux capabilities. The restricted level needs ALL dropped.
SecurityContext.privileged: Gives the container the powers of root on the node.
SecurityContext.procMount: {description: How much of /proc is hidden., enum: [Default, Unmasked]}
SecurityContext.readOnlyRootFilesystem: Allows writes to mounted volumes only.
SecurityContext.runAsUser: {description: The user id. Ray's images use 1000., minimum: 0, maximum: 2147483647}
SecurityContext.runAsGroup: {description: The primary group id., minimum: 0, maximum: 2147483647}
SecurityContext.runAsNonRoot: Has the kubelet refuse to start the container as user 0.
SecurityContext.seccompProfile: The system call filter. The restricted level needs RuntimeDefault or Localhost.
Capabilities.add: Capabilities to grant, without CAP_.
Capabilities.drop: Capabilities to take away, or ALL.
SeccompProfile.type: {description: Which filter to use., enum: [RuntimeDefault, Localhost, Unconfined]}
AppArmorProfile.type: {description: Which profile to use., enum: [RuntimeDefault, Localhost, Unconfined]}
PodSecurityContext: Privileges for every container of the Pod, those that the operator adds included.
PodSecurityContext.runAsUser: {description: The user id. Ray's images use 1000., minimum: 0, maximum: 2147483647}
PodSecurityContext.runAsGroup: {description: The primary group id., minimum: 0, maximum: 2147483647}
PodSecurityContext.runAsNonRoot: Has the kubelet refuse to start any container as user 0.
PodSecurityContext.fsGroup: {description: The group that owns the Pod's volumes., minimum: 0, maximum: 2147483647}
PodSecurityContext.fsGroupChangePolicy: {description: When volumes are handed to fsGroup., enum: [OnRootMismatch, Always]}
PodSecurityContext.seccompProfile: The system call filter of containers that name none.
PodSecurityContext.supplementalGroups: Further group ids.
PodSecurityContext.supplementalGroupsPolicy: {enum: [Merge, Strict]}
PodSecurityContext.seLinuxChangePolicy: {enum: [MountOption, Recursive]}
PodSecurityContext.sysctls: Kernel settings for the Pod's namespaces.

Volume: "Storage for the Pod: a name and one source."
Volume.name: The name that volumeMounts use.
Volume.configMap: A ConfigMap's keys, as files.
Volume.secret: A Secret's keys, as files.
Volume.csi: A volume from a CSI driver that lasts as long as the Pod.
Volume.emptyDir: A scratch folder that lasts as long as the Pod.
Volume.ephemeral: A claim that is made and deleted with the Pod.
Volume.hostPath: A folder of the node. The baseline security level forbids it.
Volume.nfs: An NFS export.
Volume.persistentVolumeClaim: An existing claim in the same namespace.
Volume.projected: Several ConfigMaps, Secrets and tokens in one folder.
EmptyDirVolumeSource.medium: Memory for a RAM disk, which counts against the memory limit.
EmptyDirVolumeSource.sizeLimit: The size past which the Pod is evicted.
ConfigMapVolumeSource.defaultMode: {description: "The files' mode, such as 0755 in octal.", minimum: 0, maximum: 511}
SecretVolumeSource.defaultMode: {description: "The files' mode, such as 0400 in octal.", minimum: 0, maximum: 511}
ProjectedVolumeSource.defaultMode: {minimum: 0, maximum: 511}
DownwardAPIVolumeSource.defaultMode: {minimum: 0, maximum: 511}
KeyToPath.mode: {minimum: 0, maximum: 511}
HostPathVolumeSource.type: {enum: [Directory, DirectoryOrCreate, File, FileOrCreate, Socket, CharDevice, BlockDevice, ""]}
VolumeMount: Where a volume appears in a container.
VolumeMount.name: The name of one of the Pod's volumes.
VolumeMount.mountPath: The path in the container.
VolumeMount.subPath: Mounts this part of the volume only.
VolumeMount.readOnly: Forbids writes.
VolumeMount.mountPropagation: {enum: [None, HostToContainer, Bidirectional]}

Toleration: Lets the Pod onto nodes with a matching taint.
Toleration.key: The taint's key. If unset, operator must be Exists, and every taint matches.
Toleration.operator: {description: How value is compared. Equal if unset., enum: [Equal, Exists, Lt, Gt, ""]}
Toleration.value: The taint's value. Leave it out with Exists.
Toleration.effect: {description: The effect to tolerate. All if unset., enum: [NoSchedule, PreferNoSchedule, NoExecute, ""]}
Toleration.tolerationSeconds: How long the Pod stays after a NoExecute taint appears.
Affinity: Which nodes and neighbours the Pod needs or prefers.
Affinity.nodeAffinity: Chooses nodes by their labels.
Affinity.podAffinity: Draws the Pod towards other Pods.
Affinity.podAntiAffinity: Keeps the Pod away from other Pods.
NodeAffinity.requiredDuringSchedulingIgnoredDuringExecution: What a node must match.
NodeAffinity.preferredDuringSchedulingIgnoredDuringExecution: What makes a node score higher.
NodeSelector.nodeSelectorTerms: Alternatives, of which one must match.
NodeSelectorTerm.matchExpressions: Tests of a node's labels, which must all pass.
NodeSelectorRequirement.operator: {description: How the label is tested., enum: [In, NotIn, Exists, DoesNotExist, Gt, Lt]}
LabelSelectorRequirement.operator: {description: How the label is tested., enum: [In, NotIn, Exists, DoesNotExist]}
PreferredSchedulingTerm.weight: {minimum: 1, maximum: 100}
WeightedPodAffinityTerm.weight: {minimum: 1, maximum: 100}
TopologySpreadConstraint: Spreads Pods over zones, nodes or other domains.
TopologySpreadConstraint.maxSkew: {description: The largest gap allowed between two domains' Pod counts., minimum: 1}
TopologySpreadConstraint.topologyKey: The node label that names a domain.
TopologySpreadConstraint.whenUnsatisfiable: {description: What happens when the gap would be larger., enum: [DoNotSchedule, ScheduleAnyway]}
PodDNSConfig: Additions to the Pod's resolv.conf.
Lifecycle: Hooks around a container's life.
Lifecycle.postStart: Runs once the container is created.
Lifecycle.preStop: Runs before the container is stopped.
HTTPGetAction.scheme: {enum: [HTTP, HTTPS, ""]}

ServiceSpec.type: {description: Who can reach the Service. It wins over service.type., enum: [ClusterIP, NodePort, LoadBalancer, ExternalName, ""]}
ServiceSpec.ports: Ports to add to those that the operator generates.
ServiceSpec.externalTrafficPolicy: {enum: [Cluster, Local, ""]}
ServiceSpec.internalTrafficPolicy: {enum: [Cluster, Local]}
ServiceSpec.sessionAffinity: {enum: [ClientIP, None, ""]}
ServicePort.port: {description: The port that clients connect to., minimum: 1, maximum: 65535}
ServicePort.protocol: {enum: [TCP, UDP, SCTP, ""]}
