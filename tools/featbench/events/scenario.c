#include "tools/featbench/events/scenario.h"

#include <glib.h>

#include "common/base/clock.h"
#include "tools/featbench/cluster.h"
#include "tools/featbench/compaction.h"
#include "tools/featbench/events/archive.h"
#include "tools/featbench/featd.h"
#include "tools/featbench/redis.h"

enum {
    SHORT_DEPTH = 100,
    LONG_DEPTH = 100000,
    CACHE_BYTES_PER_EVENT = 128,
    NO_CACHE_BYTES = 1,
};

static struct workload workload_of(const char *name, const struct options *options)
{
    return (struct workload){.name = name,
                             .keys_per_call = options->keys_per_call,
                             .field_count = EVENT_FIELD_COUNT,
                             .connections = options->connections,
                             .pipeline = options->pipeline};
}

// Reading every key also warms featd's cache.
static json_t *measure(const struct contest *contest, const struct workload *workload,
                       json_t *(*run)(const struct contest *, const struct workload *))
{
    for (size_t i = 0; i < contest->contender_count; i++) {
        archive_check_every_key(&contest->contenders[i]);
        server_await_idle(&contest->contenders[i].server);
    }
    json_t *result = run(contest, workload);
    const struct history *history =
        &((const struct archive *)contest->contenders[0].context)->history;
    json_object_set_new(result, "history",
                        json_pack("{si si si si}", "keys", (int)history->key_count, "events",
                                  (int)history->depth, "overwrites", (int)history->overwrite_count,
                                  "expiries", (int)history->expiry_count));
    return result;
}

static json_t *compare_with_redis(const struct options *options, json_t *report)
{
    const struct history history = {
        .key_count = options->rows / SHORT_DEPTH, .depth = SHORT_DEPTH, .end_ms = clock_now_ms()};
    const struct archive sequences = {&featd_sequences, history};
    const struct archive sets = {&redis_sorted_sets, history};
    const struct contender contenders[] = {
        archive_load("featd", &sequences, featd_or_cluster_start(options, CACHE_BYTES_PER_EVENT)),
        archive_load("Redis ZREVRANGE skiplist", &sets,
                     redis_start_for_sorted_sets("redis-skiplists", "0")),
        archive_load("Redis ZREVRANGE listpack", &sets,
                     redis_start_for_sorted_sets("redis-listpacks", "128")),
    };
    compaction_run(&contenders[0].server);
    redis_note_version(&contenders[1].server, report);
    const struct contest contest = {options, contenders, G_N_ELEMENTS(contenders),
                                    history.key_count, .check = archive_check_some_picks};
    const struct workload workload = workload_of("last-50", options);
    json_t *result = measure(&contest, &workload, contest_run_with_floor);
    json_object_set_new(report, "memory", contest_memory(&contest));
    return result;
}

static struct server start_featd(const char *length, const char *workload, size_t cache_bytes)
{
    g_autofree char *name = g_strdup_printf("featd-%s-%s", workload, length);
    return featd_start_named(g_intern_string(name), cache_bytes);
}

// Neither is compacted, since that would clear away the dead events that are in question.
static json_t *compare_depths(const struct options *options, const struct workload *workload,
                              size_t cache_bytes)
{
    size_t depth = MIN(LONG_DEPTH, options->rows);
    size_t key_count = options->rows / depth;
    const struct archive deep = {&featd_sequences,
                                 {key_count, depth, .overwrite_count = depth, .expiry_count = depth,
                                  .end_ms = clock_now_ms()}};
    const struct archive shallow = {&featd_sequences,
                                    {key_count, SHORT_DEPTH, .end_ms = clock_now_ms()}};
    const struct contender contenders[] = {
        archive_load("featd, long histories", &deep,
                     start_featd("long", workload->name, cache_bytes)),
        archive_load("short histories", &shallow,
                     start_featd("short", workload->name, cache_bytes)),
    };
    const struct contest contest = {options, contenders, G_N_ELEMENTS(contenders), key_count,
                                    .check = archive_check_some_picks};
    return measure(&contest, workload, contest_run);
}

static void refuse_bad_options(const struct options *options)
{
    if (options->rows < SHORT_DEPTH)
        options_refuse_rows(options, "at least 100, the number of events that a key has");
    if (options_want(options, "last-50"))
        return;
    if (!options_want(options, "deep") && !options_want(options, "deep-uncached"))
        options_refuse_workload(options);
    if (options->cluster)
        options_refuse("the workload for --cluster", options->workload, "last-50");
}

void events_scenario_run(const struct options *options, json_t *report)
{
    refuse_bad_options(options);
    json_t *results = json_array();
    json_object_set_new(report, "workloads", results);
    if (options_want(options, "last-50"))
        json_array_append_new(results, compare_with_redis(options, report));
    if (options->cluster)
        return;
    const struct workload warm = workload_of("deep", options);
    if (options_want(options, warm.name))
        json_array_append_new(
            results,
            compare_depths(options, &warm, featd_cache_bytes(options, CACHE_BYTES_PER_EVENT)));
    // One call at a time: a pipeline of calls that pass every dead event could take minutes.
    struct workload uncached = workload_of("deep-uncached", options);
    uncached.connections = uncached.pipeline = 1;
    if (options_want(options, uncached.name))
        json_array_append_new(results, compare_depths(options, &uncached, NO_CACHE_BYTES));
}
