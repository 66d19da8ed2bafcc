#include "tools/featbench/options.h"

#include <getopt.h>
#include <glib.h>
#include <stdio.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/model/limits.h"

enum {
    USAGE_STATUS = 2
};

static const char help[] =
    "Usage: featbench [OPTION...] [SCENARIO]\n"
    "\n"
    "Starts the featd beside this program and the redis-server on PATH, loads the same data into\n"
    "both, checks their answers, and measures them in turns. Everything stays on loopback and in\n"
    "a temporary directory, and is gone when the run ends. A valkey-server on PATH joins in where\n"
    "packed rows are read. The gRPC floor is a server that only copies one of featd's replies.\n"
    "\n"
    "Scenarios and their workloads:\n"
    "  rows (the default)  Reads rows of 32 mixed fields, about 200 bytes, from a warm cache.\n"
    "    uniform             every field of evenly spread keys\n"
    "    zipf                every field, with a few keys far more popular than the rest\n"
    "    few-fields          4 of the fields\n"
    "    unpipelined         one call at a time, for latency\n"
    "    single-key          one key a call\n"
    "    500-keys            500 keys a call, against MGET\n"
    "    row-layout          featd's ROWS layout, against HGETALL\n"
    "  wide                Reads rows of 256 mixed fields from a warm cache.\n"
    "    5-of-256            5 fields from all over the row, against HMGET\n"
    "  embeddings          Reads rows that are one array of floats from a warm cache.\n"
    "    128-floats          the whole array, against MGET\n"
    "  cold                Reads rows that are ten times the cache, and weighs featd.\n"
    "    uncached            every field, against multi-gets from a bare RocksDB\n"
    "  scale               Compares featd at --rows and at ten times as many.\n"
    "    tenfold             warm reads, the load, disk, memory, and restarts\n"
    "  guards              The reads of columns in rows, with and without metrics, tokens and "
    "TLS.\n"
    "  sums                Adds up events, 1,000 to a key, from a warm cache.\n"
    "    30-days             the sum of each key's last 30 days, one call at a time\n"
    "  load                Replaces a BATCH table.\n"
    "    bulk                the same rows as above, 10,000 a call; a turn is one whole load\n"
    "    small-calls         1,000 a call\n"
    "    featctl             the peak memory of featctl load, at --rows and at ten times as many\n"
    "  mirror              libfeatd's mirror of the same rows. Any workload also weighs it.\n"
    "    reads               every field, from the mirror and by BatchGet, one call at a time\n"
    "    fill                a snapshot against SCAN with HGETALL; a turn is the whole table\n"
    "    visibility          from acknowledgement to the mirror, at 10,000 rows a second\n"
    "  writes              Rewrites the same rows, with compaction or an append-only file.\n"
    "    event-times         against a script that compares times; a turn writes every row\n"
    "  events              Reads the latest 50 events of each key.\n"
    "    last-50             of keys that hold 100, against sorted sets, from a warm cache\n"
    "    deep                of keys that hold 100,000 after overwrites and expiries, against 100\n"
    "    deep-uncached       the same with no row cache, one call at a time\n"
    "  tail                Reads rows on a schedule, while 5,000 a second are written.\n"
    "    steady              at half the rate that HMGET can hold, against HMGET\n"
    "    load                at that rate during a BATCH load, against featd when quiet\n"
    "    compaction          the same during compactions\n"
    "    load-and-compaction the same during both\n"
    "    load-and-scans      the same during a load and 32 scans\n"
    "    curve               at rising rates, until each server falls behind\n"
    "  overload            Gives featd one core, up to 2,000 connections, and scans that stall.\n"
    "    flood               reads with a 200 ms deadline, at up to five times its peak rate\n"
    "\n"
    "Options:\n"
    "  --cluster        Run featd as three storage nodes, a service and the etcd on PATH, and\n"
    "                   count the CPU and memory of all five\n"
    "  --workload NAME  Measure only this workload\n"
    "  --rows N         Rows or events to load (1000000, or 100000 in wide)\n"
    "  --keys N         Keys a call, in all but load (100)\n"
    "  --connections N  Connections, each with a thread, in reads of rows (4)\n"
    "  --pipeline N     Calls that a connection sends before it waits for them, likewise (16)\n"
    "  --rounds N       Turns that each server gets at each workload (5)\n"
    "  --seconds S      Length of a turn, in all but load (2)\n"
    "  --chart FILE     Draw tail's curve as SVG\n"
    "  --json           Report as JSON\n"
    "  --version        Show the version\n"
    "  -h, --help       Show this help\n"
    "\n"
    "Example:\n"
    "  featbench --rows 100000 --workload zipf --seconds 0.5\n";

