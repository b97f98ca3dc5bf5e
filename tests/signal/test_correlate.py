"""Convolution and the correlations against SciPy and NumPy in float64."""

import numpy as np
import pytest
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st

import abreast as ab
from image_samples import assert_identical
from signal_cases import DTYPES, assert_close, each_dtype, noise, sliding_pearson, widened

MODES = ["full", "same", "valid"]
each_mode = pytest.mark.parametrize("mode", MODES)
each_method = pytest.mark.parametrize("method", ["direct", "fft"])
each_name = pytest.mark.parametrize("name", ["convolve", "correlate"])


def check(name, in1, in2, mode, method, device):
    result = getattr(ab.signal, name)(in1, in2, mode, method, device=device)
    expected = getattr(scipy.signal, name)(widened(in1), widened(in2), mode)
    assert_close(result, expected, np.result_type(in1, in2))
    return result


@each_name
@each_method
@given(
    lengths=st.tuples(st.integers(1, 300), st.integers(1, 300)),
    dtypes=st.tuples(st.sampled_from(DTYPES), st.sampled_from(DTYPES)),
    mode=st.sampled_from(MODES),
)
def test_series_of_any_lengths_and_types(device, name, method, lengths, dtypes, mode):
    in1, in2 = map(noise, lengths, dtypes, (0, 1))
    check(name, in1, in2, mode, method, device)


@each_name
@each_mode
def test_even_and_odd_lengths_are_centred_as_in_scipy(device, name, mode):
    for first, second in np.ndindex(4, 4):
        check(name, noise(first + 1), noise(second + 1, seed=1), mode, "auto", device)


@each_mode
@pytest.mark.parametrize(
    "lengths",
    [(30_011, 127), (127, 30_011), (30_011, 2049), (9001, 9001), (20_000, 16_385)],
    ids=str,
)
def test_long_series(device, mode, lengths):
    for name, dtype in [("convolve", "float32"), ("correlate", "complex128")]:
        in1, in2 = noise(lengths[0], dtype), noise(lengths[1], dtype, seed=1)
        result = check(name, in1, in2, mode, "auto", device)
        assert_identical(result, getattr(ab.signal, name)(in1, in2, mode, device="cpu"))


@pytest.mark.parametrize("place", ["cpu", "cuda"])
@pytest.mark.parametrize("lengths", [(1_000_003, 70_001), (600_000, 600_000)], ids=str)
def test_very_long_series(request, place, lengths):
    device = request.getfixturevalue("cuda") if place == "cuda" else place
    in1, in2 = noise(lengths[0], "float32"), noise(lengths[1], "float32", seed=1)
    check("correlate", in1, in2, "full", "auto", device)


@each_mode
@each_method
@pytest.mark.parametrize(
    "shapes",
    [
        [(10, 31), (4, 5)],
        [(3, 4), (9, 11)],
        [(7, 9), (1, 3)],
        [(7, 9), (4, 1)],
        [(3, 4, 7), (2, 2, 4)],
        [(3, 1, 4, 5), (2, 1, 2, 3)],
    ],
    ids=str,
)
def test_all_axes_of_arrays(device, mode, method, shapes):
    for name, dtype in [("convolve", "float32"), ("correlate", "complex128")]:
        check(name, noise(shapes[0], dtype), noise(shapes[1], dtype, seed=1), mode, method, device)


@each_name
@each_method
@pytest.mark.parametrize("mode", ["full", "same"])
def test_arrays_of_which_neither_holds_the_other(device, name, method, mode):
    check(name, noise((3, 12)), noise((8, 5), seed=1), mode, method, device)


@each_name
@each_mode
@each_method
def test_one_axis_with_the_others_broadcast(device, name, mode, method):
    function, series = getattr(ab.signal, name), getattr(scipy.signal, name)
    x = noise((2, 90, 3), "complex128")
    for shape in [(11,), (1, 11, 3), (2, 11, 3), (2, 120, 1)]:
        other = noise(shape, "complex128", seed=1)
        result = function(x, other, mode, method, axis=1, device=device)
        for i, j in np.ndindex(2, 3):
            own = other if other.ndim == 1 else other[i % shape[0], :, j % shape[2]]
            assert_close(result[i, :, j], series(x[i, :, j], own, mode), "complex128")


def test_integers_become_float64_and_do_not_wrap(device):
    in1, in2 = noise(300, "uint8"), noise(20, "int8", seed=1)
    result = ab.signal.convolve(in1, in2, method="direct", device=device)
    assert_identical(result, np.convolve(widened(in1), widened(in2)))


def test_two_numbers_multiply():
    assert_identical(ab.signal.convolve(2, 3.5), np.float64(7))
    assert_identical(ab.signal.correlate(2, 3 + 1j), np.complex128(6 - 2j))


