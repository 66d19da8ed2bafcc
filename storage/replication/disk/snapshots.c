#include "storage/replication/disk/snapshots.h"

#include "common/base/log.h"
#include "storage/engine/change.h"
#include "storage/engine/slot_cursor.h"

enum {
    MAX_OPEN = 4,
    PIECE_BYTES = 256 << 10, // Writes wait while a piece is read.
    BURST_US = 100000,       // A rate that went unused is saved up for this long.
};

struct snapshot {
    uint32_t slot;
    struct log_reader log;
    uint64_t next_entry;
    uint64_t applied;
    struct slot_cursor *cursor;
    uint64_t pin;
};

struct snapshot *snapshots_open(struct snapshots *snapshots, uint32_t slot, uint64_t applied)
{
    if (snapshots->open_count == MAX_OPEN)
        return NULL;
    snapshots->open_count++;
    struct snapshot *snapshot = g_new(struct snapshot, 1);
    *snapshot = (struct snapshot){
        .slot = slot,
        .log = change_log_open_reader(snapshots->log),
        .applied = applied,
        .cursor = slot_cursor_open(snapshots->engine->store, slot, snapshots->slot_count),
        .pin = change_log_pin(snapshots->log),
    };
    snapshot->next_entry = log_reader_find_oldest(&snapshot->log, slot);
    return snapshot;
}

// Returns false, with the piece left empty, once there are no more.
static bool read_entries(struct snapshot *snapshot, struct buffer *piece)
{
    buffer_add_byte(piece, PIECE_OF_LOG);
    if (!log_reader_read(&snapshot->log, snapshot->slot, snapshot->next_entry, snapshot->applied,
                         PIECE_BYTES, piece)) {
        snapshot->next_entry = snapshot->applied + 1;
        piece->size = 0;
        return false;
    }
    struct reader entries = reader_of(slice_after(buffer_slice(piece), 1));
    for (struct log_entry entry; log_entry_next(&entries, &entry);)
        snapshot->next_entry++;
    return true;
}

// Returns true for the last piece.
static bool read_data(struct snapshot *snapshot, struct buffer *piece)
{
    buffer_add_byte(piece, PIECE_OF_DATA);
    struct error error;
    if (!slot_cursor_read(snapshot->cursor, false, PIECE_BYTES, piece, &error))
        log_fatal("cannot read a slot to copy it: %s", error.message);
    return piece->size < PIECE_BYTES;
}

bool snapshots_read(struct snapshots *snapshots, struct snapshot *snapshot, int64_t now_ms,
                    struct buffer *piece, bool *is_last)
{
    int64_t now_us = now_ms * 1000;
    if (now_us < snapshots->rested_us)
        return false;
    *is_last = !read_entries(snapshot, piece) && read_data(snapshot, piece);
    snapshots->rested_us = MAX(snapshots->rested_us, now_us - BURST_US) +
                           (int64_t)(piece->size * G_USEC_PER_SEC / snapshots->bytes_per_second);
    return true;
}

void snapshots_close(struct snapshots *snapshots, struct snapshot *snapshot)
{
    snapshots->open_count--;
    change_log_unpin(snapshots->log, snapshot->pin);
    slot_cursor_close(snapshot->cursor);
    struct error error;
    if (!log_reader_close(&snapshot->log, &error))
        log_fatal("cannot read the change log: %s", error.message);
    g_free(snapshot);
}

void snapshots_write(struct snapshots *snapshots, uint32_t slot, struct slice piece)
{
    struct reader reader = reader_of(piece);
    struct error error;
    if (reader_byte(&reader) == PIECE_OF_LOG) {
        for (struct log_entry entry; log_entry_next(&reader, &entry);) {
            if (!changes_check(entry.changes, &error))
                log_fatal("cannot store a copied slot's log: %s", error.message);
            change_log_inherit(snapshots->log, slot, &entry);
        }
        return;
    }
    if (!changes_check(reader.rest, &error) ||
        !engine_apply(snapshots->engine, &reader.rest, 1, STORE_LOGGED, &error))
        log_fatal("cannot store a copied slot: %s", error.message);
}
