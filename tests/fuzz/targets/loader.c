// What featctl reads: CSV and JSON Lines files, Kafka's records, values of every type, dates, table
// definitions, and the filters and aggregates of its command line.
#include "common/rpc/message.h"
#include "tests/fuzz/proto_field.h"
#include "tests/fuzz/script.h"
#include "tests/fuzz/target.h"
#include "tools/featctl/ingest/decoder.h"
#include "tools/featctl/input/survey.h"
#include "tools/featctl/load/binder.h"
#include "tools/featctl/output/render.h"
#include "tools/featctl/output/table_json.h"
#include "tools/featctl/tables/condition.h"
#include "tools/featctl/tables/definition.h"
#include "tools/featctl/tables/draft.h"
#include "tools/featctl/tables/measure.h"
#include "tools/featctl/values/exact_json.h"
#include "tools/featctl/values/instant.h"

// As the script's setup last defines it.
static const Featd__V1__Table *find_table(const char *name, struct arena *arena)
{
    struct slice found = {0};
    struct api_call call;
    for (size_t i = 0; script_call(SCRIPT_SETUP, i, &call); i++) {
        struct slice table = proto_field_find(call.request, 1).bytes;
        if (g_str_has_suffix(call.method, "Table") &&
            slice_equal(proto_field_find(table, 1).bytes, slice_of_text(name)))
            found = table;
    }
    return message_unpack(&featd__v1__table__descriptor, found, arena, &(struct error){0});
}

static const struct outline *outline_of(const char *name)
{
    static struct arena arena;
    static const struct outline *outlines[2];
    const struct outline **outline = &outlines[g_str_equal(name, "e")];
    if (*outline == NULL)
        *outline = outline_create(find_table(name, &arena), &arena, &(struct error){0});
    return *outline;
}

// Each letter stands for a flag. The names of zones and encodings are fixed, since each is a file.
static struct input_options options_of(const char *letters)
{
    static char *null_texts[] = {"NA", NULL};
    static GTimeZone *zone;
    if (zone == NULL)
        zone = g_time_zone_new_identifier("Europe/Berlin");
    struct input_options options = {
        .encoding = strchr(letters, 'w')   ? "windows-1252"
                    : strchr(letters, 'W') ? "utf-16le"
                                           : NULL,
        .null_texts = strchr(letters, 'n') ? null_texts : NULL,
        .trims = strchr(letters, 't') != NULL,
        .may_be_empty = strchr(letters, 'f') != NULL,
        .spelling.zone = strchr(letters, 'z') ? zone : NULL,
    };
    static const char *const formats[] = {"dmy",         "mdy",          "seconds",
                                          "spreadsheet", "microseconds", "%d/%m/%y"};
    struct error error;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (strchr(letters, (int)('1' + i)))
            spelling_set_date_format(&options.spelling, formats[i], &error);
    }
    if (strpbrk(letters, ".,") != NULL)
        spelling_set_decimal(&options.spelling, strchr(letters, ',') ? "comma" : "point", &error);
    return options;
}

// ---- Table definitions

static void check_definition(const Featd__V1__Table *table, struct arena *arena)
{
    g_autoptr(GString) first = g_string_new(NULL);
    g_autoptr(GString) second = g_string_new(NULL);
    g_autoptr(GPtrArray) again = g_ptr_array_new();
    struct error error;
    table_json_append(first, table);
    if (!definition_parse(slice_of(first->str, first->len), arena, again, &(size_t){0}, &error))
        g_error("%s does not read back: %s", first->str, error.message);
    table_json_append(second, again->pdata[0]);
    g_assert(again->len == 1 && g_string_equal(first, second));
}

static void run_definition(struct slice text, struct arena *arena)
{
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    struct error error;
    if (!outcome_check(definition_parse(text, arena, tables, &(size_t){0}, &error), &error))
        return;
    for (size_t i = 0; i < tables->len; i++) {
        check_definition(tables->pdata[i], arena);
        outcome_check(outline_create(tables->pdata[i], arena, &error) != NULL, &error);
    }
}

