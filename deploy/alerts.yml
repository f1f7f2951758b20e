# Every replica reports the gauges of workflows, tasks and findings for the whole fleet, hence `max` rather than `sum`.
groups:
  - name: breakwater-money
    rules:
      - alert: SagaParked
        expr: max by (job, saga) (breakwater_sagas_unsettled{status="parked"}) > 0
        labels: { severity: critical }
        annotations:
          summary: 'A run of {{ $labels.saga }} needs an operator. Its page is in the console.'

      - alert: RunsStranded
        expr: max by (job, kind, name, version) (breakwater_runs_stranded) > 0
        labels: { severity: critical }
        annotations:
          summary: 'Runs of {{ $labels.name }} that no live code can continue: {{ $value }}. Roll back, or deploy a fix.'

      - alert: WorkHeld
        expr: max by (job) (breakwater_work_held) > 0
        labels: { severity: critical }
        annotations:
          summary: 'Stored work is held, as the database may be a copy. The console says why.'

      - alert: SagaUnsettledForLong
        expr: max by (job, saga) (breakwater_saga_oldest_seconds) > 900
        labels: { severity: warning }
        annotations:
          summary: 'A run of {{ $labels.saga }} has been unsettled for over 15 minutes.'

      - alert: ReconciliationMismatch
        expr: max by (job) (breakwater_reconciliation_open_findings) > 0
        labels: { severity: critical }
        annotations:
          summary: "An upstream's ledger differs from ours in a way that could not be repaired."

      - alert: CommitOutcomeUnknown
        expr: sum by (job) (increase(breakwater_database_commits_in_doubt_total{resolution="unknown"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: 'A commit may or may not have happened. The logs name its transaction.'

      - alert: WriteOutcomesUnknown
        expr: sum by (job, upstream) (increase(breakwater_upstream_unknown_outcomes_total[5m])) > 10
        labels: { severity: warning }
        annotations:
          summary: 'Writes to {{ $labels.upstream }} are ending without an answer.'

  - name: breakwater-upstreams
    rules:
      - alert: BreakerOpen
        expr: min by (job, upstream, provider) (breakwater_upstream_breaker_state{state="closed"}) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: 'Calls to {{ $labels.upstream }} at {{ $labels.provider }} are being refused.'

      - alert: BreakerStillForced
        expr: max by (job, upstream, provider) (breakwater_upstream_breaker_forced) == 1
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: 'The breaker of {{ $labels.upstream }} at {{ $labels.provider }} has been forced for an hour.'

      - alert: UpstreamFailing
        expr: |
          sum by (job, upstream) (rate(breakwater_upstream_attempts_total{outcome=~"notSent|nothingDone|unknown"}[5m]))
            / sum by (job, upstream) (rate(breakwater_upstream_attempts_total[5m])) > 0.1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'Over a tenth of the attempts at {{ $labels.upstream }} fail.'

      - alert: UpstreamDenyingAccess
        expr: |
          sum by (job, upstream, provider, operation, denial) (rate(breakwater_upstream_denials_total[5m]))
            / ignoring (denial) group_left
          sum by (job, upstream, provider, operation) (rate(breakwater_upstream_attempts_total[5m])) > 0.5
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: 'Most calls of {{ $labels.upstream }}.{{ $labels.operation }} at {{ $labels.provider }} are {{ $labels.denial }}. Check the credentials.'

      - alert: UpstreamLimitReached
        expr: sum by (job, upstream) (rate(breakwater_upstream_rejections_total{by=~"bulkhead|rate"}[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'Calls find no slot at {{ $labels.upstream }}: it is slow, or its limit is too low.'

  - name: breakwater-work
    rules:
      - alert: DeadLetters
        expr: max by (job, task) (breakwater_task_dead_letters) > 0
        labels: { severity: warning }
        annotations:
          summary: 'The task {{ $labels.task }} gave up. Retry or discard it in the console.'

      - alert: TasksLate
        expr: max by (job, task) (breakwater_task_oldest_due_seconds) > 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'A {{ $labels.task }} task has been due for over 5 minutes.'

      - alert: ScheduleFailing
        expr: max by (job, schedule) (breakwater_schedule_last_run_failed) == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'The last run of {{ $labels.schedule }} failed.'

  - name: breakwater-replicas
    rules:
      - alert: ReplicaDown
        expr: up{job="breakwater"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} does not answer.'

      - alert: DatabaseUnreachable
        expr: breakwater_database_reachable == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} cannot reach the database.'

      - alert: DatabaseBusy
        expr: sum by (job, reason) (rate(breakwater_database_busy_total[5m])) > 0.1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'Calls keep ending in DATABASE_BUSY ({{ $labels.reason }}).'

      - alert: SheddingLoad
        expr: sum by (job) (rate(breakwater_requests_shed_total[1m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'Requests are being turned away. Add replicas.'

      - alert: UnexpectedErrors
        expr: |
          sum by (job) (rate(breakwater_requests_total{code="INTERNAL_SERVER_ERROR"}[5m]))
            / sum by (job) (rate(breakwater_requests_total[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: 'Over 1% of requests end in an unexpected error. The logs have each one.'
