import hashlib
import json
import struct
import warnings
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
from scipy.io import wavfile

import abreast as ab
from signal_samples import chunk, chunks_of, full_scale, public_folder, wav_bytes, write_sigmf

pytestmark = pytest.mark.filterwarnings("error")

SIGMF_NUMBERS = {"i8": "i1", "u8": "u1"} | {
    f"{kind}{bits}_{order}e": f"{'<' if order == 'l' else '>'}{kind}{bits // 8}"
    for kind, bits in [("i", 16), ("u", 16), ("i", 32), ("u", 32), ("f", 32), ("f", 64)]
    for order in "lb"
}


@pytest.fixture(autouse=True)
def own_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def pcm(noise):
    return noise((1001, 2), np.int16)


def copy_signal(source: Path | str, target: Path | str) -> None:
    ab.io.write_signal(target, ab.io.read_signal(source)[0], like=ab.io.signal_info(source))


def read_with_scipy(path: Path | str) -> tuple[int, np.ndarray]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", wavfile.WavFileWarning)
        rate, stored = wavfile.read(path)
    return rate, stored.reshape(len(stored), -1)


def test_every_public_wav_reads_as_in_scipy_and_survives_a_copy():
    paths = sorted(public_folder("wav").glob("*.wav"))
    assert len(paths) >= 11
    for path in paths:
        rate, stored = read_with_scipy(path)
        samples, fs = ab.io.read_signal(path)
        assert fs == rate
        np.testing.assert_array_equal(samples, full_scale(stored), path.name)
        copy_signal(path, "copy.wav")
        copied = wavfile.read("copy.wav")[1].reshape(stored.shape)
        assert copied.dtype == stored.dtype.newbyteorder("=")
        np.testing.assert_array_equal(copied, stored, path.name)
        assert ab.io.signal_info("copy.wav").sample_format == ab.io.signal_info(path).sample_format


def test_the_public_sigmf_recording_is_copied_unchanged():
    logo = public_folder("sigmf") / "sigmf_logo"
    copy_signal(logo, "copy.sigmf-meta")
    assert Path("copy.sigmf-data").read_bytes() == Path(f"{logo}.sigmf-data").read_bytes()
    original = json.loads(Path(f"{logo}.sigmf-meta").read_text())
    assert json.loads(Path("copy.sigmf-meta").read_text()) == original


@pytest.mark.parametrize("dtype", ["u1", "i2", "i4", "f4", "f8"])
@pytest.mark.parametrize("shape", [(0, 1), (7, 1), (400_001, 3)])
def test_wav_agrees_with_scipy_both_ways(noise, dtype, shape):
    stored = noise(shape, dtype)
    wavfile.write("scipy.wav", 22050, stored)
    samples, fs = ab.io.read_signal("scipy.wav")
    assert (fs, samples.dtype) == (22050, np.float64 if dtype in ("i4", "f8") else np.float32)
    np.testing.assert_array_equal(samples, full_scale(stored))
    for source in (stored, samples):
        ab.io.write_signal("ours.wav", source, fs, sample_format=stored.dtype.name)
        assert chunks_of(Path("ours.wav"))[b"data"] == stored.tobytes()
        assert wavfile.read("ours.wav")[1].dtype == stored.dtype


