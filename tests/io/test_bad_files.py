"""Wrong and damaged files give a one-line error, before much is allocated."""

import io
import os
import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image

import abreast as ab


def png(width, height, rows):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = chunk(b"IHDR", struct.pack(">2I5B", width, height, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def jpeg_claiming(side):
    file = io.BytesIO()
    Image.new("L", (8, 8)).save(file, "jpeg", progressive=True)
    at = file.getvalue().index(b"\xff\xc2") + 5
    return file.getvalue()[:at] + struct.pack(">2H", side, side) + file.getvalue()[at + 4 :]


def tiff_claiming(side, compression):
    file = io.BytesIO()
    tifffile.imwrite(file, np.zeros((8, 8), np.uint8))
    file.seek(0)
    with tifffile.TiffFile(file) as tiff:
        for tag in ("ImageWidth", "ImageLength", "RowsPerStrip"):
            tiff.pages[0].tags[tag].overwrite(side)
        tiff.pages[0].tags["Compression"].overwrite(compression)
    return file.getvalue()


def bmp(width, height, bits):
    return struct.pack("<2sI4xI3I2H24x", b"BM", 0, 54, 40, width, height, 1, bits) + bytes(100)


def npy(descr, shape):
    header = f"{{'descr': {descr!r}, 'fortran_order': False, 'shape': {shape}}}".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + bytes(100)


BAD_FILES = {
    "empty": (b"", "is empty"),
    "web page": (b"<html>404</html>", "not a PNG, JPEG, TIFF, BMP, PNM or .npy"),
    "huge png": (png(50_000, 50_000, bytes(9)), "truncated"),
    "short png": (png(2, 3, bytes(6)), "ends before the last row"),
    "png filter": (png(2, 1, b"\7\0\0"), "unknown filter 7"),
    "png as text": (png(1, 1, bytes(2)).replace(b"\r\n", b"\n"), "line endings"),
    "png checksum": (png(1, 1, bytes(2)).replace(b"IDATx", b"IDATy"), "checksum"),
    "huge jpeg": (jpeg_claiming(60_000), "truncated"),
    "short jpeg": (jpeg_claiming(64), "premature end"),
    "huge tiff": (tiff_claiming(50_000, compression=1), "truncated"),
    "huge deflated tiff": (tiff_claiming(50_000, compression=8), "truncated"),
    "tiff over the limit": (tiff_claiming(500_000, compression=50000), "the limit is 16 GiB"),
    "huge bmp": (bmp(50_000, 50_000, 24), "truncated"),
    "bmp without pixels": (bmp(0, 4, 24), "0 x 4 pixels"),
    "bmp depth": (bmp(1, 1, 7), "7 bits"),
    "huge pgm": (b"P5 2000000000 2000000000 65535\n", "truncated"),
    "pgm word": (b"P2\n2 1\n255\n1 2.5\n", 'line 4: a sample is "2.5"'),
    "pgm range": (b"P5 1 1 100\n\xff", "a sample is 255"),
    "pgm depth": (b"P5 1 1 0\n\0", "the largest value"),
    "two pgms": (b"P5 1 1 255\n\1" * 2, "more data follows"),
    "huge npy": (npy("<f8", (2**62, 2**62)), "truncated"),
    "long double npy": (npy("<f16", (1,)), "type 'f16'"),
    "pickled npy": (npy("|O", (1,)), "type 'O'"),
    "npy shape": (npy("<f4", (-1, 2)), "shape"),
}


@pytest.mark.parametrize("case", BAD_FILES)
def test_bad_file(read_bytes, case):
    data, reason = BAD_FILES[case]
    ab.release_memory()
    before = ab.memory_use("cpu").peak
    with pytest.raises(OSError, match=f"^read_image: '.*image': .*{reason}.*$"):
        read_bytes(data)
    assert ab.memory_use("cpu").peak - before < 2**20


def test_paths_that_are_not_files(tmp_path):
    os.mkfifo(tmp_path / "pipe.png")
    for name, reason in [("", "folder"), ("pipe.png", "regular"), ("a\nb.png", "No such file")]:
        with pytest.raises(OSError, match=f"read_image: .*{reason}"):
            ab.io.read_image(tmp_path / name)


def test_a_tiff_cut_in_its_last_page_is_not_a_shorter_stack(tmp_path, noise):
    path = tmp_path / "a.tif"
    ab.io.write_pages(path, [noise((30, 30))] * 3)
    os.truncate(path, path.stat().st_size - 500)
    with pytest.raises(OSError, match="TIFF"):
        ab.io.read_pages(path)


@pytest.mark.parametrize("compression", ["group4", "jpeg", "tiff_lzw", "packbits"])
@pytest.mark.parametrize("tags", [["ImageWidth"], ["ImageLength", "RowsPerStrip"]])
def test_tiff_strips_smaller_than_promised(tmp_path, noise, compression, tags):
    path = tmp_path / "a.tif"
    mode = "1" if compression == "group4" else "L"
    Image.fromarray(noise((32, 32))).convert(mode).save(path, compression=compression)
    with tifffile.TiffFile(path, mode="r+") as tiff:
        for tag in tags:
            tiff.pages[0].tags[tag].overwrite(64)
    with pytest.raises(OSError, match="damaged"):
        ab.io.read_image(path)
