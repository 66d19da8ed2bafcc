#include "tools/featctl/output/table_json.h"

#include "common/rpc/message.h"
#include "tools/featctl/output/render.h"
#include "tools/featctl/output/terminal.h"

// NOLINTBEGIN(misc-no-recursion): no message type contains itself, so the depth is fixed.

static void append_message(GString *out, const ProtobufCMessage *message);

static void append_one(GString *out, const ProtobufCFieldDescriptor *field, const void *values,
                       size_t i)
{
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        append_message(out, ((const ProtobufCMessage *const *)values)[i]);
    else if (field->type == PROTOBUF_C_TYPE_BYTES)
        terminal_append_quoted(out, slice_of_binary(((const ProtobufCBinaryData *)values)[i]));
    else if (field->type == PROTOBUF_C_TYPE_ENUM)
        terminal_append_quoted(out, render_enum(field->descriptor, ((const int *)values)[i]));
    else if (field->type == PROTOBUF_C_TYPE_INT64 || field->type == PROTOBUF_C_TYPE_UINT64)
        render_json_integer(out, ((const int64_t *)values)[i]);
    else if (field->type == PROTOBUF_C_TYPE_UINT32)
        render_json_integer(out, ((const uint32_t *)values)[i]);
    else
        g_error("no JSON form for the field %s", field->name);
}

static void append_field(GString *out, const char *message, const ProtobufCFieldDescriptor *field)
{
    render_json_name(out, slice_of_text(field->name));
    if (field->label != PROTOBUF_C_LABEL_REPEATED) {
        append_one(out, field, message + field->offset, 0);
        return;
    }
    g_string_append_c(out, '[');
    for (size_t i = 0; i < *(const size_t *)(message + field->quantifier_offset); i++) {
        render_json_comma(out);
        append_one(out, field, *(const void *const *)(message + field->offset), i);
    }
    g_string_append_c(out, ']');
}

static void append_message(GString *out, const ProtobufCMessage *message)
{
    if (message == NULL) {
        g_string_append(out, "null");
        return;
    }
    g_string_append_c(out, '{');
    for (unsigned i = 0; i < message->descriptor->n_fields; i++)
        append_field(out, (const char *)message, &message->descriptor->fields[i]);
    g_string_append_c(out, '}');
}

// NOLINTEND(misc-no-recursion)

void table_json_append(GString *out, const Featd__V1__Table *table)
{
    append_message(out, &table->base);
}

void table_json_print(const Featd__V1__Table *table)
{
    g_autoptr(GString) line = g_string_new(NULL);
    table_json_append(line, table);
    terminal_print_line(line);
}
