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

      - alert: SubcoolFeedSilent
        # The window keeps the time of the last push when the server that took it has restarted.
        expr: time() - max by (fleet) (max_over_time(subcool_fleet_last_push_seconds[7d])) > 3600
        labels: {severity: warning}
        annotations:
          summary: "Nothing has been pushed to the fleet {{ $labels.fleet }} for {{ $value | humanizeDuration }}."
          description: Check the site's sender, its token, and its way to the console's port.

      - alert: SubcoolReadingsStale
        expr: time() - max by (fleet) (max_over_time(subcool_fleet_newest_reading_seconds[7d])) > 2 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The readings of the fleet {{ $labels.fleet }} are {{ $value | humanizeDuration }} old."
          description: Its export has stopped, or its runs have. Its units are not being judged.

      - alert: SubcoolServerRunMissed
        expr: time() - max by (fleet) (max_over_time(subcool_fleet_next_run_seconds[7d])) > 3600
        labels: {severity: warning}
        annotations:
          summary: "A server's run of the fleet {{ $labels.fleet }} is {{ $value | humanizeDuration }} overdue."
          description: The log of `subcool serve --every` says why its runs fail or what they wait for.

      # The metrics below come from kube-state-metrics. They match the chart's objects by "subcool" in the name.
      - alert: SubcoolFleetRunFailed
        # The last scheduled run has ended, and none has succeeded since it began. The next success clears it.
        expr: |
          kube_cronjob_status_last_schedule_time{cronjob=~".*subcool.*"}
          unless on (namespace, cronjob) (
            kube_cronjob_status_last_successful_time >= on (namespace, cronjob) kube_cronjob_status_last_schedule_time
            or kube_cronjob_status_active > 0
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The last run of {{ $labels.cronjob }} failed."
          description: Either a unit failed, and units.csv says why, or a shard is missing, and `fleet merge` names its units.

      - alert: SubcoolFleetRunMissed
        expr: |
          time() - kube_cronjob_next_schedule_time{cronjob=~".*subcool.*"} > 3600
          unless on (namespace, cronjob) kube_cronjob_spec_suspend == 1
        labels: {severity: warning}
        annotations:
          summary: "A run of {{ $labels.cronjob }} is {{ $value | humanizeDuration }} overdue."
          description: The run before may still be going. `kubectl describe cronjob` says what holds it back.

      - alert: SubcoolFleetJobFailed
        # A Job that runs once has no next success, so this clears two days after its start.
        expr: |
          kube_job_failed{condition="true", job_name=~".*subcool.*"} == 1
          and on (namespace, job_name) time() - kube_job_status_start_time < 2 * 86400
          unless on (namespace, job_name) kube_job_owner{owner_kind="CronJob"}
        labels: {severity: warning}
        annotations:
          summary: "The fleet job {{ $labels.job_name }} failed."
          description: Either a unit failed, and units.csv says why, or a shard is missing, and `fleet merge` names its units.
