# A training job takes whole GPUs.
timeSlicing: null
rdma:
  enabled: true
