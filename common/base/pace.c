#include "common/base/pace.h"

#include <glib.h>

enum {
    STEPS_REMEMBERED = 64,
    // One stall of the machine must not pass for a slow queue.
    MOST_GROWTH = 16,
    MOST_FIRST_STEP_NS = 1000000,
};

void pace_note_departure(struct pace *pace, int64_t now_us, size_t waiting_count)
{
    if (pace->departed_us != 0) {
        int64_t step_ns = MIN((now_us - pace->departed_us) * 1000,
                              MOST_GROWTH * pace->step_ns + MOST_FIRST_STEP_NS);
        pace->step_ns += (step_ns - pace->step_ns) / STEPS_REMEMBERED;
    } else if (waiting_count == 0) {
        // Or refusals could keep the queue too short for it ever to be timed again.
        pace->step_ns -= pace->step_ns / STEPS_REMEMBERED;
    }
    pace->departed_us = waiting_count > 0 ? now_us : 0;
}

void pace_skip_step(struct pace *pace)
{
    pace->departed_us = 0;
}

bool pace_allows(const struct pace *pace, size_t waiting_count, int64_t left_ms)
{
    return left_ms < 0 || (int64_t)waiting_count * pace->step_ns / 1000000 <= left_ms / 2;
}
