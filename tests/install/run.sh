#!/usr/bin/env bash
# usage: run.sh BUILD_FOLDER
# Installs a build, and builds and runs the examples against it as an outside project would.
set -euo pipefail
examples=$(realpath "$(dirname "$0")/../../examples")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "The install test failed at line $LINENO" >&2' ERR

# Moved after installing, as the package must not depend on where it lies.
cmake --install "$1" --prefix "$work/first" >/dev/null
cd "$work"
mv first prefix

# build EXAMPLE CMAKE_OPTION...
build() {
  rm -rf "$1"
  cmake -S "$examples/$1" -B "$1" -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix" \
    --no-warn-unused-cli "${@:2}" >/dev/null && cmake --build "$1" -- --quiet
}
without_codecs=(-DCMAKE_DISABLE_FIND_PACKAGE_{JPEG,TIFF,ZLIB,PkgConfig}=ON)

echo "One component needs no codecs"
build denoise "${without_codecs[@]}"
[[ $(denoise/denoise) == "before 65535, after 1000" ]]

echo "Signals need no image code, and none of what built them"
build lowpass "${without_codecs[@]}" -DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON
[[ $(lowpass/lowpass) == "power before 1.000, after 0.500" ]]

echo "A component brings those that it uses"
build find_parts "${without_codecs[@]}"
[[ $(find_parts/find_parts | sort) == $'at (180.0, 90.0), turned 90\nat (60.0, 70.0), turned -30' ]]

echo "Missing codecs are named"
[[ $(build edges "${without_codecs[@]}" 2>&1 || true) == *"The component io needs"* ]]

echo "All components give what the installed command gives"
build edges
printf 'P5 8 8 255\n' >step.pgm
for _ in {1..8}; do printf '\0\0\0\0\377\377\377\377' >>step.pgm; done
edges/edges step.pgm example.png
prefix/bin/abreast image gaussian step.pgm smooth.png --sigma 1.5
prefix/bin/abreast image canny smooth.png command.png --low 50 --high 150
cmp example.png command.png
