order: fair
duration: Runtime
backfill: {reservations: 3}
post_rank: -GPUs
groups:
  vision: {quotas: {GPUs: 128}, accept_surplus: true}
  speech: {quotas: {GPUs: 96}, accept_surplus: true}
  robotics: {quotas: {GPUs: 32}}
  platform: {quotas: {Cpus: 2400}, accept_surplus: true}
