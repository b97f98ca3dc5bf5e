"""`Array`, `asarray`, `pinned_empty`, and DLPack in both directions."""

import gc
import pickle
import weakref

import numpy as np
import pytest

import abreast as ab
from image_samples import assert_identical, noise, unaligned

IMAGE = noise((5, 6, 3), "uint16")


class Producer:
    """An array of a library that Abreast does not know."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **request):
        return self.array.__dlpack__(**request)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class LegacyProducer(Producer):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


@pytest.mark.parametrize(
    "dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8", "c8", "c16"]
)
@pytest.mark.parametrize("shape", [(), (0, 3), (7,), (2, 3, 4)])
def test_round_trip(device, shape, dtype):
    source = noise(shape).astype(dtype)
    array = ab.asarray(source, device=device)
    assert (array.shape, array.dtype) == (shape, source.dtype)
    assert array.device.startswith(device)
    assert_identical(array.numpy(), source)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_numbers_keep_both_parts(dtype):
    source = (IMAGE + 1j * IMAGE[::-1]).astype(dtype)[:, ::-2]
    swapped = source.astype(source.dtype.newbyteorder())
    for form in (source, swapped, unaligned(source), Producer(source)):
        assert_identical(np.from_dlpack(ab.asarray(form)), source)
    assert_identical(ab.asarray(source.tolist()), source.astype(complex))
    assert ab.pinned_empty(3, dtype).dtype == dtype


def test_an_array_pickles_with_its_device(device):
    array = ab.asarray(IMAGE * 1j, device)
    loaded = pickle.loads(pickle.dumps(array))
    assert loaded.device == array.device
    assert_identical(loaded, array)


def test_repr():
    assert repr(ab.asarray(IMAGE)) == "abreast.Array(shape=(5, 6, 3), dtype=uint16, device='cpu')"


def test_asarray_copies_others_but_not_its_own(device):
    source = IMAGE.copy()
    array = ab.asarray(source[::-1], device)
    source[...] = 0
    assert_identical(array, IMAGE[::-1])
    assert ab.asarray(array) is array
    assert ab.asarray(array, device) is array
    assert ab.asarray(array, "cpu").device == "cpu"


def test_asarray_takes_lists():
    assert_identical(ab.asarray([[1.5, 2]]), np.array([[1.5, 2]]))


def test_asarray_refuses_other_types():
    with pytest.raises(TypeError, match="asarray: array has type float16; it must be an integer"):
        ab.asarray(np.zeros(3, np.float16))


def test_numpy_shares_host_memory_unless_asked_to_copy():
    array = ab.asarray(IMAGE)
    assert np.shares_memory(array.numpy(), np.asarray(array))
    assert np.shares_memory(array.numpy(), np.from_dlpack(array))
    assert not np.shares_memory(array.numpy(), np.array(array))
    assert_identical(np.asarray(array, np.float32), IMAGE.astype(np.float32))
    with pytest.raises(ValueError, match="needs a copy"):
        array.__array__(np.float32, copy=False)


def test_gpu_data_reaches_the_host_only_as_a_copy(gpu):
    array = ab.asarray(IMAGE, gpu)
    with pytest.raises(ValueError, match="needs a copy"):
        array.__array__(copy=False)
    with pytest.raises(BufferError, match="needs a copy"):
        array.__dlpack__(dl_device=(1, 0), copy=False)

    class OnHost(Producer):
        def __dlpack__(self, **request):
            return self.array.__dlpack__(dl_device=(1, 0))

        def __dlpack_device__(self):
            return 1, 0

    assert_identical(np.from_dlpack(OnHost(array)), IMAGE)


def test_dlpack_gives_the_version_that_was_asked_for():
    array = ab.asarray(IMAGE)
    assert array.__dlpack_device__() == (1, 0)
    assert '"dltensor"' in repr(array.__dlpack__())
    assert '"dltensor"' in repr(array.__dlpack__(max_version=(0, 8)))
    assert '"dltensor_versioned"' in repr(array.__dlpack__(max_version=(1, 3)))
    assert_identical(np.from_dlpack(LegacyProducer(array)), IMAGE)
    assert not np.shares_memory(np.from_dlpack(array, copy=True), array.numpy())
    with pytest.raises(BufferError, match="dl_device"):
        array.__dlpack__(dl_device=(2, 0))


@pytest.mark.parametrize(
    "export", [np.from_dlpack, ab.Array.__dlpack__, lambda a: a.__dlpack__(max_version=(1, 0))]
)
def test_an_export_holds_the_memory_until_it_is_dropped(export):
    gc.collect()
    before = ab.memory_use().in_use
    exported = export(ab.asarray(IMAGE))
    assert ab.memory_use().in_use > before
    del exported
    assert ab.memory_use().in_use == before


@pytest.mark.parametrize("producer", [Producer, LegacyProducer])
def test_an_unknown_producer_gets_an_array(producer):
    result = ab.image.median(producer(IMAGE[::-1, 1:]), 3)
    assert isinstance(result, ab.Array)
    assert_identical(result, ab.image.median(IMAGE[::-1, 1:], 3))

    out = producer(np.zeros_like(IMAGE))
    assert ab.image.median(IMAGE, 3, out=out) is out
    assert_identical(out.array, ab.image.median(IMAGE, 3))


@pytest.mark.parametrize("producer", [Producer, LegacyProducer])
def test_an_unknown_producer_on_a_gpu(cuda, producer):
    result = ab.image.median(producer(ab.asarray(IMAGE, cuda)), 3)
    assert result.__dlpack_device__() == (2, 0)
    assert_identical(result, ab.image.median(IMAGE, 3))


def test_an_unknown_producer_is_checked():
    class OnVulkan(Producer):
        def __dlpack_device__(self):
            return 7, 0

    with pytest.raises(ValueError, match="median: image is on a device of DLPack type 7"):
        ab.image.median(OnVulkan(IMAGE), 3)
    with pytest.raises(TypeError, match="median: image has type float16; it must be uint8"):
        ab.image.median(Producer(np.zeros((3, 3), np.float16)), 3)
    with pytest.raises(ValueError, match="median: out is read-only"):
        ab.image.median(IMAGE, 3, out=Producer(np.broadcast_to(IMAGE, IMAGE.shape)))


def test_results_stay_on_their_stream_and_keep_it_alive(gpu):
    class Stream:
        def __init__(self):
            self.native = pytest.importorskip("cupy").cuda.Stream() if gpu == "cuda" else None

        def __cuda_stream__(self):
            return 0, self.native.ptr if self.native else 64

    stream = Stream()
    alive = weakref.ref(stream)
    result = ab.image.box(ab.image.box(ab.asarray(IMAGE, gpu), 3, stream=stream), 3)
    assert result.stream == stream.__cuda_stream__()[1]
    del stream
    assert alive() is not None
    assert_identical(result, ab.image.box(ab.image.box(IMAGE, 3), 3))
    del result
    assert alive() is None


def test_pinned_arrays_are_inputs_and_outputs(device):
    image, out = (ab.pinned_empty(IMAGE.shape, IMAGE.dtype) for _ in range(2))
    image[...] = IMAGE
    assert_identical(ab.image.box(image, 3, out=out, device=device), ab.image.box(IMAGE, 3))


def test_pinned_empty_checks_its_arguments():
    assert ab.pinned_empty(4, "float32").shape == (4,)
    with pytest.raises(TypeError, match="pinned_empty: dtype"):
        ab.pinned_empty(4, "float16")
    with pytest.raises(TypeError, match="pinned_empty: shape"):
        ab.pinned_empty((4, 1.5), "uint8")
    with pytest.raises(ValueError, match="negative"):
        ab.pinned_empty((4, -1), "uint8")
