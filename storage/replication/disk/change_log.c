#include "storage/replication/disk/change_log.h"

#include <pthread.h>
#include <stdatomic.h>

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/ticker.h"
#include "storage/replication/disk/log_format.h"
#include "storage/replication/disk/recovery.h"

struct put {
    struct log_key key;
    size_t start, size; // In the log's `values`.
};

struct change_log {
    struct store *store;
    uint32_t slot_count;
    bool sync_always;
    bool syncs_next;
    atomic_bool has_unmarked;
    struct ticker *syncer;

    struct store_batch *batch; // NULL until it is needed.
    GArray *puts;              // These come after all that is in the batch.
    struct buffer values;
    size_t value_start; // Of the one that is being encoded.
    _Atomic uint64_t first_segment;
    _Atomic uint64_t segment;
    _Atomic uint64_t segment_bytes;
    bool holds_space; // Of trimmed segments.

    pthread_mutex_t pins_lock;
    GArray *pins; // Of segments, in order.
};

static int compare_puts(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct log_key));
}

// RocksDB inserts a key that follows the last without a search, and a busy round has several
// entries for each slot.
static struct store_batch *batch_with_puts(struct change_log *log)
{
    if (log->batch == NULL)
        log->batch = store_batch_create(log->store);
    g_array_sort(log->puts, compare_puts); // Stable.
    for (guint i = 0; i < log->puts->len; i++) {
        const struct put *put = &g_array_index(log->puts, struct put, i);
        store_batch_set(log->batch, STORE_LOG, slice_of(&put->key, sizeof put->key),
                        slice_of(log->values.data + put->start, put->size));
    }
    g_array_set_size(log->puts, 0);
    buffer_free(&log->values);
    log->value_start = 0;
    return log->batch;
}

// Returns the bytes that it takes.
static size_t put_value(struct change_log *log, uint32_t slot, uint64_t sequence)
{
    struct put put = {.start = log->value_start, .size = log->values.size - log->value_start};
    log_key_in(&put.key, log->segment, slot, sequence);
    g_array_append_val(log->puts, put);
    log->value_start = log->values.size;
    return sizeof put.key + put.size;
}

static size_t put_entry(struct change_log *log, uint32_t slot, const struct log_entry *entry,
                        uint64_t committed)
{
    buffer_add_varint(&log->values, MIN(committed, entry->position.sequence));
    log_entry_encode(entry, &log->values);
    return put_value(log, slot, entry->position.sequence);
}

static void put_header(struct change_log *log, uint32_t slot, const struct log_position *applied)
{
    buffer_add_byte(&log->values, applied == NULL);
    log_position_encode(applied != NULL ? *applied : (struct log_position){0}, &log->values);
    put_value(log, slot, LOG_HEADER_SEQUENCE);
}

void change_log_append(struct change_log *log, uint32_t slot, const struct log_entry *entry,
                       uint64_t committed)
{
    log->segment_bytes += put_entry(log, slot, entry, committed);
}

void change_log_inherit(struct change_log *log, uint32_t slot, const struct log_entry *entry)
{
    buffer_add_varint(&log->values, entry->position.sequence);
    log_entry_encode(entry, &log->values);
    log->segment_bytes += put_value(log, slot, LOG_INHERITED + entry->position.sequence);
}

static void delete_entries(struct change_log *log, uint32_t slot, uint64_t from, uint64_t before)
{
    for (uint64_t segment = log->first_segment; segment <= log->segment; segment++)
        store_batch_delete_log_range(batch_with_puts(log), log_key(segment, slot, from),
                                     log_key(segment, slot, before));
}

void change_log_cut(struct change_log *log, uint32_t slot, uint64_t sequence)
{
    delete_entries(log, slot, sequence, LOG_INHERITED);
}

void change_log_restart(struct change_log *log, uint32_t slot, const struct log_position *start)
{
    bool ends_copy = start != NULL && start->sequence > 0;
    delete_entries(log, slot, LOG_HEADER_SEQUENCE, ends_copy ? LOG_INHERITED : UINT64_MAX);
    put_header(log, slot, start);
    log->segment_bytes += sizeof(struct log_key);
}

struct log_reader change_log_open_reader(struct change_log *log)
{
    struct log_reader reader = {.first_segment = log->first_segment};
    reader.cursor = store_cursor_open(log->store, STORE_LOG);
    reader.last_segment = log->segment;
    return reader;
}

uint64_t change_log_begin_segment(struct change_log *log)
{
    log->segment_bytes = 0;
    return ++log->segment;
}

void change_log_carry_over(struct change_log *log, uint32_t slot, const struct log_tail *tail)
{
    put_header(log, slot, tail->is_void ? NULL : &tail->applied);
    for (guint i = 0; i < tail->entries->len; i++)
        put_entry(log, slot, tail->entries->pdata[i], tail->committed);
}

void change_log_sync_next(struct change_log *log)
{
    log->syncs_next = true;
}

void change_log_write(struct change_log *log)
{
    if (log->batch == NULL && log->puts->len == 0)
        return;
    struct error error;
    bool syncs = log->sync_always || log->syncs_next;
    if (!store_batch_write(batch_with_puts(log), syncs ? STORE_SYNCED : STORE_LOGGED, &error))
        log_fatal("cannot write the change log: %s", error.message);
    log->batch = NULL;
    log->syncs_next = false;
    log->has_unmarked = true;
}

