# Each target installs what it lacks, then builds with the presets in CMakePresets.json.
#
#   make demo [FILE=path]   the five kernels on a file, on every device found
#   make test               the tests, which need no GPU
#   make test-gpu           the same suite on a GPU, through CUDA and WebGPU
#   make lint               the format checks and the linters
#
# CMAKE_FLAGS is passed to the configure step.

FILE ?= build/lib/libtreadle.so
# A dollar sign in the name is part of it.
override FILE := $(value FILE)
export FILE
export CMAKE_CXX_COMPILER_LAUNCHER ?= ccache

.PHONY: demo test test-gpu lint
.NOTPARALLEL:

demo:
	@scripts/setup.sh demo
	cmake --preset default $(CMAKE_FLAGS)
	cmake --build --preset default --target treadle_command treadle_demo
	build/bin/treadle_demo "$$FILE"

test:
	@scripts/setup.sh test
	cmake --preset test $(CMAKE_FLAGS)
	cmake --build --preset test
	ctest --preset test --parallel "$$(nproc)"

test-gpu:
	@scripts/setup.sh test-gpu
	cmake --preset test $(CMAKE_FLAGS)
	cmake --build --preset test --target treadle_tests treadle_python
	build/bin/treadle_tests --devices=cuda,webgpu,webgpu_standard
	.deps/venv/bin/pytest --devices=cuda,webgpu

lint:
	@scripts/setup.sh lint
	cmake --preset lint $(CMAKE_FLAGS)
	scripts/lint.sh
