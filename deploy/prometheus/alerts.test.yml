# Tests the rules in alerts.yml. Run it with: promtool test rules alerts.test.yml
# Each case has a series that must raise its alert, beside others that must not.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a coordinator that is down, and one that restarts
    interval: 1m
    input_series:
      - {series: 'up{job="divvy", instance="down"}', values: 1 0x10}
      - {series: 'up{job="divvy", instance="restarts"}', values: 1x4 0 0 1x4}
      - {series: 'up{job="other", instance="down"}', values: 0x11}
    promql_expr_test:
      - expr: &firing count by (alertname, instance, job_id) (ALERTS{alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="DivvyDown", instance="down"}', value: 1}

  - name: trouble in the process
    interval: 1m
    input_series:
      - {series: 'divvy_ledger_stuck{instance="bad"}', values: 0 0 1x5}
      - {series: 'divvy_ledger_stuck{instance="good"}', values: 0x4 1 0}
      - {series: 'divvy_ledger_failures_total{instance="bad"}', values: 0 0 1x5}
      - {series: 'divvy_ledger_failures_total{instance="good"}', values: 7 7 0x5}
      - {series: 'divvy_on_factor_failures_total{instance="bad"}', values: 0 0 1x5}
      - {series: 'divvy_on_factor_failures_total{instance="good"}', values: 2x7}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="DivvyLedgerStuck", instance="bad"}', value: 1}
          - {labels: '{alertname="DivvyLedgerFailing", instance="bad"}', value: 1}
          - {labels: '{alertname="DivvyOnFactorFailing", instance="bad"}', value: 1}

  - name: disks
    interval: 5m
    input_series:
      - {series: 'divvy_disk_bytes{instance="large"}', values: 1e12x100}
      - {series: 'divvy_disk_free_bytes{instance="large"}', values: 4e10x100}
      - {series: 'divvy_disk_bytes{instance="small"}', values: 2e9x100}
      - {series: 'divvy_disk_free_bytes{instance="small"}', values: 9e8x100}
      - {series: 'divvy_disk_bytes{instance="filling"}', values: 2e11x100}
      - {series: 'divvy_disk_free_bytes{instance="filling"}', values: 1e11-1e8x100}
      - {series: 'divvy_disk_bytes{instance="slow"}', values: 2e11x100}
      - {series: 'divvy_disk_free_bytes{instance="slow"}', values: 1e11-1e7x100}
      - {series: 'divvy_disk_bytes{instance="backed-up"}', values: 2e11x100}
      - {series: 'divvy_disk_free_bytes{instance="backed-up"}', values: 1e11x20 8e10x80}
    promql_expr_test:
      - expr: *firing
        eval_time: 7h
        exp_samples:
          - {labels: '{alertname="DivvyDiskLow", instance="large"}', value: 1}
          - {labels: '{alertname="DivvyDiskLow", instance="small"}', value: 1}
          - {labels: '{alertname="DivvyDiskFilling", instance="filling"}', value: 1}

  - name: jobs
    interval: 1m
    input_series:
      - {series: 'divvy_job_work_done{job_id="stalled"}', values: 0+1x5 5x80}
      - {series: 'divvy_job_work_checked{job_id="stalled"}', values: 0x85}
      - {series: 'divvy_job_leases{job_id="stalled"}', values: 2x85}
      - {series: 'divvy_job_work_done{job_id="moving"}', values: 0+1x85}
      - {series: 'divvy_job_work_checked{job_id="moving"}', values: 0x85}
      - {series: 'divvy_job_leases{job_id="moving"}', values: 2x85}
      - {series: 'divvy_job_work_done{job_id="checking"}', values: 9x85}
      - {series: 'divvy_job_work_checked{job_id="checking"}', values: 0+1x85}
      - {series: 'divvy_job_leases{job_id="checking"}', values: 2x85}
      - {series: 'divvy_job_work_done{job_id="waiting"}', values: 0x85}
      - {series: 'divvy_job_work_checked{job_id="waiting"}', values: 0x85}
      - {series: 'divvy_job_leases{job_id="waiting"}', values: 0x85}
      - {series: 'divvy_job_work_done{job_id="new"}', values: _x60 0x25}
      - {series: 'divvy_job_work_checked{job_id="new"}', values: _x60 0x25}
      - {series: 'divvy_job_leases{job_id="new"}', values: _x60 2x25}
      - {series: 'divvy_job_units_parked{job_id="moving"}', values: 0x85}
      - {series: 'divvy_job_units_parked{job_id="parked"}', values: 1x85}
      - {series: 'divvy_job_info{job_id="parked", state="active"}', values: 1x85}
      - {series: 'divvy_job_units_parked{job_id="given-up"}', values: 1x85}
      - {series: 'divvy_job_info{job_id="given-up", state="cancelled"}', values: 1x85}
    promql_expr_test:
      - expr: *firing
        eval_time: 80m
        exp_samples:
          - {labels: '{alertname="DivvyJobStalled", job_id="stalled"}', value: 1}
          - {labels: '{alertname="DivvyUnitsParked", job_id="parked"}', value: 1}

  - name: workers and their results
    interval: 1m
    input_series:
      - {series: 'divvy_jobs{instance="deserted", state="active"}', values: 1x60}
      - {series: 'divvy_leases{instance="deserted"}', values: 0x60}
      - {series: 'divvy_jobs{instance="finished", state="active"}', values: 0x60}
      - {series: 'divvy_jobs{instance="finished", state="complete"}', values: 1x60}
      - {series: 'divvy_leases{instance="finished"}', values: 0x60}
      - {series: 'divvy_jobs{instance="busy", state="active"}', values: 1x60}
      - {series: 'divvy_leases{instance="busy"}', values: 4x60}
      - {series: 'divvy_results_rejected_total{instance="faulty"}', values: 0+1x60}
      - {series: 'divvy_results_accepted_total{instance="faulty"}', values: 0+20x60}
      - {series: 'divvy_results_rejected_total{instance="large"}', values: 0+1x60}
      - {series: 'divvy_results_accepted_total{instance="large"}', values: 0+500x60}
      - {series: 'divvy_results_rejected_total{instance="once"}', values: 0x30 1x30}
      - {series: 'divvy_results_accepted_total{instance="once"}', values: 0+1x60}
      - {series: 'divvy_http_responses_total{instance="swamped", code="503"}', values: 0+100x60}
      - {series: 'divvy_http_responses_total{instance="swamped", code="200"}', values: 0+900x60}
      - {series: 'divvy_http_responses_total{instance="busy", code="503"}', values: 0+10x60}
      - {series: 'divvy_http_responses_total{instance="busy", code="200"}', values: 0+900x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 1h
        exp_samples:
          - {labels: '{alertname="DivvyNoWorkers", instance="deserted"}', value: 1}
          - {labels: '{alertname="DivvyRejections", instance="faulty"}', value: 1}
          - {labels: '{alertname="DivvyOverloaded", instance="swamped"}', value: 1}