@pytest.mark.parametrize("bits", [8, 16, 24])
@pytest.mark.parametrize("frames", [0, 1, 10_000])
def test_flac_is_lossless(noise, bits, frames):
    samples = (noise((frames, 3), np.int32) >> (32 - bits)) / 2.0 ** (bits - 1)
    ab.io.write_signal("a.flac", samples, 96000, sample_format=f"int{bits}")
    np.testing.assert_array_equal(ab.io.read_signal("a.flac")[0], samples)
    # The encoder's own hash is of the integers, in as few little-endian bytes as hold them.
    integers = (samples * 2 ** (bits - 1)).astype("<i4").reshape(-1, 1).view(np.uint8)
    assert (
        Path("a.flac").read_bytes()[26:42] == hashlib.md5(integers[:, : bits // 8].copy()).digest()
    )


def test_mu_law_is_decoded():
    fmt = struct.pack("<HHIIHHH", 7, 1, 8000, 8000, 1, 8, 0)
    body = b"WAVE" + chunk(b"fmt ", fmt) + chunk(b"data", bytes([0xFF, 0x80, 0x00, 0xF0]))
    Path("phone.wav").write_bytes(chunk(b"RIFF", body))
    assert (ab.io.read_signal("phone.wav")[0][:, 0] * 32768).tolist() == [0, 32124, -32124, 120]


@pytest.mark.parametrize("kind", "rc")
@pytest.mark.parametrize("number", SIGMF_NUMBERS)
def test_every_sigmf_datatype(noise, kind, number):
    dtype = np.dtype(SIGMF_NUMBERS[number])
    stored = noise((50, 3, 2 if kind == "c" else 1), dtype.newbyteorder("=")).astype(dtype)
    write_sigmf(Path("a"), stored, kind + number, {"core:num_channels": 3})
    expected = full_scale(stored) @ ([1, 1j] if kind == "c" else [1])
    for name in ("a", "a.sigmf-meta", "a.sigmf-data"):
        samples, fs = ab.io.read_signal(name)
        np.testing.assert_array_equal(samples, expected)
        assert fs is None
    copy_signal("a", "b.sigmf-data")
    written = ab.io.signal_info("b").sigmf["global"]
    assert written["core:datatype"] == kind + number.replace("_be", "_le")
    data = stored.astype(dtype.newbyteorder("<")).tobytes()
    assert Path("b.sigmf-data").read_bytes() == data
    assert written["core:sha512"] == hashlib.sha512(data).hexdigest()


def test_sigmf_data_may_be_another_programs_file(pcm):
    Path("x.dat").write_bytes(b"head" + pcm[:600].tobytes() + b"ab" + pcm[600:].tobytes() + b"end")
    captures = [
        {"core:sample_start": 0, "core:header_bytes": 4},
        {"core:sample_start": 600, "core:header_bytes": 2},
    ]
    fields = {"core:dataset": "x.dat", "core:trailing_bytes": 3, "core:sha512": None}
    write_sigmf(Path("a"), pcm[:0], "ci16_le", fields, captures=captures)
    copy_signal("a", "b.sigmf-meta")
    assert Path("b.sigmf-data").read_bytes() == pcm.tobytes()
    for name in "ab":
        part = ab.io.read_signal(name, start=590, frames=20)[0]
        np.testing.assert_array_equal(part[:, 0], full_scale(pcm[590:610]) @ [1, 1j])


@pytest.mark.parametrize(
    ("name", "raw", "dtype"),
    [
        ("a.cu8", None, "u1"),
        ("a.CS8", None, "i1"),
        ("a.cs16", None, "i2"),
        ("a.cfile", None, "f4"),
        ("a.cf64", None, "f8"),
        ("a.bin", "cs16", "i2"),
        ("capture", "ci16_be", ">i2"),
    ],
)
def test_raw_iq(noise, name, raw, dtype):
    stored = noise((99, 2), dtype.lstrip(">")).astype(dtype)
    stored.tofile(name)
    samples, fs = ab.io.read_signal(name, raw=raw, fs=2.4e6)
    assert fs == 2.4e6
    np.testing.assert_array_equal(samples[:, 0], full_scale(stored) @ [1, 1j])
    if raw is None:
        ab.io.write_signal("copy" + name, samples)
        assert Path("copy" + name).read_bytes() == stored.tobytes()


@pytest.mark.parametrize("dtype", ["<f4", ">f8", "<c8", ">c8", ">c16", ">i2", "u1", "<i8"])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("axis", [0, 1])
def test_npy_keeps_its_values_and_layout(noise, dtype, order, axis):
    values = noise((300, 3)) + (1j * noise((300, 3)) if "c" in dtype else 0)
    array = np.asarray(values.T if axis else values, dtype, order=order)
    np.save("a.npy", array)
    samples, _ = ab.io.read_signal("a.npy", axis=axis)
    np.testing.assert_array_equal(samples, values)
    np.testing.assert_array_equal(ab.io.read_signal("a.npy", axis=axis, start=290)[0], values[290:])
    ab.io.write_signal("b.npy", samples, like=ab.io.signal_info("a.npy", axis=axis))
    native = array.astype(array.dtype.newbyteorder("="))
    np.testing.assert_array_equal(np.load("b.npy"), native, strict=True)
    np.testing.assert_array_equal(ab.io.read_image("a.npy"), native, strict=True)


def test_only_npy_holds_a_complex_image():
    image = np.arange(6).reshape(2, 3) * np.complex64(1 + 2j)
    ab.io.write_image("a.npy", image)
    np.testing.assert_array_equal(np.load("a.npy"), image)
    for name in ("a.tif", "a.png"):
        with pytest.raises(TypeError, match=r"cannot hold complex\d+ values; use \.npy$"):
            ab.io.write_image(name, image)


@pytest.mark.parametrize("precision", [np.float32, np.float64])
@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4"])
def test_integers_are_rounded_saturated_and_counted(noise, precision, dtype):
    limits = np.iinfo(dtype)
    half = 2.0 ** (limits.bits - 1)
    ties = np.array([0.5, 1.5, -0.5, half - 1, half - 0.5, -half - 0.5, -half - 1]) / half
    samples = np.concatenate([noise(200_000, "f8") / 150, ties, [np.inf, -np.inf, 1e30, -3e3]])
    samples = samples.astype(precision)
    exact = np.rint(samples.astype(np.float64) * half) + (limits.min + half)
    expected = exact.clip(limits.min, limits.max)
    count = np.count_nonzero(exact != expected)
    with pytest.warns(UserWarning, match=f"{count} samples were clipped"):
        assert ab.io.write_signal("a.npy", samples, sample_format=limits.dtype.name) == count
    np.testing.assert_array_equal(np.load("a.npy"), expected.astype(dtype), strict=True)


def test_default_integers_mean_themselves():
    ab.io.write_signal("a.wav", [0, 1000, -32768], 8000, sample_format="int16")
    assert wavfile.read("a.wav")[1].tolist() == [0, 1000, -32768]


@pytest.mark.parametrize("sample_format", ["int16", "int24", "int32"])
def test_fractions_of_full_scale_go_into_npy_as_floats(sample_format):
    ab.io.write_signal("a.wav", [0.5, -0.25], 8000, sample_format=sample_format)
    samples, _ = ab.io.read_signal("a.wav")
    with pytest.warns(UserWarning, match=r"cannot hold the sample rate"):
        ab.io.write_signal("a.npy", samples, like=ab.io.signal_info("a.wav"))
    np.testing.assert_array_equal(np.load("a.npy"), samples[:, 0], strict=True)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "uint16", "int32"])
