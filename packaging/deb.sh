#!/bin/sh
# For `make deb`: packs what `make install` installs, for the release of Debian or Ubuntu that it
# runs on. It needs no root.
#
#     deb.sh BUILD VERSION FOLDER
set -eu
build=$1 version=$2 folder=$3
umask 022

if ! command -v dpkg-shlibdeps >/dev/null; then
    echo "make deb needs Debian's tools: apt-get install dpkg-dev" >&2
    exit 1
fi
if [ ! -e "$build/simctl-view" ]; then
    echo "The package has the viewer, which was not built: run ci/setup.sh build" >&2
    exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
root=$work/debian/simctl
doc=$root/usr/share/doc/simctl
lib=/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)
maintainer="${DEBFULLNAME:-$(id -un)} <${DEBEMAIL:-$(id -un)@localhost}>"

DESTDIR=$root PREFIX=/usr BINDIR='' INCLUDEDIR='' LIBDIR=$lib DATADIR='' \
    packaging/install.sh install "$build" "$version" >/dev/null
strip --remove-section=.comment "$root"/usr/bin/* "$root"/usr/lib/simctl/*
strip --strip-debug --remove-section=.comment --enable-deterministic-archives "$root$lib"/*.a
gzip -9n "$root/usr/share/man/man1/simctl.1"
ln -s simctl.1.gz "$root/usr/share/man/man1/simctl-view.1.gz"
mv "$doc/LICENSE" "$doc/copyright"
{
    printf '\nThe programs and libraries contain xxHash:\n\n'
    sed -n '/Copyright/,/SUCH DAMAGE/{s/^ \* \{0,1\}//p;/SUCH DAMAGE/q;}' "$build/carried/xxhash.h"
} >>"$doc/copyright"
gzip -9n >"$doc/changelog.gz" <<END
simctl ($version) unstable; urgency=medium

  * Built from the sources of simctl $version.

 -- $maintainer  $(date -R ${SOURCE_DATE_EPOCH:+-d "@$SOURCE_DATE_EPOCH"})
END
install -D -m 644 /dev/stdin "$root/usr/share/lintian/overrides/simctl" <<END
# simctl reads a module's debug info, so these flags are what the file is for.
simctl: pkg-config-bad-directive *simctl.pc*
END

mkdir "$root/DEBIAN"
: >"$work/debian/control"
linked=$(cd "$work" && dpkg-shlibdeps -O debian/simctl/usr/bin/* debian/simctl/usr/lib/simctl/*)
architecture=$(dpkg --print-architecture)
size=$(du -sk --apparent-size "$root" | cut -f1)

# No linker knows of libcurl and LuaJIT, which are loaded when needed, or of the viewer's font.
cat >"$root/DEBIAN/control" <<END
Package: simctl
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $size
Depends: ${linked#shlibs:Depends=}, libcurl4, libluajit-5.1-2 | libluajit2-5.1-2, fonts-dejavu-core
Recommends: gcc | c-compiler, libc6-dev, binutils, make, git
Suggests: clang, gdb, qemu-user
Section: devel
Priority: optional
Description: record and replay a deterministic game, and find its desyncs
 simctl records a game's inputs, replays them headless, and proves tick by
 tick that the state is the same. When it is not, simctl names the tick, the
 field, the source line and the cause.
 .
 This package has the program, its viewer, and the headers and static
 libraries that a game builds with.
END
(cd "$root" && find usr -type f -exec md5sum {} + | sort -k2 >DEBIAN/md5sums)

package=simctl_${version}_$architecture.deb
dpkg-deb --root-owner-group --build "$root" "$work/$package" >/dev/null
mkdir -p "$folder"
mv "$work/$package" "$folder/"
echo "Built $folder/$package"
