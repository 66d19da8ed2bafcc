// How far a table's load and indexes have come in one slot.
#pragma once

#include "common/node/slot_survey.h"
#include "storage/engine/data_cursor.h"

bool survey_slot(const struct engine_read *read, struct slot_survey *survey);