@pytest.mark.parametrize("sample_format", ["uint8", "int16", "int24", "float32"])
def test_counts_keep_their_level_in_a_file_with_full_scale(dtype, sample_format):
    levels = np.array([-1, -0.25, 0, 0.5])
    limits = np.iinfo(dtype)
    np.save("a.npy", (limits.min + (levels + 1) * 2.0 ** (limits.bits - 1)).astype(dtype))
    counts, like = ab.io.read_signal("a.npy")[0], ab.io.signal_info("a.npy")
    ab.io.write_signal("a.wav", counts, 8000, sample_format=sample_format, like=like)
    np.testing.assert_array_equal(ab.io.read_signal("a.wav")[0][:, 0], levels)


def test_default_integers_as_floats_are_written_aloud():
    with pytest.warns(UserWarning, match="int64 samples have no full scale"):
        ab.io.write_signal("a.wav", [0, 1000], 8000, sample_format="float32")
    assert wavfile.read("a.wav")[1].tolist() == [0, 1000]


def test_any_strides_and_device(noise, device):
    samples = noise((3, 500), np.float32).T[::-2]
    ab.io.write_signal(
        "a.wav", samples if device == "cpu" else ab.asarray(samples, device=device), 8
    )
    np.testing.assert_array_equal(wavfile.read("a.wav")[1], samples)


