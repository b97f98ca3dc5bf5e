"""Faults that users have reported against other libraries."""

from functools import partial

import numpy as np
import pytest
import scipy.signal

import abreast as ab
from image_samples import assert_identical
from signal_cases import INTEGERS, SOS, assert_close, noise, relative_rms, widened

DEGENERATE = {
    "first order": [0.1, 0.1, 0, 1, -0.8, 0],
    "no poles": [1, 2, 1, 1, 0, 0],
    "gain": [3, 0, 0, 1, 0, 0],
    "delay": [0, 0, 1, 1, 0, 0],
    "repeated pole": [1, 0, 0, 1, -1.5, 0.5625],
    "repeated slow pole": [1e-6, 0, 0, 1, -1.998, 0.998001],
    "repeated negative pole": [1, 1, 0, 1, 1.8, 0.81],
    "barely complex poles": [1, 0, 0, 1, -1.8, 0.81 + 1e-14],
    "barely distinct poles": [1, 0, 0, 1, -1.8, 0.81 - 1e-14],
    "opposite poles": [1, 0, 0, 1, 0, -0.81],
    "cancelled pole": [1, -0.9, 0, 1, -0.9, 0],
}


@pytest.mark.parametrize("section", DEGENERATE.values(), ids=list(DEGENERATE))
@pytest.mark.parametrize("copies", [1, 3])
def test_first_order_and_repeated_poles_give_no_nan(device, section, copies):
    sos, x = np.array([section] * copies), noise(20_000, "float32")
    zi = noise((copies, 2)) * sos[0, :3].max()
    assert_close(
        ab.signal.sosfilt(sos, x, device=device), scipy.signal.sosfilt(sos, widened(x)), "float32"
    )
    y, zf = ab.signal.sosfilt(sos, x, zi=zi, device=device)
    expected_y, expected_zf = scipy.signal.sosfilt(sos, widened(x), zi=zi)
    assert_close(y, expected_y, "float32")
    np.testing.assert_allclose(zf, expected_zf, atol=1e-4 * np.abs(expected_y).max())


def test_a_polynomial_with_a_many_fold_pole(device):
    a, x = np.poly([0.75] * 6), noise(20_000, "float32")
    expected = scipy.signal.lfilter([1], a, widened(x))
    assert_close(ab.signal.lfilter([1], a, x, device=device), expected, "float32")


MALFORMED = {
    "transposed": SOS.T,
    "flat": SOS.ravel(),
    "five columns": SOS[:, :5],
    "no sections": SOS[:0],
    "a0 is not 1": SOS * 2,
    "a0 is 0": [[1, 0, 0, 0, 1, 0]],
    "halves swapped": np.roll(SOS, 3, axis=1),
}


@pytest.mark.parametrize("sos", MALFORMED.values(), ids=list(MALFORMED))
def test_malformed_sections_are_refused(device, sos):
    for name in ("sosfilt", "sosfiltfilt"):
        with pytest.raises(ValueError, match=rf"^{name}: .*sos"):
            getattr(ab.signal, name)(sos, noise(100), device=device)
    with pytest.raises(ValueError, match=r"^Filter: .*sos"):
        ab.signal.Filter(sos)


@pytest.mark.parametrize("q", [13, 100, 1000])
@pytest.mark.parametrize("zero_phase", [True, False])
def test_decimate_is_stable_in_float32(device, q, zero_phase):
    x = noise(40_000, "float32") + 1
    result = ab.signal.decimate(x, q, zero_phase=zero_phase, device=device)
    assert result.dtype == np.float32
    assert relative_rms(result, scipy.signal.decimate(widened(x), q, zero_phase=zero_phase)) <= 1e-5


def fir_calls(taps):
    """Each way to apply taps, as a function of the signal; and its `up` and `down`."""
    return {
        "lfilter": (partial(ab.signal.lfilter, taps, 1), 1, 1),
        "upfirdn": (partial(ab.signal.upfirdn, taps), 1, 1),
        "upfirdn 3/2": (partial(ab.signal.upfirdn, taps, up=3, down=2), 3, 2),
        "upfirdn 1/4": (partial(ab.signal.upfirdn, taps, down=4), 1, 4),
        "direct": (partial(ab.signal.convolve, in2=taps, method="direct"), 1, 1),
        "fft": (partial(ab.signal.convolve, in2=taps, method="fft"), 1, 1),
    }


