#include "tools/featbench/load/scenario.h"

#include <glib.h>

#include "tools/featbench/cluster.h"
#include "tools/featbench/console.h"
#include "tools/featbench/load/featctl_memory.h"
#include "tools/featbench/load/load_turn.h"
#include "tools/featbench/redis.h"
#include "tools/featbench/rows/check.h"
#include "tools/featbench/rows/dataset.h"

enum {
    CALLS_IN_FLIGHT = 4
};

static const struct workload workloads[] = {
    {"bulk", UNIFORM, 10000, FIELD_COUNT, 1,
     CALLS_IN_FLIGHT}, // The most rows that a call may have.
    {"small-calls", UNIFORM, 1000, FIELD_COUNT, 1, CALLS_IN_FLIGHT},
};

static struct turn take_turn(const struct contest *contest, const struct contender *contender,
                             const struct workload *workload)
{
    const struct loader *loader = &featd_batch_loader;
    if (contender->context != &featd_table)
        loader = contender->context == &redis_blobs ? &redis_blob_loader : &redis_hash_loader;
    return load_turn_run(contender, loader, workload, contest->key_count);
}

static void compare_with_redis(const struct options *options, struct server featd, json_t *report)
{
    const struct contender contenders[] = {
        store_contender("featd", &featd_table, featd),
        store_contender("Redis HSET hashtable", &redis_hashes, redis_start_for_hashtables()),
        store_contender("Redis HSET listpack", &redis_hashes, redis_start_for_listpacks()),
        store_contender("Redis MSET", &redis_blobs, redis_start_for_blobs()),
    };
    const struct contest contest = {options,       contenders,       G_N_ELEMENTS(contenders),
                                    options->rows, check_some_picks, take_turn};
    redis_note_version(&contenders[1].server, report);
    json_t *results = json_array();
    json_object_set_new(report, "workloads", results);
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++) {
        if (options_want(options, workloads[i].name))
            json_array_append_new(results, contest_run(&contest, &workloads[i]));
    }
    progress("Checking every row");
    for (size_t i = 0; i < contest.contender_count; i++)
        check_every_row(&contest, &contenders[i], &workloads[0]);
}

void load_scenario_run(const struct options *options, json_t *report)
{
    bool wants_memory = options_want(options, "featctl");
    bool wants_speed =
        options_want(options, workloads[0].name) || options_want(options, workloads[1].name);
    if (!wants_memory && !wants_speed)
        options_refuse_workload(options);
    struct server featd = featd_or_cluster_start(options, CACHE_BYTES_PER_ROW);
    if (wants_memory)
        json_object_set_new(report, "featctl_load", featctl_memory_measure(&featd, options->rows));
    if (wants_speed)
        compare_with_redis(options, featd, report);
}
