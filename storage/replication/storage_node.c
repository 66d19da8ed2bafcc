#include "storage/replication/storage_node.h"

#include "common/base/clock.h"
#include "common/base/scheduling.h"
#include "common/node/inbox.h"
#include "storage/engine/janitor.h"
#include "storage/replication/follow/waiting_room.h"
#include "storage/replication/table_sizes.h"

enum {
    MAX_WAITING_TASKS = 4096,
    LAG_INTERVAL_MS = 250,
    MAX_EPOCH_STEP = 1 << 16,
};

struct storage_node {
    struct node interface;
    struct engine *engine;
    struct peers *peers; // NULL in a single process.
    struct slot_host *host;
    struct task_loop *loop; // Runs the host.
    struct inbox inbox;
    struct read_gate reads;
    struct waiting_room followers;
    struct checkpointer *checkpointer;
    struct janitor *janitor;
    struct cluster_map *_Atomic next_map;

    struct history *history;
    struct table_sizes *sizes;
    _Atomic uint64_t lag; // Left by the loop, so that a scrape never waits for a stalled one.
    int64_t next_lag_ms;
};

// ---- The loop

static void begin_round(void *context)
{
    struct storage_node *node = context;
    struct cluster_map *map = atomic_exchange(&node->next_map, NULL);
    node->host->base.now_ms = clock_monotonic_ms();
    slot_host_measure_room(node->host);
    if (map != NULL)
        slot_host_set_map(node->host, map);
}

static void measure_lag(struct storage_node *node)
{
    const struct slot_host *host = node->host;
    uint64_t lag = 0;
    for (uint32_t slot = 0; slot < host->options.slot_count; slot++)
        lag += replica_lag(host->replicas[slot]);
    node->lag = lag;
    node->next_lag_ms = host->base.now_ms + LAG_INTERVAL_MS;
}

static bool end_round(void *context)
{
    struct storage_node *node = context;
    // Followers wait neither for this round's writes, if they have news, nor for its replies.
    waiting_room_review(&node->followers);
    bool has_more = slot_host_work(node->host);
    waiting_room_review(&node->followers);
    has_more |= slot_host_end_round(node->host);
    read_gate_review(&node->reads, false);
    if (node->host->base.now_ms >= node->next_lag_ms)
        measure_lag(node);
    return has_more;
}

static void receive(void *context, struct link *link, const struct replica_message *message)
{
    slot_host_receive(((struct storage_node *)context)->host, link, message);
}

struct rotation {
    struct slot_host *host;
    uint64_t segment;
};

static void rotate(void *argument)
{
    struct rotation *rotation = argument;
    rotation->segment = slot_host_begin_segment(rotation->host);
}

static uint64_t begin_segment(void *context)
{
    struct storage_node *node = context;
    struct rotation rotation = {.host = node->host};
    task_loop_run(node->loop, rotate, &rotation);
    return rotation.segment;
}

// ---- Calls

struct arriving_write {
    struct writer *writer;
    struct node_call *call;
};

static void refuse_write(struct node_call *call)
{
    error_format(&call->error, STATUS_RESOURCE_EXHAUSTED,
                 "the storage node's write queue is full; try again later");
    call->done(call);
}

static void add_write(void *argument)
{
    const struct arriving_write *write = argument;
    if (!writer_add(write->writer, write->call))
        refuse_write(write->call);
}

static void take_call(struct node *interface, struct node_call *call)
{
    struct storage_node *node = (struct storage_node *)interface;
    if (call->operation == NODE_HISTORY) {
        for (size_t i = 0; i < call->count; i++)
            history_answer(node->history, (struct history_exchange *)call->items + i, call->now_ms,
                           clock_now_ms(), call->arena);
        call->done(call);
        return;
    }
    if (call->operation == NODE_FOLLOW) {
        waiting_room_call(&node->followers, call);
        return;
    }
    if (call->operation == NODE_GET || call->operation == NODE_QUERY)
        pacer_note_read(&node->host->pacer, call->now_ms);
    if (call->operation != NODE_WRITE) {
        read_gate_call(&node->reads, call);
        return;
    }
    struct arriving_write *write = arena_new(call->arena, struct arriving_write, 1);
    *write = (struct arriving_write){node->host->writer, call};
    if (!task_loop_submit(node->loop, add_write, write))
        refuse_write(call);
}

struct node *storage_node_interface(struct storage_node *node)
{
    return &node->interface;
}

// ---- The cluster's events

struct message_sink storage_node_sink(struct storage_node *node)
{
    return inbox_sink(&node->inbox);
}

struct peers *storage_node_peers(struct storage_node *node)
{
    return node->peers;
}

void storage_node_set_map(struct storage_node *node, struct cluster_map *map)
{
    struct cluster_map *skipped = atomic_exchange(&node->next_map, cluster_map_retain(map));
    if (skipped != NULL)
        cluster_map_release(skipped);
    task_loop_wake(node->loop);
}

struct rebirth {
    struct slot_host *host;
    struct incarnation self;
    uint64_t intact_since;
};

static void be_reborn(void *argument)
{
    const struct rebirth *rebirth = argument;
    rebirth->host->base.self = rebirth->self;
    rebirth->host->base.intact_since = rebirth->intact_since;
    slot_host_refresh(rebirth->host);
}

void storage_node_begin(struct storage_node *node, struct incarnation self, uint64_t intact_since)
{
    task_loop_run(node->loop, be_reborn, &(struct rebirth){node->host, self, intact_since});
}

