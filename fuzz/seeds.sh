#!/bin/sh
# Writes each target's seeds into a folder of its name: seeds.sh SIMCTL FOLDER
set -eu
simctl=$1
out=$2
root=$(dirname "$0")/..
mkdir -p "$out/recording" "$out/jsonl" "$out/scenario" "$out/packets"

# Short matches of each form of state and input, deflated, stored and as text.
record() {
    name=$1 source=$2 players=$3
    shift 3
    cc -g -fno-eliminate-unused-debug-types -shared -fPIC -I"$root/harness/include" \
        "$root/tests/$source" "$@" -o "$out/$name.so" -lm
    "$simctl" record --sim "$out/$name.so" --ticks 6 --players "$players" \
        -o "$out/recording/$name.simrec" >/dev/null 2>&1
    "$simctl" convert "$out/recording/$name.simrec" --store \
        -o "$out/recording/$name-stored.simrec" >/dev/null
    "$simctl" convert "$out/recording/$name.simrec" -o "$out/jsonl/$name.jsonl" >/dev/null
}
record flat zoo/mixed_layout.c 2
record described games/herd.c 1
record saved games/herd.c 1 -DSAVE_ONLY
record enums games/tower.c 1
record commands games/puzzles.c 3 -DCOMMANDS
record raw zoo/vault.c 1 -g0

cp "$root"/scenarios/*.json "$out/scenario"
# The manual's examples use what those files do not.
awk -v out="$out/scenario" '/^```json/ { file = out "/manual-" ++n ".json"; next }
    /^```/ { file = "" } file { print >file }' "$root/docs/scenarios.md"

# For each protocol and kind of input: a match that is left alone, and one with some edits.
for settings in 0 1 2 3 4 5 7; do
    printf '%b' "\\00$settings" >"$out/packets/plain-$settings"
    printf '%b' "\\00$settings\\002\\001\\003\\001\\001\\050\\001\\011\\001\\001\\100\\003\\014\\002ab" \
        >"$out/packets/edited-$settings"
done
# A first offer whose serial number is edited to 0.
printf '%b' '\011\001\001\100\003\014\001ab' >"$out/packets/offer-zero"
