# HTCondor's default order: the resource's Rank, then best fit, and only then the
# request's Rank. A missing Rank counts as 0 here.
policy:
  pre_rank: >-
    10000000 * (my.Rank ?: 0) + 1000000 * (RemoteOwner =?= undefined)
    - 100000 * Cpus - Memory
  post_rank: >-
    (RemoteOwner =?= undefined) * ((KFlops ?: 1000) - (SlotID ?: 0) - 1e10 * (Offline =?= true))
  weight: 'SlotWeight ?: Cpus'
