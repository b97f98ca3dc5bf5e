"""`abreast signal impact`."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import scipy.io.wavfile

import abreast as ab
from abreast.signal import Material

IMPACT = ("signal", "impact")
BELL = Material([[700, 20, 0.3, 0], [1900, 35, 0.2, 1], [5200, 60, 0.1, 2]])


@pytest.fixture
def recording(tmp_path: Path) -> None:
    """hit.wav: a tenth of a second of silence and then the bell, in stereo."""
    sound = np.r_[np.zeros(4410), BELL.render(variation=0, fs=44100)]
    pcm = np.round(32768 * np.stack([sound, sound], axis=1)).astype("int16")
    scipy.io.wavfile.write(tmp_path / "hit.wav", 44100, pcm)


@pytest.mark.usefixtures("recording")
def test_learn_saves_what_python_learns_and_draws_it(abreast: Any) -> None:
    words = ("learn", "hit.wav", "bell.json", "--modes", 3, "--plot", "bell.png", "--json")
    report = json.loads(abreast(*IMPACT, *words))
    fs, pcm = scipy.io.wavfile.read("hit.wav")
    assert Material.load("bell.json") == Material.learn(pcm, fs, modes=3)
    assert (report["modes"], report["hit_seconds"][0]) == (3, 0.1)
    assert report["spectral_distance_db"] < 1
    assert ab.io.read_image("bell.png").std() > 10
    assert "bell.json: 2 modes" in abreast(*IMPACT, "learn", "hit.wav", "bell.json", "--modes", 2)


@pytest.mark.usefixtures("recording")
def test_compare_measures_decibels(abreast: Any) -> None:
    Material(BELL.modes * [1, 1, 0.5, 1]).save("half.json")
    report = json.loads(abreast(*IMPACT, "compare", "hit.wav", "half.json", "--json"))
    assert report["spectral_distance_db"] == pytest.approx(6.02, abs=0.2)


@pytest.mark.parametrize("name", ["wood", "bell.json"])
def test_render_writes_what_python_renders(abreast: Any, name: str) -> None:
    BELL.save("bell.json")
    options = {"speed": 1.2, "angle": 40, "size": 1.5, "variation": 0.5, "seed": 7, "fs": 32000}
    words = [word for key, value in options.items() for word in (f"--{key}", value)]
    assert abreast(*IMPACT, "render", name, "out.wav", *words) == ""
    fs, sound = scipy.io.wavfile.read("out.wav")
    material = Material.preset("wood") if name == "wood" else BELL
    assert fs == 32000
    assert np.array_equal(sound, material.render(**options))


def test_clipping_is_counted_aloud(abreast: Any) -> None:
    words = ("render", "glass", "out.wav", "--speed", 20, "--sample-format", "int16", "--json")
    done = abreast.run(*IMPACT, *words)
    clipped = json.loads(done.stdout)["clipped"]
    assert clipped == pytest.approx(np.sum(abs(Material.preset("glass").render(20)) > 1), abs=2)
    assert f"{clipped} samples were clipped" in done.stderr


def test_voices_reports_a_trial_that_kept_up(abreast: Any) -> None:
    words = ("voices", "wood", "--block", 4800, "--seconds", 0.05, "--threads", 1, "--json")
    report = json.loads(abreast(*IMPACT, *words))
    assert (report["fs"], report["threads"], report["block_seconds"]) == (48000, 1, 0.1)
    assert report["voices"] > 0
    assert report["median_seconds"] <= report["percentile_99_seconds"] < report["block_seconds"]


@pytest.mark.usefixtures("recording")
@pytest.mark.parametrize(
    ("status", "words", "message"),
    [
        (2, "learn hit.wav", "RECORDING MATERIAL"),
        (2, "learn hit.wav hit.wav", "must end in .json"),
        (2, "learn hit.wav other.json", "is not a material; choose another name"),
        (2, "learn hit.wav new.json --modes 65", "0 to 64"),
        (2, "learn silent.npy new.json --plot silent.npy", "silent.npy"),
        (1, "learn silent.npy new.json", "give --fs"),
        (1, "learn silent.npy new.json --fs 8000", "is silent"),
        (1, "learn missing.wav new.json", "missing.wav"),
        (1, "compare hit.wav other.json", "not a material"),
        (2, "render jelly out.wav", "glass, wood, plastic or a .json file"),
        (2, "render glass out.mp3", "must end in"),
        (2, "render glass hit.wav --angle 100", "angle is 100"),
        (1, "render glass hit.wav --speed 0", "silent"),
        (1, "render hit.wav out.wav", "not a material"),
        (2, "voices --fs 1", "fs is 1"),
    ],
)
def test_refusals(abreast: Any, status: int, words: str, message: str) -> None:
    Path("other.json").write_text('{"name": "something else"}')
    np.save("silent.npy", np.zeros(999))
    assert message in abreast.fails(status, *IMPACT, *words.split())
