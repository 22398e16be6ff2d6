# promtool test rules alerts.test.yaml
rule_files: [alerts.yaml]

tests:
  - name: a sound deployment raises nothing
    interval: 1m
    input_series:
      - {series: 'process_uptime_seconds{job="subcool-gateway"}', values: 0+60x200}
      - series: rpc_server_call_duration_seconds_count{job="subcool-gateway", network_transport="tcp", rpc_response_status_code="OK"}
        values: 0+100x200
      - series: rpc_server_call_duration_seconds_count{job="subcool-gateway", network_transport="tcp", rpc_response_status_code="INVALID_ARGUMENT"}
        values: 0+100x200
      - series: rpc_server_call_duration_seconds_count{job="subcool-gateway", network_transport="tcp", rpc_response_status_code="DATA_LOSS"}
        values: 1x200
      - {series: 'subcool_rows_total{state="off"}', values: 0+900x200}
      - {series: 'subcool_rows_total{state="bad_data"}', values: 0+100x200}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 190m, exp_samples: []}

  - name: each trouble raises its alert
    interval: 1m
    input_series:
      - {series: 'process_uptime_seconds{job="subcool-features"}', values: 0+60x200}
      - series: rpc_server_call_duration_seconds_count{job="subcool-features", network_transport="tcp", rpc_response_status_code="INTERNAL"}
        values: 0+10x200
      - series: rpc_server_call_duration_seconds_count{job="subcool-features", network_transport="tcp", rpc_response_status_code="RESOURCE_EXHAUSTED"}
        values: 0+90x200
      - series: rpc_server_call_duration_seconds_count{job="subcool-features", network_transport="tcp", rpc_response_status_code="DATA_LOSS"}
        values: _x180 1x20
      - series: rpc_client_call_duration_seconds_count{job="subcool-cli", rpc_method="subcool.v1.ModelService/GetModel", rpc_response_status_code="UNAVAILABLE"}
        values: 0+1x200
      - series: rpc_server_call_duration_seconds_bucket{job="subcool", network_transport="tcp", rpc_method="subcool.v1.DetectionService/Detect", le="2.5"}
        values: 0+90x200
      - series: rpc_server_call_duration_seconds_bucket{job="subcool", network_transport="tcp", rpc_method="subcool.v1.DetectionService/Detect", le="10"}
        values: 0+100x200
      - series: rpc_server_call_duration_seconds_bucket{job="subcool", network_transport="tcp", rpc_method="subcool.v1.DetectionService/Detect", le="+Inf"}
        values: 0+100x200
      - {series: 'subcool_rows_total{state="normal"}', values: 0+100x200}
      - {series: 'subcool_rows_total{state="bad_data"}', values: 0+100x200}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 190m
        exp_samples:
          - {labels: '{alertname="SubcoolGatewaySilent"}', value: 1}
          - {labels: '{alertname="SubcoolCallsFailing"}', value: 1}
          - {labels: '{alertname="SubcoolServiceUnreachable"}', value: 1}
          - {labels: '{alertname="SubcoolStoreDamaged"}', value: 1}
          - {labels: '{alertname="SubcoolSheddingLoad"}', value: 1}
          - {labels: '{alertname="SubcoolDetectionSlow"}', value: 1}
          - {labels: '{alertname="SubcoolReadingsUnusable"}', value: 1}

  - name: a failed night is raised, and the next good one clears it though the failed Job is kept
    interval: 1m
    input_series:
      # Runs start at minutes 0, 60 and 120, and take ten. The second fails.
      - {series: 'kube_cronjob_status_last_schedule_time{cronjob="subcool-nightly"}', values: 0x59 3600x59 7200x59}
      - {series: 'kube_cronjob_status_last_successful_time{cronjob="subcool-nightly"}', values: _x10 600x119 7800x49}
      - {series: 'kube_cronjob_status_active{cronjob="subcool-nightly"}', values: 1x9 0x49 1x9 0x49 1x9 0x49}
      - {series: 'kube_job_failed{condition="true", job_name="subcool-nightly-2"}', values: _x70 1x109}
      - {series: 'kube_job_status_start_time{job_name="subcool-nightly-2"}', values: _x60 3600x119}
      - {series: 'kube_job_owner{owner_kind="CronJob", job_name="subcool-nightly-2"}', values: _x60 1x119}
    promql_expr_test:
      - {expr: &fleet 'count by (alertname) (ALERTS{alertstate="firing", alertname!="SubcoolGatewaySilent"})', eval_time: 69m, exp_samples: []}
      - {expr: *fleet, eval_time: 90m, exp_samples: [{labels: '{alertname="SubcoolFleetRunFailed"}', value: 1}]}
      - {expr: *fleet, eval_time: 170m, exp_samples: []}

  - name: a first run that fails is raised, and so is a missed one unless it is suspended
    interval: 1m
    input_series:
      - {series: 'kube_cronjob_status_last_schedule_time{cronjob="subcool-new"}', values: 0x200}
      - {series: 'kube_cronjob_next_schedule_time{cronjob="subcool-stuck"}', values: 600x99 86400x100}
      - {series: 'kube_cronjob_next_schedule_time{cronjob="subcool-paused"}', values: 600x200}
      - {series: 'kube_cronjob_spec_suspend{cronjob="subcool-paused"}', values: 1x200}
    promql_expr_test:
      - expr: *fleet
        eval_time: 90m
        exp_samples:
          - {labels: '{alertname="SubcoolFleetRunFailed"}', value: 1}
          - {labels: '{alertname="SubcoolFleetRunMissed"}', value: 1}
      - {expr: *fleet, eval_time: 110m, exp_samples: [{labels: '{alertname="SubcoolFleetRunFailed"}', value: 1}]}

  - name: a feed and a server's runs stop, the server restarts, and both go on
    interval: 1m
    input_series:
      - {series: 'subcool_fleet_last_push_seconds{fleet="north", instance="old"}', values: 0+60x30}
      - {series: 'subcool_fleet_next_run_seconds{fleet="north", instance="old"}', values: 900+60x30}
      - {series: 'subcool_fleet_last_push_seconds{fleet="north", instance="new"}', values: _x150 9000+60x50}
      - {series: 'subcool_fleet_next_run_seconds{fleet="north", instance="new"}', values: _x150 9900+60x50}
    promql_expr_test:
      - {expr: *fleet, eval_time: 60m, exp_samples: []}
      - expr: *fleet
        eval_time: 140m
        exp_samples:
          - {labels: '{alertname="SubcoolFeedSilent"}', value: 1}
          - {labels: '{alertname="SubcoolServerRunMissed"}', value: 1}
      - {expr: *fleet, eval_time: 160m, exp_samples: []}

  - name: old readings are raised after two days, when a failed Job that ran once has cleared
    interval: 1m
    input_series:
      # Both begin 47 hours before the test does.
      - {series: 'subcool_fleet_newest_reading_seconds{fleet="north"}', values: -169200}
      - {series: 'kube_job_status_start_time{job_name="subcool-once-1"}', values: -169200x100}
      - {series: 'kube_job_failed{condition="true", job_name="subcool-once-1"}', values: 1x100}
    promql_expr_test:
      - {expr: *fleet, eval_time: 30m, exp_samples: [{labels: '{alertname="SubcoolFleetJobFailed"}', value: 1}]}
      - {expr: *fleet, eval_time: 90m, exp_samples: [{labels: '{alertname="SubcoolReadingsStale"}', value: 1}]}
