# An invented cluster. On a real one, use "kubectl label" and "kubectl annotate".
apiVersion: v1
kind: Node
metadata:
  name: alder
  labels: {speed: "2.4"}
status:
  allocatable: {cpu: 64, memory: 256Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: birch
  labels: {speed: "3.1"}
  annotations:
    # The optics team paid for it. Others may use it for small, short jobs.
    symmatch/requirements: >-
      other.Labels["team"] =?= "optics"
      || (other.RequestCpus <= 2 && int(other.Labels["minutes"]) <= 30)
status:
  allocatable: {cpu: 32, memory: 256Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: cedar
  labels: {speed: "2.41"}
status:
  allocatable: {cpu: 8, memory: 16Gi, pods: 110}
