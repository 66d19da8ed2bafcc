// Flushing and compacting. RocksDB does not survive a write to a full disk, so room is checked
// first.
#include <glib.h>

#include "common/base/file.h"
#include "storage/engine/store/handles.h"

enum {
    SMALL_WRITES_BYTES = 1 << 20,
    SMALL_FILES_BYTES = 4 << 20,
};

// ---- Sizes

static uint64_t sum_of(struct store *store, const char *property)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < FAMILY_COUNT; i++) {
        uint64_t value = 0;
        rocksdb_property_int_cf(store->db, store->families[i], property, &value);
        sum += value;
    }
    return sum;
}

uint64_t store_file_bytes(struct store *store)
{
    return sum_of(store, "rocksdb.total-sst-files-size");
}

static uint64_t range_bytes(struct store *store, enum store_family family, struct slice from,
                            struct slice before)
{
    uint64_t bytes = 0;
    char *failure = NULL;
    rocksdb_approximate_sizes_cf(
        store->db, store->families[family], 1, &(const char *){(const char *)from.data}, &from.size,
        &(const char *){(const char *)before.data}, &before.size, &bytes, &failure);
    rocksdb_free(failure);
    return bytes;
}

uint64_t store_bytes_on_disk(struct store *store, struct slice from, struct slice before)
{
    return range_bytes(store, STORE_DATA, from, before);
}

bool store_has_room_to_log(struct store *store)
{
    return file_system_measure(store->path).free_bytes >= SMALL_WRITES_BYTES;
}

static bool has_room_beside_flushes(struct store *store, uint64_t bytes)
{
    return file_system_measure(store->path).free_bytes >=
           sum_of(store, "rocksdb.cur-size-all-mem-tables") + SMALL_FILES_BYTES + bytes;
}

bool store_has_room_to_flush(struct store *store)
{
    return has_room_beside_flushes(store, 0);
}

// ---- Work

bool store_sync(struct store *store, struct error *error)
{
    char *failure = NULL;
    rocksdb_flush_wal(store->db, true, &failure);
    return store_succeeded(store, failure, error);
}

bool store_flush(struct store *store, enum store_family family, struct error *error)
{
    char *failure = NULL;
    rocksdb_flushoptions_t *options = rocksdb_flushoptions_create();
    rocksdb_flush_cf(store->db, options, store->families[family], &failure);
    rocksdb_flushoptions_destroy(options);
    return store_succeeded(store, failure, error);
}

static void compact_range(struct store *store, enum store_family family, struct slice from,
                          struct slice before)
{
    enum {
        FORCE_OPTIMIZED = 3
    }; // The last level too, but no file twice.
    rocksdb_compactoptions_t *options = rocksdb_compactoptions_create();
    rocksdb_compactoptions_set_exclusive_manual_compaction(options, false);
    rocksdb_compactoptions_set_bottommost_level_compaction(options, FORCE_OPTIMIZED);
    rocksdb_compact_range_cf_opt(store->db, store->families[family], options, BYTES(from),
                                 BYTES(before));
    rocksdb_compactoptions_destroy(options);
}

bool store_compact(struct store *store, enum store_family family, struct slice from,
                   struct slice before, struct error *error)
{
    if (!has_room_beside_flushes(
            store, MIN(range_bytes(store, family, from, before), store->compaction_bytes)))
        return error_set(error, STATUS_RESOURCE_EXHAUSTED, "the disk is too full for a compaction");
    // RocksDB's C API does not return the outcome.
    uint64_t failure_count = sum_of(store, "rocksdb.background-errors");
    compact_range(store, family, from, before);
    return sum_of(store, "rocksdb.background-errors") == failure_count ||
           error_set(error, STATUS_UNAVAILABLE, "a compaction failed; %s/LOG says why",
                     store->path);
}

// RocksDB counts `before` as inside the range, so no key may equal it.
bool store_discard(struct store *store, enum store_family family, struct slice from,
                   struct slice before, struct error *error)
{
    if (file_system_measure(store->path).free_bytes < SMALL_FILES_BYTES)
        return error_set(error, STATUS_RESOURCE_EXHAUSTED, "the disk is too full to drop files");
    char *failure = NULL;
    rocksdb_delete_file_in_range_cf(store->db, store->families[family], BYTES(from), BYTES(before),
                                    &failure);
    return store_succeeded(store, failure, error) &&
           store_compact(store, family, from, before, error);
}

void store_stop_compacting(struct store *store)
{
    rocksdb_disable_manual_compaction(store->db);
}
