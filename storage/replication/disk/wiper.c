#include "storage/replication/disk/wiper.h"

#include <glib.h>
#include <stdatomic.h>

#include "common/base/clock.h"
#include "common/base/executor.h"
#include "common/base/log.h"
#include "common/base/ticker.h"
#include "storage/engine/slot_cursor.h"
#include "storage/engine/stored_key.h"

enum {
    BATCH_BYTES = 256 << 10,
    // Slots leave in bursts, and share files. So space is freed once a burst is over.
    QUIET_MS = 5000,
};

enum wipe_stage {
    WIPE_NONE,
    WIPE_REQUESTED,
    WIPE_RELEASED,
    WIPE_UNFLUSHED,
};

struct wiped_slot {
    _Atomic enum wipe_stage stage;
    atomic_bool holds_space;
};

struct compaction {
    uint32_t space;
    uint32_t first_bucket, end_bucket;
    bool was_refused;
};

struct wiper {
    struct engine *engine;
    struct executor *worker;
    struct ticker *ticker;
    bool has_requests;
    atomic_bool is_stopping;
    atomic_bool is_put_off; // Wipes wait for room on the disk.
    _Atomic int64_t wiped_ms;
    GArray *compactions; // Those that are due. Only the ticker uses it.
    uint32_t slot_count;
    struct wiped_slot slots[];
};

static bool move_stage(struct wiper *wiper, uint32_t slot, enum wipe_stage from, enum wipe_stage to)
{
    return atomic_compare_exchange_strong(&wiper->slots[slot].stage, &from, to);
}

// ---- Wiping

static bool check_room(struct wiper *wiper, struct error *error)
{
    return store_has_room_to_flush(wiper->engine->store) ||
           error_set(error, STATUS_RESOURCE_EXHAUSTED, "the disk is too full");
}

// Key by key, which also takes the rows out of the cache.
static bool delete_slot(struct wiper *wiper, uint32_t slot, struct error *error)
{
    struct slot_cursor *cursor = slot_cursor_open(wiper->engine->store, slot, wiper->slot_count);
    struct buffer deletes = {0};
    // Logged, after the note that the slot is void, so that no crash leaves half a slot in use.
    bool ok = true;
    for (bool has_more = true; ok && has_more && !wiper->is_stopping; deletes.size = 0) {
        ok = check_room(wiper, error) &&
             slot_cursor_read(cursor, true, BATCH_BYTES, &deletes, error) &&
             engine_apply(wiper->engine, (struct slice[]){buffer_slice(&deletes)}, 1, STORE_LOGGED,
                          error);
        has_more = deletes.size >= BATCH_BYTES;
        wiper->slots[slot].holds_space |= deletes.size > 0;
        wiper->wiped_ms = clock_monotonic_ms();
    }
    buffer_free(&deletes);
    slot_cursor_close(cursor);
    return ok;
}

static void wipe_released(void *context)
{
    struct wiper *wiper = context;
    struct error error;
    bool ok = true;
    for (uint32_t slot = 0; ok && slot < wiper->slot_count; slot++) {
        if (move_stage(wiper, slot, WIPE_RELEASED, WIPE_UNFLUSHED))
            ok = delete_slot(wiper, slot, &error);
    }
    ok = ok && check_room(wiper, &error) && store_flush(wiper->engine->store, STORE_DATA, &error);
    if (!ok && error.status != STATUS_RESOURCE_EXHAUSTED)
        log_fatal("cannot remove a slot's data: %s", error.message);
    for (uint32_t slot = 0; slot < wiper->slot_count && !wiper->is_stopping; slot++)
        move_stage(wiper, slot, WIPE_UNFLUSHED, ok ? WIPE_NONE : WIPE_RELEASED);
    wiper->is_put_off = !ok;
}

// ---- Freeing the space