// ---- Files

// Returns false at the end, or at a fault of the whole file.
static bool next_record(struct records *records, struct record *record)
{
    struct error error;
    while (!outcome_check(records_next(records, record, &error), &error)) {
        if (error.status != STATUS_INVALID_ARGUMENT)
            return false;
    }
    return !record->ended;
}

static void load(struct records *records, const struct binder_options *options,
                 struct spelling spelling, struct arena *arena)
{
    struct error error;
    struct binder *binder = binder_create(options, "f", records_header(records), spelling, &error);
    if (!outcome_check(binder != NULL, &error))
        return;
    for (struct record record; next_record(records, &record);) {
        const Featd__V1__Row *row = binder_make_row(binder, &record, arena, &error);
        outcome_check(row != NULL, &error);
        g_assert(row == NULL || (row->key.len > 0 && protobuf_c_message_check(&row->base)));
    }
    g_free(binder_absent_fields(binder));
    binder_destroy(binder);
}

static void infer(struct records *records, struct spelling spelling, struct arena *arena)
{
    struct table_draft *draft = table_draft_create(NULL, spelling);
    struct error error;
    bool ok =
        records_header(records) == NULL || table_draft_add(draft, records_header(records), &error);
    for (struct record record; ok && next_record(records, &record);)
        ok = table_draft_add(draft, &record, &error);
    const Featd__V1__Table *table = ok ? table_draft_finish(draft, "t", arena, &error) : NULL;
    if (outcome_check(table != NULL, &error))
        check_definition(table, arena);
    table_draft_destroy(draft);
}

// The first line has the flags, and `i` to infer a table or `e` to load events.
static void run_file(struct slice bytes, struct arena *arena)
{
    const char *letters = input_take_line(&bytes, arena), *path = scratch_path("input", arena);
    scratch_write(path, bytes);
    struct input_options input = options_of(letters);
    struct binder_options binding = {
        .outline = strchr(letters, 'i') ? NULL : outline_of(strchr(letters, 'e') ? "e" : "u"),
        .ignores_extra_columns = strchr(letters, 'x') != NULL};
    struct error error;
    if (binding.outline != NULL && strchr(letters, 'l'))
        binder_find_line_id(binding.outline, strchr(letters, 'e') ? "k" : "s", &binding.line_id,
                            &error);
    struct records *records = records_open(path, &input, binding.outline, &error);
    if (!outcome_check(records != NULL, &error))
        return;
    struct spelling spelling;
    bool ok = outcome_check(survey_spelling(records, binding.outline, &spelling, &error), &error);
    if (ok && binding.outline != NULL)
        load(records, &binding, spelling, arena);
    else if (ok)
        infer(records, spelling, arena);
    records_close(records);
}

// ---- Values

// What featctl prints as JSON, it must load again as the same value.
static void check_value(const Featd__V1__Value *value, struct type type, struct arena *arena)
{
    g_autoptr(GString) first = g_string_new(NULL);
    g_autoptr(GString) second = g_string_new(NULL);
    render_json(first, value);
    struct error error;
    json_auto_t *json = exact_json_parse(slice_of(first->str, first->len), &error);
    struct spelling spelling = {.time_unit = UNIT_MILLISECONDS};
    const Featd__V1__Value *again =
        json != NULL ? cell_read((struct cell){.json = json}, type, &spelling, arena, &error)
                     : NULL;
    if (again == NULL)
        g_error("%s does not read back: %s", first->str, error.message);
    render_json(second, again);
    g_assert(g_string_equal(first, second));
    render_for_people(second, value, type);
}

// The first line has the flags, the second a type, and the rest is a cell.
static void run_value(struct slice text, struct arena *arena)
{
    struct spelling spelling = options_of(input_take_line(&text, arena)).spelling;
    struct type type;
    struct error error;
    if (!type_parse(slice_of_text(input_take_line(&text, arena)), &type, &error))
        return;
    const Featd__V1__Value *value =
        cell_read((struct cell){.text = text}, type, &spelling, arena, &error);
    if (outcome_check(value != NULL, &error))
        check_value(value, type, arena);
}

