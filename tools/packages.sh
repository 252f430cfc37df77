# shellcheck shell=bash
# The Debian packages that reckon needs, for the other scripts to source.

readonly BUILD_PACKAGES=(
  bazel-bootstrap g++ libabsl-dev libbenchmark-dev libboost-context1.81-dev
  libboost-json1.81-dev libboost-url1.81-dev libboost1.81-dev libcli11-dev
  libgmock-dev libgtest-dev liblz4-dev libprotobuf-dev librapidcheck-dev
  libre2-dev librocksdb-dev libssl-dev libxxhash-dev libyaml-dev openssl
  protobuf-compiler python3 python3-jsonschema python3-yaml zlib1g-dev
)
# For --config=asan and --config=tsan. llvm-19 puts names into their stack traces.
# shellcheck disable=SC2034
readonly SANITIZER_PACKAGES=(clang-19 libclang-rt-19-dev llvm-19)

# Installs those of the named packages that are missing. Writes to stderr only.
install_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ! grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; then
    # Another system may have them under other names, so the build still tries.
    echo "Only Debian 12 is set up for you. Here you need the equivalents of: ${missing[*]}" >&2
    command -v bazel >/dev/null
    return
  fi
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2 </dev/null
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

install_build_packages() { install_packages "${BUILD_PACKAGES[@]}"; }
