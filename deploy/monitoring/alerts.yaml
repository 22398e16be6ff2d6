# Prometheus alert rules, for metrics that arrive by OTLP under Prometheus's usual translation of names.
groups:
  - name: subcool
    rules:
      - alert: SubcoolGatewaySilent
        expr: absent(process_uptime_seconds{job=~"(.+/)?subcool(-gateway.*)?"})
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No gateway is sending metrics.
          description: Check the gateway's pods, and then the collector. Drop this rule if you run only batch jobs.

      - alert: SubcoolCallsFailing
        expr: |
          sum by (job) (rate(rpc_server_call_duration_seconds_count{job=~"(.+/)?subcool.*", network_transport="tcp",
            rpc_response_status_code=~"INTERNAL|UNKNOWN|UNAVAILABLE|DEADLINE_EXCEEDED"}[5m]))
          / sum by (job) (rate(rpc_server_call_duration_seconds_count{job=~"(.+/)?subcool.*", network_transport="tcp"}[5m]))
          > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} fails more than 5% of its calls."
          description: Its log gives each failed call's cause and trace id.

      - alert: SubcoolServiceUnreachable
        expr: |
          sum by (job, rpc_method) (rate(rpc_client_call_duration_seconds_count{job=~"(.+/)?subcool.*",
            rpc_response_status_code=~"UNAVAILABLE|UNAUTHENTICATED|PERMISSION_DENIED"}[5m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} cannot get through to {{ $labels.rpc_method }}."
          description: Check that service's pods and its store, and that both ends have the same tokens and authority.

      - alert: SubcoolStoreDamaged
        # A series starts at its first failure, which `increase` would miss.
        expr: |
          sum by (job) (
            rpc_server_call_duration_seconds_count{job=~"(.+/)?subcool.*", rpc_response_status_code="DATA_LOSS"}
            unless rpc_server_call_duration_seconds_count{job=~"(.+/)?subcool.*", rpc_response_status_code="DATA_LOSS"}
              <= rpc_server_call_duration_seconds_count{job=~"(.+/)?subcool.*", rpc_response_status_code="DATA_LOSS"} offset 1h
          )
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} read a stored object that does not match its digest."
          description: Its log names the object. Restore that from a backup.

      - alert: SubcoolSheddingLoad
        expr: |
          sum by (job) (rate(rpc_server_call_duration_seconds_count{job=~"(.+/)?subcool.*",
            rpc_response_status_code="RESOURCE_EXHAUSTED"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} is refusing calls because it is full."
          description: Add replicas or cores to the role whose queue is longest.

      - alert: SubcoolDetectionSlow
        expr: |
          histogram_quantile(0.99, sum by (job, le) (rate(rpc_server_call_duration_seconds_bucket{
            rpc_method="subcool.v1.DetectionService/Detect", network_transport="tcp"}[5m]))) > 2.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: One detection step in a hundred takes over 2.5 s.
          description: A slow call's trace shows which service or the store takes the time.

      - alert: SubcoolReadingsUnusable
        expr: sum(rate(subcool_rows_total{state=~"bad_data|out_of_range"}[1h])) / sum(rate(subcool_rows_total[1h])) > 0.25
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: Over a quarter of the readings cannot be judged.
          description: An export may have changed its columns or units, or the weather has left the baselines' range.

      - alert: SubcoolFleetRunFailed
        # This metric comes from kube-state-metrics.
        expr: kube_job_failed{condition="true", job_name=~".*subcool.*"} == 1
        labels: {severity: warning}
        annotations:
          summary: "The fleet run {{ $labels.job_name }} failed."
          description: Either a unit failed, and units.csv says why, or a shard is missing, and `fleet merge` names its units.
