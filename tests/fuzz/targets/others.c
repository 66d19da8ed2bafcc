// The parsers that belong with no others: libfeatd's of a reply, and featd's of a flag.
#include "clients/c/column_rows.h"
#include "clients/c/value_decoder.h"
#include "common/model/cells.h"
#include "common/rpc/message.h"
#include "tests/fuzz/exchange.h"
#include "tests/fuzz/proto_field.h"
#include "tests/fuzz/sandbox.h"
#include "tests/fuzz/target.h"
#include "tools/featd/flag_values.h"

static void decode_row(const struct table *table, struct slice row, struct arena *arena)
{
    g_assert(cells_are_sound(row));
    struct cells cells = cells_open(row);
    for (size_t i = 0; i < table->field_count; i++) {
        struct slice cell;
        if (cells_find(&cells, table->fields[i].id, &cell))
            g_assert(value_decode(cell, table->fields[i].type, arena).type != FEATD_NULL);
    }
}

// Fields may be left out of the schema, so that a reply need not be right in every column.
static void run_reply(struct slice bytes, struct arena *arena)
{
    struct error error;
    const Featd__V1__BatchGetResponse *reply =
        message_unpack(&featd__v1__batch_get_response__descriptor, bytes, arena, &error);
    if (reply == NULL)
        return;
    const struct table *table = sandbox_table("u");
    bool *is_held = arena_new(arena, bool, table->field_count);
    for (size_t i = 0; i < table->field_count; i++) {
        for (size_t j = 0; j < reply->n_columns; j++)
            is_held[i] |=
                slice_equal(table->fields[i].name, slice_of_binary(reply->columns[j]->name));
    }
    const struct slice *rows =
        column_rows_convert((struct schema){(struct table *)table, is_held}, reply->columns,
                            reply->n_columns, reply->n_statuses, arena, &error);
    if (!outcome_check(rows != NULL, &error))
        return;
    for (size_t i = 0; i < reply->n_statuses; i++)
        decode_row(table, rows[i], arena);
}

static void run_flag(struct slice bytes, struct arena *arena)
{
    static bool (*const parsers[])(const char *, void *, struct error *) = {
        parse_address, parse_zone,       parse_memory,   parse_rate,     parse_log_size, parse_sync,
        parse_switch,  parse_log_format, parse_replicas, parse_duration, parse_retention};
    for (size_t i = 0; i < G_N_ELEMENTS(parsers); i++) {
        struct error error;
        outcome_check(parsers[i](arena_text(arena, bytes), &(uint64_t){0}, &error), &error);
    }
}

const struct parser PARSERS[] = {
    {"reply", run_reply, true},
    {"flag", run_flag, false},
    {0},
};

static void seed_replies(void)
{
    struct api_call call;
    for (size_t i = 0; script_call(SCRIPT_SEEDS, i, &call); i++) {
        if (!g_str_equal(call.method, "BatchGet"))
            continue;
        struct buffer replies = {0};
        exchange_run(call, &replies);
        seed_add("reply", proto_field_find(buffer_slice(&replies), 1).bytes);
        buffer_free(&replies);
    }
}

void target_make_seeds(struct arena *arena)
{
    (void)arena;
    static const char *const seeds[][2] = {
        {"flag", "1.5 GiB"},
        {"flag", "[::1]:7460"},
        {"flag", "1h30m"},
        {"flag", "Always"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(seeds); i++)
        seed_add(seeds[i][0], slice_of_text(seeds[i][1]));
    seed_replies();
}
