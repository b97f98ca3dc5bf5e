"""Types, axes, strides, places and repeatability, for every operation."""

import numpy as np
import pytest

import abreast as ab
from image_samples import assert_identical, field_of_records, unaligned
from signal_cases import (
    DTYPES,
    FINITE,
    INTEGERS,
    OPERATIONS,
    apply,
    assert_close,
    each_dtype,
    each_operation,
    noise,
    reference,
)


@each_operation
@each_dtype
def test_each_type_is_kept(device, name, dtype):
    x = noise((3, 700), dtype)
    assert_close(apply(name, x, device=device), reference(name, x), dtype)


@each_operation
def test_integers_become_float64(device, name):
    for dtype in INTEGERS:
        x = noise(150, dtype)
        assert_close(apply(name, x, device=device), reference(name, x), "float64")


@each_operation
@pytest.mark.parametrize("axis", [0, 1, -2, 3])
def test_any_axis_is_time(device, name, axis):
    shape = [2, 3, 1, 2]
    shape[axis] = 97
    x = noise(shape, "float32")
    assert_close(apply(name, x, axis, device=device), reference(name, x, axis), "float32")


@each_operation
@pytest.mark.parametrize("channels", [2, 8, 37])
def test_interleaved_channels(device, name, channels):
    x = noise((9000 // channels, channels), "float32")
    assert_close(apply(name, x, 0, device=device), reference(name, x, 0), "float32")


LAYOUTS = {
    "crop": lambda x: x[1:, 3:-2],
    "steps": lambda x: x[::2, ::3],
    "reversed": lambda x: x[::-1, ::-1],
    "column-major": np.asfortranarray,
    "broadcast": lambda x: np.broadcast_to(x[:1], x.shape),
    "unaligned": unaligned,
    "odd strides": field_of_records,
}
each_layout = pytest.mark.parametrize("layout", LAYOUTS)


@each_layout
@pytest.mark.parametrize("dtype", ["float32", "complex128", "int16"])
def test_strides_of_the_signal(device, layout, dtype):
    x = LAYOUTS[layout](noise((3, 151), dtype))
    for name in OPERATIONS:
        result = apply(name, x, device=device)
        assert_close(result, reference(name, x), "float64" if dtype == "int16" else dtype)
        if name in FINITE:
            assert_identical(result, apply(name, x.copy(), device="cpu"))


@each_operation
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_strides_of_out(device, name, dtype):
    x = noise((3, 301), dtype)
    expected = reference(name, x)
    zeros = np.zeros(expected.shape, dtype)
    for layout in ("reversed", "column-major", "unaligned", "odd strides"):
        out = LAYOUTS[layout](zeros.copy())
        assert apply(name, x, out=out, device=device) is out
        assert_close(out, expected, dtype)

    spaced = np.zeros((3, 2 * expected.shape[1] + 1), dtype)
    apply(name, x, out=spaced[:, 1::2], device=device)
    assert_close(spaced[:, 1::2], expected, dtype)
    assert not spaced[:, ::2].any()


@each_operation
@pytest.mark.parametrize("shift", [0, 5, -5])
def test_out_may_overlap_the_signal(device, name, shift):
    memory = noise(32_000, "float32")
    x = memory[5:20_005]
    expected = reference(name, x)
    out = memory[5 + shift :][: len(expected)]
    apply(name, x, out=out, device=device)
    assert_close(out, expected, "float32")


@pytest.mark.parametrize("name", ["sosfilt", "lfilter", "sosfiltfilt", "lfilter fir"])
def test_an_array_on_a_gpu_is_filtered_in_place(gpu, name):
    x = noise((2, 20_000), "float32")
    resident = ab.asarray(x, gpu)
    assert apply(name, resident, out=resident) is resident
    assert_close(resident, reference(name, x), "float32")


@each_operation
def test_an_array_on_a_gpu_stays_there_wherever_it_is_computed(gpu, name):
    x = noise((2, 300), "complex64")
    resident = ab.asarray(x, gpu)
    for device in ("auto", "cpu", gpu):
        result = apply(name, resident, device=device)
        assert result.device == resident.device
        assert_close(result, reference(name, x), "complex64")


@each_operation
def test_no_channels_give_an_empty_result(device, name):
    result = apply(name, np.zeros((2, 0, 50), "float32"), device=device)
    assert (result.shape, result.dtype) == ((2, 0, len(reference(name, noise(50)))), "float32")


@pytest.mark.parametrize("name", FINITE)
def test_devices_give_the_same_bits_without_recursion(gpu, name):
    for dtype in DTYPES:
        x = noise((2, 5003), dtype)
        assert_identical(apply(name, x, device=gpu), apply(name, x, device="cpu"))


@each_operation
@pytest.mark.parametrize("instruction_set", ab.instruction_sets())
@pytest.mark.usefixtures("restore_settings")
def test_each_instruction_set(name, instruction_set):
    signals = [noise(20_011, "float32"), noise((19, 301), "float32"), noise(5003, "complex128")]
    usual = [apply(name, x, device="cpu") for x in signals]
    ab.set_instruction_set(instruction_set)
    for x, expected in zip(signals, usual, strict=True):
        result = apply(name, x, device="cpu")
        assert_close(result, reference(name, x), x.dtype)
        if name in FINITE:
            assert_identical(result, expected)


@each_operation
@pytest.mark.parametrize("shape", [(1_000_003,), (3, 200_001), (300, 2001)], ids=str)
@pytest.mark.usefixtures("restore_settings")
def test_threads_do_not_change_the_bits(name, shape):
    x = noise(shape, "float32")
    ab.set_threads(1)
    alone = apply(name, x, device="cpu")
    for threads in (2, 3, 7):
        ab.set_threads(threads)
        assert_identical(apply(name, x, device="cpu"), alone)


@each_operation
def test_every_run_on_a_gpu_gives_the_same_bits(gpu, name):
    x = ab.asarray(noise(30_011 if gpu == "emulated" else 4_000_037, "float32"), gpu)
    first = apply(name, x)
    for _ in range(1 if gpu == "emulated" else 10):
        assert_identical(apply(name, x), first)


@each_operation
@pytest.mark.parametrize("shape", [(3_000_017,), (70, 40_001)], ids=str)
def test_a_long_host_signal_goes_through_a_gpu(cuda, name, shape):
    x = noise(shape, "float32")
    assert_close(apply(name, x, device=cuda), apply(name, x.astype(float), device="cpu"), "float32")


@each_operation
def test_a_steady_loop_allocates_nothing(device, name):
    x = ab.asarray(noise((2, 3000), "float32"), device)
    out = apply(name, x, device=device)
    apply(name, x, out=out, device=device)
    before = ab.memory_use(device).allocations
    for _ in range(3):
        apply(name, x, out=out, device=device)
    assert ab.memory_use(device).allocations == before
