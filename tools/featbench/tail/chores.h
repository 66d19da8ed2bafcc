// Heavy work that featd is kept at, with no pause, from when it is started until it is stopped. Any
// failure ends the run.
#pragma once

#include "tools/featbench/server.h"

enum chore {
    LOADING = 1,    // A BATCH table of the same rows.
    COMPACTING = 2, // All the data, over and over.
    SCANNING = 4,   // Many scans of the rows at once.
};

struct chores_done {
    size_t loaded_rows;
    size_t compactions; // Also those that were under way or waiting at the stop.
};

struct chores;

// `kinds` is any sum of chores, or 0.
struct chores *chores_start(const struct server *server, unsigned kinds, size_t row_count);

// Also clears up after them, and waits until the server has recovered.
struct chores_done chores_stop(struct chores *chores);
