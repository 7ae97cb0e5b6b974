# kube-scheduler --config scheduler.yaml, beside a "negotiator extender" that has no access to the cluster.
# For one that has, see deploy/kubernetes/config.yaml.
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection:
  kubeconfig: /etc/kubernetes/scheduler.conf
# By default a large cluster is only sampled, and the best node may never be seen.
percentageOfNodesToScore: 100
profiles:
  - schedulerName: default-scheduler
    plugins:
      postFilter:
        # The extender never sees a node that is full. Preemption could evict pods
        # there for one that the node then refuses.
        disabled: [{name: DefaultPreemption}]
extenders:
  - urlPrefix: http://127.0.0.1:7620
    filterVerb: filter
    prioritizeVerb: prioritize
    # One step in rank is then 10,000 points: more than all the default plugins give.
    weight: 1000
    nodeCacheCapable: false
    # While the extender is down, pods wait rather than land where they are refused.
    ignorable: false
    httpTimeout: 30s
