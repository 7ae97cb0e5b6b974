# Give each request the machine with the most left, so that claims seldom share one.
policy:
  post_rank: Cpus
