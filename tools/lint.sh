# Formatters and linters. Part of ./dev.

need_linters() {
  need_build_tools
  need_python_packages .venv -r tools/requirements-lint.txt
  PATH="$PWD/.venv/bin:$PATH"
}

# source_files EXTENSIONS [PATH...]
source_files() {
  git ls-files --cached --others --exclude-standard -- "${@:2}" |
    grep -E "\.($1)\$" | grep -vxFf <(git ls-files --deleted) || true
}

cpp_files() { source_files 'cpp|hpp|cu|cuh' "$@"; }

format() {
  need_linters
  cpp_files "$@" | xargs -r clang-format -i
  # Ruff takes any other file that is named to it for Python.
  source_files 'py|pyi' "$@" | xargs -r ruff check --quiet --select I --fix
  source_files 'py|pyi|md' "$@" | xargs -r ruff format
}

check_cpp_layout() { cpp_files | xargs clang-format --dry-run --Werror; }
check_python_layout() { ruff format --check; }
check_python() { ruff check; }

check_python_types() {
  mypy || return
  # Code that uses the package is checked against the stubs that the build makes.
  cmake --build build --target abreast_python_stubs &&
    MYPYPATH=build/python mypy --cache-dir=build/mypy bench examples tools
}

check_cpp() {
  # A kernel file is checked for AVX2 and for the emulated GPU; other targets would repeat these.
  grep -oP '"file": "\K[^"]+' build/compile_commands.json | sort -u | grep -E "$tidy_files" |
    sed -E '\,/build/[^/]+(/[^/]+)?/(baseline|avx512|cuda)/|/site-packages/,d' |
    xargs -r -n 1 -P "$(nproc)" clang-tidy --quiet -p build
}

check_cpp_examples() { clang-tidy --quiet examples/*/*.cpp -- -std=c++20 -Iinclude; }

# lint [REGEX]: the expression limits clang-tidy, the slow one, to some files.
lint() {
  configure
  need_linters
  local tidy_files=${1:-} check failed=()
  for check in cpp_layout python_layout python python_types cpp_examples cpp; do
    say "Checking ${check/_/ }"
    "check_$check" || failed+=("$check")
  done
  ((${#failed[@]} == 0)) || fail "these checks failed: ${failed[*]} (./dev format mends layout)"
}