// The first line has the flags, the second a --date-format, and the rest is a time.
static void run_time(struct slice text, struct arena *arena)
{
    struct spelling spelling = options_of(input_take_line(&text, arena)).spelling;
    const char *format = input_take_line(&text, arena);
    struct error error;
    int64_t time_ms, again_ms;
    bool ok = (format[0] == '\0' || spelling_set_date_format(&spelling, format, &error)) &&
              instant_parse(text, &spelling, &time_ms, &error);
    if (!outcome_check(ok, &error))
        return;
    spelling = (struct spelling){.time_unit = UNIT_MILLISECONDS};
    g_assert(
        instant_parse(slice_of_text(instant_format(time_ms).text), &spelling, &again_ms, &error));
    g_assert(again_ms == time_ms);
}

static void run_argument(struct slice bytes, struct arena *arena)
{
    char *words[] = {arena_text(arena, bytes), NULL};
    struct error error;
    outcome_check(condition_parse(words[0], outline_of("e"), arena, &error) != NULL, &error);
    outcome_check(measures_parse(words, outline_of("e"), arena, &(struct measures){0}, &error),
                  &error);
}

// A line with the message's key, or an empty one for none, and then its value.
static void run_record(struct slice bytes, struct arena *arena)
{
    const char *key = input_take_line(&bytes, arena);
    rd_kafka_message_t record = {.payload = (void *)bytes.data,
                                 .len = bytes.size,
                                 .key = *key != '\0' ? (void *)key : NULL,
                                 .key_len = strlen(key)};
    struct decoder_options options = {0};
    struct decoder *decoder = decoder_create(&options);
    struct error error;
    g_assert(decoder_set_table(decoder, find_table("u", arena), &error));
    outcome_check(decoder_read_row(decoder, &record, arena, &error) != NULL, &error);
    decoder_destroy(decoder);
}

const struct parser PARSERS[] = {
    {"file", run_file, false},
    {"value", run_value, false},
    {"time", run_time, false},
    {"definition", run_definition, false},
    {"argument", run_argument, false},
    {"record", run_record, false},
    {0},
};

void target_make_seeds(struct arena *arena)
{
    (void)arena;
    static const char *const seeds[][2] = {
        {"record", "k\n{\"t\": \"2026-01-02 03:04\", \"n\": [[1]], \"i\": null}"},
        {"value", ",\ndouble\n−1.234,5"},
        {"value", "\nint64\n1 234 567"},
        {"value", "\nint32\n1.2E+3"},
        {"value", "\nbool\n Yes"},
        {"value", "\nbytes\n/wA="},
        {"value", "\nstring\né \"😀\""},
        {"value", "\narray<float>\n[NaN, -0, 0.1, \"1e38\"]"},
        {"value", "\narray<array<float>>\n[[1], []]"},
        {"value", "\narray<timestamp>\n[\"2024-03-01\", 1700000000000]"},
        {"value", "\nmap<int64,string>\n{\"9007199254740993\": \"\\u0000\"}"},
        {"value", "\nmap<string,double>\n{\"a\": 0.12345678901234567890}"},
        {"time", "\n\n2024-03-01T09:30:00.250+02:00"},
        {"time", "z\n\n31.03.2024 2:30"},
        {"time", "2\n\nFri, March 1, 2024 9:30:01 PM GMT-0500"},
        {"time", "\n\n20240301T093000Z"},
        {"time", "z\nspreadsheet\n45352.5"},
        {"time", "\nseconds\n1700000000.5"},
        {"time", "\n\n1700000000"},
        {"time", "\n%d/%m/%y %H:%M:%S\n01/03/24 09:30:00,5 UTC"},
        {"argument", "d >= 1.5"},
        {"argument", "k!=\"a\\n\""},
        {"argument", "t<'2024-03-01'"},
        {"argument", "max(D) last 7d"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(seeds); i++)
        seed_add(seeds[i][0], slice_of_text(seeds[i][1]));
}
