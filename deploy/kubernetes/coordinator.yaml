# Runs the coordinator, with a volume and a service. The secret divvy-operator holds its token.
apiVersion: v1
kind: Service
metadata:
  name: divvy
spec:
  selector: {app.kubernetes.io/name: divvy, app.kubernetes.io/component: coordinator}
  ports:
    - {name: http, port: 8423, targetPort: http}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: divvy
spec:
  # A ledger has one writer, and a StatefulSet ends the old pod before it starts the new one.
  replicas: 1
  serviceName: divvy
  selector:
    matchLabels: {app.kubernetes.io/name: divvy, app.kubernetes.io/component: coordinator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: divvy, app.kubernetes.io/component: coordinator}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 8423
        runAsGroup: 8423
        fsGroup: 8423
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: coordinator
          image: divvy
          args:
            - serve
            - --ledger=/data/divvy.db
            - --listen=0.0.0.0:8423
            - --token-file=/etc/divvy/token
          ports:
            - {name: http, containerPort: 8423}
          # Upgrading a large ledger can be slow, so this probe allows an hour.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 1800
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          # /healthz waits in no queue, so it fails for a failing disk and not for a busy coordinator.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 12
          resources:
            requests: {cpu: "1", memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - {name: token, mountPath: /etc/divvy, readOnly: true}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: token, secret: {secretName: divvy-operator, defaultMode: 0440}}
  # The storage class must give a block device: SQLite's write-ahead log does not work on NFS.
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
