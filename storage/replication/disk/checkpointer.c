#include "storage/replication/disk/checkpointer.h"

#include <pthread.h>
#include <stdatomic.h>

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/ticker.h"
#include "storage/replication/disk/log_format.h"

// This bounds the time that a start after a crash takes.
#define MAX_SEGMENT_BYTES (UINT64_C(256) << 20)

// A cut or a search visits every segment, so a long retention has long segments.
enum {
    SEGMENTS_PER_RETENTION = 64
};

struct checkpoint {
    uint64_t segment;
    int64_t time_ms;
    uint64_t earlier_bytes; // Since the checkpoint before.
};

struct checkpointer {
    struct checkpointer_options options;
    struct ticker *ticker;

    pthread_mutex_t lock;
    GArray *checkpoints; // Those that still have log before them, oldest first.
    _Atomic uint64_t retained_bytes;
    int64_t due_ms; // By the monotonic clock.
};

// ---- The list of checkpoints

static void add_to_list(struct checkpointer *checkpointer, struct checkpoint checkpoint)
{
    g_array_append_val(checkpointer->checkpoints, checkpoint);
    checkpointer->retained_bytes += checkpoint.earlier_bytes;
}

// A list that a crash leaves out of date only makes some log last longer.
static void save_list(const struct checkpointer *checkpointer)
{
    struct buffer list = {0};
    for (guint i = 0; i < checkpointer->checkpoints->len; i++) {
        struct checkpoint checkpoint =
            g_array_index(checkpointer->checkpoints, struct checkpoint, i);
        buffer_add_varint(&list, checkpoint.segment);
        buffer_add_varint(&list, (uint64_t)checkpoint.time_ms);
        buffer_add_varint(&list, checkpoint.earlier_bytes);
    }
    struct store_batch *batch = store_batch_create(checkpointer->options.store);
    store_batch_set(batch, STORE_META, LOG_RETAINED_KEY, buffer_slice(&list));
    buffer_free(&list);
    struct error error;
    if (!store_batch_write(batch, STORE_LOGGED, &error))
        log_fatal("cannot note a checkpoint: %s", error.message);
}

static void load_list(struct checkpointer *checkpointer)
{
    struct arena arena = {0};
    struct slice list;
    struct error error;
    if (!store_get(checkpointer->options.store, STORE_META, LOG_RETAINED_KEY, &arena, &list,
                   &error))
        log_fatal("cannot read the list of checkpoints: %s", error.message);
    for (struct reader reader = reader_of(list); reader_has_more(&reader);) {
        struct checkpoint checkpoint = {.segment = reader_varint(&reader)};
        checkpoint.time_ms = (int64_t)reader_varint(&reader);
        checkpoint.earlier_bytes = reader_varint(&reader);
        add_to_list(checkpointer, checkpoint);
    }
    arena_free(&arena);
}

// ---- Each second

static void make_checkpoint(struct checkpointer *checkpointer)
{
    const struct checkpointer_options *options = &checkpointer->options;
    struct checkpoint checkpoint = {.earlier_bytes = change_log_segment_bytes(options->log)};
    if (checkpoint.earlier_bytes == 0 || !store_has_room_to_flush(options->store))
        return;
    checkpoint.segment = options->begin_segment(options->context);
    checkpoint.time_ms = clock_now_ms();
    change_log_checkpoint(options->log, checkpoint.segment);
    add_to_list(checkpointer, checkpoint);
    save_list(checkpointer);
}

// Followers must not hold up writers, so a disk that is nearly full keeps nothing for them.
static bool is_retained(const struct checkpointer *checkpointer, struct checkpoint checkpoint)
{
    const struct checkpointer_options *options = &checkpointer->options;
    return checkpointer->retained_bytes <= options->retention.bytes &&
           clock_now_ms() < checkpoint.time_ms + options->retention.age_ms &&
           data_directory_check_room(options->directory, &(struct error){0});
}

static void trim(struct checkpointer *checkpointer)
{
    change_log_free_space(checkpointer->options.log);
    while (checkpointer->checkpoints->len > 0) {
        struct checkpoint oldest = g_array_index(checkpointer->checkpoints, struct checkpoint, 0);
        if (is_retained(checkpointer, oldest) ||
            !store_has_room_to_flush(checkpointer->options.store) ||
            !change_log_trim(checkpointer->options.log, oldest.segment))
            return;
        checkpointer->retained_bytes -= oldest.earlier_bytes;
        g_array_remove_index(checkpointer->checkpoints, 0);
        save_list(checkpointer);
    }
}

// It trims first, so that even the smallest log outlasts its checkpoint by a second.
static void tick(void *context)
{
    struct checkpointer *checkpointer = context;
    struct log_retention retention = checkpointer->options.retention;
    int64_t segment_ms =
        MAX(MIN(retention.age_ms, MINUTE_MS), retention.age_ms / SEGMENTS_PER_RETENTION);
    uint64_t segment_bytes = MIN(retention.bytes / 4, MAX_SEGMENT_BYTES);
    data_directory_note_stored(checkpointer->options.directory,
                               store_file_bytes(checkpointer->options.store));
    pthread_mutex_lock(&checkpointer->lock);
    trim(checkpointer);
    if (change_log_segment_bytes(checkpointer->options.log) >= segment_bytes ||
        clock_monotonic_ms() >= checkpointer->due_ms) {
        make_checkpoint(checkpointer);
        checkpointer->due_ms = clock_monotonic_ms() + segment_ms;
    }
    pthread_mutex_unlock(&checkpointer->lock);
}

struct checkpointer *checkpointer_start(const struct checkpointer_options *options)
{
    struct checkpointer *checkpointer = g_new(struct checkpointer, 1);
    *checkpointer = (struct checkpointer){
        .options = *options,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .checkpoints = g_array_new(false, false, sizeof(struct checkpoint)),
    };
    load_list(checkpointer);
    checkpointer->ticker = ticker_start("featd-flush", SECOND_MS, tick, checkpointer);
    return checkpointer;
}

void checkpointer_stop(struct checkpointer *checkpointer)
{
    ticker_stop(checkpointer->ticker);
    make_checkpoint(checkpointer);
    g_array_unref(checkpointer->checkpoints);
    g_free(checkpointer);
}

void checkpointer_hurry(struct checkpointer *checkpointer)
{
    pthread_mutex_lock(&checkpointer->lock);
    make_checkpoint(checkpointer);
    pthread_mutex_unlock(&checkpointer->lock);
}

void checkpointer_add_metrics(const struct checkpointer *checkpointer, struct metrics *metrics)
{
    uint64_t bytes =
        checkpointer->retained_bytes + change_log_segment_bytes(checkpointer->options.log);
    metrics_add(metrics,
                GAUGE("featd_log_bytes", "The change log's size. --log-size cuts it short."),
                (double)bytes, NULL);
}