def test_wav_metadata_follows_a_change_of_rate(pcm):
    def metadata(scale: float) -> dict[bytes, bytes]:
        start, end = int(200 * scale), int(600 * scale)
        return {
            b"bext": b"take 3".ljust(338, b"\0") + struct.pack("<QH254x", int(6e9 * scale), 1),
            b"cue ": struct.pack("<III4sIII", 1, 7, start, b"data", 0, 0, start),
            b"smpl": struct.pack("<8xI16xI4x8xII8x", round(125000 / scale), 1, start, end - 1),
            b"adtl": b"adtl" + chunk(b"ltxt", struct.pack("<II12x", 7, end - start)),
            b"INFO": b"INFO" + chunk(b"IENG", b"Jos\xe9\0") + chunk(b"INAM", "Ça\0".encode()),
        }

    chunks = b"".join(
        chunk(b"LIST" if name == data[:4] else name, data) for name, data in metadata(1).items()
    )
    Path("a.wav").write_bytes(wav_bytes(pcm, chunks, chunk(b"iXML", b"<x/> "), mask=0x30))
    info = ab.io.signal_info("a.wav")
    assert info.tags["title"] == "Ça"
    copy_signal("a.wav", "same.wav")
    assert chunks_of(Path("a.wav")).items() <= chunks_of(Path("same.wav")).items()

    with pytest.warns(UserWarning, match="not carried over: the iXML chunk"):
        ab.io.write_signal("b.wav", np.zeros((1502, 2)), like=info.resampled(3, 2))
    written = chunks_of(Path("b.wav"))
    assert metadata(1.5).items() <= written.items()
    assert struct.unpack_from("<4xI12xI", written[b"fmt "]) == (12000, 0x30)

    with pytest.warns(UserWarning, match="speakers' places, the tag IENG, the broadcast data"):
        copy_signal("a.wav", "c.flac")
    assert ab.io.signal_info("c.flac").tags == {"title": "Ça"}


def test_text_that_flac_forbids_is_left_out_aloud(pcm):
    tags = chunk(b"LIST", b"INFO" + chunk(b"IART", b"Jos\xe9\0"))
    Path("a.wav").write_bytes(wav_bytes(pcm, after=tags))
    with pytest.warns(UserWarning, match="cannot hold the tag artist"):
        copy_signal("a.wav", "a.flac")


def test_sigmf_positions_follow_a_change_of_rate(pcm):
    write_sigmf(
        Path("a"),
        pcm,
        "ci16_le",
        {"core:sample_rate": 1e6, "core:offset": 3000, "my:key": [1, {"é": 0.1}]},
        captures=[{"core:sample_start": 3000, "core:global_index": 9000, "core:frequency": 9e8}],
        annotations=[{"core:sample_start": 3100, "core:sample_count": 10, "core:label": "x"}],
    )
    info = ab.io.signal_info("a").resampled(1, 3)
    assert (info.frames, info.center_frequency) == (334, 9e8)
    ab.io.write_signal("a.sigmf-meta", np.zeros(334, complex), like=info)
    document = json.loads(Path("a.sigmf-meta").read_text())
    assert document["global"]["core:sample_rate"] == 1e6 / 3
    assert document["global"]["core:offset"] == 1000
    assert document["global"]["my:key"] == [1, {"é": 0.1}]
    assert document["captures"] == [
        {"core:sample_start": 1000, "core:global_index": 3000, "core:frequency": 9e8}
    ]
    assert document["annotations"] == [
        {"core:sample_start": 1033, "core:sample_count": 4, "core:label": "x"}
    ]