void storage_node_renew_lease(struct storage_node *node, int64_t certain_until_ms)
{
    node->host->base.lease_until_ms = certain_until_ms;
}

static void mark_leaving(void *host)
{
    ((struct slot_host *)host)->base.is_leaving = true;
}

void storage_node_leave(struct storage_node *node)
{
    task_loop_run(node->loop, mark_leaving, node->host);
}

// ---- Opening and closing

// For a single process. The step is random since an older copy of the directory would otherwise use
// an epoch again, and a Watch's cursor would pass in a log that it is not of.
static uint64_t choose_epoch(const struct slot_host *host)
{
    uint64_t epoch = 0;
    for (uint32_t slot = 0; slot < host->options.slot_count; slot++)
        epoch = MAX(epoch, log_tail_end(replica_tail(host->replicas[slot])).epoch);
    return epoch + (uint64_t)g_random_int_range(1, MAX_EPOCH_STEP);
}

// A replica set of one needs no election, and its lease never ends.
static void lead_alone(struct storage_node *node, uint64_t epoch)
{
    struct incarnation self = {.node = 1, .number = epoch};
    struct cluster_map *map = cluster_map_of_one(self, epoch);
    storage_node_set_map(node, map);
    cluster_map_release(map);
    storage_node_begin(node, self, self.number);
    storage_node_renew_lease(node, INT64_MAX);
}

static void start_threads(struct storage_node *node, const struct storage_node_options *options)
{
    uint64_t next_epoch = choose_epoch(node->host);
    node->reads = (struct read_gate){
        .host = node->host,
        .pools = read_pools_start(node->engine, node->host->log, node->host->options.slot_count),
    };
    node->followers = (struct waiting_room){.gate = &node->reads};
    scheduling_lengthen_slice();
    node->loop = node->inbox.loop = node->reads.loop = task_loop_start(&(struct task_loop_options){
        .name = "featd-write",
        .capacity = MAX_WAITING_TASKS,
        .tick_ms = REPLICA_TICK_MS,
        .context = node,
        .begin_round = begin_round,
        .end_round = end_round,
    });
    if (options->cluster == NULL)
        lead_alone(node, next_epoch);
    node->checkpointer = checkpointer_start(
        &(struct checkpointer_options){node->host->log, node->engine->store, options->directory,
                                       options->retention, node, begin_segment});
    node->janitor = janitor_start(node->engine);
    scheduling_reset_slice();
}

static void free_node(struct storage_node *node)
{
    g_clear_pointer(&node->peers, peers_destroy);
    engine_close(node->engine);
    g_free(node);
}

struct storage_node *storage_node_open(const struct storage_node_options *options,
                                       struct error *error)
{
    struct engine *engine = engine_open(&options->engine, error);
    if (engine == NULL)
        return NULL;
    struct storage_node *node = g_new(struct storage_node, 1);
    *node = (struct storage_node){
        .interface = {take_call}, .engine = engine, .inbox = {.receive = receive, .context = node}};
    if (options->cluster != NULL)
        node->peers = peers_start(inbox_sink(&node->inbox), options->links);
    struct slot_host_options host = {
        .engine = engine,
        .directory = options->directory,
        .slot_count = DEFAULT_SLOT_COUNT,
        .sync_always = options->sync_always,
        .copy_bytes_per_second = options->copy_bytes_per_second,
        .peers = node->peers,
        .cluster = options->cluster,
    };
    node->host = slot_host_open(&host, error);
    if (node->host != NULL) {
        node->history = history_create(clock_now_ms());
        node->sizes = table_sizes_create(node->host);
        start_threads(node, options);
        return node;
    }
    if (node->peers != NULL)
        peers_stop(node->peers);
    free_node(node);
    return NULL;
}

void storage_node_close(struct storage_node *node)
{
    if (node->peers != NULL)
        peers_stop(node->peers);
    janitor_stop(node->janitor);
    checkpointer_stop(node->checkpointer);
    node->host->pacer.is_stopped = true;
    task_loop_stop(node->loop);
    waiting_room_empty(&node->followers);
    read_gate_review(&node->reads, true);
    read_pools_stop(node->reads.pools);
    table_sizes_destroy(node->sizes);
    history_destroy(node->history);
    slot_host_close(node->host);
    free_node(node);
}

bool storage_node_compact(struct storage_node *node, struct error *error)
{
    checkpointer_hurry(node->checkpointer);
    return store_compact(node->engine->store, STORE_DATA, slice_of_text(""),
                         slice_of_text("\xff\xff\xff\xff"), error);
}

void storage_node_cancel_compactions(struct storage_node *node)
{
    store_stop_compacting(node->engine->store);
}

void storage_node_add_metrics(struct storage_node *node, struct metrics *metrics)
{
    metrics_add(
        metrics,
        GAUGE("featd_replication_lag_entries",
              "Log entries that the slowest replica lacks, summed over the slots it leads."),
        (double)node->lag, NULL);
    metrics_add_queue(metrics, "writer_input", task_loop_figures(node->loop));
    writer_add_metrics(node->host->writer, metrics);
    metrics_add_queue(metrics, "watches", waiting_room_figures(&node->followers));
    read_pools_add_metrics(node->reads.pools, metrics);
    checkpointer_add_metrics(node->checkpointer, metrics);
    row_cache_add_metrics(node->engine->cache, metrics);
    store_add_metrics(node->engine->store, metrics);
    data_directory_add_metrics(node->host->options.directory, metrics);
    table_sizes_add_metrics(node->sizes, metrics);
}
