{{- define "subcool.name" -}}
{{- $usual := ternary .Release.Name (printf "%s-subcool" .Release.Name) (contains "subcool" .Release.Name) }}
{{- $name := .Values.name | default $usual }}
{{- if gt (len $name) 30 }}
{{- fail (printf "the name %s leaves no room for those of roles and jobs: set name to at most 30 characters" $name) }}
{{- end }}
{{- $name }}
{{- end }}

{{/* The roles that have pods, each with the defaults filled in. */}}
{{- define "subcool.roles" -}}
{{- $roles := list "gateway" }}
{{- $services := omit .Values.roles "gateway" | values | compact }}
{{- if ternary (not .Values.allInOne) $services (hasKey .Values "allInOne") }}
{{- $roles = list "gateway" "features" "evidence-fusion" "diagnosis" "augmentation" "embedding" }}
{{- end }}
{{- range $role := ternary $roles (list) .Values.server.enabled }}
{{ $role }}: {{ mergeOverwrite (deepCopy $.Values.defaults) (get $.Values.roles $role | default dict) | toJson }}
{{- end }}
{{- end }}

{{- define "subcool.serviceAccount" -}}
{{ .Values.serviceAccount.name | default (ternary (include "subcool.name" .) "default" .Values.serviceAccount.create) }}
{{- end }}

{{/* This and the templates below take a dict: `root`, and the `component` and `settings` of a role or fleet. */}}
{{- define "subcool.selector" -}}
app.kubernetes.io/name: subcool
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
{{- with .component }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end }}

{{- define "subcool.metadata" -}}
name: {{ list (include "subcool.name" .root) (.suffix | default .component) | compact | join "-" }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "subcool.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- end }}

{{- define "subcool.url" -}}
{{ ternary "https" "http" .root.Values.tls.enabled }}://{{ include "subcool.name" .root }}-{{ .component }}.{{ .root.Release.Namespace }}.svc:50051
{{- end }}

{{- define "subcool.podMetadata" -}}
labels:
  {{- merge (include "subcool.selector" . | fromYaml) .root.Values.podLabels | toYaml | nindent 2 }}
annotations: {{ toJson .root.Values.podAnnotations }}
{{- end }}

{{/* What every pod's spec has. It meets the restricted pod security level. */}}
{{- define "subcool.pod" -}}
serviceAccountName: {{ include "subcool.serviceAccount" .root | quote }}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext: {{ toJson .root.Values.podSecurityContext }}
{{- with .settings.priorityClassName | default .root.Values.priorityClassName }}
priorityClassName: {{ quote . }}
{{- end }}
{{- with .root.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
nodeSelector: {{ toJson .settings.nodeSelector }}
tolerations: {{ toJson .settings.tolerations }}
affinity: {{ toJson .settings.affinity }}
{{- end }}

{{/* The `location` that the value `key` gives. On a pod's own disk, what was written there would be lost. */}}
{{- define "subcool.location" -}}
{{- $location := required (printf "set %s to an s3://, gs:// or az:// URL" .key) .location }}
{{- $isKept := not (hasPrefix "/" $location) }}
{{- range concat .root.Values.extraVolumeMounts (.settings.extraVolumeMounts | default list) }}
{{- $isKept = or $isKept (hasPrefix (printf "%s/" (trimSuffix "/" .mountPath)) (printf "%s/" $location)) }}
{{- end }}
{{- if not $isKept }}
{{- fail (printf "%s is a path that is on none of extraVolumeMounts" .key) }}
{{- end }}
{{- $location }}
{{- end }}

{{/* The first volumes of every pod, and their mounts. */}}
{{- define "subcool.volumes" -}}
- {name: tmp, emptyDir: {}}
{{- range concat .root.Values.extraVolumes (.settings.extraVolumes | default list) }}
- {{ toJson . }}
{{- end }}
{{- end }}

{{- define "subcool.volumeMounts" -}}
- {name: tmp, mountPath: /tmp}
{{- range concat .root.Values.extraVolumeMounts (.settings.extraVolumeMounts | default list) }}
- {{ toJson . }}
{{- end }}
{{- end }}

{{/* The variable that signs webhooks. This takes the root alone. */}}
{{- define "subcool.webhookSecret" -}}
{{- with .Values.webhookSecret -}}
- name: SUBCOOL_WEBHOOK_SECRET
  valueFrom: {secretKeyRef: {name: {{ quote . }}, key: secret}}
{{- end }}
{{- end }}

{{/* What every container has. It ends in its list of variables, so that a caller can add to it. */}}
{{- define "subcool.container" -}}
{{- $values := .root.Values -}}
{{- $repository := required "set image.repository to where you pushed the image that deploy/Dockerfile builds" $values.image.repository -}}
name: subcool
image: {{ printf "%s:%s" $repository ($values.image.tag | default .root.Chart.AppVersion) | quote }}
imagePullPolicy: {{ $values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
terminationMessagePolicy: FallbackToLogsOnError
resources: {{ toJson .settings.resources }}
{{- with $values.store.existingSecret }}
envFrom:
  - secretRef: {name: {{ quote . }}}
{{- end }}
env:
  - name: SUBCOOL_STORE
    value: {{ include "subcool.location" (merge (dict "key" "store.url" "location" $values.store.url) .) | quote }}
  {{- range $name, $value := $values.store.env }}
  - {name: {{ quote $name }}, value: {{ quote $value }}}
  {{- end }}
  - {name: SUBCOOL_LOG_FORMAT, value: json}
  - {name: SUBCOOL_LOG_LEVEL, value: {{ quote $values.telemetry.logLevel }}}
  {{- with $values.telemetry.endpoint }}
  - name: POD_NAME
    valueFrom: {fieldRef: {fieldPath: metadata.name}}
  - name: OTEL_RESOURCE_ATTRIBUTES
    value: service.instance.id=$(POD_NAME),k8s.pod.name=$(POD_NAME),k8s.namespace.name={{ $.root.Release.Namespace }}
  - {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: {{ quote . }}}
  - {name: OTEL_EXPORTER_OTLP_PROTOCOL, value: {{ $values.telemetry.protocol }}}
  - {name: OTEL_METRIC_EXPORT_INTERVAL, value: "15000"}
  {{- end }}
  {{- range concat $values.extraEnv (.settings.extraEnv | default list) }}
  - {{ toJson . }}
  {{- end }}
{{- end }}
