"""`abreast signal filter` and `resample`, against SciPy."""

import json
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import scipy.signal as reference
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import wavfile

import abreast as ab
from signal_samples import full_scale, public_folder, write_sigmf

FILTER = ("signal", "filter")
RESAMPLE = ("signal", "resample")
LOWPASS = (*FILTER, "--lowpass", 1000)
FS = 8000
# More than two of the commands' blocks, as float64 in two channels.
LONG = 600_001


def noise(*shape: int) -> np.ndarray:
    return np.random.default_rng(3).normal(0, 0.1, shape)


@pytest.fixture
def sound(abreast) -> np.ndarray:
    """Saved as in.wav, in 16 bits."""
    stored = (noise(5000, 2) * 32768).astype(np.int16)
    wavfile.write("in.wav", FS, stored)
    return full_scale(stored)


def iir(design, *arguments, **options):
    return design(*arguments, **options, fs=FS, output="sos")


@pytest.mark.parametrize(
    ("options", "coefficients"),
    [
        ("--lowpass 1000", iir(reference.butter, 4, 1000)),
        ("--highpass 30 --order 3", iir(reference.butter, 3, 30, "high")),
        ("--bandpass 300 3000 --rp 1", iir(reference.cheby1, 4, 1, [300, 3000], "bandpass")),
        (
            "--bandstop 300,900 --design cheby2 --rs 40",
            iir(reference.cheby2, 4, 40, [300, 900], "bandstop"),
        ),
        ("--notch 50 --quality 10", reference.iirnotch(50, 10, FS)),
        ("--lowpass 900 --numtaps 64", (reference.firwin(64, 900, fs=FS), [1])),
        (
            "--highpass 900 --numtaps 51 --window kaiser,7",
            (reference.firwin(51, 900, window=("kaiser", 7), pass_zero=False, fs=FS), [1]),
        ),
        (
            "--bandpass 50 90 --numtaps 700",
            (reference.firwin(700, [50, 90], pass_zero=False, fs=FS), [1]),
        ),
        ("--b 1,-1 --a 1,-0.99", ([1, -1], [1, -0.99])),
        ("--taps -1/2,1/4", ([-0.5, 0.25], [1])),
        ("--sos 1,2,1,1,-0.5,0,1,0,0,1,0.1,0.2", [[1, 2, 1, 1, -0.5, 0], [1, 0, 0, 1, 0.1, 0.2]]),
        ("--sos 1,2,1,1,-0.5,0;1,0,0,1,0.1,0.2", [[1, 2, 1, 1, -0.5, 0], [1, 0, 0, 1, 0.1, 0.2]]),
    ],
)
@pytest.mark.parametrize("zero_phase", [False, True])
def test_filters_agree_with_scipy_across_blocks(abreast, options, coefficients, zero_phase):
    x = noise(LONG, 2) + 0.3
    wavfile.write("in.wav", FS, x)
    abreast(*FILTER, "in.wav", "out.wav", *options.split(), *["--zero-phase"] * zero_phase)
    if isinstance(coefficients, tuple):
        expected = (reference.filtfilt if zero_phase else reference.lfilter)(*coefficients, x, 0)
    else:
        expected = (reference.sosfiltfilt if zero_phase else reference.sosfilt)(coefficients, x, 0)
    assert_allclose(wavfile.read("out.wav")[1], expected, atol=1e-9)
    assert sorted(path.name for path in Path().iterdir()) == ["in.wav", "out.wav"]


@pytest.mark.parametrize(
    ("padtype", "padlen"), [("even", 40), ("constant", 7), (None, 9), ("odd", 0), ("odd", 499)]
)
def test_zero_phase_padding_of_complex_samples(abreast, padtype, padlen):
    x = (noise(500, 2) @ [1, 1j] + 1j).astype(np.complex64)
    x.tofile("in.cf32")
    edges = ("--zero-phase", "--padtype", padtype or "none", "--padlen", padlen)
    abreast(*LOWPASS, "in.cf32", "out.cf32", "--fs", FS, *edges)
    expected = reference.sosfiltfilt(iir(reference.butter, 4, 1000), x, 0, padtype, padlen)
    assert_allclose(np.fromfile("out.cf32", np.complex64), expected, atol=1e-5)


