# Joins C files into one, with each of our own headers in the place where it is first included.
# usage: awk -v xxhash=PATH -f join_sources.awk FILE...

function copy(path,    line, name, status) {
    if (path in copied) return
    copied[path] = 1
    while ((status = (getline line <path)) > 0) {
        if (line ~ /^#include "/ && path != xxhash) {
            split(line, name, "\"")
            copy("harness/" name[2])
        } else if (line == "#include <xxhash.h>" && last == "#define XXH_INLINE_ALL") {
            copy(xxhash)
        } else {
            print line
        }
        last = line
    }
    if (status < 0) {
        print "cannot read " path >"/dev/stderr"
        exit 1
    }
    close(path)
}

BEGIN {
    for (i = 1; i < ARGC; i++) copy(ARGV[i])
}
