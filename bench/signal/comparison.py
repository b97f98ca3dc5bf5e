"""Checks a case against float64, and times it beside the best of a peer's methods."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from bench.harness.runner import one_line
from bench.harness.table import Result
from bench.harness.timing import Call, Timer
from bench.signal.cases import Case, Peer

# Relative RMS error, by the bits of a real number.
TOLERANCE = {32: 1e-5, 64: 1e-11}
# A method is timed in full unless one call of it takes this many times as long as the best.
CONTENDER = 2


def in_float64(x: Any) -> Any:
    return x.astype(np.result_type(x.dtype, np.float64), copy=False)


def inaccuracy(result: Any, expected: Any, whose: str) -> str:
    """Empty if the result is close to the one in float64."""
    if result.shape != expected.shape:
        return f"{whose} DIFFERS: shape {result.shape}, not {expected.shape}"
    error = float((abs(result - expected) ** 2).sum() / (abs(expected) ** 2).sum()) ** 0.5
    if error <= TOLERANCE[np.finfo(result.dtype).bits]:
        return ""
    return f"{whose} DIFFERS from float64 by {error:.1e}"


def contenders(methods: dict[str, Call], timer: Timer, notes: list[str]) -> dict[str, Call]:
    """The methods that work and may be the fastest. Failures go to `notes`."""
    seconds = {}
    for name, method in methods.items():
        try:
            seconds[name] = min(timer.clock(method, 1) for _ in range(1 + (len(methods) > 1)))
        except Exception as error:
            notes.append(f"{name} failed: {one_line(error)}")
    limit = CONTENDER * min(seconds.values(), default=0)
    return {name: methods[name] for name in seconds if seconds[name] <= limit}


def compare(
    case: Case,
    x: Any,
    expected: Any,
    peer: Peer,
    timer: Timer,
    floor: Callable[[int], Call],
    device: str,
) -> Result:
    """Both sides allocate their results."""
    ours = partial(case.ours, x, device=device)
    result = ours()
    notes = [inaccuracy(result, expected, "Abreast")]
    calls: dict[str, Call] = {"abreast": ours, "floor": floor(x.nbytes + result.nbytes)}
    del result

    best, methods = None, {}
    try:
        methods = case.methods(peer, x)
        fastest = contenders(methods, timer, notes)
        seconds = timer(calls | fastest)
        if best := min(fastest, key=seconds.__getitem__, default=None):
            notes.append(best * (len(methods) > 1))
            notes.append(inaccuracy(methods[best](), expected, peer.name))
    except Exception as error:
        notes.append(f"{peer.name} failed: {one_line(error)}")
        best, seconds = None, timer(calls)
    note = "; ".join(filter(None, notes))
    return Result(seconds["abreast"], seconds.get(best or ""), seconds["floor"], note=note)
