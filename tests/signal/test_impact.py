"""Impact sounds against their formulas, and learnt materials against what they were learnt from."""

import copy
import os
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import scipy.io.wavfile
import scipy.signal
from numpy.testing import assert_allclose
from numpy.typing import ArrayLike, NDArray

import abreast as ab
from abreast.signal import Material, Mixer
from signal_cases import noise, relative_rms

Samples = NDArray[Any]
FS = 48000
MODES = np.array([[210, 25, 0.2, 0.5], [1500, 15, 0.3, -2], [1530, 40, 0.1, 1], [9000, 90, 0.1, 3]])
SAVED = Path(__file__).parent / "saved" / "material-1.json"
RECORDINGS = ["DullMetalHit1", "DullWoodHit2", "GlassHit1", "GlassHit2", "RockHit1", "WoodHit1"]
GLASS = Material.preset("glass")
WOOD = Material.preset("wood")


def ringing(modes: ArrayLike, samples: int, fs: float = FS) -> Samples:
    frequency, decay, amplitude, phase = np.transpose(modes)
    t = np.arange(samples)[:, None] / fs
    return np.sum(amplitude * np.exp(-decay * t) * np.sin(2 * np.pi * frequency * t + phase), 1)


def energy(x: Samples) -> float:
    return float(np.sum(np.square(x, dtype=float)))


def centroid(x: Samples) -> float:
    return float(np.average(np.fft.rfftfreq(len(x), 1 / FS), weights=abs(np.fft.rfft(x)) ** 2))


def third_octave_levels(x: Samples, fs: float) -> Samples:
    """In decibels, from 100 Hz to 16 kHz."""
    edges = 1000 * 2 ** (np.arange(-10.5, 13) / 3)
    powers = abs(np.fft.rfft(x, 1 << 18)) ** 2
    return 10 * np.log10(np.histogram(np.fft.rfftfreq(1 << 18, 1 / fs), edges, weights=powers)[0])


def octave_decay_times(x: Samples, fs: float) -> Samples:
    """Until 99% of the energy has passed, from 125 Hz to 8 kHz."""
    times = []
    for centre in 125 * 2 ** np.arange(7):
        band = scipy.signal.butter(3, centre * np.sqrt([0.5, 2]), "bandpass", fs=fs, output="sos")
        passed = np.cumsum(scipy.signal.sosfilt(band, np.pad(x, (0, 4000))) ** 2)
        times.append(np.searchsorted(passed, 0.99 * passed[-1]) / fs)
    return np.array(times)


def mixed(block_lengths: list[int]) -> Samples:
    mixer = Mixer()
    for seed in range(40):
        mixer.strike([GLASS, WOOD][seed % 2], 1 + seed / 9, seed, seed=seed, delay=37 * seed)
    return np.concatenate([mixer.render(length) for length in block_lengths])


@pytest.mark.parametrize("fs", [22050, 48000, 192000])
def test_modes_follow_their_formula_until_80_db_down(fs: int) -> None:
    sound = Material(MODES).render(variation=0, fs=fs)
    assert sound.dtype == np.float32
    assert len(sound) == np.ceil(np.log(1e4) / 15 * fs)
    assert relative_rms(sound, ringing(MODES, len(sound), fs)) < 1e-4


@pytest.mark.parametrize("frequency", [20, 100, 1000, 10000, 20000])
def test_a_long_mode_keeps_its_pitch_and_decay(frequency: int) -> None:
    mode = [[frequency, 1, 1, 0]]
    sound = Material(mode).render(variation=0)
    assert relative_rms(sound, ringing(mode, len(sound))) < 5e-3


def test_what_would_alias_is_left_out() -> None:
    assert np.array_equal(Material(MODES).render(fs=16000), Material(MODES[:3]).render(fs=16000))


