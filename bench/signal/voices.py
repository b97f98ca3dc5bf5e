"""How many impact sounds the mixer keeps going in real time, at 48 kHz in blocks of 256."""

import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial

import abreast as ab
from bench.harness.table import Result, Table


def measure(material: str, threads: int, quick: bool) -> Result:
    """Through the command, so that no Python runs between blocks."""
    command = [sys.executable, "-m", "abreast", "signal", "impact", "voices", material, "--json"]
    command += ["--threads", str(threads), "--seconds", "0.5" if quick else "2"]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    voices = report["voices"]
    note = f"{voices} voices in real time, {report['voices_at_median']} without stalls"
    return Result(report["median_seconds"] / voices, note=note)


def tables(quick: bool) -> Iterator[Table]:
    rows = {
        f"{material}, {threads} thread{'s' * (threads > 1)}": partial(
            measure, material, threads, quick
        )
        for material in (["glass"] if quick else ["glass", "wood", "plastic"])
        for threads in sorted({1, ab.threads()})
    }
    yield Table("Impact sounds, for each voice and block", rows, unit="µs")
