#include "storage/replication/slot_host.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "storage/engine/logged_records.h"
#include "storage/replication/disk/apply.h"

enum {
    MAX_OPENING_BYTES = 64
};

// ---- What the replicas ask for

static struct slot_host *host_of(struct replica_host *base)
{
    return (struct slot_host *)base;
}

// A power cut may take the last second's writes, but not older ones that a replica was only just
// given: the node that it replaces deletes them as soon as it has joined.
static void sync_if_catching_up(struct slot_host *host, uint32_t slot)
{
    const struct cluster_map *map = host->base.map;
    if (map == NULL || slot_record_member(&map->slots[slot], host->base.self.node) == NULL)
        change_log_sync_next(host->log);
}

// A loader that lost rows to a power cut could not tell, and would publish the rest. A space that
// this node has not yet heard of may be a load's.
static void sync_if_loading(struct slot_host *host, const struct log_entry *entry)
{
    if (entry->changes.size == 0)
        return;
    struct catalog *catalog = catalog_holder_get(host->options.engine->catalogs);
    const struct table *table = catalog_find_space(catalog, logged_space(entry->changes));
    if (table == NULL || (table->version != NULL && table->version->state == VERSION_LOADING))
        change_log_sync_next(host->log);
    catalog_release(catalog);
}

static void log_append(struct replica_host *base, uint32_t slot, const struct log_entry *entry,
                       uint64_t committed)
{
    change_log_append(host_of(base)->log, slot, entry, committed);
    sync_if_catching_up(host_of(base), slot);
    sync_if_loading(host_of(base), entry);
    slot_host_touch(host_of(base), slot);
}

static void log_cut(struct replica_host *base, uint32_t slot, uint64_t sequence)
{
    change_log_cut(host_of(base)->log, slot, sequence);
}

static void log_restart(struct replica_host *base, uint32_t slot, const struct log_position *start)
{
    struct slot_host *host = host_of(base);
    change_log_restart(host->log, slot, start);
    if (start != NULL && start->sequence > 0)
        sync_if_catching_up(host, slot);
    news_restart(host->news, slot, start != NULL ? start->sequence : 0);
    recent_log_clear(&host->recent_logs[slot]);
    // A reader that sees the new count must also see the slot's mark.
    host->wiped_at[slot] = host->wipe_count + 1;
    host->wipe_count++;
}

static bool log_read(struct replica_host *base, uint32_t slot, uint64_t first, uint64_t last,
                     size_t max_bytes, struct buffer *entries)
{
    struct log_reader reader = change_log_open_reader(host_of(base)->log);
    bool is_found = log_reader_read(&reader, slot, first, last, max_bytes, entries);
    struct error error;
    if (!log_reader_close(&reader, &error))
        log_fatal("cannot read the change log: %s", error.message);
    return is_found;
}

static void wipe(struct replica_host *base, uint32_t slot)
{
    wiper_request(host_of(base)->wiper, slot);
}

static bool is_wiping(struct replica_host *base, uint32_t slot)
{
    return wiper_is_wiping(host_of(base)->wiper, slot);
}

static struct snapshot *snapshot_open(struct replica_host *base, uint32_t slot)
{
    struct slot_host *host = host_of(base);
    return snapshots_open(&host->snapshots, slot,
                          replica_tail(host->replicas[slot])->applied.sequence);
}

static bool snapshot_read(struct replica_host *base, struct snapshot *snapshot,
                          struct buffer *piece, bool *is_last)
{
    return snapshots_read(&host_of(base)->snapshots, snapshot, base->now_ms, piece, is_last);
}

static void snapshot_close(struct replica_host *base, struct snapshot *snapshot)
{
    snapshots_close(&host_of(base)->snapshots, snapshot);
}

static void snapshot_write(struct replica_host *base, uint32_t slot, struct slice piece)
{
    snapshots_write(&host_of(base)->snapshots, slot, piece);
}

static void send_message(struct replica_host *base, uint64_t node,
                         const struct replica_message *message)
{
    outbox_send(&host_of(base)->outbox, node, message);
}

static void propose(struct replica_host *base, uint32_t slot, const struct slot_record *next)
{
    cluster_propose_slot(host_of(base)->options.cluster, slot, next);
}