@pytest.mark.parametrize(("frequency", "fs"), [(300, 8000), (2000, 48000), (15000, 44100)])
def test_noise_has_its_level_and_band(frequency: int, fs: int) -> None:
    material = Material(noise=[[frequency, frequency / 4, 0.3, 2, 0.1, 0.5]])
    sound = material.render(fs=fs)
    t = np.arange(len(sound)) / fs
    steady = sound / (0.3 * np.exp(-2 * t) + 0.1 * np.exp(-0.5 * t))
    assert steady.std() == pytest.approx(1, rel=0.05)
    frequencies, density = scipy.signal.welch(steady, fs, nperseg=2048)
    band = frequencies[density > density.max() / 4]
    assert_allclose(band[[0, -1]], [frequency * 7 / 8, frequency * 9 / 8], rtol=0.07)


def test_a_faster_hit_is_louder_and_brighter_as_hertz_says() -> None:
    for frequency, ratio in [(100, 32), (20000, 32 * 2**2)]:
        material = Material([[frequency, 50, 1, 0]], contact_time=2e-4)
        fast, slow = (energy(material.render(speed)) for speed in (32, 1))
        assert np.sqrt(fast / slow) == pytest.approx(ratio, rel=0.05)


def test_a_glancing_hit_is_quieter_duller_and_noisier() -> None:
    head_on, glancing = (WOOD.render(2, angle, variation=0) for angle in (0, 75))
    assert energy(glancing) < energy(head_on) / 4
    modal = Material(WOOD.modes, contact_time=WOOD.contact_time, friction=0)
    assert centroid(modal.render(2, 75)) < centroid(modal.render(2, 0))
    hiss = [Material(noise=WOOD.noise, friction=friction).render(2, 75) for friction in (0, 0.5)]
    assert energy(hiss[1]) > 3 * energy(hiss[0])
    assert WOOD.render(angle=90).shape == WOOD.render(speed=0).shape == (0,)


def test_twice_the_size_is_an_octave_lower_and_twice_as_long() -> None:
    sound = Material(MODES, contact_time=1e-6).render(size=2, variation=0)
    assert relative_rms(sound, ringing(MODES, len(sound), 2 * FS)) < 1e-3


def test_the_seed_decides_the_sound() -> None:
    assert np.array_equal(WOOD.render(seed=5), WOOD.render(seed=5))
    assert relative_rms(WOOD.render(seed=5)[:999], WOOD.render(seed=6)[:999]) > 0.05


def test_a_plate_has_kirchhoffs_modes_and_hertzs_contact_time() -> None:
    steel = Material.from_plate(210e9, 7850, 0.001, 0.2, 0.1, 0.004, ball_radius=0.01)
    rigidity = 210e9 * 0.004**3 / (12 * (1 - 0.3**2))
    expected = np.pi / 2 * np.sqrt(rigidity / (7850 * 0.004)) * np.array([125, 200, 325, 425])
    assert_allclose(steel.modes[:4, 0], expected)
    # For a steel ball on steel, 5.08 (density / modulus)^0.4 times the radius.
    assert steel.contact_time == pytest.approx(5.08 * (7850 / 115e9) ** 0.4 * 0.01, rel=0.01)


def test_glass_rings_longest_and_brightest_and_plastic_least() -> None:
    glass, wood, plastic = (Material.preset(name).render() for name in ("glass", "wood", "plastic"))
    assert len(glass) > 3 * len(wood) > 3 * len(plastic)
    assert centroid(glass) > 2 * max(centroid(wood), centroid(plastic))
    assert all(0.1 < abs(sound).max() < 0.5 for sound in (glass, wood, plastic))


def test_learning_recovers_known_modes_from_a_noisy_recording() -> None:
    recording = np.r_[np.zeros(5000), ringing(MODES, FS)] + 1e-4 * noise(FS + 5000) + 0.01
    assert ab.signal.find_hit(recording, FS)[0] == 5000
    learnt = Material.learn(recording, FS, modes=4).modes
    assert_allclose(learnt[:, 0], MODES[:, 0], atol=0.2)
    assert_allclose(learnt[:, 1:], MODES[:, 1:], rtol=0.05)