@pytest.mark.parametrize("way", list(fir_calls([])))
@pytest.mark.parametrize("count", [5, 128, 701])
@pytest.mark.parametrize("poison", [np.nan, np.inf])
def test_a_nan_reaches_just_the_span_of_the_taps(device, way, count, poison):
    call, up, down = fir_calls(noise(count, "float32", seed=1))[way]
    x, places = noise(9000, "float32"), [0, 4321, 8999]
    x[places] = 0
    clean = call(x, device="cpu")
    x[places] = poison
    result = call(x, device=device)
    lags = np.arange(len(result))[:, None] * down - np.multiply(places, up)
    reached = ((lags >= 0) & (lags < count)).any(axis=1)
    np.testing.assert_array_equal(~np.isfinite(result), reached)
    assert_close(result[~reached], clean[~reached], "float32")


@pytest.mark.parametrize(("up", "down"), [(160, 147), (1, 8), (44_101, 48_000)])
def test_a_nan_reaches_just_the_span_of_a_resampling_filter(device, up, down):
    x = noise(3000, "float32")
    x[1500] = np.nan
    result = ab.signal.resample_poly(x, up, down, device=device)
    lags = np.arange(len(result)) * down - 1500 * up
    np.testing.assert_array_equal(np.isnan(result), np.abs(lags) <= 10 * max(up, down))


def test_a_streaming_fir_filter_recovers_from_a_nan(device):
    x = noise(200)
    x[97] = np.nan
    stream = ab.signal.Filter(b=np.ones(8), a=1)
    result = np.concatenate([stream(block, device=device) for block in np.split(x, 4)])
    np.testing.assert_array_equal(np.flatnonzero(np.isnan(result)), np.arange(97, 105))


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers_do_not_resample_to_zeros(device, dtype):
    x = (50 + 40 * np.sin(np.arange(500) / 9)).astype(dtype)
    expected = scipy.signal.resample_poly(widened(x), 3, 2)
    assert_close(ab.signal.resample_poly(x, 3, 2, device=device), expected, "float64")


def test_400_over_1333_leaves_no_gaps_in_a_long_signal(device):
    if device == "emulated":
        pytest.skip("too long for the emulated GPU")
    # Whole periods of the ratio, so that the result repeats too.
    period = noise(1333 * 3, "float32")
    result = ab.signal.resample_poly(np.tile(period, 7000), 400, 1333, device=device)
    periods = result.reshape(7000, 1200)[1:-1]
    expected = scipy.signal.resample_poly(np.tile(widened(period), 3), 400, 1333)[1200:2400]
    assert_close(periods[0], expected, "float32")
    assert (periods == periods[0]).all()


def test_an_awkward_ratio_builds_no_huge_table(run_python):
    # SciPy's filter for this ratio would have 4e10 taps.
    script = """
        import resource
        import numpy as np, abreast as ab
        up, down = 2_000_000_011, 1_999_999_973
        x = np.sin(np.arange(5000) / 10)
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        y = ab.signal.resample_poly(x, up, down, device="cpu")
        grown_kib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
        error = np.abs(y - np.sin(np.arange(len(y)) * down / up / 10))[20:-20].max()
        print(len(y), error < 2e-3, grown_kib < 32 * 1024)
    """
    assert run_python(script) == "5001 True True"


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("shape", [(200_000,), (16, 20_000)], ids=str)
def test_a_decaying_tail_never_holds_denormals(shape, dtype):
    x = np.zeros(shape, dtype)
    x[..., 0] = 1
    tail = np.abs(ab.signal.sosfilt(SOS, x, device="cpu"))
    assert not ((tail > 0) & (tail < np.finfo(dtype).tiny)).any()
    assert tail[..., -1000:].max() < 1e3 * np.finfo(dtype).tiny


def test_flushing_denormals_ends_with_the_call():
    tiny = np.full(100, 1e-40, "float32")
    ab.signal.sosfilt(SOS, tiny, device="cpu")
    assert (tiny * np.float32(2)).view("u4").all()
    assert_identical(ab.signal.upfirdn([1], tiny, device="cpu"), tiny)
