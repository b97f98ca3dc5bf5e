"""Folders, reports, and the ways in which a run could lose data."""

import json
import os
import pty
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import abreast as ab

pytestmark = pytest.mark.usefixtures("photo")
BOX = ["image", "box", "--size", "3"]


def copies(*names):
    for name in names:
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copy("photo.png", name)


def names_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def test_a_folder_with_one_bad_file(abreast, photo):
    copies("in/a.png", "in/c.PNG", "in/.hidden.png", "in/notes.txt", "in/inner/d.png")
    Path("in/b.png").write_bytes(Path("photo.png").read_bytes()[:500])
    done = abreast.run(*BOX, "in", "photo.png", "new/out", "--format", "tif", "--json")
    assert done.returncode == 1
    assert done.stderr == "abreast: read_image: 'in/b.png': the file is truncated\n"
    assert names_in("new/out") == ["a.tif", "c.tif", "photo.tif"]
    assert_array_equal(ab.io.read_image("new/out/c.tif"), ab.image.box(photo, size=3))
    files = json.loads(done.stdout)["files"]
    assert ["error" in file for file in files] == [False, True, False, False]
    assert (files[0]["output"], files[0]["shape"]) == ("new/out/a.tif", list(photo.shape))


@pytest.mark.parametrize("threads", [1, 8])
def test_each_output_comes_from_its_own_input(abreast, threads):
    Path("in").mkdir()
    for value in range(60):
        np.save(f"in/{value}.npy", np.full((5, 5 + value), value, np.uint8))
    abreast(*BOX, "in", "out", "--threads", threads)
    for value in range(60):
        assert_array_equal(np.load(f"out/{value}.npy"), np.load(f"in/{value}.npy"))


@pytest.mark.parametrize("name", ["[2024]", "image", "devices", "median", "a b,c", "-dash"])
def test_odd_folder_names(abreast, name):
    copies(f"{name}/a.png")
    abreast(*BOX, *(["--"] if name.startswith("-") else []), name, "out")
    assert names_in("out") == ["a.png"]


def test_names_that_are_not_utf8(abreast):
    name = os.fsdecode(b"caf\xe9\n.png")
    copies(name)
    [file] = json.loads(abreast(*BOX, name, "out/", "--json"))["files"]
    assert file["input"] == "caf\ufffd\n.png"
    assert names_in("out") == [name]


def test_a_folder_without_images(abreast):
    Path("in").mkdir()
    assert "has no .png" in abreast.fails(1, *BOX, "in", "out")


def test_two_inputs_for_one_output(abreast):
    copies("a/x.png", "b/x.png", "b/x.jpg")
    assert "both be written to 'out/x.png'" in abreast.fails(2, *BOX, "a", "b", "out")
    assert "both be written" in abreast.fails(2, *BOX, "b", "out", "--format", "tif", "--overwrite")


def test_a_wildcard_without_an_output_folder(abreast):
    copies("scan1.png", "scan2.png")
    assert "wildcard" in abreast.fails(2, *BOX, "scan1.png", "scan2.png")
    assert "must be a folder" in abreast.fails(2, *BOX, "photo.png", "scan1.png", "scan2.png")
    abreast(*BOX, "scan1.png", "scan2.png", "--overwrite")
    assert Path("scan2.png").read_bytes() != Path("photo.png").read_bytes()


@pytest.mark.parametrize(
    ("names", "line"),
    [
        ("day1/s.png day2/s.png day2/t.png", "day1/s.png day2/s.png"),
        ("day1/s1.png day2/s2.png day3/t.png", "./day1/s1.png ./day2/s2.png"),
        ("in/a.png in/b.jpg in/notes.txt", "in/a.png in/b.jpg"),
        ("day1/s.png day2/s.png", "day1 day2"),
        ("day1/s.png day2/t.png day3/t.png", "day1/ day2/ day3/"),
    ],
)
def test_wildcards_over_folders_and_extensions(abreast, names: str, line: str) -> None:
    copies(*names.split())
    assert "wildcard" in abreast.fails(2, *BOX, *line.split())
    absolute = [Path(word).absolute() for word in line.split()]
    assert "wildcard" in abreast.fails(2, *BOX, *absolute)
    abreast(*BOX, *line.split(), "--overwrite")