@pytest.mark.parametrize(
    ("name", "dtype", "note", "sample_format"),
    [
        ("a.flac", np.float32, "cannot hold float32; the samples are rounded to int24", "int24"),
        ("a.wav", np.int8, "cannot hold int8; the samples are stored as uint8", "uint8"),
        ("a.wav", np.complex64, "I and Q are a channel each", "float32"),
        ("a.npy", np.int16, r"cannot hold the sample rate \(8000 Hz\)", "int16"),
    ],
)
def test_what_a_file_cannot_hold_is_said(name, dtype, note, sample_format):
    with pytest.warns(UserWarning, match=note):
        ab.io.write_signal(name, np.zeros(9, dtype), 8000)
    assert ab.io.signal_info(name).sample_format == sample_format


@pytest.mark.parametrize("size", [0, 0xFFFFFFFF, 0x7FFFF000, 0x80000000])
def test_a_streamed_wav_is_read_to_its_end_aloud(pcm, size):
    Path("a.wav").write_bytes(wav_bytes(pcm, data_size=size))
    with pytest.warns(UserWarning, match="no usable length; the 1001 frames"):
        np.testing.assert_array_equal(ab.io.read_signal("a.wav")[0], full_scale(pcm))


def test_chunks_after_no_samples_are_not_samples(pcm):
    Path("a.wav").write_bytes(wav_bytes(pcm[:0], after=chunk(b"note", bytes(40))))
    assert ab.io.read_signal("a.wav")[0].shape == (0, 2)


