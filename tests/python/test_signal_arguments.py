"""That `ab.signal` is called as `scipy.signal` is."""

import array
import ast
import inspect
import pickle
import sys

import numpy as np
import pytest
import scipy.signal

import abreast as ab
from image_samples import assert_identical
from signal_cases import OPERATIONS, SOS, A, B, apply, assert_close, each_operation, noise

SHARED_NAMES = sorted(
    name for name in vars(ab.signal) if not name.startswith("_") and name in scipy.signal.__all__
)
X = noise(60)


def parameters_of(function):
    """Positional and keyword-only parameters, each as (name, default)."""
    arguments = ast.parse(f"def {function.__doc__.splitlines()[0]}: ...").body[0].args

    def paired(names, defaults):
        values = [ast.literal_eval(default) for default in defaults]
        values[:0] = [inspect.Parameter.empty] * (len(names) - len(values))
        return [(name.arg, value) for name, value in zip(names, values, strict=True)]

    return (
        paired(arguments.args, arguments.defaults),
        paired(arguments.kwonlyargs, arguments.kw_defaults),
    )


@pytest.mark.parametrize("name", SHARED_NAMES)
def test_parameters_have_scipys_names_order_and_defaults(name):
    theirs = inspect.signature(getattr(scipy.signal, name)).parameters.values()
    positional, by_name = parameters_of(getattr(ab.signal, name))
    assert positional == [(p.name, p.default) for p in theirs if p.kind != p.KEYWORD_ONLY]
    # `xp` and `device` choose the array library of SciPy's result.
    assert {
        (p.name, p.default)
        for p in theirs
        if p.kind == p.KEYWORD_ONLY and p.name not in ("xp", "device")
    } <= set(by_name)


@pytest.mark.parametrize(
    ("name", "required"),
    [
        ("sosfilt", [SOS, noise((3, 60))]),
        ("lfilter", [B, A, noise((3, 60))]),
        ("sosfiltfilt", [SOS, noise((3, 60))]),
        ("upfirdn", [B, noise((3, 60))]),
        ("resample_poly", [noise((60, 3)), 2, 3]),
        ("decimate", [noise((3, 60)), 2]),
        ("convolve", [X, B]),
        ("correlate", [X, B]),
        ("fftconvolve", [X, B]),
        ("correlation_lags", [5, 3]),
        ("butter", [3, 0.2]),
        ("cheby1", [3, 1, 0.2]),
        ("cheby2", [3, 40, 0.2]),
        ("iirnotch", [0.2, 30]),
        ("firwin", [11, 0.2]),
    ],
)
def test_the_defaults_in_a_signature_are_the_real_ones(name, required):
    function = getattr(ab.signal, name)
    positional, by_name = parameters_of(function)
    defaults = [default for _, default in positional[len(required) :]]
    assert_identical(function(*required, *defaults, **dict(by_name)), function(*required))
    expected = np.array(getattr(scipy.signal, name)(*required))
    np.testing.assert_allclose(function(*required), expected, atol=1e-11)


class HasArray:
    """Like a series of pandas."""

    def __array__(self, dtype=None, copy=None):
        return X


FORMS = {
    "list": (X.tolist(), "float64"),
    "tuple": (tuple(X), "float64"),
    "complex list": ((X * 1j).tolist(), "complex128"),
    "range": (range(60), "float64"),
    "array.array": (array.array("f", X), "float32"),
    "__array__": (HasArray(), "float64"),
    "bool": (X > 0, "float64"),
    "float16": (X.astype("float16"), "float32"),
    "longdouble": (X.astype("longdouble"), "float64"),
    "clongdouble": (X.astype("clongdouble"), "complex128"),
    "swapped float32": (X.astype(">f4"), "float32"),
    "swapped complex64": ((X * 1j).astype(">c8"), "complex64"),
    "swapped int16": ((X * 100).astype(">i2"), "float64"),
}


@pytest.mark.parametrize(("x", "dtype"), FORMS.values(), ids=list(FORMS))
def test_forms_of_signal(x, dtype):
    for name in OPERATIONS:
        result = apply(name, x)
        assert type(result) is np.ndarray
        assert_identical(result, apply(name, np.asarray(x).astype(dtype)))


@pytest.mark.parametrize("a", [2, 2.0, np.float32(2), np.array(2), [2], (2,), ab.asarray([2])])
def test_forms_of_coefficients(a):
    result = ab.signal.lfilter([True, False, True], a, X)
    assert type(result) is np.ndarray
    assert_close(result, scipy.signal.lfilter([1, 0, 1], 2, X), "float64")


def test_one_section_needs_no_second_axis():
    assert_identical(ab.signal.sosfilt(SOS[0].tolist(), X), ab.signal.sosfilt(SOS[:1], X))


@pytest.mark.parametrize("up", [3.0, np.int8(3), np.float32(3), np.array(3)])
def test_forms_of_factor(up):
    assert_identical(ab.signal.resample_poly(X, up, 2.0), ab.signal.resample_poly(X, 3, 2))