def test_folders_that_start_differently_are_no_wildcard(abreast, photo) -> None:
    copies("in/a.png", "out/a.png")
    abreast(*BOX, "in", "out")
    assert_array_equal(ab.io.read_image("out/a.png"), ab.image.box(photo, size=3))


def test_a_command_can_be_run_again(abreast, photo):
    try:
        os.setxattr("photo.png", "user.probe", b"")
    except OSError:
        pytest.skip("the file system has no extended attributes")
    abreast(*BOX, "photo.png", "result.png")
    abreast(*BOX, "photo.png", "result.png", "--size", 5)
    assert_array_equal(ab.io.read_image("result.png"), ab.image.box(photo, size=5))
    copies("day1/s.png")
    for paths in [("day1", "day2"), ("day1/s.png", "day2/s.png"), ("day1/s.png", "day1/s.bmp")] * 2:
        abreast(*BOX, *paths)


def test_an_output_that_no_wildcard_explains_is_replaced(abreast, photo):
    copies("result.png", "third.png", "result.bmp")
    for name in ("result.png", "result.bmp", "photo.png"):
        abreast(*BOX, "photo.png", name)
        assert_array_equal(ab.io.read_image(name), ab.image.box(photo, size=3))


def test_one_page_does_not_replace_its_stack(abreast, photo):
    ab.io.write_pages("stack.tif", [photo, photo])
    assert "would be replaced" in abreast.fails(2, *BOX, "stack.tif", "stack.tif", "--page", 1)
    assert len(ab.io.read_pages("stack.tif")) == 2


def test_the_input_folder_as_output(abreast, photo):
    copies("in/a.png")
    Path("link").symlink_to("in")
    for output in ("in", "in/../in/", "link", "in/new/.."):
        assert "would be replaced" in abreast.fails(2, *BOX, "in", output)
    abreast(*BOX, "in", "in", "--overwrite")
    assert_array_equal(ab.io.read_image("in/a.png"), ab.image.box(photo, size=3))
    abreast(*BOX, "in", "in", "--format", ".bmp")
    assert names_in("in") == ["a.bmp", "a.png"]


def test_a_failed_write_keeps_the_old_output(abreast):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    Path("out.tif").write_bytes(b"old")
    line = abreast.fails(1, *BOX, "photo.png", "out.tif", "--overwrite", preexec_fn=limit_file_size)
    assert "File too large" in line


def test_progress_shows_on_a_terminal(abreast):
    copies("in/a.png", "in/b.png")
    screen, terminal = pty.openpty()
    subprocess.run([abreast.path, *BOX, "in", "out"], stderr=terminal, check=True)
    os.write(terminal, b"$")
    shown = b""
    while not shown.endswith(b"$"):
        shown += os.read(screen, 1000)
    os.close(screen)
    os.close(terminal)
    assert shown.endswith(b"1 of 2 files\r\x1b[K$")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_a_write_leaves_only_whole_files(abreast, stop):
    np.save("large.npy", np.random.default_rng(0).integers(0, 256, (1500, 2000), np.uint8))
    Path("in").mkdir()
    Path("out").mkdir()
    for index in range(300):
        Path(f"in/{index}.npy").symlink_to("../large.npy")
    with subprocess.Popen(
        [abreast.path, *BOX, "in", "out", "--format", "png", "--threads", "4"],
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),  # A background job ignores Ctrl-C.
    ) as process:
        while not names_in("out") and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(stop)
    assert process.returncode == -stop
    assert 0 < len(names_in("out")) < 300
    for path in Path("out").iterdir():
        assert (path.suffix, ab.io.read_image(path).shape) == (".png", (1500, 2000))