void options_refuse(const char *what, const char *value, const char *wanted)
{
    fprintf(stderr, "featbench: %s is %s, but must be %s\n", what, quote_text(value).text, wanted);
    exit(USAGE_STATUS);
}

bool options_want(const struct options *options, const char *workload)
{
    return options->workload == NULL || strcmp(options->workload, workload) == 0;
}

void options_refuse_workload(const struct options *options)
{
    options_refuse("--workload", options->workload, "one of the scenario's in --help");
}

void options_refuse_rows(const struct options *options, const char *wanted)
{
    char rows[24];
    g_snprintf(rows, sizeof rows, "%zu", options->rows);
    options_refuse("--rows", rows, wanted);
}

void options_require_single_process(const struct options *options)
{
    if (options->cluster)
        options_refuse("the scenario for --cluster", options->scenario, "another, such as rows");
}

static size_t parse_count(const char *flag, size_t most)
{
    guint64 count;
    if (g_ascii_string_to_unsigned(optarg, 10, 1, most, &count, NULL))
        return count;
    char wanted[64];
    g_snprintf(wanted, sizeof wanted, "a whole number from 1 to %zu", most);
    options_refuse(flag, optarg, wanted);
}

static double parse_seconds(void)
{
    char *end;
    double seconds = g_ascii_strtod(optarg, &end);
    if (*end != '\0' || !(seconds > 0 && seconds <= 600))
        options_refuse("--seconds", optarg, "a number above 0 and up to 600");
    return seconds;
}

// The run has a working directory of its own, and is too long to fail only at its end.
static const char *parse_chart_path(void)
{
    g_autofree char *path = g_canonicalize_filename(optarg, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    if (access(folder, W_OK) != 0 || g_file_test(path, G_FILE_TEST_IS_DIR))
        options_refuse("--chart", optarg, "a file in a folder that can be written to");
    return g_intern_string(path);
}

static void apply(struct options *options, int letter)
{
    switch (letter) {
    case 'w':
        options->workload = optarg;
        break;
    case 'r':
        options->rows = parse_count("--rows", 100000000);
        break;
    case 'k':
        options->keys_per_call = parse_count("--keys", MAX_KEYS_PER_CALL);
        break;
    case 'c':
        options->connections = parse_count("--connections", 64);
        break;
    case 'p':
        options->pipeline = parse_count("--pipeline", 256);
        break;
    case 'n':
        options->rounds = parse_count("--rounds", 1000);
        break;
    case 's':
        options->seconds = parse_seconds();
        break;
    case 'C':
        options->cluster = true;
        break;
    case 'g':
        options->chart = parse_chart_path();
        break;
    case 'j':
        options->json = true;
        break;
    case 'v':
        puts("featbench " FEATD_VERSION);
        exit(EXIT_SUCCESS);
    case 'h':
        fputs(help, stdout);
        exit(EXIT_SUCCESS);
    default: // getopt has named the fault.
        fputs("See featbench --help.\n", stderr);
        exit(USAGE_STATUS);
    }
}

struct options options_parse(int count, char **words)
{
    static const struct option flags[] = {
        {"workload", required_argument, NULL, 'w'},
        {"rows", required_argument, NULL, 'r'},
        {"keys", required_argument, NULL, 'k'},
        {"connections", required_argument, NULL, 'c'},
        {"pipeline", required_argument, NULL, 'p'},
        {"rounds", required_argument, NULL, 'n'},
        {"seconds", required_argument, NULL, 's'},
        {"json", no_argument, NULL, 'j'},
        {"cluster", no_argument, NULL, 'C'},
        {"version", no_argument, NULL, 'v'},
        {"help", no_argument, NULL, 'h'},
        {"chart", required_argument, NULL, 'g'},
        {0},
    };
    struct options options = {.scenario = "rows",
                              .keys_per_call = 100,
                              .connections = 4,
                              .pipeline = 16,
                              .rounds = 5,
                              .seconds = 2};
    for (int letter; (letter = getopt_long(count, words, "h", flags, NULL)) != -1;)
        apply(&options, letter);
    if (optind < count)
        options.scenario = words[optind++];
    if (optind < count)
        options_refuse("the word after the scenario", words[optind], "an option");
    if (options.rows == 0)
        options.rows = strcmp(options.scenario, "wide") == 0 ? 100000 : 1000000;
    if (options.chart != NULL &&
        (strcmp(options.scenario, "tail") != 0 || !options_want(&options, "curve")))
        options_refuse("--chart", options.chart, "left out, unless tail's curve is measured");
    return options;
}
