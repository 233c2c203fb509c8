# raychart snapshot, format 1: operator
# kuberay-operator 1.7.0, release kuberay in ray-system. Credentials are masked.
#
# group             min  desired  max  cpu   memory  containers
# kuberay-operator  1    1        1    100m  512Mi   kuberay-operator
# total             1    1        1    100m  512Mi   (requests of all desired Pods)
---
# Source: kuberay-operator/templates/serviceaccount.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kuberay-operator
  namespace: ray-system
  labels:
    app.kubernetes.io/instance: kuberay
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: kuberay-operator
    helm.sh/chart: kuberay-operator-1.7.0
---
# Source: kuberay-operator/templates/ray_raycronjob_editor_role.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: raycronjob-editor-role
  labels:
    app.kubernetes.io/instance: kuberay
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: kuberay-operator
    helm.sh/chart: kuberay-operator-1.7.0
rules:
  - apiGroups:
      - ray.io
    resources:
      - raycronjobs
    verbs:
      - get
      - list
      - watch
      - create
      - update
      - patch
      - delete
  - apiGroups:
      - ray.io
    resources:
      - raycronjobs/status
    verbs:
      - get
---
# Source: kuberay-operator/templates/ray_raycronjob_viewer_role.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: raycronjob-viewer-role
  labels:
    app.kubernetes.io/instance: kuberay
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: kuberay-operator
    helm.sh/chart: kuberay-operator-1.7.0
rules:
  - apiGroups:
      - ray.io
    resources:
      - raycronjobs
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - ray.io
    resources:
      - raycronjobs/status
    verbs:
      - get
---
# Source: kuberay-operator/templates/ray_rayjob_editor_role.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rayjob-editor-role
  labels:
    app.kubernetes.io/instance: kuberay
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: kuberay-operator
    helm.sh/chart: kuberay-operator-1.7.0
rules:
  - apiGroups:
      - ray.io
    resources:
      - rayjobs
    verbs:
      - get
      - list
      - watch
      - create
      - update
      - patch
      - delete
  - apiGroups:
      - ray.io
    resources:
      - rayjobs/status
    verbs:
      - get
---
# Source: kuberay-operator/templates/ray_rayjob_viewer_role.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rayjob-viewer-role
  labels:
    app.kubernetes.io/instance: kuberay
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: kuberay-operator
    helm.sh/chart: kuberay-operator-1.7.0
rules:
  - apiGroups:
      - ray.io
    resources:
      - rayjobs
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - ray.io
    resources:
      - rayjobs/status
    verbs:
      - get
---
# Source: kuberay-operator/templates/ray_rayservice_editor_role.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rayservice-editor-role
  labels:
    app.kubernetes.io/instance: kuberay
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: kuberay-operator
    helm.sh/chart: kuberay-operator-1.7.0
rules:
  - apiGroups:
      - ray.io
    resources:
      - rayservices
    verbs:
      - get
      - list
      - watch
      - create
      - update
      - patch
      - delete
  - apiGroups:
      - ray.io
    resources:
      - rayservices/status
    verbs:
      - get
---
# Source: kuberay-operator/templates/ray_rayservice_viewer_role.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rayservice-viewer-role
  labels:
    app.kubernetes.io/instance: kuberay
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: kuberay-operator
    helm.sh/chart: kuberay-operator-1.7.0
rules:
  - apiGroups:
      - ray.io
    resources:
      - rayservices
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - ray.io
    resources:
      - rayservices/status
    verbs:
      - get
---
# Source: kuberay-operator/templates/role.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kuberay-operator
  labels:
    app.kubernetes.io/instance: kuberay
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: kuberay-operator
    helm.sh/chart: kuberay-operator-1.7.0
