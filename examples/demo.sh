#!/bin/sh
# What `make demo` shows. Run it from the repository's root.
set -eu
program=${PREFIXPLAN:-build/prefixplan}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

show() {
    printf '\n# %s\n$ build/prefixplan' "$1"
    shift
    for word; do
        case $word in
        *" "*) printf ' "%s"' "$word" ;;
        *) printf ' %s' "$word" ;;
        esac
    done
    echo
    "$program" "$@"
}

show "A range of days becomes as few prefixes as possible" prefixes examples/trail.sql \
    "region = 'eu-west-1' AND dt BETWEEN '2025/05/31' AND '2025/07/01'"
show "Functions around a key prune just as well" explain examples/trail.sql \
    "date_parse(dt, '%Y/%m/%d') >= current_date - interval '7' day AND errorcode = 'AccessDenied'"
show "Athena would return no rows here, and not say why" prefixes examples/trail.sql \
    "dt = '2025-07-14'"
show "A table without projection is planned from an index of its partitions" index add \
    examples/sales.sql examples/sales-listing.txt --index "$scratch/sales.partitions"
show "Any filter on any key can use it" prefixes examples/sales.sql \
    "month = 7 OR region = 'eu'" --index "$scratch/sales.partitions"
