#!/bin/sh
# Fails if a folder includes from one that is not below it.
set -eu
cd "$(dirname "$0")/.."

status=0
below=
# Lowest first. A folder may use those before it.
for layer in base state format debuginfo recorder embed run gate hunt matrix explore profile net netsim show; do
    below="$below$layer|"
    [ -d "harness/$layer" ] || continue
    # Built-in adapters are constructed where games are loaded, and the matrix builds the runner.
    if grep -rn '^#include "[a-z]*/' "harness/$layer" | grep -Ev "#include \"(${below}libretro|lua|runner)/"; then
        status=1
    fi
done
for folder in harness/*/; do
    case "|include|$below" in
    *"|$(basename "$folder")|"*) ;;
    *) echo "$folder has no place in $0" && status=1 ;;
    esac
done
# Games and adapters see only the public headers.
if grep -rnE "^#include \"(${below}cli)/" sim; then status=1; fi
if grep -rlE '^#include <(elfutils|dwarf|libelf|gelf)' harness cli | grep -v '^harness/debuginfo/'; then status=1; fi
if grep -rl '^#include <SDL' harness cli sim | grep -v '^cli/viewer/'; then status=1; fi

[ "$status" = 0 ] || echo "These break the direction of dependencies (docs/architecture.md)." >&2
exit "$status"
