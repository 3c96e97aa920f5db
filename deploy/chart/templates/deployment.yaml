{{- $selector := include "suture.selector" . -}}
{{- $alerts := .Values.alerts | default dict -}}
{{- if and $alerts.tlsSecret (not $alerts.tokenSecret) }}{{ fail "alerts.tlsSecret needs alerts.tokenSecret" }}{{ end -}}
apiVersion: apps/v1
kind: Deployment
{{ include "suture.metadata" (dict "name" "suture" "namespace" "suture-system" "labels" (dict "app.kubernetes.io/version" .Chart.AppVersion)) }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{ $selector }}
  # A new replica is Ready once it is level with the ring, so an upgrade never costs the majority.
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels: {{ merge (fromJson $selector) (.Values.podLabels | default dict) | toJson }}
      annotations: {{ merge (dict) (.Values.podAnnotations | default dict) (dict "cluster-autoscaler.kubernetes.io/safe-to-evict" "true") | toJson }}
    spec:
      serviceAccountName: suture
      {{- include "suture.pod" . | nindent 6 }}
      {{- with .Values.topologySpreadConstraints }}
      topologySpreadConstraints: {{ toJson . }}
      {{- else }}
      # Only the nodes that could take a replica count, so one node is enough.
      topologySpreadConstraints:
        {{- range $key, $otherwise := dict "kubernetes.io/hostname" "DoNotSchedule" "topology.kubernetes.io/zone" "ScheduleAnyway" }}
        - topologyKey: {{ $key }}
          maxSkew: 1
          whenUnsatisfiable: {{ $otherwise }}
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels: {{ $selector }}
        {{- end }}
      {{- end }}
      containers:
        - {{ include "suture.container" . | indent 10 | trim }}
          args:
            - run
            - --ring-address=[$(POD_IP)]:7946
            - --admission-address=:9443
            - --secure-metrics-address=:8443
            - --metrics-address=127.0.0.1:8080 # for the CLI, which comes by a port-forward
            - --state-dir=/state
            - --log-level={{ .Values.logLevel }}
            - --output={{ .Values.logFormat }}
            {{- with .Values.namespaces }}
            - --namespaces={{ join "," . }}
            {{- end }}
            {{- if include "suture.sleeps" . }}
            - --sleep
            {{- end }}
            {{- if $alerts.tokenSecret }}
            - --alerts-address=:8090
            - --alerts-token-file=/alerts/token/token
            {{- end }}
            {{- if $alerts.tlsSecret }}
            - --alerts-cert-file=/alerts/tls/tls.crt
            - --alerts-key-file=/alerts/tls/tls.key
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ toJson . }}
            {{- end }}
          env:
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            {{- range .Values.env }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: ring, containerPort: 7946}
            - {name: webhooks, containerPort: 9443}
            - {name: metrics, containerPort: 8443}
            {{- if $alerts.tokenSecret }}
            - {name: alerts, containerPort: 8090}
            {{- end }}
          startupProbe:
            httpGet: {scheme: HTTPS, port: metrics, path: /healthz}
            periodSeconds: 2
            failureThreshold: {{ add 60 (len (.Values.namespaces | default list)) }}
          livenessProbe:
            httpGet: {scheme: HTTPS, port: metrics, path: /healthz}
            timeoutSeconds: 5
            failureThreshold: 6
          # Half a minute outlasts an election, and the forming of a new ring, so neither empties the Service.
          readinessProbe:
            httpGet: {scheme: HTTPS, port: metrics, path: /readyz}
            periodSeconds: 2
            failureThreshold: 15
          volumeMounts:
            - {name: state, mountPath: /state}
            {{- if $alerts.tokenSecret }}
            - {name: alerts-token, mountPath: /alerts/token, readOnly: true}
            {{- end }}
            {{- if $alerts.tlsSecret }}
            - {name: alerts-tls, mountPath: /alerts/tls, readOnly: true}
            {{- end }}
            {{- range .Values.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - {name: state, emptyDir: {}} # the API server holds the truth, so Raft's state may be lost
        {{- with $alerts.tokenSecret }}
        - {name: alerts-token, secret: {secretName: {{ toJson . }}}}
        {{- end }}
        {{- with $alerts.tlsSecret }}
        - {name: alerts-tls, secret: {secretName: {{ toJson . }}}}
        {{- end }}
        {{- range .Values.volumes }}
        - {{ toJson . }}
        {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "suture.own" "suture" }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow # a Suture that is broken must not hold up a drain
  selector:
    matchLabels: {{ $selector }}
---
# It does not publish addresses that are not ready: that of a pod on a dead node would stay for as long as the node does.
apiVersion: v1
kind: Service
{{ include "suture.own" "suture" }}
spec:
  selector: {{ $selector }}
  ports:
    - {name: webhooks, port: 443, targetPort: webhooks}
    - {name: metrics, port: 8443, targetPort: metrics}
    {{- if $alerts.tokenSecret }}
    - {name: alerts, port: 8090, targetPort: alerts}
    {{- end }}
