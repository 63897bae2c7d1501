"""Devices, processors and GPUs, as data."""
