# Each game server has its own navd, which it reaches on a Unix socket. This needs
# Kubernetes 1.29 or later. Put in your own images, and make the levels and the token with:
#
#     kubectl create configmap navd-maps --from-file docker/maps
#     kubectl create secret generic navd --from-literal token=choose-one
#
# Prometheus scrapes /metrics on the port named navd, with that token as its bearer token.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: game
spec:
  replicas: 1
  selector:
    matchLabels: { app: game }
  template:
    metadata:
      labels: { app: game }
    spec:
      securityContext:
        # One user for both containers, so that the game may open the socket.
        runAsUser: 7420
        runAsGroup: 7420
        runAsNonRoot: true
        fsGroup: 7420
        seccompProfile: { type: RuntimeDefault }
      initContainers:
        - name: navd
          image: registry.example/navd:0.2.0
          # This makes it a sidecar, which starts before the game and stops after it.
          restartPolicy: Always
          env:
            - { name: NAVD_LISTEN, value: "unix:/run/navd/navd.sock,0.0.0.0:7420" }
            - { name: NAVD_TOKEN, valueFrom: { secretKeyRef: { name: navd, key: token } } }
            - { name: NAVD_ADDRESS, value: "unix:/run/navd/navd.sock" }
            - { name: NAVD_MAPS, value: /maps }
            - { name: NAVD_MAX_MEMORY, value: 384M }
            - { name: NAVD_WORKERS, value: "2" }
          ports:
            - { name: navd, containerPort: 7420 }
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 512Mi }
          startupProbe:
            exec: { command: [navctl, health] }
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            exec: { command: [navctl, health] }
            timeoutSeconds: 3
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: socket, mountPath: /run/navd }
            - { name: maps, mountPath: /maps, readOnly: true }
      containers:
        - name: game
          image: registry.example/game:0.2.0
          env:
            - { name: NAVD_ADDRESS, value: "unix:/run/navd/navd.sock" }
            - { name: NAVD_TOKEN, valueFrom: { secretKeyRef: { name: navd, key: token } } }
          ports:
            - containerPort: 2567
          volumeMounts:
            - { name: socket, mountPath: /run/navd }
      volumes:
        - name: socket
          emptyDir: {}
        - name: maps
          configMap: { name: navd-maps }
---
# For the Prometheus Operator. Leave it out if you have none.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: navd
spec:
  selector:
    matchLabels: { app: game }
  podMetricsEndpoints:
    - port: navd
      authorization:
        credentials: { name: navd, key: token }
