# shellcheck shell=bash
# The npm packages that check and test the page, for other scripts to source.
# Building reckon needs none of them.

readonly NODE_TOOLS=(@eslint/js@10.0.1 eslint@10.17.0 globals@17.15.1 playwright-core@1.66.1 prettier@3.10.3 typescript@7.1.2)

# Installs them if need be, and puts them on PATH and NODE_PATH.
use_node_tools() {
  local home=${XDG_CACHE_HOME:-$HOME/.cache}/reckon/node
  if ! command -v npm >/dev/null; then
    echo "This needs Node.js 20.19 or later, with npm." >&2
    return 1
  fi
  if [[ $(cat "$home/installed" 2>/dev/null) != "${NODE_TOOLS[*]}" ]]; then
    mkdir -p "$home"
    npm install --prefix "$home" --ignore-scripts --no-audit --no-fund --loglevel=error "${NODE_TOOLS[@]}" >&2
    echo "${NODE_TOOLS[*]}" >"$home/installed"
  fi
  export PATH=$home/node_modules/.bin:$PATH NODE_PATH=$home/node_modules
}
