# Prometheus in agent mode: it scrapes each machine's `vkpulse serve`, keeps nothing, and writes on
# to a store that speaks remote write, here VictoriaMetrics.
#
#   victoria-metrics -httpListenAddr=127.0.0.1:8428 -storageDataPath=victoria
#   prometheus --enable-feature=agent --config.file=agent.yml --storage.agent.path=agent \
#       --web.listen-address=127.0.0.1:9090
#   curl localhost:8428/api/v1/query -d 'query=sum by (app) (vkpulse_processes)'
global:
  scrape_interval: 15s
  external_labels:
    site: example

scrape_configs:
  - job_name: vkpulse
    static_configs:
      # One exporter a machine. Beyond loopback, add `scheme: https` and `basic_auth`.
      - targets: ["127.0.0.1:10464", "127.0.0.1:10465"]

remote_write:
  - url: http://127.0.0.1:8428/api/v1/write
