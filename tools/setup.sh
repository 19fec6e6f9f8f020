# shellcheck shell=bash
# What tools/run, tools/test and .ci/run share. They source it.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
build=$root/build

# LLVM's static libraries need zlib and zstd, which its package does not pull in.
build_packages=(g++ cmake ninja-build pkg-config llvm-19-dev libzstd-dev zlib1g-dev libfmt-dev
  libsleef-dev libcli11-dev libedit-dev libhwy-dev libopenblas0-pthread
  libcsv-dev libfast-float-dev libspng-dev libtiff-dev libzip-dev nlohmann-json3-dev)
test_packages=(doctest-dev libdlpack-dev libeigen3-dev python3 python3-venv)

has_apt() {
  command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

# Installs those of the packages that are missing, on Debian or Ubuntu.
install_packages() {
  has_apt || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0

  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  # One unreachable source fails the update, though the others may have all that is needed.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" || {
    echo "Could not install these packages: ${missing[*]}"
    return 1
  }
}

# Runs CMake with the given options.
configure() {
  local options=("$@")
  if [[ ! -e $build/CMakeCache.txt ]] && command -v ninja >/dev/null; then
    options+=(-G Ninja)
  fi
  cmake -S "$root" -B "$build" --log-level=WARNING "${options[@]}" || {
    has_apt || echo "Install your system's equivalents of these Debian packages:" \
      "${build_packages[*]}; and for the tests, ${test_packages[*]}"
    return 1
  }
}

# Builds with the given options.
compile() {
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@"
}
