{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- set (include "subcool.metadata" (dict "root" .) | fromYaml) "name" (include "subcool.serviceAccount" .) | toYaml | nindent 2 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
automountServiceAccountToken: false
{{- end }}
