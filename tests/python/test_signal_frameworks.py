"""Signals and complex numbers from PyTorch, CuPy and JAX."""

from types import SimpleNamespace

import numpy as np
import pytest
import scipy.signal

import abreast as ab
from image_samples import assert_identical
from signal_cases import SOS, TAPS, apply, assert_close, each_operation, noise, reference


def torch_on(place):
    torch = pytest.importorskip("torch")
    if place == "cuda" and not torch.cuda.is_available():
        pytest.skip("this PyTorch cannot use the GPU")
    return SimpleNamespace(
        put=lambda x: torch.tensor(x, device=place),
        get=lambda tensor: tensor.cpu().numpy(),
        take=torch.from_dlpack,
    )


def cupy_on(_place):
    cupy = pytest.importorskip("cupy")
    return SimpleNamespace(put=cupy.asarray, get=cupy.asnumpy, take=cupy.from_dlpack)


def jax_on(place):
    jax = pytest.importorskip("jax")
    try:
        device = jax.devices(place)[0]
    except RuntimeError:
        pytest.skip("this JAX cannot use the GPU")
    return SimpleNamespace(
        put=lambda x: jax.device_put(x, device), get=np.asarray, take=jax.dlpack.from_dlpack
    )


FRAMEWORKS = {"torch": torch_on, "cupy": cupy_on, "jax": jax_on}


@pytest.fixture(params=["torch cpu", "torch cuda", "cupy cuda", "jax cpu", "jax cuda"])
def framework(request):
    name, place = request.param.split()
    if place == "cuda":
        request.getfixturevalue("cuda")
    return FRAMEWORKS[name](place)


def assert_like(result, signal):
    assert (type(result), result.device) == (type(signal), signal.device)


@each_operation
@pytest.mark.parametrize("dtype", ["float32", "complex64"])
def test_a_result_is_of_the_signals_kind(framework, name, dtype):
    x = noise((3, 500), dtype)
    signal = framework.put(x)
    result = apply(name, signal)
    assert_like(result, signal)
    assert_close(framework.get(result), reference(name, x), dtype)


def test_coefficients_do_not_decide_the_kind(framework):
    x, taps = noise(100), TAPS.astype("float32")
    result = ab.signal.upfirdn(framework.put(taps), x)
    assert type(result) is np.ndarray
    assert_identical(result, ab.signal.upfirdn(taps, x))


def test_a_final_state_is_of_the_signals_kind_and_goes_back_in(framework):
    x = noise((2, 300), "float32")
    state, parts = np.zeros((3, 2, 2)), []
    for block in map(framework.put, np.split(x, 3, axis=1)):
        y, state = ab.signal.sosfilt(SOS, block, zi=state)
        assert_like(state, block)
        parts.append(framework.get(y))
    assert_close(np.hstack(parts), scipy.signal.sosfilt(SOS, x.astype(float)), "float32")


def test_streaming_gives_the_kind_of_its_blocks(framework):
    x = noise(300, "float32")
    blocks = list(map(framework.put, np.split(x, 3)))
    stream, resampler = ab.signal.Filter(SOS), ab.signal.Resampler(3, 2)
    filtered = list(map(stream, blocks))
    resampled = [*map(resampler, blocks), resampler.flush()]
    for part in filtered + resampled:
        assert_like(part, blocks[0])
    assert_close(np.hstack(list(map(framework.get, filtered))), reference("sosfilt", x), "float32")
    assert_identical(
        np.hstack(list(map(framework.get, resampled))), ab.signal.resample_poly(x, 3, 2)
    )


@pytest.mark.parametrize(("dtype", "widened"), [("float16", "float32"), ("bool", "float64")])
def test_narrow_types_are_widened(framework, dtype, widened):
    x = np.maximum(noise(100), 0).astype(dtype)
    result = framework.get(ab.signal.upfirdn(TAPS, framework.put(x)))
    # JAX keeps no float64 unless it is asked to.
    assert_close(result.astype(widened), ab.signal.upfirdn(TAPS, x), widened, 1e-6)


def test_complex_arrays_cross_in_both_directions(framework):
    x = noise((3, 5), "complex64")
    array = ab.asarray(framework.put(x))
    assert_identical(array, x)
    assert_identical(framework.get(framework.take(array)), x)


def test_images_refuse_complex_numbers(framework):
    numbers = framework.put(noise((4, 4), "complex64"))
    with pytest.raises(TypeError, match=r"^median: image .*complex64.*uint8"):
        ab.image.median(numbers, 3)
    with pytest.raises(TypeError, match=r"^convolve: kernel has type complex64"):
        ab.image.convolve(np.zeros((4, 4), "float32"), numbers)


@pytest.mark.parametrize("framework", ["torch cpu", "torch cuda"], indirect=True)
def test_a_pending_conjugation_is_applied(framework):
    x = noise(100, "complex128")
    lazy = framework.put(x).conj()
    assert lazy.is_conj()
    assert_identical(ab.asarray(lazy), x.conj())
    assert_identical(
        framework.get(ab.signal.upfirdn(TAPS, lazy)), ab.signal.upfirdn(TAPS, x.conj())
    )
    assert_identical(ab.signal.convolve(x, lazy), ab.signal.convolve(x, x.conj()))
    with pytest.raises(ValueError, match=r"^sosfilt: out .*conjugation"):
        ab.signal.sosfilt(SOS, framework.put(x), out=lazy)


@pytest.mark.parametrize("framework", ["torch cpu", "torch cuda"], indirect=True)
def test_bfloat16_becomes_float32(framework):
    signal = framework.put(noise(100, "float32")).bfloat16()
    expected = ab.signal.upfirdn(TAPS, framework.get(signal.float()))
    assert_identical(framework.get(ab.signal.upfirdn(TAPS, signal)), expected)


@pytest.mark.parametrize("framework", ["torch cuda"], indirect=True)
def test_a_state_follows_its_blocks_from_stream_to_stream(framework):
    torch = pytest.importorskip("torch")
    x = noise(60_000, "float32")
    blocks = list(map(framework.put, np.split(x, 6)))
    streams = [torch.cuda.Stream(), torch.cuda.Stream()]
    stream, resampler = ab.signal.Filter(SOS), ab.signal.Resampler(3, 2)
    # The first round allocates, which waits and so would hide a race.
    for _ in range(2):
        torch.cuda.synchronize()
        stream.reset()
        filtered, resampled = [], []
        for index, block in enumerate(blocks):
            with torch.cuda.stream(streams[index % 2]):
                torch.cuda._sleep(20_000_000 * (index % 2))
                filtered.append(stream(block))
                resampled.append(resampler(block))
        resampled.append(resampler.flush())
        torch.cuda.synchronize()
        assert_close(framework.get(torch.cat(filtered)), reference("sosfilt", x), "float32")
        assert_identical(framework.get(torch.cat(resampled)), ab.signal.resample_poly(x, 3, 2))
