#!/usr/bin/env bash
# Runs every linter, and fails if any has a finding. `make lint` installs them and configures build-lint first.
set -uo pipefail
cd "$(dirname "$0")/.." || exit
PATH=$PWD/.deps/venv/bin:$PATH

sources() { git ls-files --cached --others --exclude-standard -- "$@"; }
each_line() { xargs --no-run-if-empty --delimiter '\n' "$@"; }

# The C++ units that the build compiles. Most are unity batches, so that a header is parsed once a folder.
units() { sed -n 's/^ *"file": "\(.*\.\(cxx\|cpp\)\)",\?$/\1/p' build-lint/compile_commands.json | sort -u; }

check_format() { sources '*.cpp' '*.hpp' '*.c' '*.h' '*.cu' '*.js' | each_line clang-format --dry-run --Werror; }

# A source in no unit would be neither built nor linted. `make test-portable` compiles those of other systems.
check_coverage() {
  local covered source status=0
  covered=$(units && units | each_line cat)
  while read -r source; do
    if [[ $covered != *"/$source"* ]]; then
      echo "$source is in no target"
      status=1
    fi
  done < <(sources '*.cpp' ':!src/base/system/macos' ':!src/base/system/windows')
  return $status
}

check_tidy() {
  # The counts that are dropped are of findings in system headers.
  units | each_line --max-args 1 --max-procs "$(nproc)" clang-tidy -p build-lint --config-file .clang-tidy --quiet 2>&1 |
    sed '/^[0-9]* warnings\? generated\.$/d'
}

check_ruff() { sources '*.py' '*.pyi' | each_line ruff check && sources '*.py' '*.pyi' | each_line ruff format --check; }

check_types() { sources '*.py' '*.pyi' ':!tests' ':!python/tests' | each_line mypy --strict; }

failed=()
for check in format coverage ruff types tidy; do
  echo "Checking $check"
  "check_$check" || failed+=("$check")
done
if ((${#failed[@]})); then
  echo "Failed checks: ${failed[*]}" >&2
  exit 1
fi
