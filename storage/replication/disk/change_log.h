// The change log on disk. Only the log goes through RocksDB's write-ahead log; the data is brought
// back from it after a crash.
//
// A disk error stops the process: an entry that may or may not be on the disk can be neither
// acknowledged nor refused.
#pragma once

#include "storage/engine/engine.h"
#include "storage/replication/disk/log_reader.h"
#include "storage/replication/protocol/log_tail.h"

struct change_log;

// Applies what is known to be committed, and fills in each slot's tail with the rest.
struct change_log *change_log_open(struct engine *engine, uint32_t slot_count, bool sync_always,
                                   struct log_tail *tails, struct error *error);
void change_log_close(struct change_log *log);

// Any thread may call. The reader has every entry that had been applied by now.
struct log_reader change_log_open_reader(struct change_log *log);

// ---- For the host's thread. protocol/host.h describes the first three.

void change_log_append(struct change_log *log, uint32_t slot, const struct log_entry *entry,
                       uint64_t committed);
void change_log_cut(struct change_log *log, uint32_t slot, uint64_t sequence);
void change_log_restart(struct change_log *log, uint32_t slot, const struct log_position *start);

// Keeps an entry from before the snapshot that a void slot is taking, for those who follow the log.
void change_log_inherit(struct change_log *log, uint32_t slot, const struct log_entry *entry);

// Returns the new segment's number. Carry every slot over before the next write.
uint64_t change_log_begin_segment(struct change_log *log);
void change_log_carry_over(struct change_log *log, uint32_t slot, const struct log_tail *tail);

// Writes what the calls above have gathered, all or nothing.
void change_log_write(struct change_log *log);
// Has the next write synced, as if with `sync_always`.
void change_log_sync_next(struct change_log *log);

// Keeps the slot's unapplied entries, and all that come later, until it is unpinned.
uint64_t change_log_pin(struct change_log *log);
void change_log_unpin(struct change_log *log, uint64_t pin);

// ---- For any one other thread

// Of the entries logged since the current segment began.
uint64_t change_log_segment_bytes(const struct change_log *log);

// Flushes the data, so that recovery can start from this segment.
void change_log_checkpoint(struct change_log *log, uint64_t segment);

// Drops the segments before this one, which is checkpointed. Returns false if some are pinned.
bool change_log_trim(struct change_log *log, uint64_t segment);
// Frees their space, if the disk was too full for that at the time.
void change_log_free_space(struct change_log *log);
