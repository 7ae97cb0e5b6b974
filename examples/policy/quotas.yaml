# Two groups share the example pool.
policy:
  groups:
    optics: {quota: 32, accept_surplus: true}
    biology: {fraction: 0.5}
  accounts:
    biology.bo: {factor: 2000}
  limits:
    matlab: 10
  preemption:
    by_priority: RemoteUserPrio > 1.2 * SubmitterUserPrio
    min_age: 1h
    grace: 5m
  drain:
    after: 4h
