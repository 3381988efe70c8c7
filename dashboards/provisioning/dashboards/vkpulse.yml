# For /etc/grafana/provisioning/dashboards/.
apiVersion: 1
providers:
  - name: vkpulse
    folder: vkpulse
    type: file
    options:
      # PREFIX/share/vkpulse/grafana
      path: /usr/local/share/vkpulse/grafana
