# Each target installs what it lacks, then builds with the presets in CMakePresets.json.
#
#   make demo [FILE=path]   the five kernels on a file, on every device found
#   make package            a .tar.gz and a .deb in build-package
#   make test               the tests, which need no GPU
#   make test-gpu           the same suite on a GPU, through CUDA, Vulkan and WebGPU
#   make test-package       each way to install, from outside the checkout
#   make test-portable      part of the tests on aarch64, libc++ and Windows, and a compile for macOS; PORTS picks some
#   make sanitize           the tests under the address, undefined-behaviour and thread sanitizers
#   make fuzz [SECONDS=60]  libFuzzer on each parser, for that long
#   make lint               the format checks and the linters
#
# CMAKE_FLAGS is passed to the configure step.

FILE ?= build/lib/libtreadle.so
# A dollar sign in the name is part of it.
override FILE := $(value FILE)
export FILE
SECONDS ?= 60
PORTS ?= macos libcxx aarch64 windows
export CMAKE_CXX_COMPILER_LAUNCHER ?= ccache

.PHONY: demo package test test-gpu test-package test-portable sanitize fuzz lint
.NOTPARALLEL:

demo:
	@scripts/setup.sh demo
	cmake --preset default $(CMAKE_FLAGS)
	cmake --build --preset default --target treadle_command treadle_demo
	build/bin/treadle_demo "$$FILE"

package:
	@scripts/setup.sh package
	cmake --preset package $(CMAKE_FLAGS)
	cmake --build --preset package --target package

test:
	@scripts/setup.sh test
	cmake --preset test $(CMAKE_FLAGS)
	cmake --build --preset test
	ctest --preset test --parallel "$$(nproc)"

test-gpu:
	@scripts/setup.sh test-gpu
	cmake --preset test $(CMAKE_FLAGS)
	cmake --build --preset test --target treadle_tests treadle_python
	build/bin/treadle_tests --devices=cuda,vulkan,webgpu,webgpu_standard
	.deps/venv/bin/pytest --gpu --devices=cuda,vulkan,webgpu

test-package:
	@scripts/setup.sh test-package
	CMAKE_ARGS="$(CMAKE_FLAGS)" .deps/venv/bin/pytest --durations=5 tests/package

test-portable:
	@scripts/setup.sh test-portable
	CMAKE_FLAGS="$(CMAKE_FLAGS)" scripts/portable.sh $(PORTS)

sanitize:
	@scripts/setup.sh sanitize
	cmake --preset sanitize $(CMAKE_FLAGS)
	cmake --build build-sanitize --target treadle_tests treadle_python
	scripts/sanitize.sh memory python
	cmake --preset threads $(CMAKE_FLAGS)
	cmake --build build-threads --target treadle_tests
	scripts/sanitize.sh threads

fuzz:
	@scripts/setup.sh sanitize
	cmake --preset sanitize $(CMAKE_FLAGS)
	cmake --build build-sanitize --target fuzz_tir fuzz_npy fuzz_regex
	scripts/fuzz.sh $(SECONDS)

lint:
	@scripts/setup.sh lint
	cmake --preset lint $(CMAKE_FLAGS)
	scripts/lint.sh
