# Each game server has its own navd, on a Unix socket that only their pod can see. This needs
# Kubernetes 1.29 or later. Put in your own images, and make the levels with:
#
#     kubectl create configmap navd-maps --from-file docker/maps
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
          image: registry.example/navd:0.1.0
          # This makes it a sidecar, which starts before the game and stops after it.
          restartPolicy: Always
          env:
            - { name: NAVD_LISTEN, value: "unix:/run/navd/navd.sock" }
            - { name: NAVD_ADDRESS, value: "unix:/run/navd/navd.sock" }
            - { name: NAVD_MAPS, value: /maps }
            - { name: NAVD_MAX_MEMORY, value: 384M }
            - { name: NAVD_WORKERS, value: "2" }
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
          image: registry.example/game:0.1.0
          env:
            - { name: NAVD_ADDRESS, value: "unix:/run/navd/navd.sock" }
          ports:
            - containerPort: 2567
          volumeMounts:
            - { name: socket, mountPath: /run/navd }
      volumes:
        - name: socket
          emptyDir: {}
        - name: maps
          configMap: { name: navd-maps }
