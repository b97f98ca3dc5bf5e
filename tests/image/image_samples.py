"""Inputs that the tests share: images, and one call of each operation."""

from functools import partial

import numpy as np
import pytest
from hypothesis import strategies as st
from skimage import data

import abreast as ab

DTYPES = ["uint8", "uint16", "float32"]
BORDERS = ["mirror", "reflect", "nearest", "wrap", "constant"]

OPERATIONS = {
    "gaussian": partial(ab.image.gaussian, sigma=1.2),
    "box": partial(ab.image.box, size=(3, 4)),
    "median": partial(ab.image.median, size=5),
    "convolve": partial(ab.image.convolve, kernel=[[0.5, 0.25, -0.125], [0.1, 0.2, 0.075]]),
    "bilateral": partial(ab.image.bilateral, size=5, sigma_color=40, sigma_space=2),
    "sobel": ab.image.sobel,
    "canny": partial(ab.image.canny, low=300, high=600),
    "to_gray": ab.image.to_gray,
}

each_dtype = pytest.mark.parametrize("dtype", DTYPES)
each_border = pytest.mark.parametrize("border", BORDERS)
each_operation = pytest.mark.parametrize("operation", OPERATIONS.values(), ids=list(OPERATIONS))


def noise(shape, dtype="uint8", seed=0):
    """Integers span their type; floats span 0 to 255."""
    random = np.random.default_rng(seed)
    if dtype == "float32":
        return random.random(shape, dtype) * 255
    return random.integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def photograph(name, device):
    """One that scikit-image ships, so needs no download: "camera" is grey, "astronaut" is RGB."""
    image = getattr(data, name)()
    return np.ascontiguousarray(image[100:170, 150:381]) if device == "emulated" else image


@st.composite
def images(draw, dtypes=DTYPES, channels=(0, 1, 2, 3, 4), min_side=1):
    """Noise, wider at times than any vector. 0 channels stands for (H, W)."""
    shape = (draw(st.integers(min_side, 24)), draw(st.integers(min_side, 140)))
    count = draw(st.sampled_from(channels))
    dtype = draw(st.sampled_from(dtypes))
    return noise((*shape, count) if count else shape, dtype, draw(st.integers(0, 1000)))


def borders():
    return st.fixed_dictionaries(
        {"border": st.sampled_from(BORDERS), "border_value": st.sampled_from([0, 7, 255])}
    )


def windows(largest):
    return st.tuples(st.integers(1, largest), st.integers(1, largest))


def unaligned(image):
    memory = np.zeros(image.nbytes + 1, np.uint8)[1:]
    shifted = memory.view(image.dtype).reshape(image.shape)
    shifted[...] = image
    return shifted


def field_of_records(image):
    records = np.zeros(image.shape, [("tag", "u1"), ("value", image.dtype)])
    records["value"] = image
    return records["value"]


def parts(result):
    """The arrays that an operation returned, as a tuple."""
    return result if isinstance(result, tuple) else (result,)


def as_out(arrays):
    """The inverse of `parts`."""
    return arrays[0] if len(arrays) == 1 else tuple(arrays)


def bits_of(array):
    if array.dtype.kind == "c":
        array = np.stack([array.real, array.imag], axis=-1)
    return array.view(f"u{array.itemsize}")


def assert_identical(actual, expected):
    """The same shapes, types and bits."""
    for ours, theirs in zip(parts(actual), parts(expected), strict=True):
        ours, theirs = np.asarray(ours), np.asarray(theirs)
        assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
        np.testing.assert_array_equal(bits_of(ours), bits_of(theirs))
