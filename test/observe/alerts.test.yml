rule_files: [../../deploy/alerts.yml]

tests:
  - name: a parked run that two replicas report is one alert, and a pending one is none
    interval: 1m
    input_series:
      - series: breakwater_sagas_unsettled{instance="a",saga="checkout",status="pending"}
        values: 5 5
      - series: breakwater_sagas_unsettled{instance="a",saga="checkout",status="parked"}
        values: 0 1
      - series: breakwater_sagas_unsettled{instance="b",saga="checkout",status="parked"}
        values: 0 1
    alert_rule_test:
      - { eval_time: 0m, alertname: SagaParked }
      - eval_time: 1m
        alertname: SagaParked
        exp_alerts:
          - exp_labels: { severity: critical, saga: checkout }
            exp_annotations:
              summary: A run of checkout needs an operator. Its page is in the console.

  - name: stranded runs that two replicas report are one alert with their number
    interval: 1m
    input_series:
      - series: breakwater_runs_stranded{instance="a",kind="workflow",name="dunning",version="1"}
        values: 0 100
      - series: breakwater_runs_stranded{instance="b",kind="workflow",name="dunning",version="1"}
        values: 0 100
    alert_rule_test:
      - { eval_time: 0m, alertname: RunsStranded }
      - eval_time: 1m
        alertname: RunsStranded
        exp_alerts:
          - exp_labels: { severity: critical, kind: workflow, name: dunning, version: '1' }
            exp_annotations:
              summary: 'Runs of dunning that no live code can continue: 100. Roll back, or deploy a fix.'

  - name: a breaker that stays open at one replica alerts, and one that closes again does not
    interval: 1m
    input_series:
      - series: breakwater_upstream_breaker_state{instance="a",upstream="payments",provider="main",state="closed"}
        values: 1 0 0 0
      - series: breakwater_upstream_breaker_state{instance="b",upstream="payments",provider="main",state="closed"}
        values: 1 1 1 1
      - series: breakwater_upstream_breaker_state{instance="a",upstream="points",provider="main",state="closed"}
        values: 1 0 1 0
    alert_rule_test:
      - eval_time: 3m
        alertname: BreakerOpen
        exp_alerts:
          - exp_labels: { severity: critical, upstream: payments, provider: main }
            exp_annotations:
              summary: Calls to payments at main are being refused.

  - name: an operation that is mostly forbidden alerts, and a few 403s do not
    interval: 1m
    input_series:
      - series: breakwater_upstream_attempts_total{upstream="payments",provider="main",operation="charge",outcome="refused"}
        values: 0+10x10
      - series: breakwater_upstream_denials_total{upstream="payments",provider="main",operation="charge",denial="forbidden"}
        values: 0+10x10
      - series: breakwater_upstream_attempts_total{upstream="payments",provider="main",operation="find",outcome="done"}
        values: 0+60x10
      - series: breakwater_upstream_denials_total{upstream="payments",provider="main",operation="find",denial="forbidden"}
        values: 0+1x10
    alert_rule_test:
      - eval_time: 10m
        alertname: UpstreamDenyingAccess
        exp_alerts:
          - exp_labels:
              { severity: critical, upstream: payments, provider: main, operation: charge, denial: forbidden }
            exp_annotations:
              summary: Most calls of payments.charge at main are forbidden. Check the credentials.

  - name: refusals such as a declined card are not failures
    interval: 1m
    input_series:
      - series: breakwater_upstream_attempts_total{upstream="payments",outcome="refused"}
        values: 0+60x10
      - series: breakwater_upstream_attempts_total{upstream="points",outcome="done"}
        values: 0+60x10
      - series: breakwater_upstream_attempts_total{upstream="points",outcome="unknown"}
        values: 0+20x10
    alert_rule_test:
      - eval_time: 10m
        alertname: UpstreamFailing
        exp_alerts:
          - exp_labels: { severity: warning, upstream: points }
            exp_annotations:
              summary: Over a tenth of the attempts at points fail.
