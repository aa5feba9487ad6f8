apiVersion: apps/v1
kind: Deployment
metadata:
  name: accessio
spec:
  template:
    spec:
      automountServiceAccountToken: false
      # Otherwise Kubernetes sets variables whose names begin with ACCESSIO_.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: accessio
          image: accessio
          args: [serve, $(COMPONENT), --host, 0.0.0.0]
          env:
            - name: COMPONENT
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['component']"}
          envFrom:
            - configMapRef: {name: accessio-settings}
            - secretRef: {name: accessio}
          ports:
            - {name: http, containerPort: 8000}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          # Not /readyz: all replicas share what it checks, so an outage of the broker would take
          # every page out of service. Each call that needs what is out answers 503 by itself.
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
          lifecycle:
            # Calls keep arriving until every node has heard that the pod is leaving.
            preStop:
              exec: {command: [sleep, "5"]}
          resources:
            requests: {cpu: 100m, memory: 256Mi, ephemeral-storage: 1Gi}
            limits: {memory: 3Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {}
