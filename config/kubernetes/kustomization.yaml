# kubectl apply -k config/kubernetes. It needs an image and a Secret: see docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: collide
resources:
  - namespace.yaml
  - daemons.yaml
  - proxy.yaml
configMapGenerator:
  - name: collided
    files: [collided.conf]
  - name: haproxy
    files: [haproxy.cfg]
images:
  - name: collide
    newName: collide # Where you pushed the image that the Dockerfile builds.
    newTag: 0.1.0
