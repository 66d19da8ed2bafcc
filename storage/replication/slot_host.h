// The server's host for its replicas (protocol/host.h): a real disk, network and etcd. One thread
// makes all the calls, except where one says otherwise.
#pragma once

#include <pthread.h>

#include "common/cluster/cluster.h"
#include "common/node/outbox.h"
#include "storage/engine/data_directory.h"
#include "storage/replication/disk/snapshots.h"
#include "storage/replication/disk/wiper.h"
#include "storage/replication/follow/news.h"
#include "storage/replication/follow/recent_log.h"
#include "storage/replication/index_builder.h"
#include "storage/replication/lost_versions.h"
#include "storage/replication/protocol/replica.h"
#include "storage/replication/writer.h"

struct slot_host_options {
    struct engine *engine;
    const struct data_directory *directory;
    uint32_t slot_count;
    bool sync_always;
    size_t copy_bytes_per_second;
    struct peers *peers; // These two are NULL in a single process.
    struct cluster *cluster;
};

struct slot_host {
    struct replica_host base;
    struct slot_host_options options;
    struct replica **replicas;
    struct writer *writer;
    struct pacer pacer;
    struct index_builder builder;
    struct change_log *log;
    struct news *news;
    struct recent_log *recent_logs; // For each slot.
    int64_t followed_until_ms;
    struct wiper *wiper;
    struct snapshots snapshots;
    struct outbox outbox;

    GArray *touched; // The slots that this round must advance.
    bool *is_touched;
    int64_t next_tick_ms;
    bool is_disk_full;
    struct lost_versions *lost_versions; // Set once, before any replica permits a read.

    _Atomic uint64_t wipe_count;
    _Atomic uint64_t *wiped_at; // For each slot, the count just after its last wipe began.
    pthread_mutex_t applied_lock;
    struct log_position *applied;
};

// Recovers from the change log, which after a crash may take some seconds.
struct slot_host *slot_host_open(const struct slot_host_options *options, struct error *error);
void slot_host_close(struct slot_host *host);

// How much of a slot's log is in its data. Any thread may call.
struct log_position slot_host_applied(struct slot_host *host, uint32_t slot);

// ---- A round's input

// First, and in every round: another program can fill a disk at any moment.
void slot_host_measure_room(struct slot_host *host);
// Takes over a reference.
void slot_host_set_map(struct slot_host *host, struct cluster_map *map);
void slot_host_refresh(struct slot_host *host);
void slot_host_receive(struct slot_host *host, struct link *link,
                       const struct replica_message *message);
void slot_host_touch(struct slot_host *host, uint32_t slot);

// Returns the segment's number.
uint64_t slot_host_begin_segment(struct slot_host *host);

// ---- The rest of a round. Each returns true if there is more to do at once.

// Judge, advance, log, apply, send.
bool slot_host_work(struct slot_host *host);
// Acknowledge.
bool slot_host_end_round(struct slot_host *host);
