#!/usr/bin/env bash
# Runs every test suite, or those named, after installing what they need. See docs/testing.md.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.."
source tools/setup.sh

SANITIZED=build/sanitized
OPTIMISED=build/optimised
RACES=build/races
FUZZ=build/fuzz
WITH_RACE_SHIM=-DCMAKE_PROJECT_INCLUDE=$PWD/tests/races/races.cmake
LOGS=build/test-logs
# Most suites both wait and compute, so two run at once, and the longest start first.
LANES=2
LONGEST=(clients clustered cluster histories packages api model)
# A third lane has what will not slow those two: suites that yield the processor, or mostly wait.
UNOBTRUSIVE=(lint simulation disk damage soak fuzz)
ONLY_IF_NAMED=(long-crash long-damage long-fuzz long-histories long-races long-simulation long-soak newest)
# Or every Python that a test starts would compile pandas and Feast again.
unset PYTHONDONTWRITEBYTECODE

# ---- Installing and building. Suites share the results, so this is done before any runs.

configure_sanitized() {
    install_packages check
    configure "$SANITIZED" -DFEATD_TESTS=ON -DFEATD_WERROR=ON -DFEATD_SANITIZE=address,undefined \
        "$WITH_RACE_SHIM" # Only so that clang-tidy has its flags.
}

# Only notes the targets, so that those of all the suites are built in one go.
build_sanitized() {
    targets+=("${@:-all}")
}

build_races() {
    install_packages check
    configure "$RACES" -DFEATD_TESTS=ON -DFEATD_WERROR=ON -DFEATD_SANITIZE=thread \
        "$WITH_RACE_SHIM" -DCMAKE_BUILD_TYPE=Races -DCMAKE_C_FLAGS_RACES="-Og -g1" # Quick to compile.
    build "$RACES" "$@"
}

build_fuzz() {
    install_packages clang libclang-rt-dev
    configure "$FUZZ" -DCMAKE_C_COMPILER=clang -DCMAKE_PROJECT_INCLUDE="$PWD/tests/fuzz/fuzz.cmake"
    build "$FUZZ" "$@"
}

build_optimised() {
    install_packages check
    configure "$OPTIMISED" -DFEATD_TESTS=ON -DFEATD_WERROR=ON
    build "$OPTIMISED" "$@"
}

use_end_to_end_tools() {
    install_packages curl jq openssl
    use_python_tools
    use_conda grpcurl grpcurl
    use_redis
    use_conda valkey-server valkey-server # After Redis, since it brings a redis-server too.
    use_etcd
}

prepare_end_to_end() {
    use_end_to_end_tools
    [[ -n ${FEATD_TEST_BIN-} ]] || build_sanitized featd featctl featbench
}

prepare() {
    case $1 in
    lint)
        install_packages clang-format clang-tidy shellcheck
        use_python_tools
        use_go
        use_java
        build_sanitized featd_api # clang-tidy needs the generated headers.
        build_fuzz featd_api
        ;;
    unit)
        use_etcd
        build_sanitized
        ;;
    simulation) build_sanitized simulations ;;
    fuzz | long-fuzz) build_fuzz fuzz_targets ;;
    newest) use_end_to_end_tools ;;
    long-simulation) build_optimised simulation ;;
    long-crash | long-damage | long-histories)
        use_end_to_end_tools
        build_optimised featd sync_recorder
        ;;
    long-soak)
        prepare_end_to_end
        build_optimised featd
        build_races featd
        ;;
    races)
        use_end_to_end_tools
        build_races featd libfeatd_driver planted_race
        ;;
    long-races)
        use_end_to_end_tools
        build_races all planted_race
        ;;
    *) prepare_end_to_end ;;
    esac
    case $1 in
    clients)
        install_packages git
        use_go
        use_java
        ;;
    crash) [[ -n ${FEATD_TEST_BIN-} ]] || build_sanitized sync_recorder ;;
    histories | long-histories) use_go ;;
    formats | newest) use_conda buf buf ;;
    helm)
        use_kafka
        use_conda helm kubernetes-helm
        use_conda kube-apiserver kubernetes-server
        use_unpacked prometheus prometheus
        ;;
    kafka)
        use_kafka
        use_unpacked prometheus prometheus
        ;;
    libfeatd) [[ -n ${FEATD_TEST_BIN-} ]] || build_sanitized libfeatd_driver ;;
    monitoring)
        install_packages chromium
        use_unpacked prometheus prometheus
        ;;
    packages) install_packages adduser bash-completion file git man-db mount systemd ;;
    esac
}

