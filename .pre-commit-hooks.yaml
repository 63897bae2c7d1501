- id: anywarp-check
  name: anywarp check
  description: Find hard-coded warp sizes in CUDA code
  entry: anywarp check
  language: python
  files: \.(cu|cuh|cl)$
  require_serial: true # it is parallel itself, and reports a shared header once
