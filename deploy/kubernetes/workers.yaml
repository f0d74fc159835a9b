# Runs workers with one GPU each. The secret divvy-workers holds their token.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: divvy-workers
spec:
  replicas: 2
  # In a rolling update, a new pod could wait for ever for the GPU that an old pod holds.
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: divvy, app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: divvy, app.kubernetes.io/component: worker}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 8423
        runAsGroup: 8423
        fsGroup: 8423
        seccompProfile: {type: RuntimeDefault}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        # A worker needs no probe: it serves nothing, and it exits if its GPU fails.
        - name: worker
          image: divvy
          args:
            - work
            - --server=http://divvy:8423
            - --token-file=/etc/divvy/token
            - --state=/data
            - --device=gpu
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {nvidia.com/gpu: 1}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - {name: token, mountPath: /etc/divvy, readOnly: true}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - {name: token, secret: {secretName: divvy-workers, defaultMode: 0440}}
