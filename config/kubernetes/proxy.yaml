apiVersion: apps/v1
kind: Deployment
metadata:
  name: haproxy
spec:
  replicas: 1 # Each would have its own table of where the worlds are.
  selector:
    matchLabels:
      app.kubernetes.io/name: haproxy
  template:
    metadata:
      labels:
        app.kubernetes.io/name: haproxy
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 2 # It would wait for matches to end, and they can move.
      securityContext:
        runAsNonRoot: true
        runAsUser: 99
        runAsGroup: 99
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: haproxy
          image: haproxy:2.6
          env:
            - name: NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: DAEMONS
              value: collided.$(NAMESPACE).svc.cluster.local
          ports:
            - name: collide
              containerPort: 7420
          readinessProbe:
            tcpSocket:
              port: collide
            initialDelaySeconds: 5 # For it to find every daemon before it places a world.
            periodSeconds: 2
          resources:
            requests:
              cpu: "1"
              memory: 512Mi
            limits:
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: config
              mountPath: /usr/local/etc/haproxy
              readOnly: true
      volumes:
        - name: config
          configMap:
            name: haproxy
---
# Games connect to collide.collide:7420.
apiVersion: v1
kind: Service
metadata:
  name: collide
spec:
  selector:
    app.kubernetes.io/name: haproxy
  ports:
    - name: collide
      port: 7420
