"""Tuned parallel algorithms with one answer on CPU vector units and NVIDIA GPUs."""

import copyreg

from abreast import image, io, shape, signal
from abreast._native import (
    Array,
    DeviceInfo,
    MemoryUse,
    asarray,
    devices,
    instruction_sets,
    memory_use,
    pinned_empty,
    release_memory,
    set_instruction_set,
    set_threads,
    synchronize,
    threads,
    version,
)
from abreast._native.shape import Model as _Model

__version__: str = version()

# The extension's functions and methods pickle as Python's do, so that process pools can send them.
copyreg.pickle(type(version), lambda function: str(function.__name__))
copyreg.pickle(
    type(_Model.find.__get__(object())),
    lambda method: (getattr, (method.__self__, method.__name__)),
)

__all__ = [
    "Array",
    "DeviceInfo",
    "MemoryUse",
    "__version__",
    "asarray",
    "devices",
    "image",
    "instruction_sets",
    "io",
    "memory_use",
    "pinned_empty",
    "release_memory",
    "set_instruction_set",
    "set_threads",
    "shape",
    "signal",
    "synchronize",
    "threads",
]
