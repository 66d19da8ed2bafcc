#include "tools/featctl/output/render.h"

#include <math.h>

#include "common/model/number.h"
#include "common/rpc/message.h"
#include "tools/featctl/output/terminal.h"
#include "tools/featctl/values/instant.h"

#define MAX_SAFE_INTEGER ((INT64_C(1) << 53) - 1)

struct style {
    bool for_people;
    bool integers_are_times;
    bool for_warehouse;
};

static void append_word(GString *out, const char *word, bool quoted)
{
    if (quoted)
        g_string_append_printf(out, "\"%s\"", word);
    else
        g_string_append(out, word);
}

static void append_integer(GString *out, int64_t value, struct style style)
{
    bool unsafe = value > MAX_SAFE_INTEGER || value < -MAX_SAFE_INTEGER;
    if (style.integers_are_times)
        g_string_append(out, instant_format(value).text);
    else
        append_word(out, number_format_int64(value).text,
                    unsafe && !style.for_people && !style.for_warehouse);
}

// A whole number gets ".0", without which many readers take -0 for the integer 0.
static void append_real(GString *out, double value, struct number_text number, struct style style)
{
    append_word(out, number.text, !isfinite(value) && !style.for_people);
    if (isfinite(value) && strpbrk(number.text, ".e") == NULL)
        g_string_append(out, ".0");
}

// A JSON reader parses a double and then rounds again, which takes 7.038531e-26 to the wrong float.
static void append_float(GString *out, float value, struct style style)
{
    struct number_text number = number_format_float(value);
    if (style.for_warehouse && isfinite(value) && (float)strtod(number.text, NULL) != value)
        number = number_format_double(value);
    append_real(out, value, number, style);
}

static void append_base64(GString *out, ProtobufCBinaryData bytes)
{
    g_autofree char *text = g_base64_encode(bytes.data, bytes.len);
    append_word(out, text, true);
}

static size_t array_size(const Featd__V1__Array *array)
{
    if (array == NULL)
        return 0;
    return array->n_bools + array->n_ints + array->n_floats + array->n_doubles + array->n_strings +
           array->n_blobs;
}

static void append_element(GString *out, const Featd__V1__Array *array, size_t i,
                           struct style style)
{
    if (i < array->n_bools)
        g_string_append(out, array->bools[i] ? "true" : "false");
    else if (i < array->n_ints)
        append_integer(out, array->ints[i], style);
    else if (i < array->n_floats)
        append_float(out, array->floats[i], style);
    else if (i < array->n_doubles)
        append_real(out, array->doubles[i], number_format_double(array->doubles[i]), style);
    else if (i < array->n_strings)
        terminal_append_quoted(out, slice_of_binary(array->strings[i]));
    else if (i < array->n_blobs)
        append_base64(out, array->blobs[i]);
}

static void append_array(GString *out, const Featd__V1__Array *array, struct style style)
{
    g_string_append_c(out, '[');
    for (size_t i = 0; i < array_size(array); i++) {
        render_json_comma(out);
        append_element(out, array, i, style);
    }
    g_string_append_c(out, ']');
}

static void append_nested(GString *out, const Featd__V1__NestedArray *nested, struct style style)
{
    g_string_append_c(out, '[');
    for (size_t i = 0; i < nested->n_arrays; i++) {
        render_json_comma(out);
        append_array(out, nested->arrays[i], style);
    }
    g_string_append_c(out, ']');
}

static void append_map(GString *out, const Featd__V1__Entries *map, struct style style)
{
    const Featd__V1__Array *keys = map->keys;
    g_string_append_c(out, '{');
    for (size_t i = 0; i < MIN(array_size(keys), array_size(map->values)); i++) {
        if (i < keys->n_ints)
            render_json_name(out, slice_of_text(number_format_int64(keys->ints[i]).text));
        else if (i < keys->n_strings)
            render_json_name(out, slice_of_binary(keys->strings[i]));
        append_element(out, map->values, i, style);
    }
    g_string_append_c(out, '}');
}

static void append_value(GString *out, const Featd__V1__Value *value, struct style style)
{
    switch (value == NULL ? FEATD__V1__VALUE__KIND__NOT_SET : value->kind_case) {
    case FEATD__V1__VALUE__KIND_BOOL_VALUE:
        g_string_append(out, value->bool_value ? "true" : "false");
        break;
    case FEATD__V1__VALUE__KIND_INT_VALUE:
        append_integer(out, value->int_value, style);
        break;
    case FEATD__V1__VALUE__KIND_FLOAT_VALUE:
        append_float(out, value->float_value, style);
        break;
    case FEATD__V1__VALUE__KIND_DOUBLE_VALUE:
        append_real(out, value->double_value, number_format_double(value->double_value), style);
        break;
    case FEATD__V1__VALUE__KIND_STRING_VALUE:
        (style.for_people ? terminal_append_text
                          : terminal_append_quoted)(out, slice_of_binary(value->string_value));
        break;
    case FEATD__V1__VALUE__KIND_BYTES_VALUE:
        append_base64(out, value->bytes_value);
        break;
    case FEATD__V1__VALUE__KIND_ARRAY_VALUE:
        append_array(out, value->array_value, style);
        break;
    case FEATD__V1__VALUE__KIND_NESTED_VALUE:
        append_nested(out, value->nested_value, style);
        break;
    case FEATD__V1__VALUE__KIND_MAP_VALUE:
        append_map(out, value->map_value, style);
        break;
    default:
        g_string_append(out, "null");
    }
}

void render_json(GString *out, const Featd__V1__Value *value)
{
    append_value(out, value, (struct style){0});
}

void render_for_warehouse(GString *out, const Featd__V1__Value *value)
{
    append_value(out, value, (struct style){.for_warehouse = true});
}

void render_json_integer(GString *out, int64_t value)
{
    append_integer(out, value, (struct style){0});
}

void render_json_comma(GString *out)
{
    if (strchr("[{", out->str[out->len - 1]) == NULL)
        g_string_append_c(out, ',');
}

void render_json_name(GString *out, struct slice name)
{
    render_json_comma(out);
    terminal_append_quoted(out, name);
    g_string_append_c(out, ':');
}

void render_json_member(GString *out, const char *name, struct slice text)
{
    render_json_name(out, slice_of_text(name));
    terminal_append_quoted(out, text);
}

void render_json_null(GString *out, const char *name)
{
    render_json_name(out, slice_of_text(name));
    g_string_append(out, "null");
}

void render_json_number(GString *out, const char *name, int64_t number)
{
    render_json_name(out, slice_of_text(name));
    render_json_integer(out, number);
}

void render_json_bool(GString *out, const char *name, bool value)
{
    render_json_name(out, slice_of_text(name));
    g_string_append(out, value ? "true" : "false");
}

void render_json_open(GString *out, const char *name, char bracket)
{
    render_json_name(out, slice_of_text(name));
    g_string_append_c(out, bracket);
}

void render_json_open_element(GString *out)
{
    render_json_comma(out);
    g_string_append_c(out, '{');
}

void render_for_people(GString *out, const Featd__V1__Value *value, struct type type)
{
    struct style style = {.for_people = true,
                          .integers_are_times = type.element == SCALAR_TIMESTAMP};
    append_value(out, value, style);
}

struct slice render_enum(const ProtobufCEnumDescriptor *type, int number)
{
    const ProtobufCEnumValue *value = protobuf_c_enum_descriptor_get_value(type, number);
    return slice_of_text(value != NULL ? value->name : "UNRECOGNIZED");
}
