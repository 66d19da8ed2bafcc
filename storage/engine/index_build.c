#include "storage/engine/index_build.h"

#include "common/model/expiry.h"
#include "storage/engine/index_write.h"
#include "storage/engine/slot_notes.h"

// Other writes wait for a step.
enum {
    STEP_KEYS = 512,
    STEP_BYTES = 1 << 20
};

struct step {
    struct judge *judge;
    const struct index *index;
    struct buffer entries;
    size_t key_count;
    size_t bytes;
    struct slice next;
    struct error *error;
    bool failed;
};

static bool visit(void *context, struct slice key, struct slice value)
{
    struct step *step = context;
    if (step->key_count++ == STEP_KEYS || step->bytes >= STEP_BYTES) {
        step->next = arena_copy(&step->judge->scratch, key);
        return false;
    }
    step->bytes += value.size;
    struct stored_key_parts parts = stored_key_split(key);
    if (parts.kind != STORED_ROW && parts.kind != STORED_EVENT)
        return true;
    struct row row;
    struct change entry;
    step->failed = !engine_decode_row(value, &row, step->error);
    // An expired event may share its identity, and so its entry's key, with a live one.
    if (!step->failed && !expiry_has_ended(step->judge->table, &row, step->judge->commit_ms) &&
        index_entry_of(step->judge, step->index, key, &row, &entry))
        change_append(&step->entries, entry);
    return !step->failed;
}

static bool take_step(struct judge *judge, const struct index *index, struct slice from,
                      struct error *error)
{
    struct key_range range =
        stored_key_slot(judge->table->space, judge->slot, judge->slot_count, &judge->scratch);
    if (from.size > 0)
        range.from = from;
    struct step step = {.judge = judge, .index = index, .error = error};
    bool ok = draft_walk(judge->draft, range, false, visit, &step, error) && !step.failed;
    struct reader entries = reader_of(buffer_slice(&step.entries));
    for (struct change entry; ok && change_next(&entries, &entry);)
        draft_set(judge->draft, entry.key, entry.value);
    if (ok)
        progress_save(judge, index, (struct progress){step.next.size == 0, step.next});
    buffer_free(&step.entries);
    return ok;
}

bool index_build_step(struct judge *judge, bool *was_whole, struct error *error)
{
    const struct table *table = judge->table;
    *was_whole = true;
    for (size_t i = 0; i < table->index_count; i++) {
        struct progress progress = {.is_whole = true};
        if (index_needs_building(table, &table->indexes[i]) &&
            !progress_load(judge, &table->indexes[i], &progress, error))
            return false;
        if (!progress.is_whole) {
            *was_whole = false;
            return take_step(judge, &table->indexes[i], progress.next, error);
        }
    }
    return true;
}
