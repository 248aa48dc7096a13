#!/usr/bin/env bash
# Installs what is missing for one of the Makefile's targets, on Debian or Ubuntu.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh

install_build_tools() {
  apt_install_commands c++:g++ cc:gcc cmake:cmake ninja:ninja-build ccache:ccache
  apt_install libcli11-dev
}

install_wgpu() { wheel_files wgpu/resources wgpu==0.33.0 libwgpu_native-release.so webgpu.h wgpu.h; }

install_webgpu() { install_wgpu && apt_install libvulkan1 mesa-vulkan-drivers; }

install_later_lavapipe() {
  [[ ! -e .deps/lavapipe/lib/libvulkan_lvp.so ]] || return 0
  has_command micromamba || return
  echo "Installing conda-forge's lavapipe into .deps/lavapipe"
  micromamba create --yes --quiet --prefix "$PWD/.deps/lavapipe" --override-channels --channel conda-forge \
    'mesa-lavapipe>=26' vulkan-validation-layers
}

has_library() { [[ -e /usr/local/cuda/lib64/$1 || $(/sbin/ldconfig -p) == *"$1 "* ]]; }

# The newest major version of CUDA that the driver runs, or nothing without a driver.
driver_cuda_version() { { nvidia-smi 2>/dev/null || true; } | sed -n 's/.*CUDA[A-Z ]* Version: *\([0-9]*\).*/\1/p'; }

# NVRTC 13 has dropped the cards before Turing.
has_old_card() { { nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null || true; } | grep -qx '6\..\|7\.[0-2]'; }

# install_nvrtc MAJOR: installs an NVRTC that knows the cards, and whose code a driver of that version runs.
install_nvrtc() {
  if has_library libnvrtc.so.12; then return 0; fi
  if (($1 >= 13)) && ! has_old_card; then
    has_library libnvrtc.so.13 || wheel_files nvrtc nvidia-cuda-nvrtc==13.0.88 libnvrtc.so.13 libnvrtc-builtins.so.13.0
  elif (($1 >= 12)); then
    wheel_files nvrtc nvidia-cuda-nvrtc-cu12==12.9.86 libnvrtc.so.12 libnvrtc-builtins.so.12.9
  else
    echo "The NVIDIA driver runs CUDA $1, and Treadle needs 12 or later." >&2
    return 1
  fi
}

install_test_headers() {
  apt_install libgtest-dev libvulkan-dev
  install_wgpu
  if [[ -e /usr/local/cuda/include/cuda.h && -e /usr/local/cuda/include/nvrtc.h ]]; then return 0; fi
  wheel_files cuda-header nvidia-cuda-runtime==13.0.96 cuda.h
  wheel_files nvrtc-header nvidia-cuda-nvrtc==13.0.88 nvrtc.h
}

install_browser() {
  if has_command chromium || has_command chromium-browser || has_command google-chrome; then return 0; fi
  if grep -qx ID=ubuntu /etc/os-release; then apt_install chromium-browser; else apt_install chromium; fi
}

# install_listed NAME: installs the requirements in scripts/NAME.txt.
install_listed() {
  if cmp -s "scripts/$1.txt" ".deps/venv/$1.txt"; then return 0; fi
  echo "Installing scripts/$1.txt into .deps/venv"
  pip_install --requirement "scripts/$1.txt"
  cp "scripts/$1.txt" .deps/venv
}

install_python() {
  install_listed python
  local headers
  headers=$(.deps/venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("include"))')
  [[ -e $headers/Python.h ]] || apt_install python3-dev
}

install_ports() {
  apt_install libgtest-dev g++-aarch64-linux-gnu qemu-user clang-19 libc++-19-dev libc++abi-19-dev \
    g++-mingw-w64-x86-64-posix wine wine64
  # A cross compiler must not see the rest of /usr/include.
  mkdir -p .deps/cli11
  (cd /usr && cp -r --update --preserve=timestamps --parents include/CLI share/cmake/CLI11 "$OLDPWD/.deps/cli11")
  # Zig's package has the headers of macOS's C library.
  wheel_files macos ziglang==0.14.1 any-macos-any
}

going_on_without() { echo "Could not install what the $1 back end needs; going on without it." >&2; }

cuda=$(driver_cuda_version)
case ${1-} in
  demo)
    install_build_tools
    install_webgpu || going_on_without WebGPU
    if [[ $cuda ]]; then install_nvrtc "$cuda" || going_on_without CUDA; fi
    ;;
  test | test-gpu | sanitize)
    install_build_tools
    install_test_headers
    install_python
    install_webgpu
    install_nvrtc "${cuda:-13}"
    apt_install libopenblas0-pthread spirv-tools vulkan-validationlayers
    if [[ $1 == sanitize ]]; then apt_install clang-16 libclang-rt-16-dev llvm-16; fi
    if [[ $1 == test ]]; then
      install_browser
      install_later_lavapipe || echo "Cooperative matrices will not be tested: that takes micromamba and conda-forge." >&2
      wheel_files nvrtc12 nvidia-cuda-nvrtc-cu12==12.9.86 libnvrtc.so.12 libnvrtc-builtins.so.12.9
      apt_install hipcc libamdhip64-dev
    fi
    ;;
  package | test-package)
    install_build_tools
    install_wgpu
    apt_install dpkg-dev file
    if [[ $1 == test-package ]]; then
      install_webgpu
      apt_install_commands git:git pkg-config:pkg-config
      install_python
    fi
    ;;
  test-portable)
    install_build_tools
    install_python
    install_ports
    ;;
  lint)
    install_build_tools
    install_test_headers
    apt_install libamdhip64-dev
    apt_install_commands git:git
    install_python
    install_listed linters
    ;;
  *)
    echo "usage: $0 demo|package|test|test-gpu|test-package|test-portable|sanitize|lint" >&2
    exit 2
    ;;
esac
