{{- define "subcool.fleetJob" -}}
{{- $fleet := .settings -}}
completionMode: Indexed
completions: {{ int $fleet.shards }}
parallelism: {{ int $fleet.shards }}
backoffLimitPerIndex: {{ int $fleet.retries }}
activeDeadlineSeconds: {{ int $fleet.deadlineSeconds }}
podFailurePolicy:
  rules:
    - action: Ignore
      onPodConditions: [{type: DisruptionTarget, status: "True"}]
    # A wrong manifest stays wrong.
    - action: FailJob
      onExitCodes: {operator: In, values: [2]}
template:
  metadata:
    {{- include "subcool.podMetadata" . | nindent 4 }}
  spec:
    {{- include "subcool.pod" . | nindent 4 }}
    restartPolicy: Never
    containers:
      - args:
          - fleet
          - run
          - {{ include "subcool.location" (merge (dict "key" (printf "fleets.%s.manifest" .name) "location" $fleet.manifest) .) | quote }}
          - --run-id=$(RUN_ID)
          - --shard=$(JOB_COMPLETION_INDEX)/{{ int $fleet.shards }}
          {{- $out := include "subcool.location" (merge (dict "key" (printf "fleets.%s.out" .name) "location" $fleet.out) .) | trimSuffix "/" }}
          - {{ printf "--out=%s/$(RUN_ID)" $out | quote }}
          {{- if $fleet.schedule }}
          - {{ printf "--out=%s/latest" $out | quote }}
          {{- end }}
          {{- range $fleet.webhooks }}
          - {{ printf "--webhook=%s" . | quote }}
          {{- end }}
          {{- range $fleet.args }}
          - {{ quote . }}
          {{- end }}
        volumeMounts:
          {{- include "subcool.volumeMounts" . | nindent 10 }}
        {{- include "subcool.container" . | nindent 8 }}
          {{- include "subcool.webhookSecret" .root | nindent 10 }}
          - {name: OTEL_SERVICE_NAME, value: subcool-fleet}
          - name: RUN_ID
            {{- with $fleet.runId }}
            value: {{ quote . }}
            {{- else }}
            valueFrom: {fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/job-name']"}}
            {{- end }}
    volumes:
      {{- include "subcool.volumes" . | nindent 6 }}
{{- end }}

{{- range $name, $own := .Values.fleets }}
{{- $fleet := mergeOverwrite (deepCopy $.Values.fleetDefaults) $own }}
{{- if eq (empty $fleet.schedule) (empty $fleet.runId) }}
{{- fail (printf "give fleets.%s either a schedule or a runId" $name) }}
{{- end }}
{{- $it := dict "root" $ "component" "fleet" "settings" $fleet "name" $name }}
{{- $job := include "subcool.fleetJob" $it }}
---
apiVersion: batch/v1
{{- if $fleet.schedule }}
kind: CronJob
metadata:
  {{- include "subcool.metadata" (set $it "suffix" $name) | nindent 2 }}
spec:
  schedule: {{ quote $fleet.schedule }}
  timeZone: {{ quote $fleet.timeZone }}
  suspend: {{ $fleet.suspend }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      {{- $job | nindent 6 }}
{{- else }}
kind: Job
metadata:
  {{- /* A Job cannot be changed, so a changed one gets a new name. Under the same run id it skips finished units. */}}
  {{- include "subcool.metadata" (set $it "suffix" (printf "%s-%s" $name (sha256sum $job | trunc 6))) | nindent 2 }}
spec:
  suspend: {{ $fleet.suspend }}
  {{- $job | nindent 2 }}
{{- end }}
{{- end }}