static void plan_compactions(struct wiper *wiper, uint32_t first_bucket, uint32_t end_bucket)
{
    // The new plan takes in what is left of the old.
    for (guint i = 0; i < wiper->compactions->len; i++) {
        const struct compaction *left = &g_array_index(wiper->compactions, struct compaction, i);
        first_bucket = MIN(first_bucket, left->first_bucket);
        end_bucket = MAX(end_bucket, left->end_bucket);
    }
    g_array_set_size(wiper->compactions, 0);
    struct catalog *catalog = catalog_holder_get(wiper->engine->catalogs);
    for (size_t i = 0; i < catalog->space_count; i++) {
        struct compaction compaction = {catalog->spaces[i]->space, first_bucket, end_bucket, false};
        g_array_append_val(wiper->compactions, compaction);
    }
    catalog_release(catalog);
}

// Returns false if it must wait for room.
static bool compact(struct store *store, struct compaction *due)
{
    struct arena arena = {0};
    struct error error;
    bool ok = store_compact(store, STORE_DATA,
                            stored_key_of_bucket(due->space, due->first_bucket, &arena),
                            stored_key_of_bucket(due->space, due->end_bucket, &arena), &error);
    arena_free(&arena);
    if (!ok && !due->was_refused)
        log_error("cannot free the space of moved slots: %s", error.message);
    due->was_refused = !ok && error.status == STATUS_RESOURCE_EXHAUSTED;
    return !due->was_refused;
}

static void free_space(struct wiper *wiper)
{
    uint32_t first = UINT32_MAX;
    uint32_t end = 0;
    for (uint32_t slot = 0; slot < wiper->slot_count; slot++) {
        if (wiper->slots[slot].stage == WIPE_NONE &&
            atomic_exchange(&wiper->slots[slot].holds_space, false)) {
            first = MIN(first, slot);
            end = slot + 1;
        }
    }
    if (first < end)
        plan_compactions(wiper, slot_first_bucket(first, wiper->slot_count),
                         slot_first_bucket(end, wiper->slot_count));
    for (guint i = wiper->compactions->len; i-- > 0;) {
        if (compact(wiper->engine->store, &g_array_index(wiper->compactions, struct compaction, i)))
            g_array_remove_index_fast(wiper->compactions, i);
    }
}

static void tick(void *context)
{
    struct wiper *wiper = context;
    if (wiper->is_put_off && store_has_room_to_flush(wiper->engine->store))
        executor_submit(wiper->worker, wipe_released, wiper);
    if (clock_monotonic_ms() >= wiper->wiped_ms + QUIET_MS)
        free_space(wiper);
}

// ---- The host's calls

struct wiper *wiper_start(struct engine *engine, uint32_t slot_count)
{
    struct wiper *wiper = g_malloc0(sizeof *wiper + slot_count * sizeof(struct wiped_slot));
    wiper->engine = engine;
    wiper->slot_count = slot_count;
    wiper->worker = executor_create("featd-wipe", 1, 1); // One waiting run serves all requests.
    wiper->compactions = g_array_new(false, false, sizeof(struct compaction));
    wiper->ticker = ticker_start("featd-wiped", SECOND_MS, tick, wiper);
    return wiper;
}

void wiper_stop(struct wiper *wiper)
{
    wiper->is_stopping = true;
    ticker_stop(wiper->ticker);
    executor_destroy(wiper->worker);
    g_array_unref(wiper->compactions);
    g_free(wiper);
}

void wiper_request(struct wiper *wiper, uint32_t slot)
{
    wiper->slots[slot].stage = WIPE_REQUESTED;
    wiper->has_requests = true;
}

void wiper_release(struct wiper *wiper)
{
    if (!wiper->has_requests)
        return;
    wiper->has_requests = false;
    for (uint32_t slot = 0; slot < wiper->slot_count; slot++)
        move_stage(wiper, slot, WIPE_REQUESTED, WIPE_RELEASED);
    executor_submit(wiper->worker, wipe_released, wiper);
}

bool wiper_is_wiping(const struct wiper *wiper, uint32_t slot)
{
    return wiper->slots[slot].stage != WIPE_NONE;
}
