global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: breakwater
    authorization:
      credentials_file: /tmp/admin-token
    static_configs:
      - targets: ['replica-1:4001', 'replica-2:4001']
