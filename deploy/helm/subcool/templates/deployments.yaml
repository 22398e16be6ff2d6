{{- $auth := .Values.auth }}
{{- $tls := .Values.tls }}
{{- if not .Values.server.enabled }}
{{- if .Values.console.manifest }}
{{- fail "console.manifest needs server.enabled" }}
{{- end }}
{{- if not .Values.fleets }}
{{- fail "with server.enabled=false there is nothing to install: set fleets" }}
{{- end }}
{{- else }}
{{- if not (or $auth.existingSecret $tls.mutual) }}
{{- fail "callers must be checked: set auth.existingSecret to a Secret with the key write-tokens, or set tls.mutual; for jobs alone, set server.enabled=false" }}
{{- end }}
{{- if and $auth.readTokens (not $auth.existingSecret) }}
{{- fail "auth.readTokens needs auth.existingSecret" }}
{{- end }}
{{- if and $tls.enabled (not $tls.existingSecret) }}
{{- fail "set tls.existingSecret to a Secret with tls.crt, tls.key and ca.crt, or tls.enabled=false if the network encrypts" }}
{{- end }}
{{- if and $tls.mutual (not $tls.enabled) }}
{{- fail "tls.mutual needs tls.enabled" }}
{{- end }}
{{- end }}

{{- $roles := include "subcool.roles" . | fromYaml }}
{{- range $role, $settings := $roles }}
{{- $it := dict "root" $ "component" $role "settings" $settings }}
{{- $hasConsole := and (eq $role "gateway") $.Values.console.manifest }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "subcool.metadata" $it | nindent 2 }}
spec:
  {{- if not $settings.autoscaling.enabled }}
  replicas: {{ $settings.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "subcool.selector" $it | nindent 6 }}
  template:
    metadata:
      {{- include "subcool.podMetadata" $it | nindent 6 }}
    spec:
      {{- include "subcool.pod" $it | nindent 6 }}
      # The drain's delay and timeout, and time to send the last telemetry.
      terminationGracePeriodSeconds: {{ add 10 $settings.drainSeconds 5 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "subcool.selector" $it | nindent 14 }}
      containers:
        - args:
            - serve
            - --role={{ $role }}
            - --listen=[::]:50051
            - --health-listen=[::]:50052
            - --max-job-mib={{ int $settings.maxJobMiB }}
            - --max-step-mib={{ int $settings.maxStepMiB }}
            - --drain-delay=10s
            - --drain-timeout={{ int $settings.drainSeconds }}s
            {{- if $auth.existingSecret }}
            - --write-token-file=/etc/subcool/tokens/write-tokens
            {{- end }}
            {{- if $tls.enabled }}
            - --tls-cert=/etc/subcool/tls/tls.crt
            - --tls-key=/etc/subcool/tls/tls.key
            {{- end }}
            {{- if $tls.mutual }}
            - --client-ca=/etc/subcool/tls/ca.crt
            {{- end }}
            {{- if and (eq $role "gateway") $auth.readTokens }}
            - --read-token-file=/etc/subcool/tokens/read-tokens
            {{- end }}
            {{- if and (eq $role "gateway") (gt (len $roles) 1) }}
            {{- range $service := without (keys $roles | sortAlpha) "gateway" }}
            - --service={{ $service }}={{ include "subcool.url" (dict "root" $ "component" $service) }}
            {{- end }}
            {{- if $auth.existingSecret }}
            - --token-file=/etc/subcool/tokens/write-tokens
            {{- end }}
            - {{ ternary "--tls-ca=/etc/subcool/tls/ca.crt" "--allow-plaintext" $tls.enabled }}
            {{- end }}
            {{- if $hasConsole }}
            {{- $manifest := merge (dict "key" "console.manifest" "location" $.Values.console.manifest) $it }}
            - {{ printf "--fleet=%s" (include "subcool.location" $manifest) | quote }}
            - --http=[::]:8080
            {{- with $.Values.console.every }}
            - --every={{ . }}
            {{- end }}
            {{- range $.Values.console.webhooks }}
            - {{ printf "--webhook=%s" . | quote }}
            {{- end }}
            {{- end }}
            {{- range $settings.args }}
            - {{ quote . }}
            {{- end }}
          {{- include "subcool.container" $it | nindent 10 }}
            {{- if $hasConsole }}
            {{- include "subcool.webhookSecret" $ | nindent 12 }}
            {{- end }}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: health, containerPort: 50052}
            {{- if $hasConsole }}
            - {name: console, containerPort: 8080}
            {{- end }}
          readinessProbe:
            grpc: {port: 50052}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            grpc: {port: 50052}
            periodSeconds: 15
            timeoutSeconds: 10
            failureThreshold: 4
          volumeMounts:
            {{- include "subcool.volumeMounts" $it | nindent 12 }}
            {{- if $auth.existingSecret }}
            - {name: tokens, mountPath: /etc/subcool/tokens, readOnly: true}
            {{- end }}
            {{- if $tls.enabled }}
            - {name: tls, mountPath: /etc/subcool/tls, readOnly: true}
            {{- end }}
      volumes:
        {{- include "subcool.volumes" $it | nindent 8 }}
        {{- with $auth.existingSecret }}
        - name: tokens
          secret: {secretName: {{ quote . }}, defaultMode: 0440}
        {{- end }}
        {{- if $tls.enabled }}
        - name: tls
          secret: {secretName: {{ quote $tls.existingSecret }}, defaultMode: 0440}
        {{- end }}
{{- end }}
