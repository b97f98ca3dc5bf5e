"""Filter design against SciPy, and against what each design promises."""

import numpy as np
import pytest
import scipy.signal
from numpy.testing import assert_allclose
from numpy.typing import ArrayLike, NDArray

import abreast as ab

FAMILIES = {"butter": (), "cheby1": (0.5,), "cheby2": (40,)}
each_family = pytest.mark.parametrize("family", FAMILIES)
ANGLES = np.linspace(0.01, 3.1, 200)


def response(sos: NDArray[np.float64], angles: ArrayLike = ANGLES) -> NDArray[np.complex128]:
    return scipy.signal.freqz_sos(sos, np.atleast_1d(angles))[1]


def designs(family: str, order: int, *rest: object, **keywords: float) -> list[NDArray[np.float64]]:
    return [
        getattr(module, family)(order, *FAMILIES[family], *rest, output="sos", **keywords)
        for module in (ab.signal, scipy.signal)
    ]


@each_family
@pytest.mark.parametrize("btype", ["lowpass", "highpass", "bandpass", "bandstop"])
@pytest.mark.parametrize("edges", [(2400, 7200), (24, 48), (240, 22800), (16800, 21600)])
def test_sections_are_scipys(family: str, btype: str, edges: tuple[int, int]) -> None:
    cutoff = edges if btype.startswith("band") else edges[0]
    for order in (0, 1, 2, 3, 4, 5, 8, 11, 20):
        assert_allclose(*designs(family, order, cutoff, btype, fs=48000), rtol=1e-11, atol=1e-13)


@each_family
@pytest.mark.parametrize("btype", ["bandpass", "bandstop"])
def test_a_band_whose_poles_tie_has_scipys_response(family: str, btype: str) -> None:
    ours, theirs = designs(family, 7, (0.4, 0.6), btype)
    assert_allclose(response(ours), response(theirs), atol=1e-12)


@pytest.mark.parametrize("order", [200, 2048])
def test_a_gain_too_small_for_a_double_is_shared_among_the_sections(order: int) -> None:
    sos = ab.signal.butter(order, 0.001, output="sos")
    assert_allclose(abs(response(sos, [0, 0.001 * np.pi])), [1, 0.5**0.5], rtol=1e-6)


@pytest.mark.parametrize("notch", [(50, 100, 48000), (0.3, 2, 2), (440.5, 0.7, 8000)])
def test_notch(notch: tuple[float, float, float]) -> None:
    assert_allclose(ab.signal.iirnotch(*notch), scipy.signal.iirnotch(*notch), rtol=1e-14)


@pytest.mark.parametrize("numtaps", [1, 3, 31, 1001])
@pytest.mark.parametrize("cutoff", [100, [100, 250], [50, 100, 300], [50, 100, 300, 400]])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"pass_zero": False},
        {"scale": False, "window": "blackman"},
        {"window": ("kaiser", 7.5)},
        {"width": 20},
        {"width": 70},
    ],
)
def test_firwin(numtaps: int, cutoff: ArrayLike, options: dict[str, object]) -> None:
    if numtaps > 1000 and options.get("width"):
        options = {"width": 5}
    taps = ab.signal.firwin(numtaps, cutoff, fs=1000, **options)
    assert_allclose(taps, scipy.signal.firwin(numtaps, cutoff, fs=1000, **options), atol=1e-13)
    assert np.array_equal(taps, taps[::-1])


def test_firwin_of_even_length() -> None:
    assert_allclose(ab.signal.firwin(32, 0.3), scipy.signal.firwin(32, 0.3), atol=1e-15)


@pytest.mark.parametrize("lengths", [(1, 1), (1, 6), (7, 1), (4, 4), (9, 6), (3, 12)])
def test_tf2sos_pairs_as_scipy_does(lengths: tuple[int, int]) -> None:
    random = np.random.default_rng(lengths)
    b, a = map(random.standard_normal, lengths)
    assert_allclose(ab.signal.tf2sos(b, a), scipy.signal.tf2sos(b, a), rtol=1e-11, atol=1e-12)


