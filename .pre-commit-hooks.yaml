- id: warpcheck
  name: warpcheck
  description: Finds races, barrier faults and index overflows in CUDA and Triton kernels
  entry: warpcheck
  language: system
  files: \.(cu|cuh|cu\.cc|h|hpp|inl|py)$
  # warpcheck runs its own workers, and merges findings across the files of one call.
  require_serial: true
