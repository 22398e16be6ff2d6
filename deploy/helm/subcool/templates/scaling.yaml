{{- range $role, $settings := include "subcool.roles" . | fromYaml }}
{{- $it := dict "root" $ "component" $role }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "subcool.metadata" $it | nindent 2 }}
spec:
  maxUnavailable: {{ $settings.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "subcool.selector" $it | nindent 6 }}
{{- if $settings.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "subcool.metadata" $it | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "subcool.name" $ }}-{{ $role }}}
  minReplicas: {{ $settings.replicas }}
  maxReplicas: {{ $settings.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ $settings.autoscaling.targetCPUUtilizationPercentage }}}
{{- end }}
{{- end }}
