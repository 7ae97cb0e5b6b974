# Pack requests for GPUs, and for parts of GPUs, so that little is left that no one can use.
# It is for resources with DivisibleResources = "Cpus GPUs" that list AvailableGPUs.
#
# A request goes where it wastes least. The waste is the sum of two things:
#   - what it would leave of the device that it shares;
#   - the growth in free GPUs that lack 10 free cores each. Set the 10 to what your jobs need.
# The sum is rounded to thousandths, and ties go to the resource with the fewest GPUs left.
policy:
  pre_rank: >-
    -round(1000 * (
      ((other.RequestGPUs ?: 0) > 0 && other.RequestGPUs < 1 ? (BestFitGPUs ?: 1) - other.RequestGPUs : 0)
      + max({0, (GPUs ?: 0) - (other.RequestGPUs ?: 0) - (Cpus - (other.RequestCpus ?: 1)) / 10.0})
      - max({0, (GPUs ?: 0) - Cpus / 10.0})
    ))
  post_rank: -GPUs
