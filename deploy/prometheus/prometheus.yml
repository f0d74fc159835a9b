# Scrapes a coordinator on the same machine, and loads its alerts. Merge it into your own.
global:
  scrape_interval: 30s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: divvy # the alert DivvyDown looks for this name
    static_configs:
      - targets: ["127.0.0.1:8423"]
    # Under `serve --private`, give Prometheus a token of its own: `divvy token add prometheus`.
    # authorization:
    #   credentials_file: /etc/prometheus/divvy.token
