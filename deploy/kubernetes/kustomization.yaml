# The extender, and a second scheduler that calls it. docs/kubernetes.md has the steps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [extender.yaml, scheduler.yaml]
configMapGenerator:
  - name: scheduler
    namespace: symmatch
    files: [config.yaml]
images:
  # Set newName to where you have pushed the image from the Dockerfile.
  - {name: symmatch, newName: symmatch, newTag: latest}
  # Set these to the image that your control plane runs.
  - {name: kube-scheduler, newName: kube-scheduler, newTag: v1.34.3}
