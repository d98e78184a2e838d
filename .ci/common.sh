# Sourced by every script here. Scripts that get the same TELM_CI_DIR share tools and the wheel.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$PWD
if [[ -z ${TELM_CI_DIR:-} ]]; then
  TELM_CI_DIR=$(mktemp -d)
  trap 'rm -rf "$TELM_CI_DIR"' EXIT
fi
export TELM_CI_DIR
work=$TELM_CI_DIR
python=python${TELM_CI_PYTHON:-$(<.python-version)}
unset PYTHONPATH TELM_OWA_ISA

# require_command COMMAND PACKAGE: installs the Debian package if the command is missing.
require_command() {
  command -v "$1" >/dev/null && return
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "$2" >/dev/null
}

require_cross_tools() {
  require_command qemu-aarch64 qemu-user
  require_command aarch64-linux-gnu-g++ g++-aarch64-linux-gnu
}

# Puts the linters and build tools on the PATH, with the project's own requirements for mypy and
# CMake to find.
use_tools() {
  if [[ ! -e $work/tools/ready ]]; then
    require_command g++ g++
    "$python" -m venv "$work/tools"
    "$python" - >"$work/tools/project.txt" <<'PYTHON'
import pathlib, tomllib
config = tomllib.loads(pathlib.Path("pyproject.toml").read_text())
project = config["project"]
print(*config["build-system"]["requires"], *project["dependencies"],
      *project["optional-dependencies"]["dask"], sep="\n")
PYTHON
    "$work/tools/bin/pip" install -q --no-compile -r .ci/requirements.txt -r "$work/tools/project.txt"
    touch "$work/tools/ready"
  fi
  PATH=$work/tools/bin:$PATH
}

# create_environment NAME: makes an empty virtual environment and puts it first on the PATH.
create_environment() {
  "$python" -m venv --clear "$work/$1"
  export VIRTUAL_ENV=$work/$1
  PATH=$VIRTUAL_ENV/bin:$PATH
}

# Sets $wheel to the repaired wheel, which is built unless it is there.
use_wheel() {
  [[ -d $work/wheelhouse ]] || .ci/wheel
  wheel=$(echo "$work"/wheelhouse/*.whl)
}

# configure DIRECTORY [CMAKE ARGUMENTS]: The build type "None" leaves assertions on.
configure() {
  cmake -S "$root" -B "$1" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=None -DTELM_WERROR=ON \
    -DPython_EXECUTABLE="$(command -v python3)" "${@:2}"
}

list_instruction_sets() {
  echo baseline
  if grep -qw avx2 /proc/cpuinfo; then echo avx2; fi
  if grep -qw avx512vl /proc/cpuinfo; then echo avx512; fi
}
