# Prometheus alert rules. They take the replicas of one pool to be one job.
groups:
  - name: symmatch
    rules:
      - alert: SymmatchNoLeader
        expr: sum by (job) (symmatch_leader) == 0 or absent(symmatch_leader)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No server grants claims.
      - alert: SymmatchStoreFailing
        expr: symmatch_store_healthy == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot use its store. Run negotiator status."
      - alert: SymmatchEtcdFilling
        expr: symmatch_store_used_bytes / (symmatch_store_quota_bytes > 0) > 0.7
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: etcd uses over 70% of its quota. Withdraw ads, compact sooner, or raise the quota.
      - alert: SymmatchEtcdFileLarge
        expr: symmatch_store_bytes / (symmatch_store_quota_bytes > 0) > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: etcd's file is over 80% of its quota. Run etcdctl defrag --cluster.
      - alert: SymmatchRequestsStarving
        expr: max by (job, group) (symmatch_oldest_wait_seconds) > 4 * 3600
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A request of {{ or $labels.group \"the pool\" }} has waited over four hours. Run negotiator negotiate."
      - alert: SymmatchGroupWaitsWithinQuota
        expr: |
          max by (job, group, resource) (symmatch_group_used / symmatch_group_quota) < 0.5
          and on (job, group) max by (job, group) (symmatch_oldest_wait_seconds) > 1800
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.group }} waits with less than half its quota of {{ $labels.resource }}."
      - alert: SymmatchRequestsCannotRun
        expr: max by (job, reason) (symmatch_waiting_requests{reason=~"no match|too large|set aside"}) > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "Requests wait for the reason \"{{ $labels.reason }}\", which no free room will mend."
      - alert: SymmatchIntentDegraded
        expr: max by (job) (symmatch_intents{state="degraded"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: An intent lacks a member. Run negotiator intent list.
      - alert: SymmatchReloadFailed
        expr: symmatch_config_reload_failed == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} did not take its config file. Its log says why."
      - alert: SymmatchHistoryFailing
        expr: symmatch_history_failing == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot write its history. Its log says why."
