"""sosfilt, lfilter and sosfiltfilt against SciPy in float64."""

import numpy as np
import pytest
import scipy.signal

import abreast as ab
from signal_cases import (
    HARD_FILTERS,
    SOS,
    TAPS,
    A,
    B,
    as_complex,
    assert_close,
    blocks_of,
    each_dtype,
    noise,
    relative_rms,
    widened,
)

# Each function with its coefficients.
FORMS = {
    "sections": ("sosfilt", SOS),
    "polynomials": ("lfilter", B, A),
    "fir": ("lfilter", TAPS, [2.0]),
    "longer numerator": ("lfilter", TAPS, [2.0, -1.0, 0.5]),
    "longer denominator": ("lfilter", [0.5], A),
}
each_form = pytest.mark.parametrize("form", FORMS.values(), ids=list(FORMS))


def ours(form, x, **keywords):
    return getattr(ab.signal, form[0])(*form[1:], x, **keywords)


def theirs(form, x, **keywords):
    return getattr(scipy.signal, form[0])(*form[1:], widened(x), **keywords)


def state_for(form, x, axis=-1):
    shape = list(x.shape)
    if form[0] == "sosfilt":
        shape[axis] = 2
        shape.insert(0, len(form[1]))
    else:
        shape[axis] = max(map(len, form[1:])) - 1
    return noise(shape, widened(x).dtype, seed=3)


def assert_matches_from_a_state(form, x, device, axis=-1, dtype=None):
    zi = state_for(form, x, axis)
    y, zf = ours(form, x, axis=axis, zi=zi, device=device)
    expected_y, expected_zf = theirs(form, x, axis=axis, zi=zi)
    assert_close(y, expected_y, dtype or x.dtype)
    precise = np.finfo(y.dtype).bits == 64
    assert_close(zf, expected_zf, expected_zf.dtype, 1e-10 if precise else 1e-4)


@each_form
@each_dtype
def test_a_first_state_gives_a_final_one(device, form, dtype):
    assert_matches_from_a_state(form, noise((2, 9001), dtype), device)


@each_form
@pytest.mark.parametrize("axis", [0, 1, 2])
def test_the_state_has_scipys_layout(device, form, axis):
    assert_matches_from_a_state(form, noise((5, 21, 3)), device, axis)


@each_form
def test_any_length(device, form):
    for length in [1, 2, 3, 7, 31, 32, 33, 255, 256, 257, 1023, 1025, 4096, 4097, 8192, 16385]:
        x = noise(length, "float32")
        assert_close(ours(form, x, device=device), theirs(form, x), "float32")
        assert_matches_from_a_state(form, x, device)


@each_form
def test_an_empty_signal_keeps_the_state(device, form):
    x = np.zeros((3, 0), "float32")
    assert_close(ours(form, x, device=device), x, "float32")
    zi = state_for(form, x)
    y, zf = ours(form, x, zi=zi, device=device)
    assert y.shape == x.shape
    assert_close(zf, zi, "float64")


@each_form
def test_the_state_lives_with_the_signal(gpu, form):
    x = noise((2, 500))
    zi = state_for(form, x)
    expected = theirs(form, x, zi=zi)
    resident = ours(form, ab.asarray(x, gpu), zi=zi)
    assert {part.device for part in resident} == {ab.asarray(x, gpu).device}
    on_host = ours(form, x, zi=ab.asarray(zi, gpu))
    assert {type(part) for part in on_host} == {np.ndarray}
    for result in (resident, on_host, ours(form, ab.asarray(x, gpu), zi=ab.asarray(zi, gpu))):
        for part, expected_part in zip(result, expected, strict=True):
            assert_close(part, expected_part, "float64")


@each_form
def test_a_state_of_any_type_and_strides_is_left_untouched(device, form):
    x = noise((4, 100))
    for zi in (state_for(form, x).astype("float32")[..., ::-1], state_for(form, x).astype(int)):
        before = zi.copy()
        y, _ = ours(form, x, zi=zi, device=device)
        assert_close(y, theirs(form, x, zi=widened(zi))[0], "float64")
        np.testing.assert_array_equal(zi, before)