@pytest.mark.parametrize(
    ("b", "a"),
    [
        ([0, 1], [1]),
        ([0, 0, 0, 1, 2], [2, 1]),
        ([0, 0, -3, 0, 0], [1, -0.5, 0, 0]),
        ([0, 0], [1, 0.5]),
        ([1e-20, 2e-20], [1, 0.5]),
        ([1, 4, 6, 4, 1], np.poly([0.5] * 5)),
        (scipy.signal.firwin(101, 0.25), [1]),
        ([1], np.r_[1, np.zeros(99), -0.9]),
        ([1], np.r_[1, np.random.default_rng(0).normal(0, 0.02, 300)]),
    ],
)
def test_the_product_of_the_sections_is_the_filter(b: ArrayLike, a: ArrayLike) -> None:
    expected = scipy.signal.freqz(b, a, ANGLES)[1]
    assert abs(response(ab.signal.tf2sos(b, a)) - expected).max() <= 1e-10 * abs(expected).max()


def test_sos2tf_keeps_delays() -> None:
    b, a = ab.signal.sos2tf([[0, 1, 2, 1, 0.5, 0], [0, 0, 3, 2, 0, 0]])
    assert (b.tolist(), a.tolist()) == ([0, 0, 0, 3, 6], [2, 1, 0, 0, 0])


@pytest.mark.parametrize("turn", [1, np.exp(0.3j)])
def test_polynomials_and_steady_states(turn: complex) -> None:
    sos = scipy.signal.ellip(5, 1, 50, 0.3, output="sos") * np.tile(turn ** np.arange(3), 2)
    b, a = scipy.signal.sos2tf(sos)
    assert_allclose(ab.signal.sos2tf(sos), (b, a), atol=1e-14)
    assert_allclose(ab.signal.sosfilt_zi(sos), scipy.signal.sosfilt_zi(sos), atol=1e-13)
    for pair in [(b, a), (b[:2], 3 * a), (b, a[:2])]:
        assert_allclose(ab.signal.lfilter_zi(*pair), scipy.signal.lfilter_zi(*pair), atol=1e-11)


@pytest.mark.parametrize(
    ("name", "arguments", "keywords", "message"),
    [
        ("butter", (4, 30000), {"fs": 48000}, "is 30000; .* below 24000"),
        ("butter", (4, 0), {}, "is 0; it must be above 0"),
        ("butter", (4, np.nan), {}, "nan"),
        ("butter", (4, 0.1), {"fs": -1}, "fs is -1"),
        ("butter", (2049, 0.1), {}, "0 to 2048"),
        ("butter", (1025, [0.1, 0.2], "bandpass"), {}, "0 to 1024"),
        ("butter", (4, [0.2, 0.1], "bandpass"), {}, "0.1 after 0.2"),
        ("butter", (4, [0.1, 0.2]), {}, "one edge"),
        ("butter", (4, 0.1, "bandstop"), {}, "two edges"),
        ("butter", (4, 1e-20), {}, "unstable in float64"),
        ("cheby1", (4, 0, 0.1), {}, "rp is 0"),
        ("cheby2", (4, np.inf, 0.1), {}, "rs is inf"),
        ("iirnotch", (50, 0), {"fs": 1000}, "quality is 0"),
        ("iirnotch", (400, 0.5), {"fs": 1000}, "above 0.8"),
        ("iirnotch", (500, 30), {"fs": 1000}, "w0 is 500"),
        ("firwin", (32, 100), {"pass_zero": False, "fs": 1000}, "odd to pass 500"),
        ("firwin", (0, 0.1), {}, "numtaps is 0"),
        ("firwin", (9, []), {}, "empty"),
        ("firwin", (9, 0.1), {"width": -1}, "width is -1"),
        ("firwin", (2, 0.1), {"window": "hann"}, "needs more"),
        ("tf2sos", ([1], [0, 1]), {}, r"a\[0\] is 0"),
        ("tf2sos", ([np.nan], [1]), {}, "b holds nan"),
        ("tf2sos", ([1], np.ones(2050)), {}, "at most 2049"),
        ("tf2sos", ([], [1]), {}, "empty"),
        ("sos2tf", (np.ones((2, 5)),), {}, r"\(2, 5\)"),
        ("sosfilt_zi", ([[1, 0, 0, 1, -1, 0]],), {}, "section 0: .* no steady state"),
        ("lfilter_zi", ([1], [1, -1]), {}, "no steady state"),
    ],
)
def test_refusals(
    name: str, arguments: tuple[object, ...], keywords: dict[str, object], message: str
) -> None:
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        getattr(ab.signal, name)(*arguments, **keywords)
