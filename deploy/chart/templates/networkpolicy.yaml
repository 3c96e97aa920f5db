{{- if .Values.networkPolicy.enabled -}}
# It leaves egress alone: Suture calls the API server, every kubelet, Destinations, and the hosts that a policy lets it probe.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "suture.own" "suture" }}
spec:
  podSelector:
    matchLabels: {{ include "suture.selector" . }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7946}]
      from:
        - podSelector:
            matchLabels: {{ include "suture.selector" . }}
    - ports: [{port: 9443}]
      {{- with .Values.networkPolicy.webhooksFrom }}
      from: {{ toJson . }}
      {{- end }}
    - ports: [{port: 8443}]
      {{- with .Values.networkPolicy.metricsFrom }}
      from: {{ toJson . }}
      {{- end }}
    {{- if (.Values.alerts | default dict).tokenSecret }}
    - ports: [{port: 8090}]
      {{- with .Values.networkPolicy.alertsFrom }}
      from: {{ toJson . }}
      {{- end }}
    {{- end }}
{{- end }}
