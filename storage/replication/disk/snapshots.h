// Slots, read piece by piece for other nodes, at a limited rate: first the retained log, so that a
// Watch can go on there, and then the data. protocol/host.h describes the calls, which are for the
// host's thread.
//
//   piece   'l', then entries (protocol/log_entry.h); or 'd', then changes (engine/change.h)
#pragma once

#include "storage/replication/disk/change_log.h"

// These are on the wire.
enum piece_kind {
    PIECE_OF_LOG = 'l',
    PIECE_OF_DATA = 'd'
};

struct snapshot;

struct snapshots {
    struct engine *engine;
    struct change_log *log;
    uint32_t slot_count;
    size_t bytes_per_second;

    size_t open_count;
    int64_t rested_us; // When the pieces read so far will have been paid for.
};

struct snapshot *snapshots_open(struct snapshots *snapshots, uint32_t slot, uint64_t applied);
bool snapshots_read(struct snapshots *snapshots, struct snapshot *snapshot, int64_t now_ms,
                    struct buffer *piece, bool *is_last);
void snapshots_close(struct snapshots *snapshots, struct snapshot *snapshot);
void snapshots_write(struct snapshots *snapshots, uint32_t slot, struct slice piece);
