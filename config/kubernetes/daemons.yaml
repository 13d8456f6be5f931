# A StatefulSet, though nothing is stored: HAProxy's hash needs names that last.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: collided
spec:
  replicas: 3 # haproxy.cfg has lines for up to 8.
  serviceName: collided
  podManagementPolicy: Parallel
  # Time for HAProxy to find a new pod, before an update takes the next one away.
  minReadySeconds: 40
  selector:
    matchLabels:
      app.kubernetes.io/name: collided
  template:
    metadata:
      labels:
        app.kubernetes.io/name: collided
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7421"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 15 # Longer than drain_ms.
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: collided
      containers:
        - name: collided
          image: collide
          args: [--config, /etc/collide/collided.conf]
          env:
            - name: COLLIDED_TOKEN
              valueFrom:
                secretKeyRef:
                  name: collide
                  key: token
          ports:
            - name: collide
              containerPort: 7420
            - name: http
              containerPort: 7421
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 2
          # No limit on processors: throttling would stall ticks for tens of milliseconds.
          resources:
            requests:
              cpu: "2"
              memory: 4Gi
            limits:
              memory: 4Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: config
              mountPath: /etc/collide
              readOnly: true
      volumes:
        - name: config
          configMap:
            name: collided
---
# Gives each pod its name in DNS. HAProxy checks their health by itself, and sooner.
apiVersion: v1
kind: Service
metadata:
  name: collided
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: collided
  ports:
    - name: collide
      port: 7420
    - name: http
      port: 7421
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: collided
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: collided
