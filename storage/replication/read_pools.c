#include "storage/replication/read_pools.h"

#include <glib.h>

#include "common/base/clock.h"
#include "common/base/executor.h"
#include "common/base/machine.h"
#include "storage/engine/explain.h"
#include "storage/engine/index_walk.h"
#include "storage/engine/row_read.h"
#include "storage/engine/table_walk.h"
#include "storage/replication/follow/log_page.h"
#include "storage/replication/split_query.h"
#include "storage/replication/survey.h"

enum {
    MAX_WAITING_CALLS = 4096,
    SCAN_NICENESS = 10,
};

struct read_pools {
    struct engine *engine;
    struct change_log *log;
    uint32_t slot_count;
    size_t core_count;
    struct executor *rows;
    struct executor *sequences;
    struct executor *walks;
    struct executor *scans; // Apart, so that index queries never queue behind them.
    struct executor *follows;
};

struct read_task {
    const struct read_pools *pools;
    struct node_call *call;
    struct projection fields;
    struct row_read rows;
};

static struct engine_read engine_read_of(struct read_task *task)
{
    struct node_call *call = task->call;
    return (struct engine_read){
        .engine = task->pools->engine,
        .table = call->table,
        .fields = &task->fields,
        .slot_count = task->pools->slot_count,
        .now_ms = call->now_ms,
        .deadline_ms = call->deadline_ms,
        .arena = call->arena,
        .error = &call->error,
    };
}

static void answer(struct read_task *task)
{
    struct node_call *call = task->call;
    struct engine_read read = engine_read_of(task);
    if (call->operation == NODE_GET) {
        row_read_from_store(read.engine, &task->rows);
    } else if (call->operation == NODE_WALK) {
        (call->walk->index != NULL ? index_walk : table_walk)(&read, call->walk, call->items,
                                                              call->count);
    } else if (call->operation == NODE_FOLLOW) {
        log_page_gather(&read, task->pools->log, call->walk, call->items, call->count);
    } else {
        bool ok = true;
        for (size_t i = 0; ok && i < call->count; i++)
            ok = call->operation == NODE_SURVEY
                     ? survey_slot(&read, (struct slot_survey *)call->items + i)
                     : explain_key(&read, (struct explanation *)call->items + i);
    }
}

// What was dropped during the read may have been deleted under it, which would look like misses.
static void check_nothing_dropped(struct node_call *call, struct catalog_holder *catalogs)
{
    struct catalog *catalog = catalog_holder_get(catalogs);
    const struct table *table = catalog_find_space(catalog, call->table->space);
    const struct index *index = call->operation == NODE_WALK ? call->walk->index : NULL;
    if (table == NULL)
        error_format(&call->error, STATUS_NOT_FOUND, "it has been dropped");
    else if (index != NULL && table_find_index_id(table, index->id) == NULL)
        error_format(&call->error, STATUS_ABORTED, "it has been altered");
    catalog_release(catalog);
}

static void finish(void *argument)
{
    struct read_task *task = argument;
    check_nothing_dropped(task->call, task->pools->engine->catalogs);
    task->call->done(task->call);
}

static void read_from_store(void *argument)
{
    struct read_task *task = argument;
    struct node_call *call = task->call;
    if (clock_monotonic_ms() > call->deadline_ms) {
        error_format(&call->error, STATUS_DEADLINE_EXCEEDED, "the read ran out of time");
        finish(task);
    } else if (call->operation == NODE_QUERY) {
        split_query_run((struct split_query){engine_read_of(task), call->query, call->items,
                                             call->count, finish, task},
                        task->pools->sequences, task->pools->core_count);
    } else {
        answer(task);
        finish(task);
    }
}

static struct executor *pool_for(const struct read_pools *pools, const struct node_call *call)
{
    switch (call->operation) {
    case NODE_GET:
        return pools->rows;
    case NODE_QUERY:
        return pools->sequences;
    case NODE_FOLLOW:
        return pools->follows;
    default:
        return call->operation == NODE_WALK && call->walk->index == NULL ? pools->scans
                                                                         : pools->walks;
    }
}

// A follower's deadline only says when to poll again, and a refusal would end its stream.
static bool submit(struct read_task *task)
{
    int64_t deadline_ms =
        task->call->operation == NODE_FOLLOW ? INT64_MAX : task->call->deadline_ms;
    return executor_submit_by(pool_for(task->pools, task->call), deadline_ms, read_from_store,
                              task);
}

bool read_pools_submit(struct read_pools *pools, struct node_call *call)
{
    struct read_task *task = arena_new(call->arena, struct read_task, 1);
    task->pools = pools;
    task->call = call;
    task->fields = projection_of(call->table, call->field_ids, call->field_count, call->arena);
    if (call->operation != NODE_GET)
        return submit(task);

    task->rows = (struct row_read){
        .table = call->table,
        .fields = &task->fields,
        .now_ms = call->now_ms,
        .max_age_ms = call->max_age_ms,
        .lookups = call->items,
        .count = call->count,
        .arena = call->arena,
        .error = &call->error,
    };
    if (!row_read_from_cache(pools->engine, &task->rows))
        return submit(task);
    call->done(call);
    return true;
}

struct read_pools *read_pools_start(struct engine *engine, struct change_log *log,
                                    uint32_t slot_count)
{
    size_t cores = machine_find().core_count;
    struct read_pools *pools = g_new(struct read_pools, 1);
    *pools = (struct read_pools){
        .engine = engine,
        .log = log,
        .slot_count = slot_count,
        .core_count = cores,
        // More threads than cores, because they wait for the disk.
        .rows = executor_create("featd-read", 2 * cores, MAX_WAITING_CALLS),
        .sequences = executor_create("featd-sequence", MAX(cores, 2), MAX_WAITING_CALLS),
        .walks = executor_create("featd-walk", MAX(cores / 2, 2), MAX_WAITING_CALLS),
        .scans =
            executor_create_nice("featd-scan", MAX(cores / 2, 1), MAX_WAITING_CALLS, SCAN_NICENESS),
        .follows = executor_create("featd-follow", MAX(cores / 2, 2), MAX_WAITING_CALLS),
    };
    return pools;
}

void read_pools_stop(struct read_pools *pools)
{
    executor_destroy(pools->follows);
    executor_destroy(pools->scans);
    executor_destroy(pools->walks);
    executor_destroy(pools->sequences);
    executor_destroy(pools->rows);
    g_free(pools);
}

void read_pools_add_metrics(struct read_pools *pools, struct metrics *metrics)
{
    metrics_add_queue(metrics, "row_reads", executor_figures(pools->rows));
    metrics_add_queue(metrics, "sequence_reads", executor_figures(pools->sequences));
    metrics_add_queue(metrics, "walks", executor_figures(pools->walks));
    metrics_add_queue(metrics, "scans", executor_figures(pools->scans));
    metrics_add_queue(metrics, "log_reads", executor_figures(pools->follows));
}
