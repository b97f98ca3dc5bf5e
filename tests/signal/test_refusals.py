"""What is refused, and that each message names the operation and the argument."""

import numpy as np
import pytest

import abreast as ab
from signal_cases import SOS, TAPS, A, B, apply, each_operation, noise

X = noise((2, 60))
NAN = float("nan")

VALID = {
    "sosfilt": {"sos": SOS, "x": X},
    "lfilter": {"b": B, "a": A, "x": X},
    "sosfiltfilt": {"sos": SOS, "x": X},
    "upfirdn": {"h": TAPS, "x": X},
    "resample_poly": {"x": X, "up": 2, "down": 3},
    "decimate": {"x": X, "q": 2},
    "convolve": {"in1": X, "in2": X[:, :5]},
    "correlate": {"in1": X, "in2": X[:, :5]},
    "fftconvolve": {"in1": X, "in2": X[:, :5]},
    "correlation_lags": {"in1_len": 3, "in2_len": 2},
    "normalized_correlate": {"x": X, "pattern": TAPS},
    "pearson": {"x": X},
    "Filter": {"sos": SOS},
    "Resampler": {"up": 2, "down": 3},
    "Spectrum": {},
    "butter": {"N": 4, "Wn": 0.2},
    "cheby1": {"N": 4, "rp": 1, "Wn": 0.2},
    "firwin": {"numtaps": 11, "cutoff": 0.2},
    "tf2sos": {"b": B, "a": A},
}

WRONG_VALUES = [
    ("sosfilt", "axis", 2),
    ("sosfilt", "axis", -3),
    ("sosfilt", "x", [[1], [1, 2]]),
    ("sosfilt", "x", np.zeros((1,) * 9)),
    ("sosfilt", "zi", np.zeros((3, 2))),
    ("sosfilt", "zi", np.zeros((2, 3, 2))),
    ("sosfilt", "sos", np.stack([SOS] * 3)),
    ("sosfilt", "sos", np.tile(SOS, (400, 1))),
    ("sosfilt", "device", "gpu"),
    ("lfilter", "a", [0, 1]),
    ("lfilter", "a", []),
    ("lfilter", "b", []),
    ("lfilter", "b", np.ones((3, 4))),
    ("lfilter", "zi", np.zeros((2, 4))),
    ("lfilter", "zi", np.zeros(3)),
    ("sosfiltfilt", "padtype", "mirror"),
    ("sosfiltfilt", "padlen", 60),
    ("sosfiltfilt", "padlen", -1),
    ("upfirdn", "h", []),
    ("upfirdn", "h", 1),
    ("upfirdn", "up", 0),
    ("upfirdn", "up", 1.5),
    ("upfirdn", "down", -1),
    ("upfirdn", "down", 2**40),
    ("upfirdn", "mode", "mirror"),
    ("upfirdn", "mode", "mean"),
    ("resample_poly", "up", 0),
    ("resample_poly", "up", NAN),
    ("resample_poly", "up", 1e300),
    ("resample_poly", "down", 10**7 + 1),
    ("resample_poly", "padtype", "odd"),
    ("resample_poly", "window", "kaiser"),
    ("resample_poly", "window", "square"),
    ("resample_poly", "window", ("hann", 2)),
    ("resample_poly", "window", ()),
    ("resample_poly", "window", NAN),
    ("resample_poly", "window", []),
    ("decimate", "q", 0),
    ("decimate", "n", -1),
    ("decimate", "ftype", "cic"),
    ("convolve", "in2", TAPS),
    ("convolve", "mode", "wrap"),
    ("convolve", "method", "fast"),
    ("correlate", "axis", 2),
    ("fftconvolve", "axes", (0, 0)),
    ("fftconvolve", "axes", (0, 2)),
    ("correlation_lags", "in2_len", 0),
    ("normalized_correlate", "pattern", []),
    ("normalized_correlate", "pattern", np.arange(61)),
    ("normalized_correlate", "pattern", X),
    ("pearson", "x", np.zeros((2, 2, 9))),
    ("pearson", "y", X[:, 1:]),
    ("Resampler", "down", 0),
    ("Spectrum", "nperseg", 100),
    ("Spectrum", "fs", 0),
    ("butter", "analog", True),
    ("butter", "output", "zpk"),
    ("butter", "btype", "notch"),
    ("butter", "N", 2.5),
    ("firwin", "pass_zero", "bandpass"),
    ("tf2sos", "pairing", "keep_odd"),
]
WRONG_TYPES = [
    ("sosfilt", "x", None),
    ("sosfilt", "x", "123"),
    ("sosfilt", "x", np.zeros(3, "O")),
    ("sosfilt", "x", np.zeros(3, "M8[s]")),
    ("sosfilt", "sos", None),
    ("sosfilt", "axis", 1.0),
    ("sosfilt", "out", X.tolist()),
    ("sosfilt", "out", X.astype("float32")),
    ("upfirdn", "up", "2"),
    ("upfirdn", "cval", 1j),
    ("resample_poly", "window", (1, 2)),
    ("resample_poly", "window", None),
    ("decimate", "ftype", object()),
    ("cheby1", "rp", None),
    ("butter", "Wn", "0.2"),
]


@pytest.mark.parametrize(
    ("error", "name", "argument", "value"),
    [(ValueError, *case) for case in WRONG_VALUES] + [(TypeError, *case) for case in WRONG_TYPES],
)
def test_a_wrong_argument_is_named(error, name, argument, value):
    with pytest.raises(error, match=rf"^{name}: .*\b{argument}\b") as caught:
        getattr(ab.signal, name)(**VALID[name] | {argument: value})
    assert "\n" not in str(caught.value)


def test_a_number_is_no_signal():
    with pytest.raises(ValueError, match=r"^sosfilt: the signal is a scalar"):
        ab.signal.sosfilt(SOS, 3.0)


def test_arguments_that_exclude_each_other():
    with pytest.raises(ValueError, match=r"^resample_poly: cval is 1; .* padtype"):
        ab.signal.resample_poly(X, 2, 3, padtype="mean", cval=1)
    with pytest.raises(ValueError, match=r"^convolve: .*valid"):
        ab.signal.convolve(X, X.T, "valid")
    for keywords in ({}, {"b": B}, {"a": A}, {"sos": SOS, "b": B, "a": A}):
        with pytest.raises(TypeError, match=r"^Filter: it takes either sos, or both b and a"):
            ab.signal.Filter(**keywords)


@each_operation
def test_an_unsuitable_out_is_left_untouched(name):
    shape = apply(name, X).shape
    for out, error in [(np.ones((2, shape[1] + 1)), ValueError), (np.ones(shape, int), TypeError)]:
        with pytest.raises(error, match=rf"^{name.split()[0]}: out"):
            apply(name, X, out=out)
        assert (out == 1).all()


@each_operation
def test_out_must_live_with_the_signal(gpu, name):
    with pytest.raises(ValueError, match=rf"^{name.split()[0]}: out"):
        apply(name, ab.asarray(X, gpu), out=apply(name, X))


@each_operation
def test_a_missing_device_is_no_silent_fallback(name):
    with pytest.raises(RuntimeError, match="cuda:99"):
        apply(name, X, device="cuda:99")


def test_a_result_too_large_for_any_memory():
    endless = np.broadcast_to(1.0, 2**40)
    with pytest.raises((MemoryError, ValueError), match=r"^upfirdn: "):
        ab.signal.upfirdn(TAPS, endless, up=2**31)
