# raychart snapshot, format 1: staging
# ray-cluster 1.7.0, release search in staging. Credentials are masked.
#
# group      min  desired  max  cpu  memory  containers
# headgroup  1    1        1    1    5Gi     ray-head
# cpu        0    0        5    2    8Gi     wait-gcs-ready (init), ray-worker
# total      1    1        6    1    5Gi     (requests of all desired Pods)
---
# Source: ray-cluster/templates/raycluster-cluster.yaml
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: search-kuberay
  namespace: staging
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
      replicas: 0
      minReplicas: 0
      maxReplicas: 5
      numOfHosts: 1
      template:
        metadata:
          labels:
            app.kubernetes.io/instance: search
            app.kubernetes.io/managed-by: Helm
            helm.sh/chart: ray-cluster-1.7.0
        spec:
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
