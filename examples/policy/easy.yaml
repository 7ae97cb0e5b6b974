# EASY backfilling: first come, first served. The first request that does not fit holds
# a start time, and later ones may pass it if they do not delay it.
policy:
  order: input
  duration: Runtime
  backfill: {reservations: 1}
