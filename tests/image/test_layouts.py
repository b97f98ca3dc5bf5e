"""Batches, axis orders, strides and empty images, for every operation."""

import numpy as np
import pytest

import abreast as ab
from image_samples import (
    OPERATIONS,
    assert_identical,
    each_dtype,
    each_operation,
    field_of_records,
    noise,
    parts,
    unaligned,
)


@each_operation
@pytest.mark.parametrize("channels", [1, 3])
def test_a_batch_equals_its_images_one_by_one(device, operation, channels):
    batch = noise((3, 11, 37, channels))
    whole = parts(operation(batch, device=device))
    for index, image in enumerate(batch):
        alone = tuple(np.atleast_3d(part) for part in parts(operation(image, device="cpu")))
        assert_identical(tuple(part[index] for part in whole), alone)


@each_operation
@pytest.mark.parametrize(
    ("shape", "axis"), [((11, 37, 3), 0), ((11, 37, 3), -2), ((2, 11, 37, 3), 1)]
)
def test_channel_axis_moves_the_channels_of_input_and_result(device, operation, shape, axis):
    image = noise(shape)
    moved = np.ascontiguousarray(np.moveaxis(image, -1, axis))
    expected = tuple(
        np.moveaxis(part, -1, axis) if part.ndim == image.ndim else part
        for part in parts(operation(image, device="cpu"))
    )
    assert_identical(operation(moved, channel_axis=axis, device=device), expected)


LAYOUTS = {
    "crop": lambda image: image[2:-1, 3:-2],
    "steps": lambda image: image[::2, ::3],
    "reversed": lambda image: image[::-1, ::-1, ::-1],
    "transposed": lambda image: image.swapaxes(0, 1),
    "column-major": np.asfortranarray,
    "one channel": lambda image: image[..., 1],
    "broadcast": lambda image: np.broadcast_to(image[:1, :, :1], image.shape),
    "unaligned": unaligned,
    "odd strides": field_of_records,
}


@each_dtype
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=list(LAYOUTS))
def test_strides_do_not_change_results(device, layout, dtype):
    image = layout(noise((13, 41, 3), dtype))
    for operation in OPERATIONS.values():
        assert_identical(operation(image, device=device), operation(image.copy(), device="cpu"))


@each_operation
@pytest.mark.parametrize("shape", [(0, 0), (0, 5), (5, 0, 3), (0, 4, 5, 3), (2, 0, 5, 1)])
def test_an_empty_image_gives_an_empty_result(device, operation, shape):
    for part in parts(operation(np.zeros(shape, np.uint8), device=device)):
        assert part.size == 0
        assert part.shape[:2] == shape[:2]


@each_operation
def test_an_array_on_a_gpu_stays_there_wherever_it_is_computed(gpu, operation):
    image = noise((13, 41, 3))
    resident = ab.asarray(image, device=gpu)
    for device in ("auto", "cpu", gpu):
        result = operation(resident, device=device)
        assert {part.device for part in parts(result)} == {resident.device}
        assert_identical(result, operation(image, device="cpu"))


@pytest.mark.parametrize("poison", [np.nan, np.inf])
@pytest.mark.parametrize(
    ("name", "arguments", "reach"),
    [
        ("gaussian", [1.0], 3),
        ("gaussian", [4.0], 12),
        ("box", [3], 1),
        ("box", [21], 10),
        ("median", [3], 1),
        ("median", [9], 4),
        ("convolve", [np.ones((5, 5))], 2),
        ("bilateral", [7, 30, 2], 3),
        ("sobel", [], 1),
    ],
)
def test_nan_spreads_no_further_than_the_window(device, name, arguments, reach, poison):
    operation = getattr(ab.image, name)
    image = noise((60, 150), "float32")
    clean = parts(operation(image, *arguments, device=device))
    image[20, 30] = poison
    outside = np.ones(image.shape, bool)
    outside[20 - reach : 21 + reach, 30 - reach : 31 + reach] = False
    for part, expected in zip(
        parts(operation(image, *arguments, device=device)), clean, strict=True
    ):
        np.testing.assert_allclose(part[outside], expected[outside], rtol=1e-5)