@each_method
def test_the_second_array_may_live_anywhere_and_be_the_output(gpu, method):
    in1, in2 = noise(200), noise(200, seed=1)
    expected = scipy.signal.convolve(in1, in2, "same")
    for first, second in [(in1, ab.asarray(in2, gpu)), (ab.asarray(in1, gpu), in2[::-1][::-1])]:
        result = ab.signal.convolve(first, second, "same", method)
        assert type(result) is type(first)
        assert_close(result, expected, "float64")
    for device in ("cpu", gpu):
        out = in2.copy()
        ab.signal.convolve(in1, out, "same", method, out=out, device=device)
        assert_close(out, expected, "float64")


@pytest.mark.parametrize("name", ["fftconvolve", "oaconvolve"])
@pytest.mark.parametrize("axes", [None, 0, [-1], (1, 0)], ids=str)
@each_mode
def test_scipys_other_names(name, axes, mode):
    in1 = noise((9, 30))
    in2 = noise({"0": (4, 30), "[-1]": (1, 7)}.get(str(axes), (4, 7)), seed=1)
    expected = getattr(scipy.signal, name)(in1, in2, mode, axes)
    assert_close(getattr(ab.signal, name)(in1, in2, mode, axes), expected, "float64")


@each_mode
def test_lags_are_those_of_scipys_correlation(mode):
    for first, second in np.ndindex(6, 6):
        in1, in2 = noise(first + 1), noise(second + 1, seed=1)
        lags = ab.signal.correlation_lags(len(in1), len(in2), mode)
        at_lags = np.correlate(in1, in2, "full")[lags + second]
        assert_close(at_lags, scipy.signal.correlate(in1, in2, mode), "float64")


@each_dtype
@pytest.mark.parametrize(("length", "width"), [(9, 9), (500, 3), (9001, 64), (5001, 1100)])
def test_normalized_correlate(device, dtype, length, width):
    x, pattern = noise(length, dtype), noise(width, dtype, seed=1)
    result = ab.signal.normalized_correlate(x, pattern, device=device)
    expected = sliding_pearson(widened(x), widened(pattern))
    assert_close(result, expected, dtype, 1e-4 if np.finfo(dtype).bits == 32 else 1e-10)


def test_a_pattern_is_found_at_any_gain_and_offset(device):
    x, pattern = noise(20_000, "float32") + 1000, noise(300, "float32", seed=1)
    x[4000:4300] = 1000 + 0.5 * pattern
    x[15_000:15_300] = 900 - 20 * pattern
    result = ab.signal.normalized_correlate(x, pattern, device=device)
    assert (result.argmax(), result.argmin()) == (4000, 15_000)
    assert np.abs(result).max() <= 1
    assert_close(result, sliding_pearson(widened(x), widened(pattern)), "float32", 1e-3)


@pytest.mark.parametrize("width", [8, 300])
def test_a_flat_stretch_correlates_with_nothing(device, width):
    x = noise(3000, "float32")
    x[1000:2000] = 0.1
    result = ab.signal.normalized_correlate(x, noise(width, seed=1), device=device)
    assert np.isfinite(result).all()
    assert not result[1000 : 2001 - width].any()


@each_dtype
@pytest.mark.parametrize("shape", [(1, 3), (5, 100), (37, 1001), (70, 33), (2, 9001)], ids=str)
def test_pearson_is_numpys_corrcoef(device, dtype, shape):
    x = noise(shape, dtype) + 3
    result = ab.signal.pearson(x, device=device)
    assert_close(result, np.atleast_2d(np.corrcoef(widened(x))), dtype)
    assert_identical(result, ab.signal.pearson(x, device="cpu"))


@pytest.mark.parametrize("dtype", ["float32", "complex128", "int16"])
def test_pearson_of_two_sets(device, dtype):
    x, y = noise((4, 200), dtype), noise((7, 200), dtype, seed=1)
    expected = np.corrcoef(widened(x), widened(y))[:4, 4:]
    dtype = "float64" if dtype == "int16" else dtype
    assert_close(ab.signal.pearson(x, y, device=device), expected, dtype)
    assert_close(ab.signal.pearson(x.T[::-1], y.T[::-1], 0, device=device), expected, dtype)
    assert_close(ab.signal.pearson(x[0], y, device=device), expected[0], dtype)
    assert_close(ab.signal.pearson(x, y[0], device=device), expected[:, 0], dtype)
    assert_close(ab.signal.pearson(x[0], y[0], device=device), expected[0, 0], dtype)


def test_pearson_is_not_upset_by_an_offset(device):
    x = noise((3, 5000), "float32") + 10_000
    assert_close(ab.signal.pearson(x, device=device), np.corrcoef(widened(x)), "float32")


def test_a_flat_or_broken_series_spoils_only_its_own_coefficients(device):
    x = noise((4, 100))
    x[1], x[2, 50] = 2.0, np.nan
    result = ab.signal.pearson(x, device=device)
    sound = np.ix_([0, 3], [0, 3])
    assert_close(result[sound], np.corrcoef(x[[0, 3]]), "float64")
    assert np.isnan(result).sum() == 12
