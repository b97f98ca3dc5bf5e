"""Adds to a wheel the licences of all that it bundles, and refuses a library not listed here."""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path
from typing import NamedTuple


class Dependency(NamedTuple):
    name: str
    licence: str
    debian_package: str


# By the name of the shared library. None may be GPL.
BUNDLED = {
    "libFLAC": Dependency("libFLAC", "BSD-3-Clause", "libflac-dev"),
    "libLerc": Dependency("LERC", "Apache-2.0", "liblerc-dev"),
    "libdeflate": Dependency("libdeflate", "MIT", "libdeflate-dev"),
    "libexif": Dependency("libexif", "LGPL-2.1-or-later", "libexif-dev"),
    "libfmt": Dependency("fmt", "MIT", "libfmt-dev"),
    "libisal": Dependency("ISA-L", "BSD-3-Clause", "libisal-dev"),
    "libjpeg": Dependency("libjpeg-turbo", "IJG AND BSD-3-Clause AND Zlib", "libjpeg-dev"),
    "liblzma": Dependency("liblzma", "0BSD", "liblzma-dev"),
    "libmd": Dependency("libmd", "BSD-2-Clause AND BSD-3-Clause AND ISC AND Beerware", "libmd-dev"),
    "libogg": Dependency("libogg", "BSD-3-Clause", "libogg-dev"),
    "libopus": Dependency("Opus", "BSD-2-Clause AND BSD-3-Clause", "libopus-dev"),
    "libsharpyuv": Dependency("libwebp", "BSD-3-Clause", "libwebp-dev"),
    "libsndfile": Dependency("libsndfile", "LGPL-2.1-or-later", "libsndfile1-dev"),
    "libspng": Dependency("libspng", "BSD-2-Clause", "libspng-dev"),
    "libtbb": Dependency("oneTBB", "Apache-2.0", "libtbb-dev"),
    "libtiff": Dependency("libtiff", "libtiff", "libtiff-dev"),
    "libvorbis": Dependency("libvorbis", "BSD-3-Clause", "libvorbis-dev"),
    "libvorbisenc": Dependency("libvorbis", "BSD-3-Clause", "libvorbis-dev"),
    "libwebp": Dependency("libwebp", "BSD-3-Clause", "libwebp-dev"),
    "libzstd": Dependency("Zstandard", "BSD-3-Clause", "libzstd-dev"),
}
COMPILED_IN = (
    Dependency("CLI11", "BSD-3-Clause", "libcli11-dev"),
    Dependency("DejaVu-Sans", "Bitstream-Vera", "fonts-dejavu-core"),
    Dependency("Highway", "Apache-2.0", "libhwy-dev"),
    Dependency("nlohmann-json", "MIT", "nlohmann-json3-dev"),
    Dependency("stb_truetype", "MIT OR Unlicense", "libstb-dev"),
)
# Debian's copyright files refer to these instead of repeating them.
COMMON_LICENCES = ("Apache-2.0", "BSD", "LGPL-2", "LGPL-2.1")

INTRODUCTION = """\
Abreast's wheel contains the software below. Each file here gives the notices of one project, as
Debian or Ubuntu collects them; they may also cover packaging and tools that are not in the wheel.
Shared libraries are in abreast.libs, where they can be replaced. `apt-get source` with the package
and version given here fetches their source.
"""
CUDA_NOTICE = "CUDA-runtime: NVIDIA CUDA Toolkit EULA, https://docs.nvidia.com/cuda/eula"


def bundled_dependencies(root: Path) -> set[Dependency]:
    names = {re.split(r"[-.]", library.name)[0] for library in root.glob("*.libs/*")}
    if unknown := sorted(names - BUNDLED.keys()):
        sys.exit(f"The wheel bundles {', '.join(unknown)}: check the licence, and add to BUNDLED")
    return {BUNDLED[name] for name in names}


def debian_source(package: str) -> str:
    query = ["dpkg-query", "--show", "--showformat=${source:Package}=${source:Version}", package]
    return subprocess.check_output(query, text=True)


def nanobind_licence() -> str:
    files = metadata.files("nanobind") or []
    return "\n".join(file.read_text() for file in files if file.name == "LICENSE")


def robin_map_licence() -> str:
    """nanobind ships it only as the first comment of each header."""
    header = next(file for file in metadata.files("nanobind") or [] if file.name == "robin_map.h")
    comment = header.read_text().partition("*/")[0]
    return re.sub(r"(?m)^(/\*\*| \*) ?", "", comment).strip() + "\n"


def cuda_licence(nvcc: Path) -> str:
    toolkit = nvcc.resolve().parent.parent
    # NVIDIA's installer, its Python packages, its Debian packages, and Debian's own.
    for file in (
        *toolkit.glob("EULA.txt"),
        *toolkit.glob("*/nvidia_cuda_runtime*.dist-info/licenses/License.txt"),
        *Path("/usr/share/doc").glob("cuda-cudart-*/copyright"),
        *Path("/usr/share/doc").glob("nvidia-cuda-dev/copyright"),
    ):
        return file.read_text(errors="replace")
    sys.exit(f"The wheel holds the CUDA runtime, but its licence is not at {toolkit}/EULA.txt")


def write_licences(root: Path) -> None:
    texts = {name: Path("/usr/share/common-licenses", name).read_text() for name in COMMON_LICENCES}
    texts["nanobind"] = nanobind_licence()
    texts["robin_map"] = robin_map_licence()
    index = [INTRODUCTION]
    for name, licence, package in sorted({*bundled_dependencies(root), *COMPILED_IN}):
        texts[name] = Path("/usr/share/doc", package, "copyright").read_text()
        index.append(f"{name}: {licence} ({debian_source(package)})")
    index += ["nanobind: BSD-3-Clause", "robin_map: MIT"]
    if nvcc := shutil.which("nvcc"):
        texts["CUDA-runtime"] = cuda_licence(Path(nvcc))
        index.append(CUDA_NOTICE)
    texts["README"] = "\n".join([*index, ""])

    folder = next(root.glob("*.dist-info")) / "licenses" / "bundled"
    folder.mkdir(parents=True)
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text)


def run_wheel(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "wheel", *arguments], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("folder", type=Path, help="where the new wheel goes")
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        run_wheel("unpack", arguments.wheel, "--dest", scratch)
        root = next(Path(scratch).iterdir())
        write_licences(root)
        run_wheel("pack", root, "--dest-dir", arguments.folder)


if __name__ == "__main__":
    main()
