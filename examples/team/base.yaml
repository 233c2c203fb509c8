image:
  tag: 2.52.0

worker:
  groupName: cpu
  resources:
    limits: {cpu: 2, memory: 8Gi}
    requests: {cpu: 2, memory: 8Gi}
