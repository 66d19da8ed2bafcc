#include "service/controller/journal.h"

#include <glib.h>
#include <inttypes.h>

#include "common/base/log.h"

// A summary waits for a lull, but not for ever.
enum {
    LULL_MS = 1000,
    MAX_DELAY_MS = 10000,
};

// ---- Slots

struct summary {
    uint32_t elected;
    uint32_t forced;
    uint32_t leaderless;
    uint32_t moved;
    uint32_t completed;
    uint32_t incomplete;
};

static bool has_new_target(const struct slot_record *before, const struct slot_record *now)
{
    for (size_t i = 0; i < now->target_count; i++) {
        if (!slot_record_is_target(before, now->targets[i]))
            return true;
    }
    return false;
}

// Whether its targets, and no others, are alive and in sync.
static bool is_complete(const struct cluster_map *map, const struct slot_record *record)
{
    for (size_t i = 0; i < record->in_sync_count; i++) {
        if (!cluster_map_is_alive(map, record->in_sync[i]) ||
            !slot_record_is_target(record, record->in_sync[i].node))
            return false;
    }
    return record->in_sync_count == record->target_count;
}

static struct summary sum_up(const struct cluster_map *old_map, const struct cluster_map *map)
{
    struct summary summary = {0};
    for (uint32_t slot = 0; slot < map->slot_count; slot++) {
        const struct slot_record *before = &old_map->slots[slot], *now = &map->slots[slot];
        if (now->epoch != before->epoch || now->primary.node != before->primary.node)
            *(now->primary.node != 0 ? &summary.elected : &summary.leaderless) += 1;
        summary.forced += now->forced_epoch != before->forced_epoch;
        bool is_moved = has_new_target(before, now);
        summary.moved += is_moved;
        if (is_complete(map, now))
            summary.completed += is_moved || !is_complete(old_map, before);
        else
            summary.incomplete++;
    }
    return summary;
}

static void tell_of_slots(const struct cluster_map *before, const struct cluster_map *now)
{
    struct summary summary = sum_up(before, now);
    uint32_t all = now->slot_count;
    if (summary.elected > 0)
        log_info("elected a primary for %u of %u slots", summary.elected, all);
    if (summary.forced > 0)
        log_error("%u of %u slots may have lost writes: no intact replica was left to elect",
                  summary.forced, all);
    if (summary.leaderless > 0)
        log_info("%u of %u slots are waiting for a primary", summary.leaderless, all);
    if (summary.moved > 0)
        log_info("moving %u of %u slots to other nodes", summary.moved, all);
    if (summary.completed > 0)
        log_info("%u of %u slots have moved or caught up; %u have yet to", summary.completed, all,
                 summary.incomplete);
}

static void keep(struct cluster_map **place, struct cluster_map *map)
{
    g_clear_pointer(place, cluster_map_release);
    *place = cluster_map_retain(map);
}

static void flush(struct journal *journal)
{
    if (journal->summed_map == journal->map)
        return;
    if (journal->map->is_controller)
        tell_of_slots(journal->summed_map, journal->map);
    keep(&journal->summed_map, journal->map);
}

// ---- Nodes

// Closes the summary first, or what this news undoes would cancel out: a join, then a drain.
static void tell(struct journal *journal, const struct member *member, const char *news)
{
    flush(journal);
    log_info("storage node %s (%016" PRIx64 ") %s", member->address, member->id, news);
}

static void tell_changes(struct journal *journal, const struct member *before,
                         const struct member *now)
{
    static const char *const states[] = {
        [MEMBER_ACTIVE] = "gets its share of the slots again",
        [MEMBER_DRAINING] = "is being drained",
        [MEMBER_RETIRED] = "is being replaced: its slots go to other nodes",
    };
    if (now->is_live && (!before->is_live || now->incarnation != before->incarnation))
        tell(journal, now, "is back");
    if (now->is_leaving && !before->is_leaving)
        tell(journal, now, "is shutting down");
    if (!now->is_live && before->is_live)
        tell(journal, now, "is down");
    if (now->state != before->state)
        tell(journal, now, states[now->state]);
}

static void tell_of_nodes(struct journal *journal, const struct cluster_map *now)
{
    const struct cluster_map *before = journal->map;
    for (size_t i = 0; i < now->member_count; i++) {
        const struct member *known = cluster_map_member(before, now->members[i].id);
        if (known == NULL)
            tell(journal, &now->members[i], "has joined");
        else
            tell_changes(journal, known, &now->members[i]);
    }
    for (size_t i = 0; i < before->member_count; i++) {
        if (cluster_map_member(now, before->members[i].id) == NULL)
            tell(journal, &before->members[i], "is forgotten");
    }
}

// ---- The journal

static bool is_formed(const struct cluster_map *map)
{
    for (uint32_t slot = 0; slot < map->slot_count; slot++) {
        if (map->slots[slot].revision == 0)
            return false;
    }
    return true;
}

void journal_set_map(struct journal *journal, struct cluster_map *map, int64_t now_ms)
{
    const struct cluster_map *before = journal->map;
    if (map->is_controller != (before != NULL && before->is_controller))
        log_info("this service is %s the controller", map->is_controller ? "now" : "no longer");
    if (before != NULL && map->is_controller)
        tell_of_nodes(journal, map);
    if (before == NULL || !is_formed(before)) // Placing a new cluster's slots is no move.
        keep(&journal->summed_map, map);
    if (journal->summed_map == before)
        journal->first_change_ms = now_ms;
    journal->last_change_ms = now_ms;
    keep(&journal->map, map);
}

void journal_advance(struct journal *journal, int64_t now_ms)
{
    if (now_ms - journal->last_change_ms >= LULL_MS ||
        now_ms - journal->first_change_ms >= MAX_DELAY_MS)
        flush(journal);
}

void journal_free(struct journal *journal)
{
    flush(journal);
    g_clear_pointer(&journal->map, cluster_map_release);
    g_clear_pointer(&journal->summed_map, cluster_map_release);
}
