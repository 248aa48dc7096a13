#!/usr/bin/env bash
# Builds and tests each port that is named: macos, libcxx, aarch64 or windows. `make test-portable` installs the tools.
set -euo pipefail
cd "$(dirname "$0")/.."
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

check_objects() {
  ninja -C "$1" -t targets all | sed -n 's/\.o: .*/.o/p' | xargs --delimiter '\n' ninja -C "$1" -j "$jobs" -k 0
}

# Wine's server and services would otherwise start again for each program.
start_wine() {
  export WINEPREFIX=$PWD/$1/wine WINEDEBUG=-all LC_ALL=C.UTF-8
  mkdir -p "$WINEPREFIX"
  trap 'wineserver --kill' EXIT
  wineserver --persistent
  WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' wine wineboot >/dev/null 2>&1
}

for port; do
  folder=build-ports/$port
  # shellcheck disable=SC2086 # The flags are several words.
  cmake --preset "$port" ${CMAKE_FLAGS-}
  if [[ $port == macos ]]; then
    check_objects "$folder"
    continue
  fi
  cmake --build "$folder" --parallel "$jobs"
  (
    if [[ $port == windows ]]; then start_wine "$folder"; fi
    ctest --test-dir "$folder" --parallel "$jobs" --output-on-failure --no-tests=error
  )
done
