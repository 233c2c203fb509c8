worker:
  replicas: 3
  maxReplicas: 6
  initContainers:
    - name: fetch-model
      image: registry.example/fetch:1.4
      resources: {limits: {cpu: 500m, memory: 1Gi}}
