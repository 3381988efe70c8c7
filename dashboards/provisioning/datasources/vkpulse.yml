# For /etc/grafana/provisioning/datasources/, if Grafana has no Prometheus data source yet.
apiVersion: 1
datasources:
  - name: Prometheus (vkpulse)
    uid: vkpulse-prometheus
    type: prometheus
    access: proxy
    url: http://127.0.0.1:9090
    jsonData:
      # Prometheus' scrape_interval, from which Grafana works out $__rate_interval.
      timeInterval: 15s
