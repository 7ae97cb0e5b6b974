# The shortest request goes first, which keeps waits short. So that no wide or long
# one starves, the oldest holds a start time once it has waited a day and a half.
policy:
  order: input
  duration: Runtime
  request_rank: -Runtime
  backfill: {reservations: 1, after: 36h}
