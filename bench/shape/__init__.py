"""Benchmarks of `abreast.shape`."""

SECTIONS = ("cpu", "gpu", "training", "accuracy", "recall")
