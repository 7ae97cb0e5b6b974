apiVersion: v1
kind: Namespace
metadata:
  name: symmatch
  labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/warn: restricted}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: extender, namespace: symmatch}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: symmatch-extender}
rules:
  - apiGroups: [""]
    resources: [nodes, pods, namespaces]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: symmatch-extender}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: symmatch-extender}
subjects: [{kind: ServiceAccount, name: extender, namespace: symmatch}]
---
apiVersion: v1
kind: Service
metadata: {name: extender, namespace: symmatch}
spec:
  selector: {app.kubernetes.io/name: symmatch-extender}
  ports: [{name: https, port: 7620}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: extender, namespace: symmatch}
spec:
  # One extender must see every pod, to know which bindings are on their way.
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: symmatch-extender}
  template:
    metadata:
      labels: {app.kubernetes.io/name: symmatch-extender}
    spec:
      serviceAccountName: extender
      securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: extender
          image: symmatch
          args:
            - extender
            - --listen=:7620
            - --tls-cert=/tls/tls.crt
            - --tls-key=/tls/tls.key
            - --tls-client-ca=/tls/ca.crt
            - --metrics-listen=:7621
          ports: [{name: https, containerPort: 7620}, {name: metrics, containerPort: 7621}]
          livenessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /healthz}
          readinessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /readyz}
          resources:
            requests: {cpu: 200m, memory: 256Mi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: tls, mountPath: /tls, readOnly: true}]
      volumes:
        - {name: tls, secret: {secretName: extender-tls}}
