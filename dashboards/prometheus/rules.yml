# Generated from dashboards/generator/rules.py.
groups:
- name: vkpulse
  rules:
  - record: app:vkpulse_frames:rate5m
    expr: (histogram_count(sum by (job, instance, app) (rate(vkpulse_frame_duration_seconds[5m]))) or
      sum by (job, instance, app) (rate(vkpulse_frame_duration_seconds_count[5m])))
  - record: app:vkpulse_frame_duration_seconds:mean1h
    expr: ((histogram_sum(sum by (job, instance, app) (rate(vkpulse_frame_duration_seconds[1h]))) or sum
      by (job, instance, app) (rate(vkpulse_frame_duration_seconds_sum[1h]))) / ((histogram_count(sum
      by (job, instance, app) (rate(vkpulse_frame_duration_seconds[1h]))) or sum by (job, instance, app)
      (rate(vkpulse_frame_duration_seconds_count[1h]))) > 0))
  - record: app:vkpulse_frame_duration_seconds:p50_5m
    expr: ((histogram_quantile(0.5, sum by (job, instance, app) (rate(vkpulse_frame_duration_seconds[5m])))
      or histogram_quantile(0.5, sum by (job, instance, app, le) (rate(vkpulse_frame_duration_seconds_bucket[5m]))))
      >= 0)
  - record: app:vkpulse_frame_duration_seconds:p99_5m
    expr: ((histogram_quantile(0.99, sum by (job, instance, app) (rate(vkpulse_frame_duration_seconds[5m])))
      or histogram_quantile(0.99, sum by (job, instance, app, le) (rate(vkpulse_frame_duration_seconds_bucket[5m]))))
      >= 0)
  - record: app:vkpulse_gpu_busy_seconds:max_rate5m
    expr: max by (job, instance, app) (sum by (job, instance, app, device, queue) (rate(vkpulse_gpu_busy_seconds_total[5m])))
  - record: app:vkpulse_bound_by:code5m
    expr: (((max by (job, instance, app) (sum by (job, instance, app, device, queue) (rate(vkpulse_gpu_busy_seconds_total[5m])))
      > 0) / (sum by (job, instance, app) (sum_over_time(vkpulse_processes[5m])) / on (job, instance)
      group_left () sum by (job, instance) (sum_over_time(up[5m])) > 0) >= 0.8) * 0 + 2) or ((((sum by
      (job, instance, app) (rate(vkpulse_vulkan_wait_seconds_total{call=~"acquire|present"}[5m])) or (max
      by (job, instance, app) (sum by (job, instance, app, device, queue) (rate(vkpulse_gpu_busy_seconds_total[5m])))
      > 0) * 0) + clamp_min((sum by (job, instance, app) (rate(vkpulse_vulkan_wait_seconds_total{call!~"acquire|present"}[5m]))
      or (max by (job, instance, app) (sum by (job, instance, app, device, queue) (rate(vkpulse_gpu_busy_seconds_total[5m])))
      > 0) * 0) - (max by (job, instance, app) (sum by (job, instance, app, device, queue) (rate(vkpulse_gpu_busy_seconds_total[5m])))
      > 0), 0)) / (sum by (job, instance, app) (sum_over_time(vkpulse_processes[5m])) / on (job, instance)
      group_left () sum by (job, instance) (sum_over_time(up[5m])) > 0) >= 0.25 and (sum by (job, instance,
      app) (rate(vkpulse_vulkan_wait_seconds_total{call=~"acquire|present"}[5m])) or (max by (job, instance,
      app) (sum by (job, instance, app, device, queue) (rate(vkpulse_gpu_busy_seconds_total[5m]))) > 0)
      * 0) > 0) * 0 + 3) or ((sum by (job, instance, app) (sum by (job, instance, app, device, queue)
      (rate(vkpulse_gpu_busy_seconds_total[5m]))) / (sum by (job, instance, app) (sum_over_time(vkpulse_processes[5m]))
      / on (job, instance) group_left () sum by (job, instance) (sum_over_time(up[5m])) > 0) >= 0.5 and
      (sum by (job, instance, app) (rate(vkpulse_vulkan_wait_seconds_total{call!~"acquire|present"}[5m]))
      or (max by (job, instance, app) (sum by (job, instance, app, device, queue) (rate(vkpulse_gpu_busy_seconds_total[5m])))
      > 0) * 0) / (sum by (job, instance, app) (sum_over_time(vkpulse_processes[5m])) / on (job, instance)
      group_left () sum by (job, instance) (sum_over_time(up[5m])) > 0) >= 0.4) * 0 + 2) or ((((sum by
      (job, instance, app) (rate(vkpulse_cpu_seconds_total[5m])) > 0) + (sum by (job, instance, app) (rate(vkpulse_vulkan_wait_seconds_total{call!~"acquire|present"}[5m]))
      or (max by (job, instance, app) (sum by (job, instance, app, device, queue) (rate(vkpulse_gpu_busy_seconds_total[5m])))
      > 0) * 0) + (sum by (job, instance, app) (rate(vkpulse_vulkan_wait_seconds_total{call=~"acquire|present"}[5m]))
      or (max by (job, instance, app) (sum by (job, instance, app, device, queue) (rate(vkpulse_gpu_busy_seconds_total[5m])))
      > 0) * 0)) / (sum by (job, instance, app) (sum_over_time(vkpulse_processes[5m])) / on (job, instance)
      group_left () sum by (job, instance) (sum_over_time(up[5m])) > 0) < 0.5 and (max by (job, instance,
      app) (sum by (job, instance, app, device, queue) (rate(vkpulse_gpu_busy_seconds_total[5m]))) > 0))
      * 0 + 4) or (((max by (job, instance, app) (sum by (job, instance, app, device, queue) (rate(vkpulse_gpu_busy_seconds_total[5m])))
      > 0) / (sum by (job, instance, app) (sum_over_time(vkpulse_processes[5m])) / on (job, instance)
      group_left () sum by (job, instance) (sum_over_time(up[5m])) > 0)) * 0 + 1) or (((sum by (job, instance,
      app) (vkpulse_processes) > 0)) * 0 + 0)
  - record: heap:vkpulse_device_memory_bytes:budget_ratio
    expr: sum by (job, instance, app, device, heap) (vkpulse_device_memory_bytes) / (max by (job, instance,
      app, device, heap) (vkpulse_device_memory_budget_bytes) > 0)
  - record: reason:vkpulse_dropped_samples:rate5m
    expr: sum by (job, instance, app, reason) (rate(vkpulse_dropped_samples_total[5m]))
  - alert: VkpulseFrameTimeRegressed
    expr: app:vkpulse_frame_duration_seconds:mean1h / app:vkpulse_frame_duration_seconds:mean1h offset
      1d > 1.2 and app:vkpulse_frames:rate5m > 1
    for: 30m
    labels:
      severity: warning
    annotations:
      summary: Frames are slower than at this time yesterday.
      description: Frames of {{ $labels.app }} on {{ $labels.instance }} take {{ $value | humanizePercentage
        }} of yesterday's time. Compare the two days in the CPU and GPU dashboards.
  - alert: VkpulseStutter
    expr: app:vkpulse_frame_duration_seconds:p99_5m > 3 * app:vkpulse_frame_duration_seconds:p50_5m and
      app:vkpulse_frame_duration_seconds:p99_5m > 0.035 and app:vkpulse_frames:rate5m > 1
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: One frame in a hundred takes three times as long as usual.
      description: The 99th percentile of {{ $labels.app }} on {{ $labels.instance }} is {{ $value | humanizeDuration
        }}. The exporter's live page shows what the slowest frames did.
  - alert: VkpulseDeviceHung
    expr: vkpulse_gpu_oldest_pending_seconds > 30
    for: 1m
    labels:
      severity: critical
    annotations:
      summary: Submitted GPU work is not finishing.
      description: A submit of {{ $labels.app }} on {{ $labels.instance }} has been pending on {{ $labels.device
        }} for {{ $value | humanizeDuration }}.
  - alert: VkpulseDeviceLost
    expr: increase(vkpulse_device_lost_total[10m]) > 0 or ((vkpulse_device_lost_total > 0 unless vkpulse_device_lost_total
      offset 10m) and on (job, instance) up offset 10m == 1)
    labels:
      severity: critical
    annotations:
      summary: A program lost its Vulkan device.
      description: '{{ $labels.app }} on {{ $labels.instance }} lost {{ $labels.device }}. The kernel''s
        log may say why.'
  - alert: VkpulseMemoryNearBudget
    expr: heap:vkpulse_device_memory_bytes:budget_ratio > 0.9
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: Device memory is close to the driver's budget.
      description: '{{ $labels.app }} on {{ $labels.instance }} holds {{ $value | humanizePercentage }}
        of the budget of heap {{ $labels.heap }} on {{ $labels.device }}.'
  - alert: VkpulseAllocationsFailing
    expr: increase(vkpulse_device_allocation_failures_total[10m]) > 0 or ((vkpulse_device_allocation_failures_total
      > 0 unless vkpulse_device_allocation_failures_total offset 10m) and on (job, instance) up offset
      10m == 1)
    labels:
      severity: warning
    annotations:
      summary: Allocations of device memory failed.
      description: '{{ $labels.app }} on {{ $labels.instance }} could not allocate memory on {{ $labels.device
        }}.'
  - alert: VkpulseSamplesDropped
    expr: reason:vkpulse_dropped_samples:rate5m > 0
    for: 15m
    labels:
      severity: info
    annotations:
      summary: vkpulse keeps dropping samples, so totals are too low.
      description: '{{ $labels.app }} on {{ $labels.instance }} loses {{ $value | humanize }} samples
        a second: {{ $labels.reason }}.'
  - alert: VkpulseExporterDown
    expr: up{job="vkpulse"} == 0
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: The vkpulse exporter does not answer.
      description: '{{ $labels.instance }} cannot be scraped, so no other alert can fire for it.'
