#!/usr/bin/env bash
# Runs each fuzzer that `make fuzz` has built, for the seconds given. Its corpus and findings stay in build-sanitize/fuzz.
set -euo pipefail
cd "$(dirname "$0")/.."
export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
folder=build-sanitize/fuzz

mkdir -p $folder/{tir,npy,regex}
cp tests/text/version1.tir $folder/tir
.deps/venv/bin/python - $folder <<'END'
import sys
import numpy as np

for dtype in "?", "i2", ">f8", "c8":
    np.save(f"{sys.argv[1]}/npy/{np.dtype(dtype).name}", np.ones((2, 3), dtype, order="F" if dtype == "i2" else "C"))
for number, line in enumerate(open("tests/fuzz/expressions.txt", "rb")):
    open(f"{sys.argv[1]}/regex/{number}", "wb").write(line + b"ab abc\nkey_12 aaab=C 10.0.0.1 " * 3)
END

for target in tir npy regex; do
  "build-sanitize/bin/fuzz_$target" "$folder/$target" -max_total_time="$1" -timeout=60 -print_funcs=0 -artifact_prefix="$folder/$target-"
done