@pytest.mark.parametrize("container", [b"RF64", b"RIFF"])
def test_more_than_4_gib_is_read_to_the_end(pcm, container):
    size = 2**32 + pcm.nbytes
    sizes = chunk(b"ds64", struct.pack("<QQQI", size + 72, size, size // 4, 0))
    is_rf64 = container == b"RF64"
    header = wav_bytes(pcm[:0], sizes * is_rf64, data_size=0xFFFFFFFF if is_rf64 else pcm.nbytes)
    with Path("a.wav").open("wb") as file:
        file.write(container + header[4:])
        file.seek(2**32, 1)  # The gap takes no room on disk.
        file.write(pcm.tobytes())
    with nullcontext() if is_rf64 else pytest.warns(UserWarning, match="no usable length"):
        np.testing.assert_array_equal(ab.io.read_signal("a.wav", start=2**30)[0], full_scale(pcm))


def test_a_streamed_flac_is_counted(pcm):
    ab.io.write_signal("a.flac", pcm, 8000)
    data = Path("a.flac").read_bytes()
    Path("a.flac").write_bytes(data[:22] + bytes(4) + data[26:])
    with pytest.warns(UserWarning, match="no length; 1001 frames"):
        np.testing.assert_array_equal(ab.io.read_signal("a.flac")[0], full_scale(pcm))


def test_samples_that_are_left_out_are_mentioned(pcm):
    Path("a.wav").write_bytes(wav_bytes(pcm, data_size=4000))
    with pytest.warns(UserWarning, match="last 4 bytes belong to no whole chunk"):
        ab.io.read_signal("a.wav")
    Path("a.cs16").write_bytes(pcm.tobytes()[:-1])
    with pytest.warns(UserWarning, match="last frame has 3 of 4 bytes"):
        ab.io.read_signal("a.cs16")
    annotation = {"core:sample_start": 1000, "core:sample_count": 50}
    with pytest.warns(UserWarning, match="speaks of 1050 frames, but the data has 1001"):
        ab.io.read_signal(write_sigmf(Path("a"), pcm, "ci16_le", annotations=[annotation]))


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.npy", "a.sigmf-data"])
def test_a_file_cut_anywhere_is_refused(pcm, name):
    write_sigmf(Path("a"), pcm, "ci16_le")
    np.save("a.npy", pcm)
    for sound in ("a.wav", "a.flac"):
        ab.io.write_signal(sound, np.tile(pcm, (5, 1)), 8000)
    whole = Path(name).read_bytes()
    for size in [*range(150), *range(150, len(whole), 97), len(whole) - 1]:
        Path(name).write_bytes(whole[:size])
        with pytest.raises(OSError, match=r"^read_signal: 'a[^\n]*$"):
            ab.io.read_signal(name)


@pytest.mark.parametrize("name", ["a.wav", "a.flac"])
def test_a_damaged_header_never_crashes(pcm, name):
    ab.io.write_signal(name, pcm, 8000)
    whole = Path(name).read_bytes()
    outcomes = set()
    for at in range(90):
        for value in (0, 1, 0x7F, 0xFF):
            Path(name).write_bytes(whole[:at] + bytes([value]) + whole[at + 1 :])
            try:
                outcomes.add(ab.io.read_signal(name)[0].dtype.name)
            except (OSError, UserWarning):
                outcomes.add("refused")
    assert {"float32", "refused"} <= outcomes


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"core:datatype": "cf16_le"}, 'core:datatype is "cf16_le"; it must be a type such as'),
        ({"core:datatype": None}, "has no core:datatype"),
        ({"core:sample_rate": "1e6"}, "must be a number"),
        ({"core:sample_rate": 0}, "must be above 0"),
        ({"core:num_channels": 0}, "must be from 1"),
        ({"core:num_channels": 2}, "last frame has 4 of 8 bytes"),
        ({"core:sha512": "00"}, "does not match core:sha512"),
        ({"core:dataset": "gone.bin"}, "its data 'gone.bin': No such file"),
        ({"core:metadata_only": True}, "has no samples"),
        ({"core:sample_rate": float("nan")}, "not valid JSON.* line 1"),
    ],
)
def test_bad_sigmf_metadata_is_named(pcm, fields, message):
    with pytest.raises(OSError, match=message):
        ab.io.read_signal(write_sigmf(Path("a"), pcm, "ci16_le", fields))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("wide.npy", {}, r"shape \(2, 1001\), so time may be either axis"),
        ("a.bin", {}, "give raw"),
        ("a.bin", {"raw": "iq"}, "raw is 'iq'"),
        ("a.wav", {"fs": 44100}, "the file states 8000 Hz"),
        ("a.wav", {"start": 1002}, "there is no frame 1002"),
        ("a.bin", {"raw": "s16", "iq": True}, "pairs of channels"),
    ],
)
def test_doubtful_reads_are_refused(pcm, name, options, message):
    np.save("wide.npy", pcm.T)
    pcm.tofile("a.bin")
    wavfile.write("a.wav", 8000, pcm)
    with pytest.raises(ValueError, match=message):
        ab.io.read_signal(name, **options)


@pytest.mark.parametrize(
    ("name", "samples", "options", "message"),
    [
        ("a.wav", [0.0, np.nan], {"fs": 8, "sample_format": "int16"}, "frame 1 has a NaN"),
        ("a.wav", [0.0], {}, "needs a sample rate"),
        ("a.wav", [0.0], {"fs": 5512.5}, "cannot hold a rate of 5512.5 Hz"),
        ("a.flac", [0.0], {"fs": 2e6}, "cannot hold a rate of 2000000 Hz"),
        ("a.flac", np.zeros((2, 9)), {"fs": 8}, "cannot hold 9 channels"),
        ("a.flac", [0.0], {"fs": 8, "sample_format": "float32"}, "holds int8, int16 or int24"),
        ("a.cf32", [0.0], {}, "cannot hold real samples"),
        ("a.mp3", [0.0], {}, "must end in .wav"),
        ("a.npy", np.zeros((2, 2, 2)), {}, r"must be \(frames\) or \(frames, channels\)"),
    ],
)
def test_a_refused_write_leaves_the_old_file(name, samples, options, message):
    Path(name).write_text("old")
    with pytest.raises((ValueError, TypeError), match=message):
        ab.io.write_signal(name, samples, **options)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [(name, "old")]
