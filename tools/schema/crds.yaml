# What KubeRay's CRDs make of Kubernetes' fields. `Crd` in src/catalog/crd.rs explains since,
# removed, keys and keysSince; the rest are keywords of the schema. A field that is not listed is
# in every CRD that has its object.

Service: {required: []}

# Kubernetes has dropped these.
PodResourceClaim.source: {type: [object, "null"], deprecated: true, removed: 1.3.1}
PodSpec.workloadRef: {type: [object, "null"], deprecated: true, since: 1.6.0, removed: 1.7.0}
VolumeResourceRequirements.claims:
  {type: [array, "null"], items: {$ref: "#/$defs/k8s.ResourceClaim"}, deprecated: true, since: 1.1.0, removed: 1.2.0}

AzureDiskVolumeSource.fsType: {default: ext4}
AzureDiskVolumeSource.readOnly: {default: false}
ConfigMapEnvSource.name: {default: ""}
ConfigMapKeySelector.name: {default: ""}
ConfigMapProjection.name: {default: ""}
ConfigMapVolumeSource.name: {default: ""}
Container.env: {keys: [name], keysSince: 1.2.0}
Container.ports: {keys: [containerPort, protocol]}
Container.resizePolicy: {since: 1.1.0}
Container.restartPolicy: {since: 1.1.0}
Container.restartPolicyRules: {since: 1.5.0}
Container.volumeDevices: {keys: [devicePath], keysSince: 1.2.0}
Container.volumeMounts: {keys: [mountPath], keysSince: 1.2.0}
ContainerPort.protocol: {default: TCP}
ContainerRestartRuleOnExitCodes.values: {keys: []}
EnvVarSource.fileKeyRef: {since: 1.5.0}
EphemeralContainer.env: {keys: [name], keysSince: 1.2.0}
EphemeralContainer.ports: {keys: [containerPort, protocol]}
EphemeralContainer.resizePolicy: {since: 1.1.0}
EphemeralContainer.restartPolicy: {since: 1.1.0}
EphemeralContainer.restartPolicyRules: {since: 1.5.0}
EphemeralContainer.volumeDevices: {keys: [devicePath], keysSince: 1.2.0}
EphemeralContainer.volumeMounts: {keys: [mountPath], keysSince: 1.2.0}
FileKeySelector.optional: {default: false}
GRPCAction.service: {default: ""}
ISCSIVolumeSource.iscsiInterface: {default: default}
Lifecycle.stopSignal: {since: 1.4.0}
LifecycleHandler.sleep: {since: 1.2.0}
LocalObjectReference.name: {default: ""}
PersistentVolumeClaimSpec.volumeAttributesClassName: {since: 1.2.0}
PodAffinityTerm.matchLabelKeys: {since: 1.2.0}
PodAffinityTerm.mismatchLabelKeys: {since: 1.2.0}
PodCertificateProjection.userAnnotations: {since: 1.6.0}
PodResourceClaim.resourceClaimName: {since: 1.3.1}
PodResourceClaim.resourceClaimTemplateName: {since: 1.3.1}
PodSecurityContext.appArmorProfile: {since: 1.2.0}
PodSecurityContext.seLinuxChangePolicy: {since: 1.3.1}
PodSecurityContext.supplementalGroupsPolicy: {since: 1.3.1}
PodSpec.containers: {keys: [name], keysSince: 1.2.0}
PodSpec.ephemeralContainers: {keys: [name], keysSince: 1.2.0}
PodSpec.hostAliases: {keys: [ip], keysSince: 1.2.0}
PodSpec.hostUsers: {since: 1.1.0}
PodSpec.hostnameOverride: {since: 1.5.0}
PodSpec.imagePullSecrets: {keys: [name], keysSince: 1.2.0}
PodSpec.initContainers: {keys: [name], keysSince: 1.2.0}
PodSpec.resourceClaims: {since: 1.1.0, keys: [name]}
PodSpec.resources: {since: 1.3.1}
PodSpec.schedulingGates: {since: 1.1.0, keys: [name]}
PodSpec.schedulingGroup: {since: 1.7.0}
PodSpec.topologySpreadConstraints: {keys: [topologyKey, whenUnsatisfiable]}
PodSpec.volumes: {keys: [name], keysSince: 1.2.0}
RBDVolumeSource.keyring: {default: /etc/ceph/keyring}
RBDVolumeSource.pool: {default: rbd}
RBDVolumeSource.user: {default: admin}
ResourceClaim.request: {since: 1.3.1}
ResourceRequirements.claims: {since: 1.1.0, keys: [name]}
ScaleIOVolumeSource.fsType: {default: xfs}
ScaleIOVolumeSource.storageMode: {default: ThinProvisioned}
SecretEnvSource.name: {default: ""}
SecretKeySelector.name: {default: ""}
SecretProjection.name: {default: ""}
SecurityContext.appArmorProfile: {since: 1.2.0}
ServicePort.protocol: {default: TCP}
ServiceSpec.ports: {keys: [port, protocol]}
ServiceSpec.trafficDistribution: {since: 1.2.0}
TopologySpreadConstraint.matchLabelKeys: {since: 1.1.0}
TopologySpreadConstraint.minDomains: {since: 1.1.0}
TopologySpreadConstraint.nodeAffinityPolicy: {since: 1.1.0}
TopologySpreadConstraint.nodeTaintsPolicy: {since: 1.1.0}
TypedObjectReference.namespace: {since: 1.1.0}
Volume.image: {since: 1.3.1}
VolumeMount.recursiveReadOnly: {since: 1.2.0}
VolumeProjection.clusterTrustBundle: {since: 1.2.0}
VolumeProjection.podCertificate: {since: 1.5.0}
