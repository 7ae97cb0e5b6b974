# Gets birch, the fastest.
apiVersion: v1
kind: Pod
metadata:
  name: train
  labels: {team: optics}
  annotations:
    symmatch/rank: real(other.Labels["speed"])
spec:
  containers: [{name: main, image: busybox, resources: {requests: {cpu: 4}}}]
---
# birch refuses it, so it gets cedar, the next fastest.
apiVersion: v1
kind: Pod
metadata:
  name: fold
  labels: {team: biology}
  annotations:
    symmatch/rank: real(other.Labels["speed"])
spec:
  containers: [{name: main, image: busybox, resources: {requests: {cpu: 4}}}]
---
# Fits nowhere: it wants 16 GiB of memory for each core.
apiVersion: v1
kind: Pod
metadata:
  name: assemble
  labels: {team: optics}
  annotations:
    symmatch/requirements: other.Memory / other.Cpus >= 16384
spec:
  containers: [{name: main, image: busybox}]
