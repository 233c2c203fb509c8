# raychart snapshot, format 1: prod
# ray-cluster 1.7.0, release search in prod. Credentials are masked.
#
# group      min  desired  max  cpu  memory  containers
# headgroup  1    1        1    1    5Gi     ray-head
# cpu        1    3        6    2    8Gi     fetch-model (init), wait-gcs-ready (init), ray-worker
# total      2    4        7    7    29Gi    (requests of all desired Pods)
---
# Source: ray-cluster/templates/raycluster-cluster.yaml
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: search-kuberay
  namespace: prod
  labels:
    app.kubernetes.io/instance: search
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: ray-cluster-1.7.0
spec:
  headGroupSpec:
    serviceType: ClusterIP
    template:
      metadata:
        labels:
          app.kubernetes.io/instance: search
          app.kubernetes.io/managed-by: Helm
          helm.sh/chart: ray-cluster-1.7.0
      spec:
        containers:
          - name: ray-head
            image: rayproject/ray:2.52.0
            imagePullPolicy: IfNotPresent
            resources:
              limits:
                cpu: "1"
                memory: 5Gi
              requests:
                cpu: "1"
                memory: 5Gi
            volumeMounts:
              - name: log-volume
                mountPath: /tmp/ray
        volumes:
          - name: log-volume
            emptyDir: {}
  workerGroupSpecs:
    - groupName: cpu
      replicas: 3
      minReplicas: 1
      maxReplicas: 6
      numOfHosts: 1
      template:
        metadata:
          labels:
            app.kubernetes.io/instance: search
            app.kubernetes.io/managed-by: Helm
            helm.sh/chart: ray-cluster-1.7.0
        spec:
          initContainers:
            - name: fetch-model
              image: registry.example/fetch:1.4
              resources:
                limits:
                  cpu: 500m
                  memory: 1Gi
          containers:
            - name: ray-worker
              image: rayproject/ray:2.52.0
              imagePullPolicy: IfNotPresent
              resources:
                limits:
                  cpu: 2
                  memory: 8Gi
                requests:
                  cpu: 2
                  memory: 8Gi
              volumeMounts:
                - name: log-volume
                  mountPath: /tmp/ray
          volumes:
            - name: log-volume
              emptyDir: {}
