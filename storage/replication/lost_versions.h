// The published versions of BATCH tables that a node has lost rows of, as it can by --salvage. The
// catalog is kept apart from the rows, so it still shows them as whole.
#pragma once

#include "storage/engine/engine.h"
#include "storage/replication/protocol/replica.h"

struct lost_versions;

// Logs each one. Call it once the host has begun, and before its replicas have been refreshed. It
// looks only at slots with no other in-sync replica, since the rest are mended from there. Free the
// result with g_free.
struct lost_versions *lost_versions_find(struct engine *engine, const struct replica_host *host,
                                         struct replica *const *replicas);

// Fails with UNAVAILABLE for one of them, so that its rows do not pass for misses.
bool lost_versions_check(const struct lost_versions *lost, const struct table *table,
                         struct error *error);
