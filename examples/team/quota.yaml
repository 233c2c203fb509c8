apiVersion: v1
kind: ResourceQuota
metadata:
  name: search
  namespace: prod
spec:
  hard:
    limits.cpu: "16"
    limits.memory: 64Gi
