#!/bin/sh
# Installs what is missing of the named lists in ci/packages, and says what.
# A list NAME is NAME.txt and every NAME-*.txt. Where there is no apt, it only lists what is missing.
set -eu

has_header() {
    printf '#include <%s>\n' "$1" | ${CC:-cc} -isystem /usr/include/libretro-common -E -x c -
}

# Succeeds if any of the patterns matches a file.
has_file() {
    for pattern; do
        for file in $pattern; do
            [ -e "$file" ] && return 0
        done
    done
    return 1
}

missing=
for name; do
    for list in "$(dirname "$0")/packages/$name.txt" "$(dirname "$0")/packages/$name"-*.txt; do
        [ -e "$list" ] || continue
        while read -r package probe; do
            case $package in '' | '#'*) continue ;; esac
            eval "$probe" >/dev/null 2>&1 </dev/null || missing="$missing $package"
        done <"$list"
    done
done
[ -n "$missing" ] || exit 0

if ! command -v apt-get >/dev/null; then
    echo "These are missing (by their Debian names); install them, and try again:$missing" >&2
    exit 1
fi
as_root=
if [ "$(id -u)" != 0 ]; then
    as_root=sudo
    if ! command -v sudo >/dev/null; then
        echo "As root, run: apt-get install --no-install-recommends$missing" >&2
        exit 1
    fi
fi
echo "Installing what is missing:$missing"
$as_root apt-get update -qq
# shellcheck disable=SC2086 # one word a package
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
