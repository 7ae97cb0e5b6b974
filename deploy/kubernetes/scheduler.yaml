# A kube-scheduler for the pods whose schedulerName is symmatch. It has the roles of the cluster's own.
apiVersion: v1
kind: ServiceAccount
metadata: {name: scheduler, namespace: symmatch}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: symmatch-scheduler}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:kube-scheduler"}
subjects: [{kind: ServiceAccount, name: scheduler, namespace: symmatch}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: symmatch-volume-scheduler}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:volume-scheduler"}
subjects: [{kind: ServiceAccount, name: scheduler, namespace: symmatch}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: scheduler, namespace: symmatch}
spec:
  # It holds no election, so two must not run at once.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: symmatch-scheduler}
  template:
    metadata:
      labels: {app.kubernetes.io/name: symmatch-scheduler}
    spec:
      serviceAccountName: scheduler
      securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: scheduler
          image: kube-scheduler
          command: [kube-scheduler, --config=/config/config.yaml, --secure-port=0]
          resources:
            requests: {cpu: 200m, memory: 256Mi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: config, mountPath: /config}, {name: tls, mountPath: /tls, readOnly: true}]
      volumes:
        - {name: config, configMap: {name: scheduler}}
        - {name: tls, secret: {secretName: scheduler-tls}}
