# Put your image's name below, and run `kubectl apply -k deploy/kubernetes`. See docs/clusters.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - coordinator.yaml
  - workers.yaml
images:
  - name: divvy
    newName: registry.example.org/divvy
    newTag: latest
