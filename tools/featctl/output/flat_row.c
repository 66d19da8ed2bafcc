#include "tools/featctl/output/flat_row.h"

#include "common/model/number.h"
#include "common/rpc/message.h"
#include "tools/featctl/output/render.h"
#include "tools/featctl/output/terminal.h"
#include "tools/featctl/values/instant.h"

static void add_key(GString *out, struct slice key, const struct outline_field *field)
{
    int64_t number;
    render_json_name(out, field->name);
    if (type_is(field->type, SCALAR_INT64) && number_parse_int64(key, &number))
        render_json_integer(out, number);
    else
        terminal_append_quoted(out, key);
}

// `load` would ask whether such a number is meant as seconds, or in some other unit.
static bool is_doubtful_time(const Featd__V1__Value *value, struct slice name,
                             const struct outline *outline)
{
    return value != NULL && value->kind_case == FEATD__V1__VALUE__KIND_INT_VALUE &&
           instant_likely_format((double)value->int_value) != NULL &&
           type_is(outline_find(outline, name)->input_type, SCALAR_TIMESTAMP);
}

static void add_fields(GString *out, const Featd__V1__Row *row, const struct outline *outline,
                       const struct selection *selection)
{
    size_t start = 0;
    for (size_t i = 0; i < selection->count; i++) {
        struct slice name = slice_of_binary(selection->names[i]);
        const Featd__V1__Value *value = selection_find_value(row, selection->names[i], &start);
        render_json_name(out, name);
        if (is_doubtful_time(value, name, outline))
            terminal_append_quoted(out, slice_of_text(instant_format(value->int_value).text));
        else
            render_json(out, value);
    }
}

static void add_details(GString *out, const Featd__V1__RowDetails *details)
{
    render_json_bool(out, "@deleted", details->is_marker);
    render_json_number(out, "@time_ms", details->time_ms);
    render_json_number(out, "@life_start_ms", details->life_start_ms);
    render_json_number(out, "@expires_ms", details->expires_ms);
    render_json_number(out, "@commit_ms", details->commit_ms);
    if (details->identity.len > 0) {
        g_autofree char *text = g_base64_encode(details->identity.data, details->identity.len);
        render_json_member(out, "@identity", slice_of_text(text));
    }
}

void flat_row_print(const Featd__V1__Row *row, const Featd__V1__RowDetails *details,
                    const struct outline *outline, const struct selection *selection)
{
    g_autoptr(GString) line = g_string_new("{");
    add_key(line, slice_of_binary(row->key), &outline->fields[OUTLINE_KEY]);
    if (details == NULL || !details->is_marker)
        add_fields(line, row, outline, selection);
    if (details != NULL)
        add_details(line, details);
    terminal_print_line(g_string_append_c(line, '}'));
}
