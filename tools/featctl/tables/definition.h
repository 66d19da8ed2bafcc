// Reading table definitions: YAML, or JSON, which is YAML too. The keys are the names in
// featd.proto, read from its descriptors, so a new field of Table needs no code here.
#pragma once

#include <glib.h>

#include "api/featd.pb-c.h"
#include "common/base/arena.h"
#include "common/base/error.h"

enum {
    MAX_DEFINITION_BYTES = 16 << 20
};

// Each document of the text is a table or a list of tables. Adds them to `tables`; they live in
// the arena. On failure, `line` is where, or 0.
bool definition_parse(struct slice text, struct arena *arena, GPtrArray *tables, size_t *line,
                      struct error *error);
