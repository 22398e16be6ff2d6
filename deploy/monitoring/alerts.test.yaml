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
      - {series: 'kube_job_failed{condition="true", job_name="subcool-nightly-1"}', values: 1x200}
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
          - {labels: '{alertname="SubcoolFleetRunFailed"}', value: 1}
