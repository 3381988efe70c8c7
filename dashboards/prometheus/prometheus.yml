# prometheus --config.file=prometheus.yml --enable-feature=native-histograms
#
# The flag brings percentiles within 5%; everything also works without it.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - rules.yml

scrape_configs:
  # The alert VkpulseExporterDown looks for this name.
  - job_name: vkpulse
    static_configs:
      - targets: ["127.0.0.1:10464"]
