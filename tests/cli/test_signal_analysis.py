"""`abreast signal correlate` and `spectrum`, against SciPy and planted signals."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import scipy.signal as reference
from numpy.testing import assert_allclose
from scipy.io import wavfile

import abreast as ab
from signal_samples import write_sigmf

CORRELATE = ("signal", "correlate")
SPECTRUM = ("signal", "spectrum")
FS = 8000


@pytest.fixture
def random() -> np.random.Generator:
    return np.random.default_rng(5)


def peaks_of(report: str) -> list[dict[str, Any]]:
    [file] = json.loads(report)["files"]
    return file["peaks"]


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize("length", [1, 300, 301])
def test_correlation_agrees_with_scipy_across_blocks(abreast, random, mode, length):
    x = random.normal(size=(600_000, 2)) @ [1, 1j]
    pattern = random.normal(size=(length, 2)) @ [1, 1j]
    np.save("x.npy", x)
    np.save("p.npy", pattern)
    options = ("--pattern", "p.npy", "--mode", mode, "--output", "c.npy", "--distance", 1)
    peaks = peaks_of(abreast(*CORRELATE, "x.npy", *options, "--peaks", 20, "--json"))
    expected = reference.correlate(x, pattern, mode)
    assert_allclose(np.load("c.npy"), expected, atol=1e-10)

    maxima = reference.find_peaks(abs(expected))[0]
    best = maxima[np.argsort(-abs(expected[maxima]))[:20]]
    first_lag = {"full": 1 - length, "same": -(length // 2), "valid": 0}[mode]
    assert [peak["sample"] for peak in peaks] == (best + first_lag).tolist()
    assert_allclose([peak["score"] for peak in peaks], abs(expected[best]))
    assert_allclose([peak["phase"] for peak in peaks], np.angle(expected[best], deg=True))


@pytest.mark.parametrize("pattern_channels", [1, 2])
def test_a_quiet_copy_is_found_beside_loud_noise(abreast, random, pattern_channels):
    pattern = random.normal(0, 0.1, (400, pattern_channels)).astype(np.float32)
    x = random.normal(0, 1e-3, (1_100_000, 2)).astype(np.float32)
    x[20_000:30_000] *= 900
    across_blocks = 2**19 - 100
    x[across_blocks:][:400] += 0.3 * pattern
    x[-400:] -= 0.03 * pattern
    wavfile.write("x.wav", FS, x)
    wavfile.write("p.wav", FS, pattern)
    search = (*CORRELATE, "x.wav", "--pattern", "p.wav", "--normalized", "--peaks", 2)
    peaks = peaks_of(abreast(*search, "--json"))
    assert [(peak["channel"], peak["sample"], peak["time"]) for peak in peaks] == [
        (channel, start, start / FS)
        for channel in (0, 1)
        for start in (across_blocks, len(x) - 400)
    ]
    for peak in peaks:
        stretch = x[peak["sample"] :][:400, peak["channel"]]
        expected = np.corrcoef(stretch, pattern[:, peak["channel"] % pattern_channels])[0, 1]
        assert peak["score"] == pytest.approx(expected, abs=1e-4)
    lines = abreast(*search, "--plot", "c.png").splitlines()
    assert lines[2].split()[:3] == ["0", str(across_blocks), "65.52350"]
    assert ab.io.read_image("c.png").std() > 0


def test_a_pattern_may_be_typed_and_start_before_the_recording(abreast):
    np.save("x.npy", [1.0, -1, 1, 0, 0, 0])
    peaks = peaks_of(abreast(*CORRELATE, "x.npy", "--pattern", "1 1 1 -1 1", "--json"))
    assert peaks == [{"channel": 0, "sample": -2, "score": 3}]


@pytest.mark.parametrize(
    ("options", "pattern_name", "channels"),
    [
        ("--raw cs16", "p.cf32", 1),
        ("--raw cs16", "p.bin", 1),
        ("--raw cs16 --channels 2", "p.cf32", 2),
        ("--raw s16 --channels 2 --iq", "p.cf32", 1),
        ("--raw s16 --channels 2 --iq", "pairs.wav", 1),
        ("--raw s16 --channels 2 --iq", "mono.wav", 1),
    ],
)
def test_a_pattern_is_read_by_its_own_name(abreast, random, options, pattern_name, channels):
    x = random.integers(-9000, 9000, (3000, channels, 2), np.int16)
    if pattern_name == "mono.wav":
        x[700:900, 0, 1] = 0
    pattern = x[700:900, 0]
    x.tofile("x.bin")
    pattern.tofile("p.bin")
    pattern.astype(np.float32).tofile("p.cf32")
    wavfile.write("pairs.wav", FS, pattern)
    wavfile.write("mono.wav", FS, pattern[:, 0])
    search = ("--pattern", pattern_name, "--normalized", "--json")
    peak = peaks_of(abreast(*CORRELATE, "x.bin", *options.split(), *search))[0]
    assert (peak["sample"], peak["score"]) == (700, pytest.approx(1, abs=1e-4))


def test_spectrum_agrees_with_welch(abreast, random):
    time = np.arange(700_000)[:, None] / FS
    x = random.normal(0, 0.01, (len(time), 2)) + np.sin(2 * np.pi * time * [440.3, 3000])
    wavfile.write("x.wav", FS, x)
    frequencies, density = reference.welch(x, FS, "blackman", 1024, detrend=False, axis=0)
    options = ("--nperseg", 1024, "--window", "blackman", "--peaks", 1, "--json")
    for name in ("s.npy", "s.csv"):
        peaks = peaks_of(abreast(*SPECTRUM, "x.wav", *options, "--output", name))
        table = np.load(name) if name == "s.npy" else np.loadtxt(name, delimiter=",", skiprows=1)
        assert_allclose(table, np.column_stack([frequencies, density]), rtol=1e-6)
    assert_allclose([peak["frequency"] for peak in peaks], [440.3, 3000], atol=0.1)
    assert_allclose([peak["density_db"] for peak in peaks], 10 * np.log10(density.max(0)))


def test_the_centre_frequency_is_on_the_axis(abreast):
    tone = np.exp(-2j * np.pi * 0.125 * np.arange(9000)).astype(np.complex64)
    capture = {"core:sample_start": 0, "core:frequency": 915e6}
    write_sigmf(Path("rec"), tone, "cf32_le", {"core:sample_rate": 2e6}, captures=[capture])
    lines = abreast(*SPECTRUM, "rec", "--peaks", 1).splitlines()
    assert lines[2].split()[0] == "914750000"
    [peak] = peaks_of(abreast(*SPECTRUM, "rec", "--peaks", 1, "--center-frequency", 0, "--json"))
    assert peak["frequency"] == pytest.approx(-250e3)


def test_many_files_get_folders(abreast, random):
    Path("in").mkdir()
    wavfile.write("in/a.wav", FS, np.zeros(50, np.int16))
    np.save("in/b.npy", random.normal(size=(5000, 7)))
    for _ in range(2):
        report = abreast(*SPECTRUM, "in", "--plot", "plots", "--output", "data", "--format", "csv")
    assert report.startswith("in/a.wav: 0 peaks\nin/b.npy: 35 peaks\n")
    assert sorted(map(str, Path().glob("[dp]*/*"))) == [
        "data/a.csv",
        "data/b.csv",
        "plots/a.png",
        "plots/b.png",
    ]


@pytest.mark.parametrize(
    ("status", "line", "message"),
    [
        (2, "spectrum", "an input is required"),
        (2, "spectrum x.wav out.png", "put --plot before it"),
        (2, "spectrum x.wav --nperseg 1000", "powers of two"),
        (2, "spectrum x.wav --output s.txt", "must end in .npy or .csv"),
        (2, "spectrum x.npy --output x.npy", "would be replaced"),
        (2, "spectrum x.wav x.npy --plot s.png", "must be a folder"),
        (2, "spectrum x.wav --device cuda", "computed on the CPU"),
        (2, "correlate x.wav", "--pattern FILE is required"),
        (2, "correlate x.wav --pattern x.npy --output x.npy", "would be replaced"),
        (2, "correlate x.wav --pattern 1,2 --normalized --mode same", "always valid"),
        (2, "correlate x.wav --pattern p.bin --raw s16 --channels 2", "one channel or 2"),
        (1, "correlate x.wav --pattern fast.wav", "the pattern's is 16000 Hz"),
        (1, "correlate x.wav --pattern x.npy --mode valid", "fewer than the pattern's 200"),
        (1, "correlate x.wav --pattern missing.wav", "No such file"),
        (1, "spectrum x.npy", "NaN"),
    ],
)
def test_errors(abreast, status, line, message):
    wavfile.write("x.wav", FS, np.ones(100, np.float32))
    wavfile.write("fast.wav", 2 * FS, np.ones(10, np.float32))
    np.save("x.npy", np.full(200, np.nan))
    assert message in abreast.fails(status, "signal", *line.split())
