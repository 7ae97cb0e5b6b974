# Two teams with 64 GPUs each. What one leaves idle is lent, and comes back within 12 minutes.
policy:
  groups:
    research: {quotas: {GPUs: 64}, accept_surplus: true}
    infra: {quotas: {GPUs: 64}, accept_surplus: true}
  preemption: {reclaim: true, min_age: 10m, grace: 2m}
  intents_wait: true
  refuse_unknown_groups: true
