# shellcheck shell=bash
# Puts the real clients on the PATH, installing what is missing into the cache.
# For a suite to source, from the repository's root.

source tools/packages.sh

readonly TOOL_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/reckon
readonly PYTHON_CLIENTS=(
  httpx==0.29.0 kopf==1.45.2 kr8s==0.20.15 kubernetes==37.0.3 kubernetes_asyncio==37.3.0 lightkube==1.0.2
  pykube-ng==23.6.0 pytest==9.2.0 pytest-timeout==2.4.0 time-machine==3.6.0
)

# kubectl, helm, etcd and the control plane, from conda-forge.
use_kubernetes() {
  KUBERNETES_BIN=$(tests/conformance/reference install)
  export KUBERNETES_BIN PATH=$KUBERNETES_BIN:$PATH
}

# python, pytest and kopf, with this checkout's pytest plugin.
use_python_clients() {
  local venv=$TOOL_CACHE/python-clients wanted source
  wanted="${PYTHON_CLIENTS[*]} $(cat clients/python/pyproject.toml clients/python/src/reckon/{,sim/}*.py | sha256sum)"
  if [[ $(cat "$venv/installed" 2>/dev/null) != "$wanted" ]]; then
    install_packages python3-venv
    /usr/bin/python3 -m venv "$venv"
    # From a copy, since setuptools writes beside the source.
    source=$(mktemp -d)
    cp -r clients/python/. "$source"
    "$venv/bin/pip" install -q "${PYTHON_CLIENTS[@]}" "$source"
    rm -r "$source"
    echo "$wanted" >"$venv/installed"
  fi
  export PATH=$venv/bin:$PATH PYTHONDONTWRITEBYTECODE=1
}

# java, with fabric8's client on the CLASSPATH.
use_fabric8() {
  local pom=tests/interop/fabric8/pom.xml jars
  jars=$TOOL_CACHE/fabric8-$(sha256sum <"$pom" | cut -c1-12)
  install_packages maven openjdk-17-jdk-headless
  if [[ ! -d $jars ]]; then
    mvn -q -B -f "$pom" org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies \
      -DoutputDirectory="$jars.partial" >&2
    mv "$jars.partial" "$jars"
  fi
  export CLASSPATH="$jars/*"
}

# copier, a controller written with kube-rs.
use_kube_rs() {
  PATH=$PATH:$HOME/.cargo/bin cargo build -q --locked --manifest-path tests/interop/kube-rs/Cargo.toml --target-dir "$TOOL_CACHE/cargo"
  export PATH=$PATH:$TOOL_CACHE/cargo/debug
}

# Runs pytest, and ends with "N passed, N failed".
run_pytest() {
  local output status=0
  output=$(pytest -q -p no:cacheprovider -rfEp "$@" 2>&1) || status=$?
  grep -v '^PASSED ' <<<"$output"
  echo "$(grep -c '^PASSED ' <<<"$output") passed, $(grep -cE '^(FAILED|ERROR) [^ ]+\.py' <<<"$output") failed"
  return "$status"
}
