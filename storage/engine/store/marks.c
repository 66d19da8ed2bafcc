// Marks of each kind are counted, and kept twice. The file is written second, so it is never ahead
// unless RocksDB has lost its end; a gap among the keys shows a loss before that.
//
//   meta family              name, u16 count modulo MARKS_KEPT  ->  u64 count (both little-endian)
//   a file beside RocksDB's  name  ->  the last count, in decimal
#include <glib.h>
#include <inttypes.h>

#include "common/base/bytes.h"
#include "common/base/file.h"
#include "common/base/log.h"
#include "storage/engine/store/handles.h"

enum {
    MARKS_KEPT = 1024
};

static const char *const names[MARK_COUNT] = {
    [STORE_MARK_SYNC] = "SYNCS",
    [STORE_MARK_CHECKPOINT] = "CHECKPOINTS",
};

static bool save_file(const struct store *store, enum store_mark mark, struct error *error)
{
    g_autofree char *path = g_build_filename(store->path, names[mark], NULL);
    g_autofree char *text = g_strdup_printf("%" PRIu64 "\n", store->marks[mark]);
    return file_replace(path, slice_of_text(text), error);
}

static void add_mark(struct store_batch *batch, enum store_mark mark, uint64_t count)
{
    uint8_t key[32];
    uint8_t *end = store_u16(slice_copy(key, slice_of_text(names[mark])), count % MARKS_KEPT);
    uint8_t value[sizeof count];
    store_u64(value, count);
    store_batch_set(batch, STORE_META, slice_of(key, (size_t)(end - key)),
                    slice_of(value, sizeof value));
}

// Makes the marks from `first` to the newest.
static bool make_marks(struct store *store, enum store_mark mark, uint64_t first,
                       struct error *error)
{
    struct store_batch *batch = store_batch_create(store);
    for (uint64_t count = first; count <= store->marks[mark]; count++)
        add_mark(batch, mark, count);
    // A STORE_SYNCED write would hold up other threads' writes.
    if (!store_batch_write(batch, STORE_LOGGED, error) || !store_sync(store, error))
        return false;
    if (!save_file(store, mark, error))
        log_error("cannot leave a mark: %s", error->message);
    return true;
}

bool store_mark(struct store *store, enum store_mark mark, struct error *error)
{
    if (!store_has_room_to_log(store))
        return store_sync(store, error);
    return make_marks(store, mark, ++store->marks[mark], error);
}

static uint64_t load_file(const struct store *store, enum store_mark mark)
{
    g_autofree char *path = g_build_filename(store->path, names[mark], NULL);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtoull(text, NULL, 10) : 0;
}

static uint64_t first_kept(uint64_t newest)
{
    return newest > MARKS_KEPT ? newest - MARKS_KEPT + 1 : 1;
}

static bool load_marks(struct store *store, enum store_mark mark, bool *is_whole,
                       struct error *error)
{
    g_autofree char *before = g_strconcat(names[mark], "\xff\xff", NULL);
    struct store_cursor *cursor = store_cursor_open(store, STORE_META);
    store_cursor_start(cursor, slice_of_text(names[mark]), slice_of_text(before), false);
    uint64_t found = 0;
    uint64_t oldest = UINT64_MAX;
    uint64_t *newest = &store->marks[mark];
    for (struct slice key, value; store_cursor_next(cursor, &key, &value); found++) {
        uint64_t count = value.size == sizeof(uint64_t) ? load_u64(value.data) : 0;
        oldest = MIN(oldest, count);
        *newest = MAX(*newest, count);
    }
    *is_whole = load_file(store, mark) <= *newest && found == MIN(*newest, MARKS_KEPT) &&
                oldest >= first_kept(*newest);
    bool ok = store_cursor_check(cursor, error);
    store_cursor_close(cursor);
    return ok;
}

bool store_check_marks(struct store *store, bool salvages, struct error *error)
{
    for (enum store_mark mark = 0; mark < (enum store_mark)MARK_COUNT; mark++) {
        bool is_whole;
        if (!load_marks(store, mark, &is_whole, error))
            return false;
        if (is_whole)
            continue;
        if (!salvages)
            return error_set(error, STATUS_DATA_LOSS,
                             "a file is damaged or missing, and some recent writes are gone; "
                             "--salvage starts without them");
        log_error("salvaging: some recent writes are gone");
        if (!make_marks(store, mark, first_kept(store->marks[mark]), error))
            return false;
    }
    return true;
}