def test_coefficients_from_files(abreast, sound):
    sos = iir(reference.ellip, 5, 1, 60, 700)
    np.save("sos.npy", sos)
    np.savetxt("sos.csv", sos, delimiter=",", header="b0,b1,b2,a0,a1,a2", comments="")
    for name in ("sos.npy", "sos.csv"):
        abreast(*FILTER, "in.wav", "out.wav", "--sos", name, "--sample-format", "float32")
        assert_allclose(wavfile.read("out.wav")[1], reference.sosfilt(sos, sound, 0), atol=1e-6)
    np.savetxt("column.txt", [0, 0, 0.5])
    abreast(*FILTER, "in.wav", "out.wav", "--taps", "column.txt", "--sample-format", "float32")
    assert_array_equal(wavfile.read("out.wav")[1][2:], sound[:-2] / 2)
    np.save("turn.npy", [1j])
    np.save("in.npy", sound)
    abreast(*FILTER, "in.npy", "out.npy", "--taps", "turn.npy")
    assert_array_equal(np.load("out.npy"), 1j * sound)
    assert "would be replaced" in abreast.fails(2, *FILTER, "in.wav", "sos.npy", "--sos", "sos.npy")


@pytest.mark.parametrize("options", ["--lowpass 1000 --order 60 --rp 1", "--sos sos.npy"])
def test_a_long_cascade_is_accurate(abreast, sound, options):
    sos = iir(reference.cheby1, 60, 1, 1000)
    np.save("sos.npy", sos)
    abreast(*FILTER, "in.wav", "out.npy", *options.split(), "--fs", FS)
    # By FFT, since SciPy's own recursion is spoilt by the order of its sections.
    size = 1 << 20
    response = reference.sosfreqz(sos, np.fft.rfftfreq(size), fs=1)[1]
    spectrum = np.fft.rfft(sound.astype(float), size, 0) * response[:, None]
    assert_allclose(np.load("out.npy"), np.fft.irfft(spectrum, size, 0)[: len(sound)], atol=2e-5)


@pytest.mark.parametrize("dtype", [float, complex])
@pytest.mark.parametrize("zero_phase", [False, True])
def test_each_channel_may_have_its_own_sections(abreast, dtype, zero_phase):
    x = (noise(900, 2, 2) @ [1, 1j] if dtype is complex else noise(900, 2)) + np.array([0.3, -1])
    filters = [iir(reference.butter, 4, 500), iir(reference.cheby1, 4, 1, 900, "high")]
    np.save("sos.npy", filters)
    np.save("in.npy", x)
    command = (*FILTER, "in.npy", "out.npy", "--sos", "sos.npy", *["--zero-phase"] * zero_phase)
    abreast(*command)
    apply = reference.sosfiltfilt if zero_phase else reference.sosfilt
    assert_allclose(np.load("out.npy").T, list(map(apply, filters, x.T)), atol=1e-9)
    np.save("in.npy", x[:, 0])
    assert "for 2 channels, but the file has 1" in abreast.fails(1, *command)


def test_what_is_not_finite_is_counted_aloud(abreast):
    np.save("in.npy", np.ones(20_000, np.float32))
    done = abreast.run(*FILTER, "in.npy", "out.npy", "--b", 1, "--a", "1,-1.01")
    count = np.count_nonzero(~np.isfinite(np.load("out.npy")))
    assert (done.returncode, done.stderr) == (
        0,
        f"abreast: warning: 'out.npy': {count} samples are infinite or NaN\n",
    )


@pytest.mark.parametrize("source", ["int16", "int24", "uint8"])
@pytest.mark.parametrize("between", [[], ["--sample-format", "int16"]])
def test_a_trip_through_npy_keeps_the_level(abreast, sound, source, between):
    ab.io.write_signal("in.wav", sound, FS, sample_format=source)
    abreast(*RESAMPLE, "in.wav", "half.npy", "--fs", FS, "--rate", FS / 2, *between)
    back = ("--fs", FS / 2, "--rate", FS, "--sample-format", "float32")
    abreast(*RESAMPLE, "half.npy", "out.wav", *back)
    half = reference.resample_poly(ab.io.read_signal("in.wav")[0], 1, 2)
    assert_allclose(wavfile.read("out.wav")[1], reference.resample_poly(half, 2, 1), atol=1e-4)


