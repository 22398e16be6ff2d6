{{- $console := .Values.console }}
{{- $isTls := .Values.tls.enabled }}
{{- $it := dict "root" . "component" "gateway" "suffix" "console" }}
{{- $name := printf "%s-console" (include "subcool.name" .) }}
{{- if $console.manifest }}
apiVersion: v1
kind: Service
metadata:
  {{- include "subcool.metadata" $it | nindent 2 }}
spec:
  selector:
    {{- include "subcool.selector" $it | nindent 4 }}
  ports:
    {{- $scheme := ternary "https" "http" $isTls }}
    - {name: {{ $scheme }}, appProtocol: {{ $scheme }}, port: 8080, targetPort: console}
{{- else if or $console.every $console.webhooks $console.ingress.enabled $console.route.enabled }}
{{- fail "set console.manifest to the manifest of the fleet to serve" }}
{{- end }}

{{- if $console.ingress.enabled }}
{{- $host := required "set console.ingress.host" $console.ingress.host }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "subcool.metadata" $it | nindent 2 }}
  {{- $backend := dict "nginx.ingress.kubernetes.io/backend-protocol" (ternary "HTTPS" "HTTP" $isTls) }}
  annotations: {{ merge (deepCopy $console.ingress.annotations) $backend | toJson }}
spec:
  {{- with $console.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with $console.ingress.tlsSecret }}
  tls:
    - {hosts: [{{ quote $host }}], secretName: {{ quote . }}}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: {{ $name }}, port: {number: 8080}}
{{- end }}

{{- if $console.route.enabled }}
{{- if not $console.route.parentRefs }}
{{- fail "set console.route.parentRefs to the Gateway that takes the route" }}
{{- end }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  {{- include "subcool.metadata" $it | nindent 2 }}
spec:
  parentRefs: {{ toJson $console.route.parentRefs }}
  hostnames: {{ toJson $console.route.hostnames }}
  rules:
    - backendRefs: [{name: {{ $name }}, port: 8080}]
{{- if $isTls }}
{{- $authority := required "the pods speak HTTPS, so set console.route.caConfigMap to a ConfigMap with ca.crt" $console.route.caConfigMap }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata:
  {{- include "subcool.metadata" $it | nindent 2 }}
spec:
  targetRefs: [{group: "", kind: Service, name: {{ $name }}}]
  validation:
    hostname: {{ $name }}.{{ .Release.Namespace }}.svc
    caCertificateRefs: [{group: "", kind: ConfigMap, name: {{ quote $authority }}}]
{{- end }}
{{- end }}
