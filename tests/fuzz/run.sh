#!/usr/bin/env bash
# Runs the fuzz targets of a build, one after another. See docs/faults.md.
#
#   run.sh BUILD quick [TARGET...]      a fixed seed and number of runs
#   run.sh BUILD SECONDS [TARGET...]    that much processor time each, adding to BUILD/corpus
#
# An input that fails is left in BUILD/findings. Once that is fixed, it belongs in seeds/.
set -euo pipefail
shopt -s nullglob

HERE=$(dirname "$0")
BUILD=$1
FORM=$2
declare -A QUICK_RUNS=([requests]=1500 [types]=30000 [rows]=10000 [log]=5000 [tokens]=2000
    [backups]=1000 [loader]=3000 [others]=3000)

targets=("${@:3}")
((${#targets[@]})) || targets=(requests types rows log tokens backups loader others)

TMPDIR=$(mktemp -d)
trap 'rm -rf "$TMPDIR"' EXIT
# GLib's own allocator would hide its blocks from the sanitizers.
export TMPDIR G_SLICE=always-malloc UBSAN_OPTIONS=print_stacktrace=1
export ASAN_OPTIONS=quarantine_size_mb=32:malloc_context_size=10

fuzz() {
    local program=$BUILD/fuzz_$1 seeds=$TMPDIR/seeds/$1 corpus=$BUILD/corpus/$1
    # Leaks are looked for at the end: a server's threads would set off a search at each input.
    local flags=(-max_len=4096 -timeout=300 -rss_limit_mb=2048 -malloc_limit_mb=256 -detect_leaks=0
        -close_fd_mask=3 -reload=0 -print_funcs=0 -print_final_stats=1 -artifact_prefix="$BUILD/findings/$1-")
    if [[ $FORM == quick ]]; then
        corpus=$TMPDIR/corpus/$1
        flags+=(-seed=1 -runs="${QUICK_RUNS[$1]}")
    else
        flags+=(-entropic_scale_per_exec_time=1) # A scan of every slot would take most of the time.
    fi
    mkdir -p "$seeds" "$corpus" "$BUILD/findings"
    FEATD_FUZZ_WRITE_SEEDS=$seeds "$program" || return
    [[ $FORM == quick ]] || ulimit -S -t "$FORM"
    "$program" "${flags[@]}" "$corpus" "$seeds" "$HERE"/seeds/"$1"*/
}

status=0
for target in "${targets[@]}"; do
    log=$BUILD/$target.log
    if (fuzz "$target") >"$log" 2>&1; then
        awk -v target="$target" '
            / cov: / { for (i = 1; i < NF; i++) if ($i == "cov:") edges = $(i + 1) }
            /number_of_executed_units/ { runs = $2 }
            END { printf "%-9s %10d runs %6d edges\n", target, runs, edges }' "$log"
    else
        status=1
        echo "$target FAILED"
        grep -v '^#[0-9]' "$log" | tail -n 80
    fi
done
exit "$status"
