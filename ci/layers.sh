#!/bin/sh
# Fails if a folder includes from one that it may not use (docs/architecture.md).
set -eu
cd "$(dirname "$0")/.."

# Lowest first. A folder uses itself and those above it; after a colon, only those that are named.
# hunt/NAME.h is the face of hunt/NAME, and counts as part of it.
layers='
harness/include/simctl:
sim/derelict:
sim/belt/engine:
sim/belt: sim/belt/engine
sim/libretro:
sim/lua:
sim/lua/glue:
harness/base:
harness/net: harness/base
harness/state: harness/base
harness/format: harness/base harness/state
harness/recorder: harness/base harness/state harness/format
harness/embed: harness/base harness/state harness/format harness/recorder
runner: harness/base harness/state harness/format harness/recorder harness/embed
runner/shims: harness/base runner
harness/os: harness/base harness/format
harness/debuginfo: harness/base harness/state harness/os
harness/intake: harness/base harness/format harness/recorder harness/os
harness/scenario: harness/base harness/state harness/format harness/intake
harness/run
harness/run/program
harness/gate
harness/hunt/stores
harness/hunt/compare
harness/hunt/shrink
harness/hunt/bisect
harness/hunt/commits
harness/hunt/check
harness/hunt/doctor
harness/matrix
harness/explore
harness/profile
harness/netsim
harness/show
agent
cli
cli/viewer
'
# The only ways up: finding and loading a game have to know of every kind.
exceptions='harness/run/stage.c:harness/run/program harness/run/module.c:harness/run/program'

# shellcheck disable=SC2016 # awk's own variables
check='
function folder_of(path) {
    if (path ~ /^harness\/hunt\/[a-z_]*\.h$/) return substr(path, 1, length(path) - 2)
    sub(/\/[^\/]*$/, "", path)
    return path
}
function resolve(name,    beside) {
    beside = FILENAME
    sub(/[^\/]*$/, name, beside)
    if (beside in exists) return beside
    if (("harness/" name) in exists) return "harness/" name
    if (("sim/" name) in exists) return "sim/" name
    return name in exists ? name : ""
}
function refuse(why) {
    print FILENAME ":" FNR ": " why
    failed = 1
}
BEGIN {
    for (i = 1; i < ARGC; i++) exists[ARGV[i]]
    count = split(ENVIRON["layers"], rows, "\n")
    for (i = 1; i <= count; i++) {
        if (split(rows[i], parts, ":") == 2) only[parts[1]] = parts[2] " "
        rank[parts[1]] = i
    }
}
FNR == 1 {
    from = folder_of(FILENAME)
    if (!(from in rank)) refuse(from " has no place in ci/layers.sh")
}
/^ *# *include "/ && from in rank {
    split($0, quoted, "\"")
    path = resolve(quoted[2])
    to = folder_of(path)
    if (path == "") {
        if (quoted[2] ~ /\//) refuse(quoted[2] " is not a path from harness/, sim/ or the root")
    } else if (to != from && to != "harness/include/simctl" &&
               !index(" " ENVIRON["exceptions"] " ", " " FILENAME ":" to " ") &&
               (from in only ? !index(only[from], " " to " ") : rank[to] > rank[from])) {
        refuse(from " may not use " to)
    }
}
/^ *# *include <(elfutils|dwarf|libelf|gelf)/ && from != "harness/debuginfo" {
    refuse("only harness/debuginfo uses libdw")
}
/^ *# *include <SDL/ && from != "cli/viewer" { refuse("only cli/viewer uses SDL") }
END { exit failed }
'

export layers exceptions
# shellcheck disable=SC2046 # one word a file
awk "$check" $(find harness sim runner agent cli -name '*.[ch]' | sort) || {
    echo "These break the direction of dependencies (docs/architecture.md)." >&2
    exit 1
}
