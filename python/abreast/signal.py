"""Filters, resampling and correlation, with the names, arguments and results of `scipy.signal`.

A signal is a NumPy array, a list or anything with DLPack, of any rank: `axis` is time, and each
place on the other axes is a channel. The result is of the same kind and lives on the same device.
Integers become float64. Coefficients leave the signal's precision alone, and their leading axes
broadcast against the channels.
"""

import typing as _typing

from abreast._native.signal import *  # noqa: F403

# Hidden from type checkers, which would take it to mean that every name exists.
if not _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> _typing.NoReturn:
        raise AttributeError(
            f"'{name}' is not in abreast.signal, which has part of scipy.signal. "
            "Take the rest from SciPy: its designs work with the filters here"
        )