@each_form
def test_a_complex_state_makes_the_result_complex(device, form):
    x = noise(100, "float32")
    zi = state_for(form, x) * (1 + 2j)
    assert_close(ours(form, x, zi=zi, device=device)[0], theirs(form, x, zi=zi)[0], "complex64")


def test_one_state_of_lfilter_serves_all_channels(device):
    x, zi = noise((4, 100)), noise((1, 3))
    expected = scipy.signal.lfilter(B, A, x, zi=zi)
    for part, other in zip(
        ab.signal.lfilter(B, A, x, -1, zi, device=device), expected, strict=True
    ):
        assert_close(part, other, "float64")


def test_a_gain_has_an_empty_state(device):
    x = noise(50)
    y, zf = ab.signal.lfilter(3, 2, x, zi=[], device=device)
    assert_close(y, 1.5 * x, "float64")
    assert zf.shape == (0,)


@pytest.mark.parametrize("order", [1, 2, 3, 4, 6, 8, 9, 12, 16, 18, 40])
def test_any_number_of_sections(device, order):
    form = ("sosfilt", scipy.signal.butter(order, 0.4, output="sos"))
    for dtype in ("float32", "float64"):
        x = noise(9001, dtype)
        tolerance = None if order < 40 else np.finfo(dtype).eps * 1e4
        assert_close(ours(form, x, device=device), theirs(form, x), dtype, tolerance)


POLYNOMIALS = {
    "delay": ([0, 0, 0, 1], [1, -0.5]),
    "trailing zeros": ([1, 2, 0, 0], [1, -0.5, 0, 0, 0]),
    "zero numerator": ([0, 0], [1, -0.5]),
    "not normalised": ([2, 1], [-4, 1, 0.5]),
    "integers": ([1, 2], [4, 1]),
    "all-pass": (A[::-1], A),
    "comb": ([1], [1, *[0] * 39, -0.7]),
    "order 10": scipy.signal.butter(10, 0.5),
    "long numerator": (noise(300), [1, -0.9]),
}


@pytest.mark.parametrize("polynomials", POLYNOMIALS.values(), ids=list(POLYNOMIALS))
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_unusual_polynomials(device, polynomials, dtype):
    form, x = ("lfilter", *polynomials), noise(5000, dtype)
    assert_close(ours(form, x, device=device), theirs(form, x), dtype)
    assert_matches_from_a_state(form, x, device)


def shifted(coefficients):
    """Moves a filter's response up in frequency, which makes it complex."""
    coefficients = np.asarray(coefficients)
    powers = np.arange(coefficients.shape[-1])
    return coefficients * np.exp(0.7j * (powers % 3 if coefficients.ndim == 2 else powers))


@each_form
@each_dtype
def test_complex_coefficients(device, form, dtype):
    form = (form[0], *map(shifted, form[1:]))
    x = noise(5000, dtype)
    assert_close(ours(form, x, device=device), theirs(form, x), as_complex(dtype))
    assert_matches_from_a_state(form, x, device, dtype=as_complex(dtype))