prepare_suites() {
    local suite targets=()
    for suite; do
        say "Preparing $suite"
        prepare "$suite"
    done
    wait
    ((${#targets[@]})) || return 0
    say "Building"
    configure_sanitized
    build "$SANITIZED" "${targets[@]}"
}

# ---- Running

# For work that no clock judges. From here on, this subshell has only the time that others leave.
yield_processor() {
    renice -n 19 -p "$BASHPID" >/dev/null
}

# sources TEST...: the project's files that pass these tests of find's, each ended by a NUL.
sources() {
    find . \( -path './build*' -o -path ./.git \) -prune -o -type f "$@" -print0
}

on_each() {
    xargs -0 -n 8 -P "$(nproc)" "$@"
}

# tidy BUILD: checks the files on standard input, with the flags that they have in that build.
tidy() {
    on_each clang-tidy --quiet -p "$1" 2>&1 | sed '/ generated\.$/d'
}

# The client's settings are strict, and let the examples find it.
check_types() {
    mypy --config-file clients/python/pyproject.toml --no-error-summary --cache-dir build/mypy \
        tools/*.py docs/examples/*.py
}

lint_go() {
    if has_go || [[ -n ${CI-} ]]; then
        (cd tests/e2e/histories/checker && [[ -z $(gofmt -s -l .) ]] && go vet .) || return
        # With the flags of the client's tests, Go's library and gRPC are compiled once for both.
        GOFLAGS="${GOFLAGS-} -race -trimpath" clients/go/lint.sh
    else
        echo "SKIPPED Go's linters: they need Go $GO_VERSION or micromamba"
    fi
}

run_lint() {
    local status=0
    yield_processor
    sources -name '*.[ch]' | on_each clang-format --dry-run --Werror || status=1
    sources -name '*.c' ! -path './tests/fuzz/*' | tidy "$SANITIZED" || status=1
    sources -name '*.c' -path './tests/fuzz/*' | tidy "$FUZZ" || status=1
    sources -name '*.sh' | on_each shellcheck --external-sources .ci/run || status=1
    ruff check --quiet . || status=1
    ruff format --quiet --check . || status=1
    check_types || status=1
    python tools/check_layers.py || status=1
    lint_go || status=1
    clients/java/lint.sh || status=1
    clients/python/lint.sh || status=1
    return "$status"
}

run_ctest() {
    ctest --test-dir "$SANITIZED" --output-on-failure --no-tests=error "$@"
}

run_pytest() {
    FEATD_TEST_BIN=${FEATD_TEST_BIN:-$SANITIZED} pytest --quiet "$@"
}

run_pytest_for_races() {
    FEATD_TEST_BIN=$RACES tests/races/checked.sh pytest --quiet "$@"
}

# A long form is its quick form at another size. It prints its figures.
run_long_pytest() {
    FEATD_TEST_BIN=$OPTIMISED pytest --quiet --capture=no "$@"
}

run_long_soak() {
    export FEATD_TEST_SOAK_S=1800
    local runs=() status=0 run
    run_long_pytest tests/e2e/soak &
    runs+=($!)
    run_long_pytest tests/e2e/soak --cluster &
    runs+=($!)
    run_pytest tests/e2e/soak --capture=no &
    runs+=($!)
    run_pytest_for_races tests/e2e/soak --capture=no || status=1
    for run in "${runs[@]}"; do
        wait "$run" || status=1
    done
    return "$status"
}

run_long_races() {
    local status=0 suite
    # ThreadSanitizer crashes in the C11 threads that librdkafka starts.
    tests/races/checked.sh ctest --test-dir "$RACES" --output-on-failure --no-tests=error \
        --label-exclude simulation --exclude-regex featctl/consumer || status=1
    # One by one, as elsewhere: a suite's tests share a server, and some read all of its tables.
    for suite in races api model cluster access disk export backup libfeatd featctl; do
        run_pytest_for_races "tests/e2e/$suite" || status=1
    done
    run_pytest_for_races --cluster tests/e2e/{api,model} || status=1
    return "$status"
}

run() {
    case $1 in
    lint) run_lint ;;
    unit) run_ctest --parallel $(($(nproc) + 2)) --label-exclude simulation ;; # Some wait for etcd.
    simulation)
        yield_processor
        run_ctest --parallel "$(nproc)" --label-regex simulation
        ;;
    long-simulation)
        "$OPTIMISED/simulation" --seeds 100000
        "$OPTIMISED/simulation" --seeds 10000 --disasters
        ;;
    long-crash) FEATD_TEST_KILLS=500 run_long_pytest tests/e2e/crash ;;
    long-damage) FEATD_TEST_HARMS=1000 run_long_pytest tests/e2e/damage ;;
    long-histories) FEATD_TEST_FAULTS=200 run_long_pytest tests/e2e/histories/test_histories.py ;;
    long-soak) run_long_soak ;;
    races)
        run_pytest_for_races tests/e2e/races \
            tests/e2e/libfeatd/test_mirror.py::test_readers_see_only_whole_rows_while_it_changes
        ;;
    long-races) run_long_races ;;
    fuzz) tests/fuzz/run.sh "$FUZZ" quick ;;
    long-fuzz) tests/fuzz/run.sh "$FUZZ" 600 ;;
    newest) tools/test-newest.sh ;;
    clustered)
        FEATD_TEST_SEEDS=${FEATD_TEST_SEEDS:-3} \
            run_pytest --cluster tests/e2e/{api,model,data/test_retail_features.py}
        ;;
    *)
        local paths=(tests/e2e/test_"$1"*.py)
        [[ ! -d tests/e2e/$1 ]] || paths+=("tests/e2e/$1")
        run_pytest "${paths[@]}"
        ;;
    esac
}

# Leaves the suite's output, and then its line of the summary, in $LOGS.
run_logged() {
    local started=$SECONDS verdict=passed
    # Not `if run`, which would switch off -e inside it and hide all but the last failure.
    set +e
    (
        set -e
        run "$1"
    ) >"$LOGS/$1.log" 2>&1 </dev/null
    local status=$?
    set -e
    ((status == 0)) || verdict=FAILED
    printf '%-12s %s in %d s\n' "$1" "$verdict" $((SECONDS - started)) | tee "$LOGS/$1.result"
}

# Each lane takes the next suite that no other has claimed.
run_lane() {
    for suite; do
        if mkdir "$LOGS/$suite.claimed" 2>/dev/null; then run_logged "$suite"; fi
    done
}

# Found rather than listed, so that no test file can be left out: tests/e2e/NAME/test_*.py and
# tests/e2e/test_NAME*.py both belong to the suite NAME.
all_suites() {
    printf '%s\n' "${LONGEST[@]}" unit tests/e2e/*/test_*.py tests/e2e/test_*.py "${UNOBTRUSIVE[@]}" |
        sed -E 's,^tests/e2e/(test_)?([a-z0-9]+).*,\2,' | awk '!seen[$0]++'
}

[[ ${1-} != --version ]] || { print_version && exit; }
mapfile -t suites < <(all_suites)
if [[ ${1-} == -h || ${1-} == --help ]]; then
    printf 'Usage: tools/test.sh [SUITE...]\nSuites: %s\nOnly if named: %s\n' \
        "${suites[*]}" "${ONLY_IF_NAMED[*]}"
    exit
fi
for suite; do
    [[ " ${suites[*]} ${ONLY_IF_NAMED[*]} " == *" $suite "* ]] ||
        die "no suite '$suite'. Choose from: ${suites[*]}"
done
(($# == 0)) || suites=("$@")

if (($# == 0)); then
    # Installing leaves a core idle, so the build starts now. Any error shows when it is repeated.
    configure_sanitized
    build "$SANITIZED" all simulations >/dev/null 2>&1 &
fi
prepare_suites "${suites[@]}"

say "Running, with the output in $LOGS"
rm -rf "$LOGS"
mkdir -p "$LOGS"
# Jobs in the background ignore Ctrl-C unless they have process groups of their own.
set -m
trap 'for lane in $(jobs -p); do kill -INT -- "-$lane"; done; exit 130' INT TERM
for ((lane = 0; lane < LANES; lane++)); do
    run_lane "${suites[@]}" &
done
if (($# == 0)); then
    run_lane "${UNOBTRUSIVE[@]}" &
fi
set +m
wait

failed=0
for suite in "${suites[@]}"; do
    if grep --quiet passed "$LOGS/$suite.result"; then
        grep '^SKIPPED' "$LOGS/$suite.log" || true
    else
        failed=1
        say "$suite"
        cat "$LOGS/$suite.log"
    fi
done
say "Summary"
cat "$LOGS"/*.result
exit "$failed"
