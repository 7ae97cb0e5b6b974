# kube-scheduler's config for an extender that watches the cluster.
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
leaderElection: {leaderElect: false}
# By default a large cluster is only sampled, and the best node may never be seen.
percentageOfNodesToScore: 100
profiles:
  - schedulerName: symmatch
    pluginConfig:
      # Preemption samples the nodes too, and the extender may refuse the whole sample.
      - name: DefaultPreemption
        args: {minCandidateNodesPercentage: 100}
extenders:
  - urlPrefix: https://extender.symmatch.svc:7620
    enableHTTPS: true
    tlsConfig: {certFile: /tls/tls.crt, keyFile: /tls/tls.key, caFile: /tls/ca.crt}
    filterVerb: filter
    prioritizeVerb: prioritize
    preemptVerb: preempt
    nodeCacheCapable: true
    # One step in rank is then 10,000 points: more than all the default plugins give.
    weight: 1000
    # While the extender is down, pods wait rather than land where they are refused.
    ignorable: false
    httpTimeout: 30s
