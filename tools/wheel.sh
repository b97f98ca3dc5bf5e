# Builds a wheel that needs no system package. Part of ./dev.

# At the same depth as build/, which lets ccache serve one from the other.
WHEEL_BUILD=$PWD/build-wheel
REBUILT_PREFIX=$WHEEL_BUILD/rebuilt

# find_python VERSION_OR_PATH
find_python() {
  local candidate
  for candidate in "$1" "python$1" "${PYENV_ROOT:-$HOME/.pyenv}/versions/$1"{,.*}/bin/python; do
    "$candidate" -c 'import os, sys; print(os.path.realpath(sys.executable))' 2>/dev/null && return
  done
  fail "found no Python $1; install it, or give its path"
}

# Unpacks a source package of this system into the current folder, leaving apt's settings alone.
fetch_source_package() {
  mkdir -p apt/sources apt/lists/partial
  local file
  for file in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
    [[ -f $file ]] || continue
    sed -E 's/^deb /deb-src /; s/^Types:.*/Types: deb-src/' "$file" >"apt/sources/${file##*/}"
  done
  local apt=(apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$PWD/apt/sources"
    -o Dir::State::Lists="$PWD/apt/lists" -o Dir::Cache="$PWD/apt" -o APT::Sandbox::User="$(id -un)")
  # Other repositories may have no sources; the next step fails if ours has none.
  "${apt[@]}" update || true
  "${apt[@]}" source "$1"
}

# need_rebuilt SOURCE_PACKAGE INSTALLED_PACKAGE CMAKE_OPTION...
need_rebuilt() {
  local name=$1 stamp
  stamp=$REBUILT_PREFIX/$name-$(dpkg-query -Wf '${Version}' "$2").built
  shift 2
  [[ ! -f $stamp ]] || return 0
  need_system_packages dpkg-dev
  say "Building $name without its GPL parts"
  local source=$WHEEL_BUILD/$name-source
  rm -rf "$source"
  mkdir -p "$source"
  (cd "$source" && fetch_source_package "$name") >/dev/null
  cmake -S "$source/$name"-*/ -B "$source/build" -G Ninja -Wno-dev -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_INSTALL_PREFIX="$REBUILT_PREFIX" -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_C_FLAGS=-w \
    -DBUILD_SHARED_LIBS=ON "$@" >/dev/null
  cmake --build "$source/build" --target install >/dev/null
  rm -rf "$source"
  touch "$stamp"
}

# The system's libtiff links libjbig, which is GPL, and its libsndfile links LAME, of which Debian
# lists one file as GPL. These are the same sources without them.
need_codecs_without_gpl() {
  need_rebuilt tiff libtiff-dev -D{jbig,cxx,tiff-tools,tiff-tests,tiff-contrib,tiff-docs}=OFF
  need_rebuilt libsndfile libsndfile1-dev \
    -D{ENABLE_MPEG,ENABLE_CPACK,BUILD_PROGRAMS,BUILD_EXAMPLES,BUILD_TESTING,INSTALL_MANPAGES}=OFF
}

wheel() {
  local python=python3 settings=()
  while (($#)); do
    (($# >= 2)) || fail "wheel: $1 needs a value; see ./dev help"
    case "$1" in
      --python) python=$2 ;;
      --cuda-architectures) settings+=("-Ccmake.define.CMAKE_CUDA_ARCHITECTURES=${2// /;}") ;;
      *) fail "wheel: unknown option $1; see ./dev help" ;;
    esac
    shift 2
  done
  has_cuda_toolkit || ((${#settings[@]} == 0)) || fail "wheel: --cuda-architectures needs nvcc"

  need_build_tools
  python=$(find_python "$python")
  local venv
  venv=$WHEEL_BUILD/venv-$("$python" -c 'import platform; print(platform.python_version())')
  PYTHON=$python need_python_packages "$venv" -r tools/requirements-wheel.txt
  need_codecs_without_gpl

  say "Building the wheel"
  local stage=$WHEEL_BUILD/stage
  rm -rf "$stage"
  PATH=$venv/bin:$PATH
  # --fresh forgets the options of the previous wheel, and keeps its object files.
  CMAKE_PREFIX_PATH=$REBUILT_PREFIX python -m build --wheel --no-isolation --outdir "$stage/bare" \
    -Cbuild-dir="$WHEEL_BUILD" -Ccmake.args=--fresh "${settings[@]}"
  LD_LIBRARY_PATH=$REBUILT_PREFIX/lib auditwheel repair -w "$stage/bundled" "$stage"/bare/*.whl
  python tools/wheel_licences.py "$stage"/bundled/*.whl dist
}