def test_only_a_first_state_makes_a_pair():
    x, zi = ab.asarray(X), np.zeros((3, 2))
    assert isinstance(ab.signal.sosfilt(SOS, x, zi=None), ab.Array)
    assert [type(part) for part in ab.signal.sosfilt(SOS, x, zi=zi)] == [ab.Array] * 2
    out = np.zeros_like(X)
    y, zf = ab.signal.sosfilt(SOS, X, zi=zi, out=out)
    assert y is out
    assert zf.shape == zi.shape


@pytest.mark.parametrize("order", [1, 2, 5])
@pytest.mark.parametrize(
    ("btype", "edges"),
    [
        *((btype, 3000) for btype in ("l", "lp", "LOW", "lowpass", "h", "hp", "high", "highpass")),
        *((btype, [3000, 9000]) for btype in ("bp", "band", "pass", "bandpass")),
        *((btype, np.array([3000, 9000])) for btype in ("bs", "bands", "stop", "bandstop")),
    ],
)
def test_designs_come_as_polynomials_or_sections(order, btype, edges):
    for name, *first in [("butter", order), ("cheby1", order, 1), ("cheby2", order, 40)]:
        ours, theirs = getattr(ab.signal, name), getattr(scipy.signal, name)
        expected = theirs(*first, edges, btype, fs=48_000)
        assert_close(ours(*first, edges, btype, fs=48_000), expected, "float64")
        sos = ours(*first, edges, btype, False, "sos", 48_000)
        assert_close(scipy.signal.sosfilt(sos, X), scipy.signal.lfilter(*expected, X), float, 1e-9)


@pytest.mark.parametrize(
    ("cutoff", "keywords"),
    [
        (0.3, {"pass_zero": False, "scale": False}),
        (0.3, {"pass_zero": "lowpass", "window": ("kaiser", 6)}),
        (0.3, {"pass_zero": "highpass", "window": "hann"}),
        ([0.2, 0.5], {"pass_zero": "bandpass", "width": 0.1}),
        ((200, 500), {"pass_zero": "bandstop", "fs": 8000}),
    ],
)
def test_forms_of_firwin(cutoff, keywords):
    expected = scipy.signal.firwin(31, cutoff, **keywords)
    assert_close(ab.signal.firwin(31, cutoff, **keywords), expected, "float64")


def test_conversions_and_steady_states():
    assert_close(ab.signal.sos2tf(SOS.tolist()), scipy.signal.sos2tf(SOS), "float64")
    assert_close(ab.signal.tf2sos(1, [1, 0.5]), scipy.signal.tf2sos(1, [1, 0.5]), "float64")
    assert_close(ab.signal.sosfilt_zi(SOS), scipy.signal.sosfilt_zi(SOS), "float64")
    assert_close(ab.signal.lfilter_zi(1, A), scipy.signal.lfilter_zi(1, A), "float64")


def test_reordered_sections_have_the_same_response():
    sos = scipy.signal.cheby1(20, 1, 0.25, output="sos")
    responses = [scipy.signal.sosfreqz(each)[1] for each in (ab.signal.reorder_sections(sos), sos)]
    np.testing.assert_allclose(*responses, atol=1e-12)


@pytest.mark.parametrize("name", ["convolve", "correlate"])
@pytest.mark.parametrize("dtype", ["bool", ">i2"])
def test_booleans_and_swapped_integers_give_whole_results(name, dtype):
    flags = noise(3000) > 0
    first, second = flags.astype(dtype), flags[:700].astype(dtype)
    expected = getattr(np, name)(first.astype(float), second.astype(float), "full")
    assert_identical(getattr(ab.signal, name)(first, second, method="fft"), expected)


@pytest.mark.parametrize("name", ["convolve", "fftconvolve", "oaconvolve"])
def test_an_error_names_the_function_that_was_called(name):
    for arguments in [(X, noise((2, 3))), (X, X, "wrap")]:
        with pytest.raises(ValueError, match=f"^{name}: "):
            getattr(ab.signal, name)(*arguments)


def test_a_name_that_only_scipy_has_is_explained():
    with pytest.raises(AttributeError, match=r"'ellip' is not in abreast\.signal.*SciPy"):
        ab.signal.ellip(4, 1, 40, 0.2)


@each_operation
def test_operations_pickle_for_process_pools(name):
    sent = pickle.loads(pickle.dumps(OPERATIONS[name][0]))
    assert_identical(sent(X, axis=-1), apply(name, X))


def test_calls_leave_no_references_behind():
    arrays = (SOS.copy(), X.copy(), np.zeros((3, 2)), X.copy())
    before = [sys.getrefcount(each) for each in arrays]
    for _ in range(10):
        ab.signal.sosfilt(arrays[0], arrays[1], zi=arrays[2], out=arrays[3])
        ab.signal.Filter(arrays[0], zi=arrays[2])(arrays[1], out=arrays[3])
        with pytest.raises(ValueError, match="axis"):
            ab.signal.sosfilt(arrays[0], arrays[1], 9, arrays[2], out=arrays[3])
    assert [sys.getrefcount(each) for each in arrays] == before