static void deposed(struct replica_host *base, uint32_t slot)
{
    writer_abandon(host_of(base)->writer, slot);
}

static const struct replica_io io = {
    .log_append = log_append,
    .log_cut = log_cut,
    .log_restart = log_restart,
    .log_read = log_read,
    .wipe = wipe,
    .is_wiping = is_wiping,
    .snapshot_open = snapshot_open,
    .snapshot_read = snapshot_read,
    .snapshot_close = snapshot_close,
    .snapshot_write = snapshot_write,
    .send = send_message,
    .propose = propose,
    .deposed = deposed,
};

// ---- Rounds

void slot_host_touch(struct slot_host *host, uint32_t slot)
{
    if (!host->is_touched[slot])
        g_array_append_val(host->touched, slot);
    host->is_touched[slot] = true;
}

void slot_host_refresh(struct slot_host *host)
{
    if (host->lost_versions == NULL && host->base.self.number != 0)
        host->lost_versions = lost_versions_find(host->options.engine, &host->base, host->replicas);
    for (uint32_t slot = 0; slot < host->options.slot_count; slot++) {
        replica_refresh(host->replicas[slot]);
        slot_host_touch(host, slot);
    }
}

void slot_host_set_map(struct slot_host *host, struct cluster_map *map)
{
    if (map->slot_count != host->options.slot_count)
        log_fatal("the cluster has %u slots, and this node has %u", map->slot_count,
                  host->options.slot_count);
    g_clear_pointer(&host->base.map, cluster_map_release);
    host->base.map = map;
    slot_host_refresh(host);
}

void slot_host_measure_room(struct slot_host *host)
{
    if (host->options.cluster == NULL) // Then it logs only what the writer has found room for.
        return;
    host->is_disk_full = !data_directory_check_room(host->options.directory, &(struct error){0});
    bool cannot_log = host->is_disk_full && !store_has_room_to_log(host->options.engine->store);
    if (cannot_log == host->base.cannot_log)
        return;
    if (cannot_log)
        log_error("the disk is full; until it has room, this node follows no other, and cannot be "
                  "elected");
    host->base.cannot_log = cannot_log;
    slot_host_refresh(host);
}

void slot_host_receive(struct slot_host *host, struct link *link,
                       const struct replica_message *message)
{
    // A nearly full disk still takes opening entries, so that reads survive a change of primary.
    if (message->slot >= host->options.slot_count ||
        (host->is_disk_full && message->payload.size > MAX_OPENING_BYTES))
        return;
    struct replica_message answer;
    if (replica_receive(host->replicas[message->slot], message, &answer))
        outbox_answer(&host->outbox, link, &answer);
    slot_host_touch(host, message->slot);
}

uint64_t slot_host_begin_segment(struct slot_host *host)
{
    uint64_t segment = change_log_begin_segment(host->log);
    for (uint32_t slot = 0; slot < host->options.slot_count; slot++) {
        change_log_carry_over(host->log, slot, replica_tail(host->replicas[slot]));
        recent_log_clear(&host->recent_logs[slot]); // Or it could outlast the retention.
    }
    return segment;
}

static void tick_if_due(struct slot_host *host)
{
    if (host->options.cluster == NULL || host->base.now_ms < host->next_tick_ms)
        return;
    host->next_tick_ms = host->base.now_ms + REPLICA_TICK_MS;
    for (uint32_t slot = 0; slot < host->options.slot_count; slot++)
        slot_host_touch(host, slot);
}

struct log_position slot_host_applied(struct slot_host *host, uint32_t slot)
{
    pthread_mutex_lock(&host->applied_lock);
    struct log_position position = host->applied[slot];
    pthread_mutex_unlock(&host->applied_lock);
    return position;
}

static void publish_applied(struct slot_host *host, const uint32_t *slots, size_t count)
{
    pthread_mutex_lock(&host->applied_lock);
    for (size_t i = 0; i < count; i++)
        host->applied[slots[i]] = replica_tail(host->replicas[slots[i]])->applied;
    pthread_mutex_unlock(&host->applied_lock);
}

static void tell_followers(struct slot_host *host, uint32_t slot, const struct log_entry *entry)
{
    news_note(host->news, slot, entry);
    if (host->base.now_ms < host->followed_until_ms)
        recent_log_add(&host->recent_logs[slot], entry);
}

