"""Filter, Resampler and Spectrum."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.signal

import abreast as ab
from image_samples import assert_identical
from signal_cases import SOS, TAPS, A, B, assert_close, blocks_of, each_dtype, noise, widened

DESIGNS = {"sections": {"sos": SOS}, "polynomials": {"b": B, "a": A}, "fir": {"b": TAPS, "a": 1}}
each_design = pytest.mark.parametrize("design", DESIGNS.values(), ids=list(DESIGNS))

LENGTHS = [[1], [7], [256], [257], [5000], [3, 0, 1000, 1, 64]]
each_blocking = pytest.mark.parametrize("lengths", LENGTHS, ids=str)

CLONES = {
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda stream: pickle.loads(pickle.dumps(stream)),
}
each_clone = pytest.mark.parametrize("clone", CLONES.values(), ids=list(CLONES))


def at_once(design, x, **keywords):
    function = scipy.signal.sosfilt if "sos" in design else scipy.signal.lfilter
    return function(**design, x=widened(x), **keywords)


def rest(design, channels):
    if "sos" in design:
        return np.zeros((len(SOS), channels, 2))
    return np.zeros((channels, len(design["b"]) - 1))


def length_for(lengths, device):
    if device == "emulated":
        return min(5200, 2 * sum(lengths) + 25)
    return min(12_000, 40 * sum(lengths) + 1)


def resampled(resampler, x, lengths, axis=0, **keywords):
    parts = [resampler(block, **keywords) for block in blocks_of(x, lengths, axis)]
    return np.concatenate([*parts, resampler.flush(**keywords)], axis)


@each_design
@each_blocking
def test_a_filter_joins_blocks_of_any_length(device, design, lengths):
    x = noise((length_for(lengths, device), 2), "float32")
    stream = ab.signal.Filter(**design, axis=0)
    parts = [stream(block, device=device) for block in blocks_of(x, lengths, 0)]
    assert_close(np.concatenate(parts), at_once(design, x, axis=0), "float32")


@each_design
@each_dtype
def test_a_filter_starts_from_zi_and_shows_its_state(device, design, dtype):
    x = noise((3, 600), dtype)
    zi = noise(rest(design, 3).shape, widened(x).dtype, seed=1)
    stream = ab.signal.Filter(**design, zi=zi)
    assert_close(stream.state, zi, zi.dtype)
    parts = [stream(block, device=device) for block in blocks_of(x, [250])]
    y, zf = at_once(design, x, zi=zi)
    assert_close(np.concatenate(parts, -1), y, dtype)
    assert_close(stream.state, zf, zf.dtype, 1e-4 if np.finfo(dtype).bits == 32 else None)


@each_design
def test_a_filter_keeps_its_own_copies(design):
    design = {name: np.array(value, float) for name, value in design.items()}
    x, zi = noise((1, 100)), rest(design, 1) + 1
    expected, _ = at_once(design, x, zi=zi)
    stream = ab.signal.Filter(**design, zi=zi)
    for array in (*design.values(), zi, stream.state):
        array[...] = 0
    assert_close(CLONES["pickle"](stream)(x), expected, "float64")
    assert_close(stream(x), expected, "float64")


@each_design
def test_reset_frees_a_filter_for_other_channels(design):
    stream = ab.signal.Filter(**design)
    assert stream.state is None
    stream(noise((2, 50)))
    stream.reset()
    assert stream.state is None
    x = noise((3, 50))
    assert_close(stream(x), at_once(design, x), "float64")


@each_design
def test_a_refused_block_leaves_a_filter_as_it_was(design):
    x = noise((2, 100))
    stream = ab.signal.Filter(**design)
    stream(x[:, :50])
    with pytest.raises(ValueError, match=r"^Filter: "):
        stream(noise((3, 50)))
    with pytest.raises(ValueError, match=r"^Filter: out"):
        stream(x[:, 50:], out=np.zeros(3))
    assert_close(stream(x[:, 50:]), at_once(design, x)[:, 50:], "float64")


@each_design
def test_a_filter_follows_its_blocks_between_devices_and_works_in_place(gpu, design):
    x = noise(1200, "float32")
    stream = ab.signal.Filter(**design)
    blocks = list(map(ab.asarray, np.split(x, 4), [gpu, gpu, "cpu", gpu]))
    for block in blocks:
        assert stream(block, out=block) is block
    assert_close(np.concatenate(blocks), at_once(design, x), "float32")


def test_a_filter_has_sections_for_each_channel(device):
    sos = np.array([scipy.signal.butter(4, cutoff, output="sos") for cutoff in (0.1, 0.5)])
    x = noise((2, 500))
    stream = CLONES["pickle"](ab.signal.Filter(sos))
    result = np.hstack([stream(block, device=device) for block in blocks_of(x, [150])])
    assert_close(result, list(map(scipy.signal.sosfilt, sos, x)), "float64")


@each_design
@each_clone
def test_a_cloned_filter_goes_on_separately(device, design, clone):
    x = noise((200, 2), "float32")
    stream = clone(ab.signal.Filter(**design, axis=0))
    stream(ab.asarray(x[:120], device))
    for each in (clone(stream), stream):
        assert_close(each(x[120:]), at_once(design, x, axis=0)[120:], "float32")


@pytest.mark.parametrize(("up", "down"), [(1, 1), (160, 147), (1, 8), (4, 2), (44_101, 48_000)])
@each_blocking
def test_a_resampler_gives_the_bits_of_resample_poly(device, up, down, lengths):
    x = noise((length_for(lengths, device), 2), "float32")
    result = resampled(ab.signal.Resampler(up, down), x, lengths, device=device)
    assert_identical(result, ab.signal.resample_poly(x, up, down, device="cpu"))


@pytest.mark.parametrize("dtype", ["float64", "complex64", "complex128", "int16"])
@pytest.mark.parametrize(
    "window", ["hann", ("kaiser", 9), TAPS, [0.5, 0.5]], ids=["hann", "kaiser", "taps", "two taps"]
)
def test_a_resampler_takes_any_type_axis_and_window(device, dtype, window):
    x = noise((2, 200, 2), dtype)
    resampler = CLONES["pickle"](ab.signal.Resampler(2, 7, 1, window))
    result = resampled(resampler, x, [5, 111], 1, device=device)
    assert_identical(result, ab.signal.resample_poly(x, 2, 7, 1, window))


def test_flush_and_reset_start_a_new_signal():
    resampler = ab.signal.Resampler(3, 2)
    assert resampler.flush().size == 0
    for x in (noise((50, 2), "float32"), noise(3), noise((40, 3))):
        assert_identical(resampled(resampler, x, [20]), ab.signal.resample_poly(x, 3, 2))
    resampler(noise((30, 5)))
    resampler.reset()
    assert_identical(resampled(resampler, x, [20]), ab.signal.resample_poly(x, 3, 2))


def test_flush_gives_the_kind_of_the_last_block(device):
    x = noise(200, "float32")
    resampler = ab.signal.Resampler(3, 2)
    parts = [resampler(x[:100]), resampler(ab.asarray(x[100:], device)), resampler.flush()]
    assert parts[2].device == parts[1].device == ab.asarray(x, device).device
    assert isinstance(parts[2], ab.Array)
    assert_identical(np.concatenate(parts), ab.signal.resample_poly(x, 3, 2))
    assert isinstance(resampler.flush(), np.ndarray)


def test_a_refused_block_leaves_a_resampler_as_it_was():
    x = noise((100, 2), "float32")
    resampler = ab.signal.Resampler(3, 2)
    first = resampler(x[:50])
    for wrong in (noise((50, 3), "float32"), noise((50, 2), "complex64")):
        with pytest.raises((ValueError, TypeError), match=r"^Resampler: "):
            resampler(wrong)
    result = np.concatenate([first, resampled(resampler, x[50:], [50])])
    assert_identical(result, ab.signal.resample_poly(x, 3, 2))


@each_clone
def test_a_cloned_resampler_goes_on_separately(device, clone):
    x = noise((2, 300), "complex64")
    resampler = ab.signal.Resampler(5, 3, axis=-1)
    first = resampler(ab.asarray(x[:, :101], device))
    for each in (clone(resampler), resampler):
        result = np.hstack([first, resampled(each, x[:, 101:], [77], -1)])
        assert_identical(result, ab.signal.resample_poly(x, 5, 3, -1))


def in_threads(call, count):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(lambda _: call(), range(count)))


def test_threads_take_turns_at_a_filter():
    integrator, ones = ab.signal.Filter(b=1, a=[1, -1]), np.ones(20_000)
    blocks = sorted(in_threads(lambda: integrator(ones), 100), key=lambda block: block[0])
    np.testing.assert_array_equal(np.concatenate(blocks), np.arange(1, 2_000_001))


def test_threads_take_turns_at_a_resampler():
    resampler, ones = ab.signal.Resampler(3, 7), np.ones(20_000, "float32")
    blocks = [*in_threads(lambda: resampler(ones), 100), resampler.flush()]
    expected = ab.signal.resample_poly(np.tile(ones, 100), 3, 7)
    assert_identical(np.sort(np.concatenate(blocks)), np.sort(expected))


def test_threads_take_turns_at_a_spectrum():
    spectrum, block = ab.signal.Spectrum(nperseg=64), noise(6400)
    in_threads(lambda: spectrum.add(block), 100)
    assert spectrum.segments == 100 * 200 - 1


def test_a_signal_handler_stops_a_filter_but_cannot_use_it(run_python):
    script = """
        import os, signal, threading
        import numpy as np, abreast as ab

        stream = ab.signal.Filter([[0.9, 0, 0, 1, -0.1, 0]] * 300)
        stream(np.ones((1000, 1)))
        before = stream.state
        x = np.broadcast_to(np.float32(1), (1000, 20_000))
        out = np.zeros(x.shape, x.dtype)

        def interrupt_once_started():
            while not out[:, -1].any():
                pass
            os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, lambda *_: stream.reset())
        threading.Thread(target=interrupt_once_started, daemon=True).start()
        try:
            stream(x, out=out, device="cpu")
        except RuntimeError as error:
            print("in use" in str(error), (stream.state == before).all())
    """
    assert run_python(script, ABREAST_THREADS="1") == "True True"


@each_dtype
@pytest.mark.parametrize("lengths", [[7], [256], [5000]], ids=str)
def test_a_spectrum_is_welchs(dtype, lengths):
    x = noise((3001, 2), dtype) + 1
    spectrum = ab.signal.Spectrum(48_000, ("kaiser", 7), 256, axis=0)
    for block in blocks_of(x, lengths, 0):
        spectrum.add(block)
    frequencies, density = scipy.signal.welch(
        widened(x), 48_000, ("kaiser", 7), 256, None, None, False, x.dtype.kind == "f", axis=0
    )
    order = np.argsort(frequencies)
    assert spectrum.segments == 22
    assert_close(spectrum.frequencies(), frequencies[order], "float64")
    assert_close(spectrum.density(), density[order], "float64", 1e-5)


def test_a_spectrum_takes_blocks_from_a_gpu_and_copies_go_on_separately(gpu):
    x = noise(20_000)
    spectrum = ab.signal.Spectrum()
    spectrum.add(ab.asarray(x[:9000], gpu))
    _, expected = scipy.signal.welch(x, nperseg=4096, detrend=False)
    for each in (copy.copy(spectrum), spectrum):
        each.add(x[9000:])
        assert_close(each.density(), expected, "float64", 1e-5)


def test_a_spectrum_of_less_than_a_segment():
    x = noise(100)
    spectrum = ab.signal.Spectrum(nperseg=256)
    spectrum.add(x)
    _, expected = scipy.signal.welch(x, nperseg=100, nfft=256, detrend=False)
    assert spectrum.segments == 0
    assert_close(spectrum.density(), expected, "float64", 1e-5)
