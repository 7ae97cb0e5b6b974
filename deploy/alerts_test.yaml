rule_files: [alerts.yaml]
tests:
  - name: only the group that waits below its quota is named
    interval: 1m
    input_series:
      - {series: 'symmatch_group_used{job="p",group="starved",resource="GPUs"}', values: 0x60}
      - {series: 'symmatch_group_used{job="p",group="full",resource="GPUs"}', values: 64x60}
      - {series: 'symmatch_group_quota{job="p",group="starved",resource="GPUs"}', values: 64x60}
      - {series: 'symmatch_group_quota{job="p",group="full",resource="GPUs"}', values: 64x60}
      - {series: 'symmatch_oldest_wait_seconds{job="p",group="starved"}', values: 0+60x60}
      - {series: 'symmatch_oldest_wait_seconds{job="p",group="full"}', values: 0+60x60}
    alert_rule_test:
      - {eval_time: 35m, alertname: SymmatchGroupWaitsWithinQuota}
      - eval_time: 45m
        alertname: SymmatchGroupWaitsWithinQuota
        exp_alerts:
          - exp_labels: {severity: warning, job: p, group: starved, resource: GPUs}
            exp_annotations: {summary: starved waits with less than half its quota of GPUs.}
  - name: a failover is no outage
    interval: 1m
    input_series:
      - {series: 'symmatch_leader{job="p",instance="a"}', values: 1 1 0 0 0 0 0 0}
      - {series: 'symmatch_leader{job="p",instance="b"}', values: 0 0 0 1 1 0 0 0}
    alert_rule_test:
      - {eval_time: 3m, alertname: SymmatchNoLeader}
      - eval_time: 7m
        alertname: SymmatchNoLeader
        exp_alerts:
          - exp_labels: {severity: critical, job: p}
            exp_annotations: {summary: No server grants claims.}
  - name: a large file that is mostly free wants defragmenting
    interval: 1m
    input_series:
      - {series: 'symmatch_store_used_bytes{job="p"}', values: 10x10}
      - {series: 'symmatch_store_bytes{job="p"}', values: 90x10}
      - {series: 'symmatch_store_quota_bytes{job="p"}', values: 100x10}
    alert_rule_test:
      - {eval_time: 6m, alertname: SymmatchEtcdFilling}
      - eval_time: 6m
        alertname: SymmatchEtcdFileLarge
        exp_alerts:
          - exp_labels: {severity: warning, job: p}
            exp_annotations: {summary: "etcd's file is over 80% of its quota. Run etcdctl defrag --cluster."}
