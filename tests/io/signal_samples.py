"""Signal files made byte by byte, so that the tests do not depend on the writer."""

import hashlib
import json
import os
import struct
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

PCM_GUID = bytes.fromhex("0100000000001000800000aa00389b71")


def public_folder(name: str) -> Path:
    folder = Path(os.environ.get("ABREAST_TEST_DATA", "")) / "signals" / name
    if not folder.is_dir():
        pytest.skip(f"ABREAST_TEST_DATA does not name a folder with signals/{name}/")
    return folder


def full_scale(stored: NDArray[Any]) -> NDArray[np.float64]:
    """What stored numbers stand for."""
    if stored.dtype.kind == "f":
        return stored.astype(np.float64)
    half = 2.0 ** (8 * stored.dtype.itemsize - 1)
    return np.asarray(stored / half - (stored.dtype.kind == "u"))


def chunk(name: bytes, contents: bytes, size: int | None = None) -> bytes:
    stated = len(contents) if size is None else size
    return name + struct.pack("<I", stated) + contents + bytes(len(contents) % 2)


def wav_bytes(
    samples: NDArray[np.int16],
    before: bytes = b"",
    after: bytes = b"",
    mask: int | None = None,
    data_size: int | None = None,
) -> bytes:
    """16-bit samples at 8 kHz, with other chunks before and after them."""
    channels = samples.shape[1]
    tag = 1 if mask is None else 0xFFFE
    fmt = struct.pack("<HHIIHH", tag, channels, 8000, 16000 * channels, 2 * channels, 16)
    if mask is not None:
        fmt += struct.pack("<HHI", 22, 16, mask) + PCM_GUID
    data = chunk(b"data", samples.tobytes(), data_size)
    return chunk(b"RIFF", b"WAVE" + chunk(b"fmt ", fmt) + before + data + after)


def chunks_of(path: Path) -> dict[bytes, bytes]:
    """By id, or for a LIST by its type. The sizes must add up."""
    data = path.read_bytes()
    assert struct.unpack_from("<I", data, 4) == (len(data) - 8,)
    chunks, at = {}, 12
    while at < len(data):
        name, size = struct.unpack_from("<4sI", data, at)
        contents = data[at + 8 : at + 8 + size]
        chunks[contents[:4] if name == b"LIST" else name] = contents
        at += 8 + size + size % 2
    assert at == len(data)
    return chunks


def write_sigmf(
    stem: Path,
    stored: NDArray[Any],
    datatype: str,
    fields: dict[str, Any] | None = None,
    **lists: list[dict[str, Any]],
) -> Path:
    """Returns the path of the metadata, which has a hash."""
    data = stored.tobytes()
    Path(f"{stem}.sigmf-data").write_bytes(data)
    header = {
        "core:datatype": datatype,
        "core:version": "1.0.0",
        "core:sha512": hashlib.sha512(data).hexdigest(),
    }
    document = {"global": header | (fields or {}), "captures": [], "annotations": []} | lists
    path = Path(f"{stem}.sigmf-meta")
    path.write_text(json.dumps(document))
    return path
