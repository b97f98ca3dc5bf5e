"""Benchmarks of `abreast.signal`."""

SECTIONS = ("cpu", "blocks", "gpu", "crossover", "voices")