static void sync_if_needed(void *context)
{
    struct change_log *log = context;
    struct error error;
    if (atomic_exchange(&log->has_unmarked, false) &&
        !store_mark(log->store, STORE_MARK_SYNC, &error))
        log_fatal("cannot sync the change log: %s", error.message);
}

// ---- Checkpoints and trimming

uint64_t change_log_pin(struct change_log *log)
{
    uint64_t pin = log->segment;
    pthread_mutex_lock(&log->pins_lock);
    g_array_append_val(log->pins, pin);
    pthread_mutex_unlock(&log->pins_lock);
    return pin;
}

void change_log_unpin(struct change_log *log, uint64_t pin)
{
    pthread_mutex_lock(&log->pins_lock);
    guint index = 0;
    while (g_array_index(log->pins, uint64_t, index) != pin)
        index++;
    g_array_remove_index(log->pins, index);
    pthread_mutex_unlock(&log->pins_lock);
}

uint64_t change_log_segment_bytes(const struct change_log *log)
{
    return log->segment_bytes;
}

// RocksDB keeps a write-ahead log file until every family in it has been flushed.
static bool write_and_flush(struct change_log *log, struct store_batch *batch, struct error *error)
{
    return store_batch_write(batch, STORE_SYNCED, error) &&
           store_flush(log->store, STORE_META, error) && store_flush(log->store, STORE_LOG, error);
}

void change_log_checkpoint(struct change_log *log, uint64_t segment)
{
    struct buffer checkpoint = {0};
    buffer_add_varint(&checkpoint, segment);
    buffer_add_varint(&checkpoint, log->slot_count);
    struct store_batch *batch = store_batch_create(log->store);
    store_batch_set(batch, STORE_META, LOG_CHECKPOINT_KEY, buffer_slice(&checkpoint));
    buffer_free(&checkpoint);
    struct error error;
    if (!store_flush(log->store, STORE_DATA, &error) ||
        !store_mark(log->store, STORE_MARK_CHECKPOINT, &error) ||
        !write_and_flush(log, batch, &error))
        log_fatal("cannot flush the data: %s", error.message);
}

bool change_log_trim(struct change_log *log, uint64_t segment)
{
    pthread_mutex_lock(&log->pins_lock);
    uint64_t kept =
        log->pins->len > 0 ? MIN(segment, g_array_index(log->pins, uint64_t, 0)) : segment;
    pthread_mutex_unlock(&log->pins_lock);
    if (kept <= log->first_segment)
        return kept == segment;

    struct store_batch *batch = store_batch_create(log->store);
    store_batch_delete_log_range(batch, log_key(0, 0, 0), log_key(kept - 1, UINT32_MAX, 0));
    // Discarding files can take that deletion with them, and leave some of what it covered.
    uint8_t first[sizeof kept];
    store_u64(first, kept);
    store_batch_set(batch, STORE_META, LOG_FIRST_KEY, slice_of(first, sizeof first));
    struct error error;
    if (!write_and_flush(log, batch, &error))
        log_fatal("cannot trim the change log: %s", error.message);
    log->first_segment = kept;
    log->holds_space = true;
    change_log_free_space(log);
    return kept == segment;
}

void change_log_free_space(struct change_log *log)
{
    if (!log->holds_space)
        return;
    struct error error;
    bool ok = store_discard(log->store, STORE_LOG, log_key(0, 0, 0),
                            log_key(log->first_segment - 1, UINT32_MAX, 0), &error);
    log->holds_space = !ok && error.status == STATUS_RESOURCE_EXHAUSTED;
    if (!ok && !log->holds_space)
        log_error("cannot free the space of the old change log: %s", error.message);
}

// ---- Opening

struct change_log *change_log_open(struct engine *engine, uint32_t slot_count, bool sync_always,
                                   struct log_tail *tails, struct error *error)
{
    struct log_extent extent;
    // What a dead process wrote may be only in the system's cache, and is about to be relied on.
    if (!recovery_run(engine, slot_count, tails, &extent, error) ||
        !store_sync(engine->store, error))
        return NULL;
    struct change_log *log = g_new(struct change_log, 1);
    *log = (struct change_log){
        .store = engine->store,
        .slot_count = slot_count,
        .sync_always = sync_always,
        .puts = g_array_new(false, false, sizeof(struct put)),
        .first_segment = extent.first_segment,
        .segment = extent.last_segment,
        .segment_bytes = extent.replayed_bytes,
        .pins_lock = PTHREAD_MUTEX_INITIALIZER,
        .pins = g_array_new(false, false, sizeof(uint64_t)),
    };
    log->syncer = ticker_start("featd-sync", SECOND_MS, sync_if_needed, log);
    return log;
}

void change_log_close(struct change_log *log)
{
    ticker_stop(log->syncer);
    sync_if_needed(log);
    g_array_unref(log->pins);
    g_array_unref(log->puts);
    buffer_free(&log->values);
    g_free(log);
}