static void apply_committed(struct slot_host *host, const uint32_t *slots, size_t count)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++) {
        guint first = entries->len;
        replica_take_committed(host->replicas[slots[i]], entries);
        for (guint j = first; j < entries->len; j++)
            tell_followers(host, slots[i], entries->pdata[j]);
    }
    struct error error;
    if (!apply_entries(host->options.engine, entries, &error))
        log_fatal("cannot apply a logged write: %s", error.message);
    publish_applied(host, slots, count);
    for (size_t i = 0; i < count; i++) {
        replica_applied(host->replicas[slots[i]]);
        writer_applied(host->writer, slots[i]);
        host->is_touched[slots[i]] = false;
    }
}

bool slot_host_work(struct slot_host *host)
{
    bool has_more = writer_judge(host->writer);
    tick_if_due(host);
    for (guint i = 0; i < host->touched->len; i++)
        replica_advance(host->replicas[g_array_index(host->touched, uint32_t, i)]);
    change_log_write(host->log);
    apply_committed(host, (const uint32_t *)(void *)host->touched->data, host->touched->len);
    g_array_set_size(host->touched, 0);
    wiper_release(host->wiper);
    outbox_flush(&host->outbox);
    return has_more;
}

bool slot_host_end_round(struct slot_host *host)
{
    writer_acknowledge(host->writer);
    pacer_end(&host->pacer);
    return index_builder_tend(&host->builder, host->base.now_ms);
}

// ---- Opening

static struct slot_host *create_host(const struct slot_host_options *options,
                                     struct change_log *log, const struct log_tail *tails)
{
    uint32_t slot_count = options->slot_count;
    struct slot_host *host = g_new(struct slot_host, 1);
    *host = (struct slot_host){
        .base = {.io = &io},
        .options = *options,
        .replicas = g_new(struct replica *, slot_count),
        .log = log,
        .news = news_create(slot_count),
        .recent_logs = g_new0(struct recent_log, slot_count),
        .wiper = wiper_start(options->engine, slot_count),
        .snapshots = {options->engine, log, slot_count,
                      .bytes_per_second = options->copy_bytes_per_second},
        .touched = g_array_new(false, false, sizeof(uint32_t)),
        .is_touched = g_new0(bool, slot_count),
        .wiped_at = g_malloc0_n(slot_count, sizeof *host->wiped_at),
        .applied_lock = PTHREAD_MUTEX_INITIALIZER,
        .applied = g_new0(struct log_position, slot_count),
    };
    host->writer = writer_create(options->engine, options->directory, host->replicas, slot_count,
                                 &host->pacer);
    host->builder =
        (struct index_builder){host->writer, options->engine->catalogs, .slot_count = slot_count};
    outbox_init(&host->outbox, options->peers);
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        news_restart(host->news, slot, tails[slot].applied.sequence);
        host->replicas[slot] = replica_create(&host->base, slot, tails[slot]);
    }
    return host;
}

struct slot_host *slot_host_open(const struct slot_host_options *options, struct error *error)
{
    g_autofree struct log_tail *tails = g_new(struct log_tail, options->slot_count);
    for (uint32_t slot = 0; slot < options->slot_count; slot++)
        log_tail_init(&tails[slot]);
    struct change_log *log =
        change_log_open(options->engine, options->slot_count, options->sync_always, tails, error);
    if (log != NULL)
        return create_host(options, log, tails);
    for (uint32_t slot = 0; slot < options->slot_count; slot++)
        log_tail_free(&tails[slot]);
    return NULL;
}

void slot_host_close(struct slot_host *host)
{
    for (uint32_t slot = 0; slot < host->options.slot_count; slot++) {
        replica_destroy(host->replicas[slot]);
        recent_log_clear(&host->recent_logs[slot]);
    }
    writer_destroy(host->writer);
    outbox_free(&host->outbox);
    wiper_stop(host->wiper);
    change_log_close(host->log);
    g_clear_pointer(&host->base.map, cluster_map_release);
    g_free(host->lost_versions);
    g_array_unref(host->touched);
    g_free(host->is_touched);
    g_free((void *)host->wiped_at);
    g_free(host->applied);
    g_free(host->news);
    g_free(host->recent_logs);
    g_free(host->replicas);
    g_free(host);
}