@pytest.mark.parametrize("channels", [3, 21])
@pytest.mark.parametrize("axis", [0, 1])
def test_a_filter_for_each_channel(device, channels, axis):
    cutoffs = np.linspace(0.05, 0.8, channels)
    sos = np.array([scipy.signal.butter(3, cutoff, output="sos") for cutoff in cutoffs])
    b, a = np.array([scipy.signal.butter(3, cutoff) for cutoff in cutoffs]).swapaxes(0, 1)
    series = noise((channels, 18_000 // channels), "float32")
    x = np.ascontiguousarray(np.moveaxis(series, 1, axis))
    for name, *each in [("sosfilt", sos), ("sosfiltfilt", sos), ("lfilter", b, a)]:
        expected = [theirs((name, *own), row) for row, *own in zip(series, *each, strict=True)]
        result = ours((name, *each), x, axis=axis, device=device)
        assert_close(result, np.moveaxis(expected, 1, axis), "float32")


def test_filters_broadcast_against_the_channels(device):
    x = noise((2, 200, 3))
    a = np.array([[[1, -0.5]], [[1, 0.8]]])
    b = noise((3, 4))
    zi = noise((2, 3, 3))
    y, zf = ab.signal.lfilter(b, a, x, 1, zi, device=device)
    for i, j in np.ndindex(2, 3):
        expected = scipy.signal.lfilter(b[j], a[i, 0], x[i, :, j], zi=zi[i, :, j])
        assert_close(y[i, :, j], expected[0], "float64")
        assert_close(zf[i, :, j], expected[1], "float64")


def test_coefficients_may_live_on_a_gpu_and_have_any_strides(gpu):
    x = noise(300)
    expected = scipy.signal.sosfilt(SOS, x)
    for sos in (ab.asarray(SOS, gpu), np.asfortranarray(SOS), SOS[::-1].copy()[::-1]):
        assert_close(ab.signal.sosfilt(sos, x, device=gpu), expected, "float64")


def test_coefficients_that_change_in_place_are_read_again(device):
    sos, x = SOS.copy(), noise(3000)
    for cutoff in (0.1, 0.3, 0.1):
        sos[...] = scipy.signal.butter(5, cutoff, output="sos")
        assert_close(
            ab.signal.sosfilt(sos, x, device=device), scipy.signal.sosfilt(sos, x), "float64"
        )


@pytest.mark.parametrize("padtype", ["odd", "even", "constant", None])
@pytest.mark.parametrize("padlen", [None, 0, 1, 199])
def test_sosfiltfilt_pads_as_scipy_does(device, padtype, padlen):
    for dtype in ("float32", "complex128"):
        x = noise((200, 2), dtype) + 3
        expected = scipy.signal.sosfiltfilt(SOS, widened(x), 0, padtype, padlen)
        result = ab.signal.sosfiltfilt(SOS, x, 0, padtype, padlen, device=device)
        assert_close(result, expected, dtype)


def test_sosfiltfilt_of_the_shortest_signal(device):
    x = noise(19)
    expected = scipy.signal.sosfiltfilt(SOS, x)
    assert_close(ab.signal.sosfiltfilt(SOS, x, device=device), expected, "float64")
    with pytest.raises(ValueError, match=r"^sosfiltfilt: .*18"):
        ab.signal.sosfiltfilt(SOS, x[1:], device=device)


each_hard_filter = pytest.mark.parametrize("sos", HARD_FILTERS.values(), ids=list(HARD_FILTERS))
HARD_BOUND = 1e-5


@each_hard_filter
@pytest.mark.parametrize("channels", [1, 16])
def test_hard_filters_are_accurate_in_float32(device, sos, channels):
    length = (60_000 if device == "emulated" else 1_000_000) // channels
    x = noise((channels, length), "float32")
    expected = scipy.signal.sosfilt(sos, widened(x))
    assert relative_rms(ab.signal.sosfilt(sos, x, device=device), expected) <= HARD_BOUND


@each_hard_filter
def test_hard_filters_are_accurate_forwards_and_backwards(device, sos):
    x = noise(40_000, "float32")
    expected = scipy.signal.sosfiltfilt(sos, widened(x))
    assert relative_rms(ab.signal.sosfiltfilt(sos, x, device=device), expected) <= HARD_BOUND


@pytest.mark.parametrize("name", ["mains notch", "DC blocker"])
def test_hard_polynomials_are_accurate_in_float32(device, name):
    b, a = HARD_FILTERS[name].reshape(2, 3)
    x = noise(60_000, "float32")
    expected = scipy.signal.lfilter(b, a, widened(x))
    assert relative_rms(ab.signal.lfilter(b, a, x, device=device), expected) <= HARD_BOUND


@each_hard_filter
@pytest.mark.parametrize("length", [1, 7, 256, 257, 5000])
def test_hard_filters_are_accurate_in_blocks(device, sos, length):
    most_blocks = {"cpu": 5000, "emulated": 10, "cuda": 1000}[device]
    x = noise(min(40_000, length * most_blocks), "float32")
    expected = scipy.signal.sosfilt(sos, widened(x))

    stream = ab.signal.Filter(sos)
    streamed = [stream(block, device=device) for block in blocks_of(x, [length])]
    assert relative_rms(np.concatenate(streamed), expected) <= HARD_BOUND

    state, carried = np.zeros((len(sos), 2)), []
    for block in blocks_of(x, [length]):
        y, state = ab.signal.sosfilt(sos, block, zi=state, device=device)
        carried.append(y)
    assert relative_rms(np.concatenate(carried), expected) <= HARD_BOUND


@each_hard_filter
def test_scipy_can_take_over_a_hard_filters_state_and_hand_it_back(device, sos):
    x = noise(45_000, "float32")
    first, second, third = np.split(x, 3)
    y1, state = ab.signal.sosfilt(sos, first, zi=np.zeros((len(sos), 2)), device=device)
    y2, state = scipy.signal.sosfilt(sos, widened(second), zi=state)
    y3, _ = ab.signal.sosfilt(sos, third, zi=state, device=device)
    expected = scipy.signal.sosfilt(sos, widened(x))
    assert relative_rms(np.concatenate([y1, y2, y3]), expected) <= HARD_BOUND


MARGINAL = {
    "integrator": [1, -1, 0],
    "double integrator": [1, -2, 1],
    "alternating": [1, 1, 0],
    "oscillator": [1, -2 * np.cos(0.1), 1],
    "growing": [1, -1.001, 0],
    "growing oscillation": [1, -2.002 * np.cos(0.1), 1.001**2],
}


@pytest.mark.parametrize("a", MARGINAL.values(), ids=list(MARGINAL))
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_integrators_and_unstable_filters(device, a, dtype):
    x = noise(20_000, dtype)
    expected = scipy.signal.lfilter([1], a, widened(x))
    tolerance = 1e-4 if dtype == "float32" else 1e-8
    assert_close(ab.signal.lfilter([1], a, x, device=device), expected, dtype, tolerance)
    assert_close(ab.signal.sosfilt([1, 0, 0, *a], x, device=device), expected, dtype, tolerance)


def test_an_integrator_of_whole_numbers_is_exact(device):
    x = noise(20_000, "int16")
    np.testing.assert_array_equal(ab.signal.lfilter(1, [1, -1], x, device=device), np.cumsum(x))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_an_exploding_filter_is_quiet_until_it_is_struck(device, dtype):
    x = np.zeros(20_000, dtype)
    x[-50] = 1
    expected = scipy.signal.lfilter([1], [1, -2], widened(x))
    np.testing.assert_allclose(ab.signal.lfilter(1, [1, -2], x, device=device), expected, 1e-6)


def test_an_exploding_filter_overflows_where_scipys_does(device):
    x = np.ones(5000)
    expected = scipy.signal.lfilter([1], [1, -2], x)
    result = ab.signal.lfilter([1], [1, -2], x, device=device)
    finite = np.isfinite(expected)
    np.testing.assert_array_equal(np.isfinite(result), finite)
    np.testing.assert_allclose(result[finite], expected[finite], 1e-12)


def test_a_nan_reaches_neither_the_past_nor_other_channels(device):
    x = noise((3, 20_000), "float32")
    expected = scipy.signal.sosfilt(SOS, widened(x))
    x[1, 12_345] = np.nan
    result = ab.signal.sosfilt(SOS, x, device=device)
    assert np.isnan(result[1, 12_345:]).all()
    result[1, 12_345:] = expected[1, 12_345:] = 0
    assert_close(result, expected, "float32")
