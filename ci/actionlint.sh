#!/bin/sh
# actionlint.sh FOLDER FILE...
# Debian has no actionlint, so where it is not on PATH, conda-forge's is installed in FOLDER.
set -eu
folder=$(realpath -m "$1")
shift
PATH=$PATH:$folder/bin
if ! command -v actionlint >/dev/null; then
    if ! command -v micromamba >/dev/null; then
        echo "The workflow template needs actionlint to be checked: install it, or micromamba." >&2
        exit 1
    fi
    echo "Installing actionlint in $folder"
    micromamba create -y -q -p "$folder" -c conda-forge actionlint
fi
exec actionlint "$@"