rules:
  - apiGroups:
      - ray.io
    resources:
      - rayclusters
      - rayjobs
      - rayservices
    verbs:
      - get
      - list
      - watch
      - create
      - update
      - patch
      - delete
  - apiGroups:
      - ray.io
    resources:
      - rayclusters/status
      - rayjobs/status
      - rayservices/status
    verbs:
      - get
      - update
      - patch
  - apiGroups:
      - ray.io
    resources:
      - rayclusters/finalizers
      - rayjobs/finalizers
      - rayservices/finalizers
    verbs:
      - update
  - apiGroups:
      - ray.io
    resources:
      - raycronjobs
    verbs:
      - get
      - list
      - watch
      - create
      - update
      - patch
      - delete
  - apiGroups:
      - ray.io
    resources:
      - raycronjobs/status
    verbs:
      - get
      - update
      - patch
  - apiGroups:
      - ray.io
    resources:
      - raycronjobs/finalizers
    verbs:
      - update
  - apiGroups:
      - ""
    resources:
      - pods
      - pods/status
      - services
    verbs:
      - get
      - list
      - watch
      - create
      - update
      - patch
      - delete
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - deletecollection
  - apiGroups:
      - ""
    resources:
      - pods/resize
    verbs:
      - patch
  - apiGroups:
      - ""
    resources:
      - persistentvolumeclaims
    verbs:
      - get
      - list
      - watch
      - create
      - update
      - patch
      - delete
  - apiGroups:
      - ""
    resources:
      - secrets
    verbs:
      - get
      - list
      - watch
      - create
      - update
      - delete
  - apiGroups:
      - batch
    resources:
      - jobs
    verbs:
      - get
      - list
      - watch
      - create
      - update
      - patch
      - delete
  - apiGroups:
      - ""
    resources:
      - serviceaccounts
    verbs:
      - get
      - list
      - watch
      - create
      - delete
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - rolebindings
    verbs:
      - get
      - list
      - watch
      - create
      - delete
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - roles
    verbs:
      - get
      - list
      - watch
      - create
      - update
      - delete
  - apiGroups:
      - ""
    resources:
      - services/status
    verbs:
      - get
      - update
      - patch
  - apiGroups:
      - ""
    resources:
      - pods/proxy
    verbs:
      - get
      - update
      - patch
  - apiGroups:
      - ""
    resources:
      - services/proxy
    verbs:
      - get
      - create
      - update
      - patch
  - apiGroups:
      - discovery.k8s.io
    resources:
      - endpointslices
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - networking.k8s.io
      - extensions
    resources:
      - ingresses
    verbs:
      - get
      - list
      - watch
      - create
      - update
      - patch
      - delete
  - apiGroups:
      - networking.k8s.io
    resources:
      - ingressclasses
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - networking.k8s.io
    resources:
      - networkpolicies
    verbs:
      - get
      - list
      - watch
      - create
      - update
      - delete
  - apiGroups:
      - route.openshift.io
    resources:
      - routes
    verbs:
      - get
      - list
      - watch
      - create
      - update
      - patch
      - delete
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - gateways
      - httproutes
    verbs:
      - get
      - list
      - watch
      - create
      - update
      - delete
  - apiGroups:
      - cert-manager.io
    resources:
      - certificates
    verbs:
      - get
      - list
      - watch
      - create
      - update
  - apiGroups:
      - cert-manager.io
    resources:
      - certificates/status
    verbs:
      - get
  - apiGroups:
      - cert-manager.io
    resources:
      - issuers
    verbs:
      - get
      - list
      - watch
      - create
  - apiGroups:
      - events.k8s.io
    resources:
      - events
    verbs:
      - create
      - patch
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - get
      - list
      - create
      - update
---
# Source: kuberay-operator/templates/rolebinding.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kuberay-operator
  labels:
    app.kubernetes.io/instance: kuberay
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: kuberay-operator
    helm.sh/chart: kuberay-operator-1.7.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kuberay-operator
subjects:
  - kind: ServiceAccount
    name: kuberay-operator
    namespace: ray-system
---
# Source: kuberay-operator/templates/leader_election_role.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kuberay-operator-leader-election
  namespace: ray-system
  labels:
    app.kubernetes.io/instance: kuberay
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: kuberay-operator
    helm.sh/chart: kuberay-operator-1.7.0
rules:
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - get
      - list
      - create
      - update
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - get
      - list
      - watch
      - create
      - update
      - patch
      - delete
  - apiGroups:
      - ""
    resources:
      - events
    verbs:
      - create
---
# Source: kuberay-operator/templates/leader_election_role_binding.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kuberay-operator-leader-election
  namespace: ray-system
  labels:
    app.kubernetes.io/instance: kuberay
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: kuberay-operator
    helm.sh/chart: kuberay-operator-1.7.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kuberay-operator-leader-election
subjects:
  - kind: ServiceAccount
    name: kuberay-operator
    namespace: ray-system
---
# Source: kuberay-operator/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: kuberay-operator
  namespace: ray-system
  labels:
    app.kubernetes.io/instance: kuberay
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: kuberay-operator
    helm.sh/chart: kuberay-operator-1.7.0
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/instance: kuberay
    app.kubernetes.io/name: kuberay-operator
  ports:
    - name: http
      protocol: TCP
      port: 8080
      targetPort: http
---
# Source: kuberay-operator/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kuberay-operator
  namespace: ray-system
  labels:
    app.kubernetes.io/instance: kuberay
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: kuberay-operator
    helm.sh/chart: kuberay-operator-1.7.0
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/instance: kuberay
      app.kubernetes.io/name: kuberay-operator
  template:
    metadata:
      labels:
        app.kubernetes.io/component: kuberay-operator
        app.kubernetes.io/instance: kuberay
        app.kubernetes.io/name: kuberay-operator
    spec:
      containers:
        - name: kuberay-operator
          image: quay.io/kuberay/operator:v1.7.0
          imagePullPolicy: IfNotPresent
          command:
            - /manager
          args:
            - --watch-namespace
            - staging,prod
            - --log-stdout-encoder
            - json
            - --log-file-encoder
            - json
            - --enable-leader-election=true
            - --enable-metrics=true
            - --reconcile-concurrency=1
            - --qps=100
            - --burst=200
            - --feature-gates=RayClusterStatusConditions=true,RayJobDeletionPolicy=true,RayMultiHostIndexing=true,RayServiceIncrementalUpgrade=true,RayCronJob=false,RayClusterMTLS=false,RayClusterNetworkPolicy=false,RayClusterHistoryServer=false
          ports:
            - name: http
              containerPort: 8080
              protocol: TCP
          resources:
            limits:
              cpu: 100m
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          livenessProbe:
            httpGet:
              path: /metrics
              port: http
            initialDelaySeconds: 10
            periodSeconds: 5
            failureThreshold: 5
          readinessProbe:
            httpGet:
              path: /metrics
              port: http
            initialDelaySeconds: 10
            periodSeconds: 5
            failureThreshold: 5
      serviceAccountName: kuberay-operator