def test_learning_recovers_decaying_noise() -> None:
    recording = 0.2 * noise(FS // 2) * np.exp(-20 * np.arange(FS // 2) / FS)
    material = Material.learn(recording, FS, modes=0)
    sound = material.render()
    assert len(material.modes) == 0
    assert abs(third_octave_levels(sound, FS) - third_octave_levels(recording, FS))[10:].max() < 2.5
    assert_allclose(octave_decay_times(sound, FS)[3:], np.log(100) / 40, rtol=0.2)


def test_the_loudest_hit_is_found_and_ends_at_the_next() -> None:
    hit = ringing(MODES, FS // 2)
    begin, end = ab.signal.find_hit(np.r_[0.5 * hit, hit, 0.7 * hit], FS)
    assert begin == FS // 2
    assert 0.8 * FS < end <= FS


def test_integers_are_pcm_and_channels_are_averaged(device: str) -> None:
    pcm = np.round(ringing(MODES, 4000) * 100).astype("int8")
    expected = Material.learn(pcm / 128, FS, modes=3)
    stereo = np.stack([pcm / 64, 0 * pcm], axis=1)
    for recording in (pcm, (pcm.astype(int) + 128).astype("uint8"), stereo):
        assert Material.learn(ab.asarray(recording, device=device), FS, modes=3) == expected


@pytest.mark.parametrize(
    "recording",
    [
        np.eye(1, 999)[0],
        np.arange(999) < 300,
        np.sin(np.arange(9999)),
        noise(241) * 0.9 ** np.arange(241),
    ],
    ids=["impulse", "step", "tone", "brief"],
)
def test_odd_recordings_give_a_sound_of_their_energy(recording: Samples) -> None:
    sound = Material.learn(recording.astype(float), FS, modes=8).render(variation=0)
    assert 0.3 < energy(sound) / energy(recording) < 3


@pytest.mark.parametrize("name", RECORDINGS)
def test_the_synthesis_resembles_a_real_recording(name: str) -> None:
    path = Path(os.environ.get("ABREAST_TEST_DATA", "")) / "signals" / "impacts" / f"{name}.wav"
    if not path.exists():
        pytest.skip("ABREAST_TEST_DATA does not name a folder with signals/impacts/")
    fs, pcm = scipy.io.wavfile.read(path)
    hit = pcm[slice(*ab.signal.find_hit(pcm, fs))] / 32768
    assert energy(hit) > 0.9 * energy(pcm / 32768)
    sound = Material.learn(pcm, fs).render(variation=0, fs=fs)
    differences = third_octave_levels(sound, fs) - third_octave_levels(hit, fs)
    assert np.sqrt(np.mean(differences**2)) < 2.5
    ratios = octave_decay_times(sound, fs) / octave_decay_times(hit, fs)
    assert np.mean(abs(np.log(ratios))) < np.log(1.5)


def test_the_mix_is_the_sum_of_its_collisions() -> None:
    expected = np.zeros(3 * FS)
    for seed in range(40):
        sound = [GLASS, WOOD][seed % 2].render(1 + seed / 9, seed, seed=seed)
        expected[37 * seed :][: len(sound)] += sound
    mix = mixed([3 * FS])
    assert relative_rms(mix, expected) < 1e-6
    assert not mix[2 * FS :].any()


@pytest.mark.usefixtures("restore_settings")
def test_the_same_bits_for_any_blocks_threads_and_instruction_set() -> None:
    expected = mixed([12000]).tobytes()
    for instruction_set in ab.instruction_sets():
        ab.set_instruction_set(instruction_set)
        for threads in (1, 3):
            ab.set_threads(threads)
            assert mixed([1, 0, 255, 256, 77, 411] * 12).tobytes() == expected


def test_a_full_mixer_gives_up_the_voice_that_ends_first() -> None:
    full, roomy = Mixer(voices=2), Mixer()
    for material, seed in [(GLASS, 0), (WOOD, 1), (GLASS, 2)]:
        full.strike(material, seed=seed)
    for seed in (0, 2):
        roomy.strike(GLASS, seed=seed)
    assert (full.active, full.stolen, roomy.stolen) == (2, 1, 0)
    assert np.array_equal(full.render(2 * FS), roomy.render(2 * FS))
    full.strike(WOOD)
    assert (full.active, full.stolen) == (1, 1)


def test_copies_of_a_mixer_go_on_alike() -> None:
    mixer = Mixer(44100, 8)
    mixer.strike(GLASS)
    mixer.strike(WOOD, delay=300)
    mixer.render(100)
    copies = [copy.copy(mixer), pickle.loads(pickle.dumps(mixer))]
    stereo = np.zeros((500, 2), "float32")
    mixer.render(500, out=stereo[:, 1])
    assert not stereo[:, 0].any()
    for other in copies:
        assert (other.fs, other.voices, other.active) == (44100, 8, 2)
        assert np.array_equal(other.render(500), stereo[:, 1])


@pytest.mark.parametrize("material", [WOOD, Material(), Material(MODES)])
def test_materials_survive_files_pickles_and_arrays(material: Material, tmp_path: Path) -> None:
    material.save(tmp_path / "material.json")
    assert Material.load(tmp_path / "material.json") == material != GLASS
    assert {pickle.loads(pickle.dumps(material))} == {material}
    others = {"contact_time": material.contact_time, "friction": material.friction}
    assert Material(material.modes, material.noise, **others) == material


def test_version_1_loads_as_saved_or_as_an_editor_leaves_it(tmp_path: Path) -> None:
    expected = Material(
        [[440, 12.5, 0.25, 0], [1213.5, 40, -0.125, 1.5]],
        [[3000, 1500, 0.05, 300, 0.001, 20]],
        contact_time=1e-4,
        friction=0.25,
    )
    assert Material.load(SAVED) == expected
    edited = tmp_path / "edited.json"
    edited.write_text("// A bell\n" + SAVED.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert Material.load(edited) == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("12.5", "-3", r"modes\[0\]: decay is -3; allowed are 0.1 to"),
        ("12.5", '"12.5"', r'modes\[0\]: "decay" is "12.5"; it must be a number'),
        ("12.5", "1e999", "overflow"),
        ('"width"', '"with"', r'noise\[0\]: "width" is missing'),
        ('"friction"', '"gain": 2, "friction"', '"gain" is unknown'),
        ('"friction"', '"friction": 1, "friction"', "twice"),
        ('"version": 1', '"version": 2', "version is 2"),
        ("abreast material", "other", "not a material"),
        ("\n}", "", "not a material: parse error at line"),
        ("440", "[" * 9999, "nested too deeply"),
    ],
    ids=lambda text: text[:12],
)
def test_damaged_files(old: str, new: str, message: str, tmp_path: Path) -> None:
    path = tmp_path / "damaged.json"
    path.write_text(SAVED.read_text().replace(old, new))
    with pytest.raises(OSError, match=f"damaged.json.*{message}"):
        Material.load(path)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (Material, ([[1, 2, 3]],), "rows of 4"),
        (Material, ([[440, 1, 1, 0]] * 65,), "at most 64"),
        (Material, ([[440, 1, np.nan, 0]],), "amplitude is nan"),
        (Material.preset, ("jelly",), "glass, wood and plastic"),
        (Material.from_plate, (70, 2500, 0.001, 0.1, 0.1, 0.003), "modulus is 70"),
        (Material.from_plate, (70e9, 2500, 0.001, 0.01, 0.01, 0.003), "lowest mode is at"),
        (Material.learn, (np.ones(999), FS), "silent"),
        (Material.learn, ([0, np.nan], FS), "nan at sample 1"),
        (Material.learn, (noise((2, 999)), FS), r"\(samples, channels\)"),
        (Material.learn, (noise(99), FS), "at least 5 ms"),
        (Material.learn, (noise(999), 44.1), "fs is 44.1"),
        (WOOD.render, (-1,), "speed is -1"),
        (WOOD.render, (1, 91), "angle is 91; allowed are 0 to 90"),
        (Mixer, (FS, 0), "voices is 0"),
        (Mixer().render, (-1,), "samples is -1"),
    ],
)
def test_refusals(function: Any, arguments: tuple[Any, ...], message: str) -> None:
    with pytest.raises(ValueError, match=message):
        function(*arguments)
