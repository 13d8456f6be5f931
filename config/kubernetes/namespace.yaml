apiVersion: v1
kind: Namespace
metadata:
  name: collide
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
