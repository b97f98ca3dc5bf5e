"""What the signal tests share: signals, filters, one call of each operation, and comparisons."""

from functools import partial
from itertools import cycle

import numpy as np
import pytest
import scipy.signal

import abreast as ab

DTYPES = ["float32", "float64", "complex64", "complex128"]
INTEGERS = ["uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64"]
each_dtype = pytest.mark.parametrize("dtype", DTYPES)

SOS = scipy.signal.butter(5, 0.2, output="sos")
B, A = scipy.signal.cheby1(3, 1, 0.3)
TAPS = np.random.default_rng(1).standard_normal(13)

HARD_FILTERS = {
    "narrow Butterworth": scipy.signal.butter(8, 0.001, output="sos"),
    "elliptic band": scipy.signal.ellip(6, 0.5, 80, [0.01, 0.02], "bandpass", output="sos"),
    "mains notch": scipy.signal.tf2sos(*scipy.signal.iirnotch(50, 100, fs=48000)),
    "DC blocker": np.array([[1, -1, 0, 1, -0.9999, 0]]),
}


def along(function):
    """A function of one series, as one of a signal and its axis."""
    return lambda x, axis: np.apply_along_axis(function, axis, x)


def sliding_pearson(x, pattern):
    stretches = np.lib.stride_tricks.sliding_window_view(x, len(pattern))
    stretches = stretches - stretches.mean(axis=-1, keepdims=True)
    pattern = pattern - pattern.mean()
    return stretches @ pattern.conj() / np.linalg.norm(stretches, axis=-1) / np.linalg.norm(pattern)


def both(name, *before, **keywords):
    """Our function and SciPy's, each as a function of the signal."""
    return tuple(
        partial(getattr(module, name), *before, **keywords) for module in (ab.signal, scipy.signal)
    )


def sliding(name, length, method):
    """float32 taps, so that the result has the signal's type."""
    taps = noise(length, "float32", seed=2)
    return (
        partial(getattr(ab.signal, name), in2=taps, method=method),
        along(partial(getattr(scipy.signal, name), in2=taps.astype(float))),
    )


def noise(shape, dtype="float64", seed=0):
    random = np.random.default_rng(seed)
    kind = np.dtype(dtype).kind
    if kind in "iu":
        return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, True)
    real = random.standard_normal(shape)
    return np.asarray(real + 1j * random.standard_normal(shape) if kind == "c" else real, dtype)


# For each name, ours and a reference. Both take a signal of at least 40 samples, and `axis`.
RECURSIVE = {
    "sosfilt": both("sosfilt", SOS),
    "lfilter": both("lfilter", B, A),
    "sosfiltfilt": both("sosfiltfilt", SOS),
    "decimate iir": both("decimate", q=3),
}
FINITE = {
    "lfilter fir": both("lfilter", TAPS, 1),
    "upfirdn": both("upfirdn", TAPS, up=3, down=2),
    "resample_poly": both("resample_poly", up=2, down=3),
    "decimate fir": both("decimate", q=3, ftype="fir"),
    "convolve direct": sliding("convolve", 9, "direct"),
    "correlate fft": sliding("correlate", 33, "fft"),
    "normalized_correlate": (
        partial(ab.signal.normalized_correlate, pattern=TAPS.astype("float32")),
        along(partial(sliding_pearson, pattern=TAPS.astype("float32").astype(float))),
    ),
}
OPERATIONS = RECURSIVE | FINITE
each_operation = pytest.mark.parametrize("name", OPERATIONS)


def apply(name, x, axis=-1, **keywords):
    return OPERATIONS[name][0](x, axis=axis, **keywords)


def reference(name, x, axis=-1):
    return OPERATIONS[name][1](widened(x), axis=axis)


def widened(x):
    x = np.asarray(x)
    return x.astype(np.complex128 if x.dtype.kind == "c" else np.float64)


def as_complex(dtype):
    return np.result_type(dtype, np.complex64)


def blocks_of(x, lengths, axis=-1):
    """`x` cut into blocks, whose lengths repeat."""
    start = 0
    for length in cycle(lengths):
        if start >= x.shape[axis]:
            return
        yield x.swapaxes(axis, 0)[start : start + length].swapaxes(axis, 0)
        start += length


def relative_rms(actual, expected):
    return np.linalg.norm(np.asarray(actual) - expected) / np.linalg.norm(expected)


def assert_close(actual, expected, dtype, tolerance=None):
    """Of this type, and at each sample within a share of the largest."""
    actual = np.asarray(actual)
    assert (actual.shape, actual.dtype) == (np.shape(expected), dtype)
    if tolerance is None:
        tolerance = 1e-5 if np.finfo(dtype).bits == 32 else 1e-11
    assert np.isfinite(expected).all()
    error, peak = (np.max(np.abs(values), initial=0) for values in (actual - expected, expected))
    assert error <= tolerance * peak
