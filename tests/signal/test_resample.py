"""upfirdn, resample_poly and decimate against SciPy in float64."""

import numpy as np
import pytest
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st

import abreast as ab
from image_samples import assert_identical
from signal_cases import DTYPES, TAPS, as_complex, assert_close, each_dtype, noise, widened

MODES = [
    "constant",
    "symmetric",
    "reflect",
    "edge",
    "wrap",
    "smooth",
    "antisymmetric",
    "antireflect",
    "line",
]
RATIOS = [(1, 1), (2, 1), (1, 2), (1, 8), (3, 2), (6, 4), (160, 147), (147, 160), (400, 1333)]


@given(
    length=st.integers(1, 600),
    taps=st.integers(1, 150),
    up=st.integers(1, 20),
    down=st.integers(1, 20),
    dtype=st.sampled_from(DTYPES),
)
def test_upfirdn(device, length, taps, up, down, dtype):
    h, x = noise(taps, seed=1), noise(length, dtype)
    expected = scipy.signal.upfirdn(h, widened(x), up, down)
    assert_close(ab.signal.upfirdn(h, x, up, down, device=device), expected, dtype)


@pytest.mark.parametrize(
    ("taps", "up", "down"),
    [(127, 1, 1), (3001, 1, 1), (5, 100, 1), (5, 1, 1000), (3, 1009, 1013), (4001, 7, 50)],
)
def test_upfirdn_with_extreme_proportions(device, taps, up, down):
    h, x = noise(taps, seed=1), noise(8000 * min(up, down) // up, "float32")
    expected = scipy.signal.upfirdn(h, widened(x), up, down)
    result = ab.signal.upfirdn(h, x, up, down, device=device)
    assert_close(result, expected, "float32")
    assert_identical(result, ab.signal.upfirdn(h, x, up, down, device="cpu"))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("length", [2, 3, 50])
def test_upfirdn_extends_as_scipy_does(device, mode, length):
    for dtype, up, down in [("float32", 1, 1), ("complex128", 3, 2)]:
        x = noise((length, 2), dtype)
        expected = scipy.signal.upfirdn(TAPS, widened(x), up, down, 0, mode, 1.5)
        result = ab.signal.upfirdn(TAPS, x, up, down, 0, mode, 1.5, device=device)
        assert_close(result, expected, dtype)


@each_dtype
def test_complex_taps(device, dtype):
    h, x = noise(21, "complex128", seed=1), noise(500, dtype)
    expected = scipy.signal.upfirdn(h, widened(x), 2, 3)
    assert_close(ab.signal.upfirdn(h, x, 2, 3, device=device), expected, as_complex(dtype))


@pytest.mark.parametrize("axis", [0, 1])
def test_taps_for_each_channel(device, axis):
    h, series = noise((5, 17), seed=1), noise((5, 300), "float32")
    expected = [
        scipy.signal.upfirdn(taps, widened(row), 3, 2) for taps, row in zip(h, series, strict=True)
    ]
    result = ab.signal.upfirdn(h, np.moveaxis(series, 1, axis), 3, 2, axis, device=device)
    assert_close(result, np.moveaxis(expected, 1, axis), "float32")


@pytest.mark.parametrize(("up", "down"), RATIOS)
@each_dtype
def test_resample_poly(device, up, down, dtype):
    x = noise(6001, dtype)
    result = ab.signal.resample_poly(x, up, down, device=device)
    assert_close(result, scipy.signal.resample_poly(widened(x), up, down), dtype)
    assert_identical(result, ab.signal.resample_poly(x, up, down, device="cpu"))


@pytest.mark.parametrize(("up", "down"), RATIOS)
def test_resample_poly_of_tiny_signals(device, up, down):
    for length in (0, 1, 2, 9):
        x = noise((length, 2))
        result = ab.signal.resample_poly(x, up, down, device=device)
        assert_close(result, scipy.signal.resample_poly(x, up, down), "float64")


def test_an_unchanged_rate_gives_a_copy(device):
    x = noise(10)
    result = ab.signal.resample_poly(x, 3, 3, device=device)
    assert_identical(result, x)
    assert not np.shares_memory(result, x)


@pytest.mark.parametrize(("up", "down"), [(44_101, 48_000), (48_000, 44_101), (10_007, 90_001)])
def test_ratios_with_huge_filters_are_interpolated_closely(device, up, down):
    x = noise(1500, "float32")
    expected = scipy.signal.resample_poly(widened(x), up, down)
    for dtype, tolerance in [("float32", 2e-6), ("float64", 2e-11)]:
        result = ab.signal.resample_poly(x.astype(dtype), up, down, device=device)
        assert_close(result, expected, dtype, tolerance)
        assert_identical(result, ab.signal.resample_poly(x.astype(dtype), up, down, device="cpu"))


@pytest.mark.parametrize("padtype", [*MODES, "mean", "median", "maximum", "minimum"])
def test_resample_poly_pads_as_scipy_does(device, padtype):
    for dtype, length in [("float32", 60), ("float64", 61), ("int16", 7)]:
        x = noise((length, 3), dtype) + 5
        expected = scipy.signal.resample_poly(widened(x), 3, 2, padtype=padtype)
        result = ab.signal.resample_poly(x, 3, 2, padtype=padtype, device=device)
        assert_close(result, expected, "float64" if dtype == "int16" else dtype)


def test_resample_poly_pads_with_a_value_or_a_complex_mean(device):
    x = noise(60, "complex128") + 2j
    for keywords in ({"cval": -2.5}, {"padtype": "mean"}):
        expected = scipy.signal.resample_poly(x, 2, 3, **keywords)
        assert_close(ab.signal.resample_poly(x, 2, 3, **keywords, device=device), expected, x.dtype)


@pytest.mark.parametrize(
    "window",
    ["hann", "boxcar", "flattop", ("blackman",), ("kaiser", 8), 3.5, 0, TAPS, TAPS[1:], [1, 2, 1]],
    ids=lambda window: f"{len(window)} taps" if isinstance(window, np.ndarray) else str(window),
)
def test_forms_of_window(device, window):
    x = noise(200)
    for up, down in [(3, 2), (2, 10)]:
        expected = scipy.signal.resample_poly(x, up, down, 0, window)
        result = ab.signal.resample_poly(x, up, down, 0, window, device=device)
        assert_close(result, expected, "float64")


@pytest.mark.parametrize("ftype", ["iir", "fir"])
@pytest.mark.parametrize("zero_phase", [True, False])
@pytest.mark.parametrize(("q", "n"), [(2, None), (13, None), (4, 5), (3, 6), (5, 1)])
def test_decimate(device, ftype, zero_phase, q, n):
    for dtype, length in [("float32", 1000), ("complex128", 301)]:
        x = noise((length, 2), dtype)
        expected = scipy.signal.decimate(widened(x), q, n, ftype, 0, zero_phase)
        result = ab.signal.decimate(x, q, n, ftype, 0, zero_phase, device=device)
        assert_close(result, expected, dtype)


def test_decimate_by_one_still_filters(device):
    x = noise(100)
    assert_close(ab.signal.decimate(x, 1, device=device), scipy.signal.decimate(x, 1), "float64")
