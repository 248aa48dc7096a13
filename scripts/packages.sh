# Installs packages from apt, and from PyPI into .deps. Sourced by setup.sh, in the repository's root.
# Each function returns its own failure, because `set -e` does not reach into one whose result is tested.

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

has_command() { command -v "$1" >/dev/null; }

# apt_install PACKAGE...: installs those that are missing.
apt_install() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  # One unreachable source fails the update, and the others may still have the packages.
  if [[ ! -v apt_updated ]]; then as_root apt-get update -qq || true; fi
  apt_updated=1
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# apt_install_commands COMMAND:PACKAGE...: installs the package of each command that is not on the PATH.
apt_install_commands() {
  local pair packages=()
  for pair; do
    has_command "${pair%%:*}" || packages+=("${pair#*:}")
  done
  apt_install "${packages[@]}"
}

# pip_install ARGUMENT...: installs with the pip of .deps/venv.
pip_install() {
  if [[ ! -x .deps/venv/bin/pip ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv ca-certificates || return
    python3 -m venv --clear .deps/venv || return
  fi
  .deps/venv/bin/pip install --quiet --disable-pip-version-check "$@"
}

# wheel_files FOLDER REQUIREMENT NAME...: puts the files of these names from a wheel into .deps/FOLDER.
wheel_files() {
  local folder=.deps/$1 requirement=$2 unpacked=.deps/unpacked name found
  shift 2
  [[ $(cat "$folder/requirement" 2>/dev/null) != "$requirement" ]] || return 0
  echo "Installing $requirement into $folder"
  rm -rf "$unpacked"
  pip_install --no-deps --no-compile --only-binary :all: --ignore-requires-python --target "$unpacked" "$requirement" || return
  rm -rf "$folder"
  mkdir -p "$folder"
  for name; do
    found=$(find "$unpacked" -name "$name" -print -quit)
    mv "${found:-$unpacked/$name}" "$folder" || return
  done
  rm -rf "$unpacked"
  echo "$requirement" >"$folder/requirement"
}
