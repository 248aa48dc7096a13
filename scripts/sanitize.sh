#!/usr/bin/env bash
# Runs the tests that `make sanitize` has built. Each argument is a part: memory, python or threads.
set -euo pipefail
cd "$(dirname "$0")/.."
export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
export LSAN_OPTIONS=suppressions=$PWD/tests/support/driver_leaks.txt:print_suppressions=0
# The sanitizer cannot see how a driver's threads synchronise.
export TSAN_OPTIONS=halt_on_error=1:ignore_noninstrumented_modules=1

# Each core runs a share. The test that is left out caps its address space, of which a sanitizer needs terabytes.
suite() {
  seq 0 $(($(nproc) - 1)) | GTEST_TOTAL_SHARDS=$(nproc) xargs -P 0 -I {} env GTEST_SHARD_INDEX={} \
    "$1/bin/treadle_tests" --gtest_filter='-*.StreamsMoreThanItsMemory*' --devices="$2"
}

memory() { suite build-sanitize interpreter,cpu,webgpu; }

threads() { suite build-threads cpu,webgpu; }

# Python frees little at exit, and has no C++ runtime of its own for the sanitizer to wrap. The sanitizer's dlopen
# ignores a library's own search path.
python() {
  LD_PRELOAD="$(clang-16 -print-file-name="libclang_rt.asan-$(uname -m).so") libstdc++.so.6" ASAN_OPTIONS=detect_leaks=0 \
    LD_LIBRARY_PATH=build-sanitize/lib .deps/venv/bin/pytest -q --capture=sys -o pythonpath=build-sanitize/python --devices=interpreter,cpu
}

for part; do "$part"; done
