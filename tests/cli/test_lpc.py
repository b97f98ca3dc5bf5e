"""`abreast signal lpc`."""

import json
from typing import Any

import numpy as np
import pytest
import scipy.io.wavfile

import abreast as ab

STEREO = np.random.default_rng(0).normal(0, 0.1, (250, 2)).astype("float32")


@pytest.mark.parametrize("method", ["burg", "autocorrelation"])
def test_a_row_for_each_stretch_and_channel(abreast: Any, method: str) -> None:
    scipy.io.wavfile.write("in.wav", 8000, STEREO)
    text = abreast("signal", "lpc", "in.wav", "--order", 4, "--length", 100, "--method", method)
    rows = np.loadtxt(text.splitlines())
    assert rows[:, :2].tolist() == [[start, side] for start in (0, 100, 200) for side in (0, 1)]
    a, gain = ab.signal.lpc(STEREO[200:], 4, axis=0, method=method)
    assert np.array_equal(rows[4:, 2:], np.hstack([gain, a]))


def test_a_short_end_is_left_out_aloud(abreast: Any) -> None:
    scipy.io.wavfile.write("in.wav", 8000, STEREO)
    done = abreast.run("signal", "lpc", "in.wav", "--length", 240, "--json")
    assert "the last 10 samples" in done.stderr
    [report] = json.loads(done.stdout)["files"]
    assert [len(one["a"]) for one in report["filters"]] == [17, 17]


@pytest.mark.parametrize(
    ("status", "options", "message"),
    [
        (2, "--length 16", "above the order"),
        (2, "--order 3000 --length 4000", "1 to 2048"),
        (1, "--order 300", "more than 300 samples"),
        (1, "--iq", "complex"),
    ],
)
def test_refusals(abreast: Any, status: int, options: str, message: str) -> None:
    scipy.io.wavfile.write("in.wav", 8000, STEREO)
    assert message in abreast.fails(status, "signal", "lpc", "in.wav", *options.split())