@pytest.mark.parametrize("first", ["#DIV/0!", "n/a", '""', "\uff11"])
@pytest.mark.usefixtures("sound")
def test_a_bad_first_tap_is_no_heading_or_comment(abreast, first):
    Path("taps.csv").write_text(f"tap\n{first}\n0.5\n")
    assert "line 2" in abreast.fails(1, *FILTER, "in.wav", "out.wav", "--taps", "taps.csv")


@pytest.mark.parametrize(
    "identity", ["filter --taps 1", "filter --sos 1,0,0,1,0,0", "resample --up 1"]
)
def test_an_identity_gives_every_public_wav_back(abreast, identity):
    folder = public_folder("wav")
    abreast("signal", *identity.split(), folder, "out")
    for path in folder.glob("*.wav"):
        assert_array_equal(
            ab.io.read_signal("out" / Path(path.name))[0], ab.io.read_signal(path)[0]
        )
        assert repr(ab.io.signal_info("out" / Path(path.name))) == repr(ab.io.signal_info(path))


def test_clipping_is_counted_aloud(abreast, sound):
    done = abreast.run(*FILTER, "in.wav", "out.wav", "--taps", 4, "--json")
    count = np.count_nonzero((4 * sound >= 1) | (4 * sound < -1))
    assert (done.returncode, done.stderr) == (
        0,
        f"abreast: warning: 'out.wav': {count} samples were clipped to the range of int16\n",
    )
    [report] = json.loads(done.stdout)["files"]
    assert (report["clipped"], report["frames"], report["fs"]) == (count, 5000, FS)
    assert_array_equal(wavfile.read("out.wav")[1], (4 * 32768 * sound).clip(-32768, 32767))


