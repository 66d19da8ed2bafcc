#include "common/base/pace.h"

#include "tests/unit/suite.h"

static int64_t depart_steadily(struct pace *pace, int64_t now_us, int64_t step_us)
{
    for (int i = 0; i < 1000; i++)
        pace_note_departure(pace, now_us += step_us, 1);
    return now_us;
}

START_TEST(newcomer_may_wait_for_half_of_its_time)
{
    struct pace pace = {0};
    depart_steadily(&pace, 0, 10000);
    ck_assert(pace_allows(&pace, 4, 100));
    ck_assert(!pace_allows(&pace, 6, 100));
    ck_assert(pace_allows(&pace, 6, -1));
    ck_assert(pace_allows(&pace, 4096, INT64_MAX));
}
END_TEST

START_TEST(neither_a_stall_nor_an_empty_queue_passes_for_slowness)
{
    struct pace pace = {0};
    int64_t now_us = depart_steadily(&pace, 0, 100);
    pace_note_departure(&pace, now_us += 5000000, 0);
    ck_assert(pace_allows(&pace, 300, 100));
    now_us = depart_steadily(&pace, now_us, 40000);
    for (int i = 0; i < 1000; i++)
        pace_note_departure(&pace, now_us += 1000000, 0);
    ck_assert(pace_allows(&pace, 300, 100));
}
END_TEST

START_TEST(dropping_what_is_out_of_time_does_not_pass_for_speed)
{
    struct pace pace = {0};
    int64_t now_us = depart_steadily(&pace, 0, 10000);
    for (int i = 0; i < 1000; i++) {
        pace_skip_step(&pace);
        pace_note_departure(&pace, ++now_us, 1);
    }
    ck_assert(!pace_allows(&pace, 6, 100));
}
END_TEST

TEST_SUITE("pace", newcomer_may_wait_for_half_of_its_time,
           dropping_what_is_out_of_time_does_not_pass_for_speed,
           neither_a_stall_nor_an_empty_queue_passes_for_slowness)
