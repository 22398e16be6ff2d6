{{- range $role, $_ := include "subcool.roles" . | fromYaml }}
{{- $it := dict "root" $ "component" $role }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "subcool.metadata" $it | nindent 2 }}
spec:
  # Headless, so that a client sees every pod and balances its calls, not just its one connection.
  clusterIP: None
  selector:
    {{- include "subcool.selector" $it | nindent 4 }}
  ports:
    - {name: {{ ternary "tls" "grpc" $.Values.tls.enabled }}, port: 50051, targetPort: grpc}
{{- end }}