@pytest.mark.parametrize(
    ("options", "up", "down"),
    [("--rate 44100", 441, 80), ("--rate 1e3", 1, 8), ("--up 2 --down 4", 1, 2), ("--up 3", 3, 1)],
)
def test_resampling_agrees_with_scipy_across_blocks(abreast, options, up, down):
    x = noise(LONG // (1 + up // down), 2)
    wavfile.write("in.wav", FS, x)
    abreast(*RESAMPLE, "in.wav", "out.wav", *options.split())
    rate, y = wavfile.read("out.wav")
    assert rate == FS * up / down
    assert_allclose(y, reference.resample_poly(x, up, down), atol=1e-12)


def test_sigmf_in_place_at_a_rate_that_is_no_integer(abreast):
    x = noise(3000, 2).astype(np.float32)
    annotation = {"core:sample_start": 100, "core:sample_count": 200}
    write_sigmf(Path("rec"), x, "cf32_le", {"core:sample_rate": 1e6 / 3}, annotations=[annotation])
    [report] = json.loads(abreast(*RESAMPLE, "rec", "rec", "--rate", 5e5, "--json"))["files"]
    assert (report["up"], report["down"], report["kind"]) == (3, 2, "complex")
    samples, fs = ab.io.read_signal("rec")
    assert fs == 5e5
    assert_allclose(samples[:, 0], reference.resample_poly(x @ [1, 1j], 3, 2), atol=1e-6)
    moved = {"core:sample_start": 150, "core:sample_count": 300}
    assert ab.io.signal_info("rec").sigmf["annotations"] == [moved]


def test_a_sigmf_pair_counts_as_one_file(abreast):
    Path("in").mkdir()
    for name in "ab":
        write_sigmf(Path("in", name), noise(99), "rf64_le", {"core:sample_rate": FS})
    everything = sorted(Path("in").iterdir())
    for sources in (["in"], everything):
        assert len(json.loads(abreast(*LOWPASS, *sources, "out", "--json"))["files"]) == 2
    assert sorted(path.name for path in Path("out").iterdir()) == [path.name for path in everything]
    assert "are one recording" in abreast.fails(2, *LOWPASS, *everything[:2])
    assert "second input" in abreast.fails(2, *LOWPASS, *everything[::2])


@pytest.mark.parametrize("command", [LOWPASS, (*LOWPASS, "--zero-phase"), (*RESAMPLE, "--up", 2)])
def test_an_empty_signal_stays_empty(abreast, command):
    wavfile.write("in.wav", FS, np.zeros((0, 2), np.int16))
    abreast(*command, "in.wav", "out.flac")
    assert ab.io.read_signal("out.flac")[0].shape == (0, 2)


def test_a_bad_file_does_not_stop_the_others(abreast, sound):
    Path("cut.wav").write_bytes(Path("in.wav").read_bytes()[:-100])
    done = abreast.run(*LOWPASS, "cut.wav", "in.wav", "out", "--format", "flac")
    assert done.returncode == 1
    assert "'cut.wav': the file is truncated" in done.stderr
    assert [path.name for path in Path("out").iterdir()] == ["in.flac"]
    expected = reference.sosfilt(iir(reference.butter, 4, 1000), sound, 0)
    assert_allclose(ab.io.read_signal("out/in.flac")[0], expected, atol=0.51 / 32768)


@pytest.mark.parametrize(
    ("status", "line", "message"),
    [
        (2, "filter", "a filter is required"),
        (2, "filter --lowpass 100 --notch 50", "are two filters"),
        (2, "filter --lowpass 100 --quality 5", "--quality is not for butter"),
        (2, "filter --lowpass 100 --numtaps 9 --order 2", "--order is not for firwin"),
        (2, "filter --lowpass 100 --design cheby1", "needs --rp"),
        (2, "filter --lowpass 100 --order -1", "order"),
        (2, "filter --lowpass 1k", "'1k' is not a number"),
        (2, "filter --bandpass 900 300", "900"),
        (2, "filter --highpass 900 --numtaps 10", "needs an odd --numtaps"),
        (2, "filter --sos 1,2,3", "rows of six"),
        (2, "filter --sos 1,2,3;1,0,0", "rows of six"),
        (2, "filter --sos 1,0,0,2,0,0", "sos"),
        (2, "filter --taps 1,2;3,4", "one row or one column"),
        (2, "filter --a 1", "--a needs --b"),
        (2, "filter --taps 1 --padlen 3", "for --zero-phase"),
        (2, "filter --taps 1 --sample-format s16", "allowed are uint8"),
        (2, "filter --taps 1 --raw iq", "such as cu8"),
        (2, "resample", "--rate HZ is required"),
        (2, "resample --rate 0", "above 0"),
        (2, "resample --rate 8 --up 2", "either --rate"),
        (1, "filter --lowpass 4000", "4000"),
        (1, "filter --taps 1 --fs 44100", "the file states 8000 Hz"),
        (1, "filter --b 1 --a 1,-3,9", "has a NaN, which int16 cannot hold"),
        (1, "filter --taps 1 --zero-phase --padlen 5000", "it has 5000 frames"),
        (1, "filter --taps 1 --device cuda:99", "cuda"),
        (1, "resample --rate 0.04", "too far apart"),
        (2, "resample --down 100001", "100000"),
        (1, "resample --down 3", "cannot hold a rate of 2666.66"),
    ],
)
@pytest.mark.usefixtures("sound")
def test_errors_leave_the_input_as_it_was(abreast, status, line, message):
    assert message in abreast.fails(status, "signal", *line.split(), "in.wav", "in.wav")


def test_hertz_need_a_rate(abreast):
    np.save("in.npy", noise(9))
    assert "give it with --fs" in abreast.fails(1, *LOWPASS, "in.npy", "out.npy")


@pytest.mark.parametrize("output", ["in.wav", "out.flac", "out.sigmf-meta", "out.npy"])
@pytest.mark.parametrize("limit", [10, 3000, 12_000])
@pytest.mark.usefixtures("sound")
def test_a_full_disk_loses_nothing(abreast, output, limit):
    def limit_file_size() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    command = (*FILTER, "--taps", 1, "in.wav", output)
    assert "File too large" in abreast.fails(1, *command, preexec_fn=limit_file_size)


@pytest.mark.parametrize("options", [[], ["--zero-phase"]])
def test_ctrl_c_abandons_the_outputs(abreast, options):
    for name in ("a.cs8", "b.cs8"):
        with Path(name).open("wb") as file:
            file.truncate(1 << 31)  # Sparse, and too long to be finished before the signal.
    Path("out").mkdir()
    with subprocess.Popen(
        [abreast.path, *FILTER, "--taps", "1", *options, "a.cs8", "b.cs8", "out", "--threads", "2"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while len(list(Path("out").iterdir())) < 2 and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1] == b""
    assert (process.returncode, list(Path("out").iterdir())) == (-signal.SIGINT, [])
