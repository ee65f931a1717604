# Sums gcovr's CSV (file, lines, lines run, ...) by folder.

function row(name, run, lines) {
    return sprintf("%-20s %6d of %6d lines  %5.1f%%", name, run, lines, 100 * run / lines)
}

NR > 1 && $2 > 0 {
    folder = split($1, parts, "/") > 2 ? parts[1] "/" parts[2] : parts[1]
    lines[folder] += $2
    run[folder] += $3
    all_lines += $2
    all_run += $3
}

END {
    for (folder in lines) print row(folder, run[folder], lines[folder]) | "sort"
    close("sort")
    print row("all", all_run, all_lines)
}
