{{- if .Values.networkPolicy.enabled }}
{{- $all := dict "root" . }}
{{- $gateway := dict "root" . "component" "gateway" }}
# Any pod of the release takes probes from anywhere, and calls from the gateway alone.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "subcool.metadata" $all | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "subcool.selector" $all | nindent 6 }}
  policyTypes: [Ingress{{ if .Values.networkPolicy.egress }}, Egress{{ end }}]
  ingress:
    - ports: [{port: 50052}]
    - ports: [{port: 50051}]
      from:
        - podSelector:
            matchLabels:
              {{- include "subcool.selector" $gateway | nindent 14 }}
  {{- with .Values.networkPolicy.egress }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - ports: [{port: 50051}]
      to:
        - podSelector:
            matchLabels:
              {{- include "subcool.selector" $all | nindent 14 }}
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- $clients := .Values.networkPolicy.clients }}
{{- $viewers := list }}
{{- with .Values.console }}
{{- if .manifest }}
{{- $controllers := ternary (list (dict "namespaceSelector" dict)) (list) (or .ingress.enabled .route.enabled) }}
{{- $viewers = $.Values.networkPolicy.consoleClients | default (concat $clients $controllers) }}
{{- end }}
{{- end }}
{{- /* A rule with no peers would let everyone in, so an empty list makes no rule. */}}
{{- if and .Values.server.enabled (or $clients $viewers) }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "subcool.metadata" $gateway | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "subcool.selector" $gateway | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    {{- with $clients }}
    - ports: [{port: 50051}]
      from: {{ toJson . }}
    {{- end }}
    {{- with $viewers }}
    - ports: [{port: 8080}]
      from: {{ toJson . }}
    {{- end }}
{{- end }}
{{- end }}
