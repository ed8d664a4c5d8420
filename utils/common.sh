# shellcheck shell=bash
# Installing, configuring and building, for the scripts in this folder.
# Progress goes to stderr, which leaves stdout to each script's results.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
venv=$build/venv

build_packages=(
  clang-22 cmake flatbuffers-compiler libeigen3-dev libflatbuffers-dev
  libmlir-22-dev libzstd-dev lld-22 llvm-22-dev mlir-22-tools ninja-build
  zlib1g-dev
)

# shellcheck disable=SC2034
board_packages=(
  gcc-arm-none-eabi gcc-riscv64-unknown-elf libnewlib-arm-none-eabi
  picolibc-riscv64-unknown-elf qemu-system-arm qemu-system-misc
)

step() {
  printf '\n== %s\n' "$*" >&2
}

fail() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

# usage ARGUMENTS
usage() {
  printf 'usage: utils/%s%s\n' "${0##*/}" "${1:+ $1}" >&2
  exit 2
}

# install_packages PACKAGE...
install_packages() {
  command -v dpkg-query >/dev/null ||
    fail "this script needs Debian; elsewhere, install the likes of: $*"

  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  step "Installing ${missing[*]}"
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qy)
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "install these as root: ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  # An unrelated source that is out of reach must not stop the install.
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install --no-install-recommends "${missing[@]}" >&2
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
  cmake -S "$root" -B "$1" -G Ninja -DCMAKE_BUILD_TYPE=Release \
    --log-level=WARNING "${@:2}" >&2
}

# compile FOLDER [TARGET...]
compile() {
  ninja -C "$1" -j "$(nproc)" "${@:2}" >&2
}

# build_targets TARGET...
build_targets() {
  install_packages "${build_packages[@]}"
  step "Building $*"
  # A configured tree keeps its options, or it would all be compiled again.
  [[ -f $build/build.ninja ]] || configure "$build" -DCRIMP_BUILD_TESTS=OFF
  compile "$build" "$@"
}

build_tools() {
  build_targets crimp crimp-compile crimp-opt crimp-run crimp-translate
}

# fill_venv FOLDER REQUIREMENTS
fill_venv() {
  cmp -s "$2" "$1/requirements.txt" && return
  # venv would empty what a link points to, and only then refuse the link.
  [[ ! -L $1 ]] || fail "$1 is a link, and does not match ${2##*/}"

  install_packages ca-certificates python3-venv
  step "Installing the Python packages in ${2##*/}"
  [[ -x $1/bin/pip ]] || /usr/bin/python3 -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check --no-deps \
    --requirement "$2" >&2
  cp "$2" "$1/requirements.txt"
}

make_venv() {
  fill_venv "$venv" "$root/utils/requirements.txt"
}

# Sets `checkpoint` to a small public file of f32 weights.
fetch_checkpoint() {
  fill_venv "$build/venv-hub" "$root/utils/requirements-hub.txt"
  # shellcheck disable=SC2034
  checkpoint=$("$build/venv-hub/bin/hf" download --quiet \
    sentence-transformers/all-MiniLM-L6-v2 model.safetensors)
}
