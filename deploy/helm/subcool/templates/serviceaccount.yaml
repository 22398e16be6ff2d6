apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "subcool.metadata" (dict "root" .) | nindent 2 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
automountServiceAccountToken: false
