# Scrapes PhotoJury and evaluates its alerts. Merge it into your own Prometheus's settings.

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: photojury # alerts.yml looks for this name
    scrape_interval: 30s
    authorization:
      # Holds what `photojury tokens add prometheus --scope read` prints.
      credentials_file: photojury-token
    static_configs:
      - targets: ["127.0.0.1:8750"]
