# Fill each machine before starting on the next, which keeps whole ones free for
# large requests. As a post-rank, it yields to the two ads' own ranks. Make it a
# pre_rank to overrule them.
policy:
  post_rank: -Cpus
