worker:
  replicas: 0
  minReplicas: 0
