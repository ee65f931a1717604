#!/bin/sh
# Runs a simctl command as a Slurm job array, waits, and merges the shards' results.
#
#     slurm.sh SHARDS FOLDER verify replays/
#     slurm.sh SHARDS FOLDER netsim --sim derelict --seeds 1000
#
# FOLDER, the working folder and simctl must be visible from every node. Options for sbatch go in
# its own SBATCH_* variables. MERGE_FLAGS, such as "--junit results.xml", go to `simctl merge`.
set -eu

if [ "${1:-}" = --task ]; then
    shards=$2
    folder=$3
    shift 3
    # A shard that fails still has a result, and only merge can give the verdict.
    simctl "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --json >"$folder/shard-$SLURM_ARRAY_TASK_ID.json" || true
    exit 0
fi

if [ $# -lt 3 ]; then
    echo "usage: $0 SHARDS FOLDER COMMAND [ARGUMENT]..." >&2
    exit 2
fi
shards=$1
folder=$2
shift 2
mkdir -p "$folder"
# A result left by an earlier run must not stand in for a task that was lost.
rm -f "$folder"/shard-*.json
sbatch --wait --array="1-$shards" --job-name=simctl --output="$folder/shard-%a.log" \
    "$0" --task "$shards" "$folder" "$@" >&2 || true
# shellcheck disable=SC2086 # several words
exec simctl merge "$folder"/shard-*.json ${MERGE_FLAGS:-}
