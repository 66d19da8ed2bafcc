// RocksDB, as featd uses it. Any thread may call, but a batch or a cursor belongs to one.
#pragma once

#include "common/base/arena.h"
#include "common/base/error.h"
#include "common/base/metrics.h"

enum store_family {
    STORE_META, // The node's own few records.
    STORE_DATA, // Rows and events.
    STORE_LOG,  // The change log.
};

enum store_durability {
    STORE_UNLOGGED, // Lost in a crash, unless it has been flushed.
    STORE_LOGGED,   // Survives the death of the process.
    STORE_SYNCED,   // Survives the death of the machine.
};

// Decides what a compaction of STORE_DATA keeps. Several compactions may run at once.
struct store_filter {
    void *context;
    void *(*begin)(void *context);
    // May point `value` at a replacement that lasts until its next call.
    bool (*keep)(void *compaction, struct slice key, struct slice *value);
    void (*end)(void *compaction);
};

// Raised once, on any thread, when an open store first meets a damaged file.
struct store_alarm {
    void *context;
    void (*raise)(void *context, const char *cause);
};

struct store_options {
    const char *path;
    bool must_exist;
    size_t block_cache_bytes;
    struct store_filter filter; // A zeroed one keeps everything.
    struct store_alarm alarm;   // May be zeroed too.
    bool salvages;              // Opens even if it has gone back past a mark.
};

struct store;
struct store_batch;
struct store_cursor;

// Fails with DATA_LOSS if a file is damaged or missing.
struct store *store_open(const struct store_options *options, struct error *error);
// Loses what is STORE_UNLOGGED and has not been flushed.
void store_close(struct store *store);

// No stored value is empty, so an empty one means that the key is absent.
bool store_get(struct store *store, enum store_family family, struct slice key, struct arena *arena,
               struct slice *value, struct error *error);

enum {
    STORE_MAX_GETS = 64
};

// Reads STORE_DATA. The keys are sorted and distinct: RocksDB before 9.0 can answer a repeated key
// wrongly. Each value is good only during its visit.
bool store_get_many(struct store *store, const struct slice *keys, size_t count,
                    void (*visit)(void *context, size_t index, struct slice value), void *context,
                    struct error *error);

struct store_batch *store_batch_create(struct store *store);
// An empty value deletes the key.
void store_batch_set(struct store_batch *batch, enum store_family family, struct slice key,
                     struct slice value);
void store_batch_delete_log_range(struct store_batch *batch, struct slice from,
                                  struct slice before);
// Writes all of it or none, and frees it.
bool store_batch_write(struct store_batch *batch, enum store_durability durability,
                       struct error *error);

// A cursor sees the family as it was when the cursor was opened.
struct store_cursor *store_cursor_open(struct store *store, enum store_family family);
// The same, but what it reads does not push the blocks of online reads out of the cache.
struct store_cursor *store_cursor_open_uncached(struct store *store, enum store_family family);
void store_cursor_start(struct store_cursor *cursor, struct slice from, struct slice before,
                        bool backward);
// The key and value are good until the next call. Returns false at the end, and on an error.
bool store_cursor_next(struct store_cursor *cursor, struct slice *key, struct slice *value);
// Returns false if the cursor has met an error, so that an outage never passes for an end. In
// STORE_LOG, a damaged file may only show as missing keys, until a range starts at one of them.
bool store_cursor_check(const struct store_cursor *cursor, struct error *error);
void store_cursor_close(struct store_cursor *cursor);

// Makes all STORE_LOGGED writes STORE_SYNCED.
bool store_sync(struct store *store, struct error *error);
// Check this before even the smallest write.
bool store_has_room_to_log(struct store *store);
// Check this before any upkeep that can wait.
bool store_has_room_to_flush(struct store *store);
// Makes all writes to the family so far durable.
bool store_flush(struct store *store, enum store_family family, struct error *error);

// RocksDB takes some damage to its write-ahead log or its list of files for a torn end, and opens
// as it was earlier. This syncs, and makes any opening fail that lacks what came before. One thread
// at a time makes each mark. On a disk with no room to log, it only syncs.
enum store_mark {
    STORE_MARK_SYNC,
    STORE_MARK_CHECKPOINT, // Flush STORE_META next, so that a lost file takes this mark with it.
};
bool store_mark(struct store *store, enum store_mark mark, struct error *error);

// Rewrites a range, which frees the space of what is deleted or filtered out.
bool store_compact(struct store *store, enum store_family family, struct slice from,
                   struct slice before, struct error *error);
// The same, but quicker, for a range that nothing will read again.
bool store_discard(struct store *store, enum store_family family, struct slice from,
                   struct slice before, struct error *error);
// Makes those two return at once, now and from now on.
void store_stop_compacting(struct store *store);

// Of a range of STORE_DATA, roughly, and without what has yet to be flushed.
uint64_t store_bytes_on_disk(struct store *store, struct slice from, struct slice before);
uint64_t store_file_bytes(struct store *store);

void store_add_metrics(struct store *store, struct metrics *metrics);
