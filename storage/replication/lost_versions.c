#include "storage/replication/lost_versions.h"

#include <inttypes.h>

#include "common/base/log.h"
#include "storage/engine/change.h"
#include "storage/engine/slot_notes.h"

struct lost_versions {
    size_t count;
    uint32_t spaces[];
};

// Recovery leaves the last entries unapplied, until they are known to be committed.
static bool has_unapplied_seal(const struct log_tail *tail, struct slice tally_key)
{
    for (guint i = 0; i < tail->entries->len; i++) {
        const struct log_entry *entry = tail->entries->pdata[i];
        struct reader changes = reader_of(entry->changes);
        struct change change;
        if (entry->operation == MUTATION_SEAL && change_next(&changes, &change) &&
            slice_equal(change.key, tally_key))
            return true;
    }
    return false;
}

// Publishing seals every slot, after all its rows, and what a log loses is its end. A tally that
// cannot be read is damage of another kind, which fails the reads that meet it.
static bool lacks_seal(struct store *store, uint32_t space, struct key slot,
                       const struct log_tail *tail)
{
    struct arena arena = {0};
    struct slice key = stored_key_of_tally(space, slot, &arena);
    struct slice note;
    struct tally tally;
    struct error error;
    bool lacks = store_get(store, STORE_DATA, key, &arena, &note, &error) &&
                 tally_decode(note, &tally, &error) && !tally.is_sealed &&
                 !has_unapplied_seal(tail, key);
    arena_free(&arena);
    return lacks;
}

static bool is_lost(struct store *store, uint32_t space, const struct replica_host *host,
                    struct replica *const *replicas)
{
    const struct cluster_map *map = host->map;
    for (uint32_t slot = 0; slot < map->slot_count; slot++) {
        const struct slot_record *record = &map->slots[slot];
        if (record->in_sync_count == 1 && record->in_sync[0].node == host->self.node &&
            lacks_seal(store, space, key_of_slot(slot, map->slot_count),
                       replica_tail(replicas[slot])))
            return true;
    }
    return false;
}

static bool describe_loss(const struct table *table, struct error *error)
{
    return error_set(error, STATUS_UNAVAILABLE, "version %" PRIu64 " has lost rows; %s",
                     table->version->number,
                     table->version->state == VERSION_LIVE ? "roll the table back, or load it again"
                                                           : "the table's next load replaces it");
}

struct lost_versions *lost_versions_find(struct engine *engine, const struct replica_host *host,
                                         struct replica *const *replicas)
{
    struct catalog *catalog = catalog_holder_get(engine->catalogs);
    struct lost_versions *lost = g_malloc0(sizeof *lost + catalog->space_count * sizeof(uint32_t));
    for (size_t i = 0; i < catalog->space_count; i++) {
        const struct table *table = catalog->spaces[i];
        if (table->version == NULL || table_is_open_load(table) ||
            !is_lost(engine->store, table->space, host, replicas))
            continue;
        lost->spaces[lost->count++] = table->space;
        struct error loss;
        describe_loss(table, &loss);
        log_error("table \"%.*s\": %s", (int)table->name.size, table->name.data, loss.message);
    }
    catalog_release(catalog);
    return lost;
}

bool lost_versions_check(const struct lost_versions *lost, const struct table *table,
                         struct error *error)
{
    for (size_t i = 0; i < lost->count; i++) {
        if (lost->spaces[i] == table->space)
            return describe_loss(table, error);
    }
    return true;
}
