"""Linear prediction against its definitions, and the way back through `lfilter`."""

from fractions import Fraction
from typing import Any

import numpy as np
import pytest
import scipy.linalg
import scipy.signal
from numpy.testing import assert_allclose
from numpy.typing import NDArray

import abreast as ab
from signal_cases import DTYPES, noise, relative_rms, widened

each_method = pytest.mark.parametrize("method", ["burg", "autocorrelation"])
Samples = NDArray[Any]


def yule_walker(x: Samples, order: int) -> tuple[Samples, float]:
    lags = np.array([np.vdot(x[: len(x) - lag], x[lag:]) for lag in range(order + 1)]) / len(x)
    a = np.r_[1, np.linalg.solve(scipy.linalg.toeplitz(lags[:-1]), -lags[1:])]
    return a, np.sqrt(np.vdot(lags, a).real)


def burg(x: Samples, order: int) -> tuple[Samples, float]:
    """Without the lattice: the errors of each order come from filtering the frame anew."""
    a, power = np.ones(1), np.mean(abs(x) ** 2)
    for _ in range(order):
        forward = np.convolve(x, a, "valid")[1:]
        backward = np.convolve(x, a[::-1].conj(), "valid")[:-1]
        k = -2 * np.vdot(backward, forward) / np.sum(abs(forward) ** 2 + abs(backward) ** 2)
        a = np.r_[a, 0] + k * np.r_[0, a[::-1].conj()]
        power *= 1 - abs(k) ** 2
    return a, np.sqrt(power)


def coloured(shape: Any, dtype: str = "float64") -> Samples:
    return scipy.signal.lfilter([1], [1, -1.2, 0.8], noise(shape, dtype)).astype(dtype)


def is_exactly_stable(a: Samples) -> bool:
    terms = list(map(Fraction, a))
    while len(terms) > 1:
        k = terms[-1] / terms[0]
        if abs(k) >= 1:
            return False
        terms = [term - k * other for term, other in zip(terms[:-1], terms[:0:-1], strict=True)]
    return True


@each_method
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("length", "order"), [(2, 1), (17, 5), (16, 15), (257, 16), (1000, 70)])
def test_definition(method: str, dtype: str, length: int, order: int) -> None:
    frames = coloured((3, length), dtype)
    a, gain = ab.signal.lpc(frames, order, method=method)
    assert (a.shape, a.dtype) == ((3, order + 1), widened(frames).dtype)
    assert (gain.shape, gain.dtype) == ((3, 1), np.float64)
    for index, frame in enumerate(widened(frames)):
        expected = (burg if method == "burg" else yule_walker)(frame, order)
        assert_allclose(a[index], expected[0], atol=1e-9)
        assert_allclose(gain[index], expected[1], rtol=1e-7)


def test_any_axis_strides_and_type() -> None:
    x = noise((4, 100, 6), "int16")[::-1, :, ::2]
    expected = ab.signal.lpc(np.ascontiguousarray(x.swapaxes(1, 2), float), 7)
    for ours, theirs in zip(ab.signal.lpc(x, 7, axis=1), expected, strict=True):
        assert np.array_equal(ours, theirs)
    assert ab.signal.lpc(np.zeros((0, 9)), 2)[0].shape == (0, 3)


def test_results_live_where_the_frames_do(gpu: str) -> None:
    x = coloured((5, 64))
    a, gain = ab.signal.lpc(ab.asarray(x, device=gpu), 4)
    assert a.device == gain.device == ab.asarray(x, device=gpu).device
    assert np.array_equal(a.numpy(), ab.signal.lpc(x, 4)[0])


def test_out() -> None:
    x = coloured((5, 64))
    out = np.empty((5, 5)).T, np.empty((5, 1))
    assert ab.signal.lpc(x, 4, out=out) is out
    assert all(map(np.array_equal, out, ab.signal.lpc(x, 4)))


@each_method
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.usefixtures("restore_settings")
def test_the_same_bits_everywhere(method: str, dtype: str) -> None:
    x = coloured((40, 333), dtype)
    results = set()
    for instruction_set in ab.instruction_sets():
        ab.set_instruction_set(instruction_set)
        for threads in (1, 3):
            ab.set_threads(threads)
            results.add(np.hstack(ab.signal.lpc(x, 21, method=method)).tobytes())
    assert len(results) == 1


@each_method
def test_silent_and_broken_frames_affect_no_other(method: str) -> None:
    x = coloured((4, 50))
    x[0], x[1, 7], x[2, 49] = 0, np.nan, np.inf
    a, gain = ab.signal.lpc(x, 3, method=method)
    assert (a[0].tolist(), gain[0]) == ([1, 0, 0, 0], 0)
    assert np.isnan(a[1:3, 1:]).all()
    assert np.isnan(gain[1:3]).all()
    assert np.array_equal(a[3], ab.signal.lpc(x[3], 3, method=method)[0])


@each_method
@pytest.mark.parametrize("scale", [2.0**-900, 2.0**900])
def test_the_scale_only_changes_the_gain(method: str, scale: float) -> None:
    x = coloured(100)
    (a, gain), (scaled_a, scaled_gain) = (
        ab.signal.lpc(y, 6, method=method) for y in (x, x * scale)
    )
    assert np.array_equal(a, scaled_a)
    assert scaled_gain == gain * scale


@each_method
@pytest.mark.parametrize("order", [1, 2, 8, 24])
def test_predictable_frames_give_stable_filters(method: str, order: int) -> None:
    t = np.arange(2000.0)
    tones = [np.sin(step * t + 1) for step in (0.001, 0.01, 0.3, np.pi / 2, 3.14)]
    frames = np.array([t**0, (-1) ** t, t, t**3, 0.99**t, sum(tones), *tones])
    a, gain = ab.signal.lpc([*frames, *(frames * np.hanning(2000) ** 2)], order, method=method)
    assert [row for row in range(len(a)) if not is_exactly_stable(a[row])] == []
    assert (gain > 0).all()


def test_burg_finds_a_tone_in_a_short_frame() -> None:
    a, _ = ab.signal.lpc(np.exp(0.7j * np.arange(20)), 4)
    assert_allclose(a, [1, -np.exp(0.7j), 0, 0, 0], atol=1e-9)


@each_method
@pytest.mark.parametrize("order", [12, 64, 300])
def test_the_error_drives_the_filter_back_to_the_frames(method: str, order: int) -> None:
    x = coloured((3, 4000))
    a, gain = ab.signal.lpc(x, order, method=method)
    excitation = ab.signal.lfilter(a / gain, [1], x)
    assert_allclose(excitation.std(axis=-1), 1, rtol=0.05)
    assert relative_rms(ab.signal.lfilter(gain, a, excitation), x) < 1e-9
    assert relative_rms(ab.signal.lfilter(gain, a, excitation.astype("float32")), x) < 1e-5


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"order": 0}, "order is 0; allowed are 1 to 2048"),
        ({"order": 10}, "less than the 10 samples"),
        ({"order": 2, "axis": 1}, "axis is 1"),
        ({"order": 2, "method": "covariance"}, "allowed are burg and autocorrelation"),
    ],
)
def test_refusals(keywords: dict[str, Any], message: str) -> None:
    with pytest.raises(ValueError, match=f"lpc: .*{message}"):
        ab.signal.lpc(np.ones(10), **keywords)
