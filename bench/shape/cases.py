"""The searches that are timed."""

from collections.abc import Callable, Sequence
from functools import partial

from abreast.shape import Match
from bench.image.photograph import VGA, Size
from bench.shape.trials.pairs import PUBLIC_NAMES, Pair, generated_pair, public_folder, public_pair
from bench.shape.trials.poses import missed

TWO_MEGAPIXELS = Size(1600, 1200)
TWELVE_MEGAPIXELS = Size(4000, 3000)

GENERATED = (
    *((kind, side, VGA) for kind in ("plate", "piece") for side in (40, 100, 200)),
    ("plate", 101, Size(641, 479)),
    ("plate", 40, TWO_MEGAPIXELS),
    ("piece", 100, TWO_MEGAPIXELS),
    ("plate", 200, TWO_MEGAPIXELS),
    ("piece", 600, TWO_MEGAPIXELS),
    ("piece", 199, Size(1237, 823)),
    ("piece", 40, TWELVE_MEGAPIXELS),
    ("plate", 100, TWELVE_MEGAPIXELS),
    ("piece", 200, TWELVE_MEGAPIXELS),
    ("plate", 600, TWELVE_MEGAPIXELS),
)


def pairs(quick: bool) -> dict[str, Callable[[], Pair]]:
    """By name. Each is made on first use."""
    makers: dict[str, Callable[[], Pair]] = {}
    if folder := public_folder():
        makers |= {name: partial(public_pair, folder, name) for name in PUBLIC_NAMES}
    for kind, side, size in GENERATED[:: 2 if quick else 1]:
        makers[f"{kind} {side} px in {size}"] = partial(generated_pair, kind, side, *size)
    return makers


def check_found(pair: Pair, matches: Sequence[Match]) -> str:
    """A note of the counts. A search that misses a part is not worth timing."""
    if lost := missed(pair.poses, matches, pair.tolerance):
        raise LookupError(f"{len(lost)} of {len(pair.poses)} parts were not found")
    others = len(matches) - len(pair.poses)
    return f"{len(pair.poses)} found" + f", and {others} more" * (others > 0)
