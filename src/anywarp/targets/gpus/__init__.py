"""GPUs as data, and what follows from that data: occupancy, and a model of the warp scheduler."""
