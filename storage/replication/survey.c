#include "storage/replication/survey.h"

#include "storage/engine/index_walk.h"
#include "storage/engine/slot_notes.h"

bool survey_slot(const struct engine_read *read, struct slot_survey *survey)
{
    struct slice note;
    struct tally tally;
    if (!store_get(read->engine->store, STORE_DATA,
                   stored_key_of_tally(read->table->space, survey->key, read->arena), read->arena,
                   &note, read->error) ||
        !tally_decode(note, &tally, read->error))
        return false;
    survey->loaded_row_count = tally.row_count;
    survey->loaded_ms = tally.written_ms;
    for (size_t i = 0; i < read->table->index_count; i++) {
        if (!index_find_progress(read, &read->table->indexes[i], survey->key,
                                 &survey->indexes[i].bucket_count, &survey->indexes[i].is_whole))
            return false;
    }
    survey->is_answered = true;
    return true;
}
