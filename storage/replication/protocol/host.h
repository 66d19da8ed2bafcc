// All that a node's replicas know of the world, and all that they can do to it. The server fills
// this with its disk, network and etcd, and the simulation with models of them.
//
// The host works in rounds. It feeds the replicas what has arrived and advances them. Then it
// writes, all at once and in order, what they logged. Only after that does it apply what they
// committed, start their wipes, and send their messages and answers.
#pragma once

#include <stdatomic.h>

#include "common/cluster/cluster_map.h"
#include "common/node/replica_message.h"
#include "storage/replication/protocol/log_entry.h"

struct replica_host;
struct snapshot;

struct replica_io {
    // `committed` is kept with the entry, so that a restart knows how much it may apply.
    void (*log_append)(struct replica_host *host, uint32_t slot, const struct log_entry *entry,
                       uint64_t committed);
    // Drops this entry and all after it.
    void (*log_cut)(struct replica_host *host, uint32_t slot, uint64_t sequence);
    // Drops all the entries. The data is as of `start`, or for NULL it is void.
    void (*log_restart)(struct replica_host *host, uint32_t slot, const struct log_position *start);
    // Encodes applied entries from `first` on, until `last` or until it has passed `max_bytes`.
    // Returns false if `first` has been trimmed.
    bool (*log_read)(struct replica_host *host, uint32_t slot, uint64_t first, uint64_t last,
                     size_t max_bytes, struct buffer *entries);

    // Removes a void slot's data for good. That takes time.
    void (*wipe)(struct replica_host *host, uint32_t slot);
    bool (*is_wiping)(struct replica_host *host, uint32_t slot);

    // The slot's data as it is now. The entries after it are not trimmed until it is closed.
    // NULL while too many are open.
    struct snapshot *(*snapshot_open)(struct replica_host *host, uint32_t slot);
    // Returns false, with nothing read, while the copy rate is used up.
    bool (*snapshot_read)(struct replica_host *host, struct snapshot *snapshot,
                          struct buffer *piece, bool *is_last);
    void (*snapshot_close)(struct replica_host *host, struct snapshot *snapshot);
    // Adds a piece to a void slot's data. It is as durable as what is logged after it.
    void (*snapshot_write)(struct replica_host *host, uint32_t slot, struct slice piece);

    void (*send)(struct replica_host *host, uint64_t node, const struct replica_message *message);
    // A compare-and-swap on the record's revision. It may be lost, or land late.
    void (*propose)(struct replica_host *host, uint32_t slot, const struct slot_record *next);

    // The replica is no longer primary. What it has logged and not applied may or may not last.
    void (*deposed)(struct replica_host *host, uint32_t slot);
};

// Call replica_refresh on every replica as soon as `self`, `map` or `cannot_log` changes.
struct replica_host {
    const struct replica_io *io;
    struct incarnation self; // Its number is 0 until the first begins.
    uint64_t intact_since;   // The first incarnation since which no log can have been lost.
    struct cluster_map *map; // Read after `self` began (rule 1).
    int64_t now_ms;          // By the monotonic clock, read after the round's input arrived.
    bool is_leaving;
    // Its disk has no room at all. It goes on leading what it leads, so that reads are served, but
    // to other primaries and to elections it is as good as down.
    bool cannot_log;
    _Atomic int64_t lease_until_ms; // Of `self`.
};
