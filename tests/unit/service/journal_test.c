#include "service/controller/journal.h"

#include <glib.h>

#include "tests/unit/capture.h"
#include "tests/unit/suite.h"

enum {
    OLD_NODE = 1,
    NEW_NODE = 2,
};

// Shows the journal a map of one slot, with no lull since the last.
static void show(struct journal *journal, size_t member_count, enum member_state newest,
                 uint64_t target)
{
    struct cluster_map *map = cluster_map_create(1, member_count);
    map->is_controller = true;
    for (size_t i = 0; i < member_count; i++)
        map->members[i] = (struct member){.id = OLD_NODE + i, .is_live = true};
    map->members[member_count - 1].state = newest;
    map->slots[0] = (struct slot_record){.revision = 1, .targets = {target}, .target_count = 1};
    journal_set_map(journal, map, 0);
    cluster_map_release(map);
}

START_TEST(a_drain_that_undoes_a_join_at_once_hides_neither_move)
{
    struct capture capture = capture_start();
    struct journal journal = {0};
    show(&journal, 1, MEMBER_ACTIVE, OLD_NODE);
    show(&journal, 2, MEMBER_ACTIVE, OLD_NODE);
    show(&journal, 2, MEMBER_ACTIVE, NEW_NODE);
    show(&journal, 2, MEMBER_DRAINING, NEW_NODE);
    show(&journal, 2, MEMBER_DRAINING, OLD_NODE);
    journal_free(&journal);

    g_autofree char *text = capture_finish(capture);
    ck_assert_msg(g_pattern_match_simple("*has joined*moving 1 of 1*drained*moving 1 of 1*", text),
                  "%s", text);
}
END_TEST

TEST_SUITE("journal", a_drain_that_undoes_a_join_at_once_hides_neither_move)
