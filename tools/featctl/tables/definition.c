#include "tools/featctl/tables/definition.h"

#include <jansson.h>

#include "common/base/scan.h"
#include "common/base/text.h"
#include "common/model/type.h"
#include "common/rpc/message.h"
#include "tools/featctl/input/source.h"
#include "tools/featctl/tables/yaml_message.h"

enum {
    MAX_DEPTH = 16
};

static void start_parser(yaml_parser_t *parser, struct slice text)
{
    if (!yaml_parser_initialize(parser))
        g_error("out of memory");
    yaml_parser_set_input_string(parser, text.size > 0 ? text.data : (const uint8_t *)"",
                                 text.size);
}

// libyaml takes time in the square of the depth, so this is checked before anything is built.
static bool check_depth(struct slice text, size_t *line, struct error *error)
{
    yaml_parser_t parser;
    start_parser(&parser, text);
    yaml_event_t event;
    int depth = 0;
    while (depth <= MAX_DEPTH && yaml_parser_parse(&parser, &event) &&
           event.type != YAML_NO_EVENT) {
        depth += event.type == YAML_SEQUENCE_START_EVENT || event.type == YAML_MAPPING_START_EVENT;
        depth -= event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT;
        *line = event.start_mark.line + 1;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return depth <= MAX_DEPTH || error_invalid(error, "nested over %d deep", MAX_DEPTH);
}

// The server spells a type in one way, and definitions are compared as text.
static bool finish_field(Featd__V1__Field *field, struct arena *arena, struct error *error)
{
    struct quoted name = quote(slice_of_binary(field->name));
    struct type type;
    if (field->name.len == 0)
        return error_invalid(error, "the name is missing");
    if (field->type.len == 0)
        return error_invalid(error, "%s has no type", name.text);
    if (!type_parse(slice_of_binary(field->type), &type, error))
        return error_prefix(error, "%s", name.text);
    field->type = binary_of_slice(arena_copy(arena, slice_of_text(type_name(type).text)));
    return true;
}

static bool check_table(const Featd__V1__Table *table, struct error *error)
{
    if (table->name.len == 0)
        return error_invalid(error, "the table has no name");
    return table->key != NULL ||
           error_invalid(error, "the table has no key, such as {name: id, type: int64}");
}

static bool finish_message(ProtobufCMessage *message, struct arena *arena, struct error *error)
{
    if (message->descriptor == &featd__v1__field__descriptor)
        return finish_field((Featd__V1__Field *)message, arena, error);
    return message->descriptor != &featd__v1__table__descriptor ||
           check_table((Featd__V1__Table *)message, error);
}

static bool read_table(struct yaml_reading *reading, yaml_node_t *node, GPtrArray *tables,
                       struct error *error)
{
    Featd__V1__Table *table =
        yaml_message_read(reading, node, &featd__v1__table__descriptor, error);
    if (table != NULL)
        g_ptr_array_add(tables, table);
    return table != NULL;
}

static bool read_document(struct yaml_reading *reading, yaml_node_t *root, GPtrArray *tables,
                          struct error *error)
{
    if (root->type == YAML_SCALAR_NODE && root->data.scalar.length == 0)
        return true;
    if (root->type != YAML_SEQUENCE_NODE)
        return read_table(reading, root, tables, error);
    for (const yaml_node_item_t *item = root->data.sequence.items.start;
         item < root->data.sequence.items.top; item++) {
        if (!read_table(reading, yaml_document_get_node(reading->document, *item), tables, error))
            return false;
    }
    return true;
}

static const char *likely_cause(struct slice line, struct slice text)
{
    if (text_has(line, '\t'))
        return "; indent with spaces, not tabs";
    if (text.size > 0 && memmem(text.data, text.size, NO_BREAK_SPACE, 2) != NULL)
        return "; the file has a no-break space, which is no space to YAML";
    if (text.size > 0 && memmem(text.data, text.size, "// ", 3) != NULL)
        return "; a comment starts with #, not //";
    return "";
}

// libyaml's words seldom name the cause, such as a tab, so the line is shown too.
static bool refuse_syntax(const yaml_parser_t *parser, struct slice text, size_t *line,
                          struct error *error)
{
    // A key with no colon is noticed only on a later line.
    yaml_mark_t mark = g_strcmp0(parser->context, "while scanning a simple key") == 0
                           ? parser->context_mark
                           : parser->problem_mark;
    *line = parser->error == YAML_READER_ERROR ? 0 : mark.line + 1;
    struct source *source = source_of_text(text);
    struct slice shown = {0};
    for (size_t i = 0; i < *line; i++)
        source_take_line(source, &shown, error);
    while (shown.size > 0 && g_ascii_isspace(shown.data[shown.size - 1]))
        shown.size--;
    error_format(error, STATUS_INVALID_ARGUMENT, "%s%s", parser->problem,
                 likely_cause(shown, text));
    if (shown.size > 0)
        error_format_prefix(error, "%s", quote(shown).text);
    source_close(source);
    return error_prefix(error, "bad YAML");
}

static bool read_documents(struct slice text, struct arena *arena, GPtrArray *tables, size_t *line,
                           struct error *error)
{
    yaml_parser_t parser;
    start_parser(&parser, text);
    bool ok = true;
    for (bool ended = false; ok && !ended;) {
        yaml_document_t document;
        if (!yaml_parser_load(&parser, &document)) {
            ok = refuse_syntax(&parser, text, line, error);
            break;
        }
        struct yaml_reading reading = {&document, arena, finish_message, 0};
        yaml_node_t *root = yaml_document_get_root_node(&document);
        ended = root == NULL;
        ok = ended || read_document(&reading, root, tables, error);
        yaml_document_delete(&document);
        *line = reading.line;
    }
    yaml_parser_delete(&parser);
    return ok;
}

static gboolean join_halves(const GMatchInfo *match, GString *out, void *unused)
{
    (void)unused;
    g_autofree char *escape = g_match_info_fetch(match, 0);
    if (escape[1] == '\\') {
        g_string_append(out, escape);
        return false;
    }
    uint64_t high = g_ascii_strtoull(escape + 2, NULL, 16),
             low = g_ascii_strtoull(escape + 8, NULL, 16);
    g_string_append_printf(out, "\\U%08x",
                           (unsigned)(0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff))));
    return false;
}

// The one escape of JSON's that libyaml refuses is a character in two halves, as Python writes an
// emoji. Returns such JSON with YAML's escapes in their place, or else NULL.
static char *rewrite_json(struct slice text)
{
    if (text.size == 0 || (memmem(text.data, text.size, "\\ud", 3) == NULL &&
                           memmem(text.data, text.size, "\\uD", 3) == NULL))
        return NULL;
    json_auto_t *json = json_loadb((const char *)text.data, text.size, JSON_ALLOW_NUL, NULL);
    if (json == NULL)
        return NULL;
    g_autoptr(GRegex) escapes =
        g_regex_new("\\\\(\\\\|u[dD][89abAB]..\\\\u....)", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(escapes, (const char *)text.data, (gssize)text.size, 0, 0,
                                join_halves, NULL, NULL);
}

bool definition_parse(struct slice text, struct arena *arena, GPtrArray *tables, size_t *line,
                      struct error *error)
{
    g_autofree char *rewritten = rewrite_json(text);
    if (rewritten != NULL)
        text = slice_of_text(rewritten);
    size_t count_before = tables->len;
    return check_depth(text, line, error) && read_documents(text, arena, tables, line, error) &&
           (tables->len > count_before || error_invalid(error, "the file defines no table"));
}
