// How fast a queue moves, and so whether a newcomer would be served in time. Work that starts just
// before its deadline is wasted, so a queue that only dropped what had expired would do nothing
// useful once it was overloaded.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A zeroed one takes the queue for instant.
struct pace {
    int64_t step_ns;     // The usual time from one departure to the next, while others wait.
    int64_t departed_us; // 0 if the last one left nobody waiting.
};

void pace_note_departure(struct pace *pace, int64_t now_us, size_t waiting_count);

// The one that just left is out of time, and will be dropped. Were that timed as a step, a queue
// that had fallen behind would seem quick, and let in enough to fall behind again.
void pace_skip_step(struct pace *pace);

// Whether the wait would leave it half of its time. One that has none left is let in, to be told
// so.
bool pace_allows(const struct pace *pace, size_t waiting_count, int64_t left_ms);
