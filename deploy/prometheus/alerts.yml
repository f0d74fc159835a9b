# Alerts for a coordinator. docs/operating.md says what to do about each.
groups:
  - name: divvy
    rules:
      - alert: DivvyDown
        expr: up{job="divvy"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The coordinator at {{ $labels.instance }} does not answer.

      - alert: DivvyLedgerStuck
        expr: divvy_ledger_stuck == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: One change has held the ledger for longer than --patience.

      - alert: DivvyLedgerFailing
        expr: increase(divvy_ledger_failures_total[10m]) > 0
        labels: {severity: critical}
        annotations:
          summary: The ledger cannot be written, so results are waiting on the workers.

      - alert: DivvyDiskLow
        expr: divvy_disk_free_bytes / divvy_disk_bytes < 0.05 or divvy_disk_free_bytes < 1e9
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The ledger's disk is nearly full.

      # The wait lets one large file, such as a backup, pass out of the window.
      - alert: DivvyDiskFilling
        expr: predict_linear(divvy_disk_free_bytes[6h], 7 * 86400) < 0
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: At this rate the ledger's disk is full within a week.

      # A job that waits its turn has no leases, and is not stalled. The window of an hour must be
      # several times --unit-seconds.
      - alert: DivvyJobStalled
        expr: |
          changes(divvy_job_work_done[1h]) == 0 and changes(divvy_job_work_checked[1h]) == 0
          and min_over_time(divvy_job_leases[1h]) > 0 and divvy_job_leases offset 1h > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Job {{ $labels.job_id }} has had leases out for an hour, and no result.

      - alert: DivvyNoWorkers
        expr: divvy_jobs{state="active"} > 0 and ignoring (state) divvy_leases == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: There is work to do, and no one is doing it.

      - alert: DivvyRejections
        expr: |
          increase(divvy_results_rejected_total[1h]) >= 3
          and increase(divvy_results_rejected_total[1h]) > 0.01 * increase(divvy_results_accepted_total[1h])
        labels: {severity: warning}
        annotations:
          summary: Over 1% of the last hour's results failed their checks.

      - alert: DivvyUnitsParked
        expr: |
          divvy_job_units_parked > 0 unless on (job, instance, job_id) divvy_job_info{state="cancelled"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Job {{ $labels.job_id }} has parked units, and cannot finish.

      - alert: DivvyOverloaded
        expr: |
          rate(divvy_http_responses_total{code="503"}[5m])
          > ignoring (code) 0.05 * rate(divvy_http_responses_total{code="200"}[5m])
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The coordinator turns away more than one request for every 20 that it serves.

      - alert: DivvyOnFactorFailing
        expr: increase(divvy_on_factor_failures_total[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: The --on-factor program has failed.
