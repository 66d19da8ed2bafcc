#include "common/model/limits.h"
#include "tools/featctl/input/input_flags.h"
#include "tools/featctl/input/source.h"
#include "tools/featctl/input/survey.h"
#include "tools/featctl/output/table_json.h"
#include "tools/featctl/output/terminal.h"
#include "tools/featctl/tables/draft.h"

struct infer_flags {
    char *name, *key;
    struct input_options input;
};

// A JSON string is a YAML string too.
static void append_name(GString *out, const char *before, ProtobufCBinaryData name)
{
    g_autofree char *text = g_strndup((const char *)name.data, name.len);
    g_string_append(out, before);
    if (g_regex_match_simple("^(?!(?i:null|true|false|yes|no|on|off)$)[A-Za-z_][\\w.-]*\\z", text,
                             G_REGEX_RAW, 0))
        g_string_append(out, text);
    else
        terminal_append_quoted(out, slice_of_binary(name));
}

static void append_field(GString *out, const char *before, const Featd__V1__Field *field)
{
    append_name(g_string_append(out, before), "{name: ", field->name);
    append_name(out, ", type: ", field->type);
    g_string_append_c(out, '}');
}

static void append_yaml(GString *out, const Featd__V1__Table *table)
{
    append_name(out, "name: ", table->name);
    append_field(out, "\nkey: ", table->key);
    if (table->sequence != NULL) {
        g_string_append(out, "\nkind: SEQUENCE  # Keys repeat, so each row is taken as an event.");
        append_name(out, "\nevent_time_field: ", table->event_time_field);
        append_name(out, "\nsequence:\n  unique_by: [", table->sequence->unique_by[0]);
        append_name(out, "]  # Load with --line-id ", table->sequence->unique_by[0]);
    }
    g_string_append(out, "\nfields:");
    for (size_t i = 0; i < table->n_fields; i++)
        append_field(out, "\n  - ", table->fields[i]);
}

// The file's name up to its first dot, in the characters that a table's name may have.
static char *name_after_file(const char *file)
{
    char *name = g_path_get_basename(file);
    name[MIN(strcspn(name + 1, ".") + 1, MAX_NAME_BYTES)] = '\0';
    return g_strcanon(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-", '_');
}

// Rows that cannot be split are left for `load` to report.
static bool read_all(struct records *records, struct table_draft *draft, size_t *line,
                     struct error *error)
{
    const struct record *header = records_header(records);
    if (header != NULL && !table_draft_add(draft, header, error))
        return false;
    for (struct record record = {0}; !record.ended;) {
        bool ok = records_next(records, &record, error) && table_draft_add(draft, &record, error);
        if (!ok && error->status != STATUS_INVALID_ARGUMENT) {
            *line = record.line;
            return false;
        }
    }
    return true;
}

static const Featd__V1__Table *draw(struct records *records, const char *name, const char *key,
                                    struct arena *arena, size_t *line, struct error *error)
{
    struct spelling spelling;
    if (!survey_spelling(records, NULL, &spelling, error))
        return NULL;
    struct table_draft *draft = table_draft_create(key, spelling);
    const Featd__V1__Table *table = read_all(records, draft, line, error)
                                        ? table_draft_finish(draft, name, arena, error)
                                        : NULL;
    table_draft_destroy(draft);
    return table;
}

static bool infer(struct invocation *invocation, const struct infer_flags *flags,
                  struct error *error)
{
    const char *path = invocation->words->pdata[0];
    g_autofree char *file = source_display_name(path);
    struct records *records = records_open(path, &flags->input, NULL, error);
    if (records == NULL)
        return source_blame(file, 0, error);
    g_autofree char *name = flags->name != NULL ? g_strdup(flags->name) : name_after_file(file);
    size_t line = 0;
    const Featd__V1__Table *table =
        draw(records, name, flags->key, &invocation->arena, &line, error);
    records_close(records);
    if (table == NULL)
        return source_blame(file, line, error);
    g_autoptr(GString) text = g_string_new(NULL);
    (invocation->as_json ? table_json_append : append_yaml)(text, table);
    terminal_print_line(text);
    return true;
}

static bool run_infer(struct invocation *invocation, struct error *error)
{
    struct infer_flags given = {0};
    const GOptionEntry flags[] = {
        flag_text("name", "TABLE", &given.name, "The table's name (default: after the file)"),
        flag_text("key", "COLUMN", &given.key, "The key (default: the first named like an id)"),
        {0},
    };
    bool ok = input_flags_parse(invocation, flags, &given.input, error) &&
              infer(invocation, &given, error);
    spelling_clear(&given.input.spelling);
    return ok;
}

const struct command INFER_COMMAND = {
    .name = "infer",
    .arguments = "FILE",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "Print a table definition to start from, for a CSV or JSON Lines file",
    .details = "It reads the whole file, and needs no server. Check the result before `apply`.",
    .example = "infer orders.csv --name shop.orders --key customer",
    .run = run_infer,
};
