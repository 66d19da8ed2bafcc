#include "tools/featctl/output/change.h"

#include <xxhash.h>

#include "common/model/number.h"
#include "common/rpc/message.h"
#include "tools/featctl/output/render.h"
#include "tools/featctl/output/terminal.h"

bool change_origin_update(struct change_origin *origin, const Featd__V1__WatchResponse *response)
{
    const Featd__V1__Definition *definition = response->definition;
    bool is_new = definition != NULL && (definition->table_id != origin->table_id ||
                                         definition->table->revision != origin->revision);
    if (is_new) {
        origin->table_id = definition->table_id;
        origin->revision = definition->table->revision;
    }
    // A version that is no longer kept is not named, even at the end of its own snapshot.
    if (response->version != NULL || response->snapshot_begins) {
        origin->version = response->version != NULL ? response->version->version : 0;
        origin->live_since_ms = response->version != NULL ? response->version->live_since_ms : 0;
    }
    return is_new;
}

static void add_hex(GString *out, uint64_t number)
{
    for (int shift = 60; shift >= 0; shift -= 4)
        g_string_append_c(out, "0123456789abcdef"[(number >> shift) & 0xf]);
}

// Warehouses keep these ids, so the hash and what goes into it may never change.
static void add_id(GString *out, const Featd__V1__Change *change,
                   const struct change_origin *origin)
{
    struct buffer name = {0};
    buffer_add_varint(&name, origin->table_id);
    buffer_add_varint(&name, origin->version);
    buffer_add_varint(&name, change->kind);
    buffer_add_varint(&name, (uint64_t)change->commit_us);
    buffer_add_sized(&name, slice_of_binary(change->identity));
    buffer_add(&name, slice_of_binary(change->row->key));
    XXH128_hash_t id = XXH3_128bits(name.data, name.size);
    buffer_free(&name);
    render_json_name(out, slice_of_text("id"));
    add_hex(g_string_append_c(out, '"'), id.high64);
    add_hex(out, id.low64);
    g_string_append_c(out, '"');
}

static void add_table_id(GString *out, uint64_t table_id)
{
    render_json_name(out, slice_of_text("table_id"));
    add_hex(g_string_append_c(out, '"'), table_id);
    g_string_append_c(out, '"');
}

// Never in quotes, as a long TTL would otherwise be: Spark reads a quoted number as null.
static void add_number(GString *out, const char *name, int64_t number)
{
    render_json_name(out, slice_of_text(name));
    g_string_append(out, number_format_int64(number).text);
}

static void add_number_or_null(GString *out, const char *name, int64_t number)
{
    if (number != 0)
        add_number(out, name, number);
    else
        render_json_null(out, name);
}

static void add_text_or_null(GString *out, const char *name, ProtobufCBinaryData text)
{
    if (text.len > 0)
        render_json_member(out, name, slice_of_binary(text));
    else
        render_json_null(out, name);
}

void change_add_details(GString *out, const Featd__V1__Change *change,
                        const struct change_origin *origin)
{
    g_autofree char *identity = g_base64_encode(change->identity.data, change->identity.len);
    add_id(out, change, origin);
    render_json_member(out, "kind",
                       render_enum(&featd__v1__change__kind__descriptor, change->kind));
    render_json_member(out, "key", slice_of_binary(change->row->key));
    add_number(out, "commit_us", change->commit_us);
    add_number(out, "time_ms", change->time_ms);
    add_number(out, "life_start_ms", change->life_start_ms);
    add_number(out, "expires_ms", change->expires_ms);
    add_number(out, "generation", change->generation);
    add_text_or_null(out, "identity", binary_of_text(identity));
    add_number_or_null(out, "version", (int64_t)origin->version);
    add_table_id(out, origin->table_id);
    add_number(out, "revision", (int64_t)origin->revision);
}

void change_add_fields(GString *out, const Featd__V1__Change *change,
                       void (*render)(GString *out, const Featd__V1__Value *value))
{
    if (change->kind != FEATD__V1__CHANGE__KIND__PUT) {
        render_json_null(out, "fields");
        return;
    }
    render_json_open(out, "fields", '{');
    for (size_t i = 0; i < change->row->n_fields; i++) {
        render_json_name(out, slice_of_binary(change->row->fields[i]->key));
        render(out, change->row->fields[i]->value);
    }
    g_string_append_c(out, '}');
}

void change_start_event(GString *out, const char *name)
{
    render_json_member(g_string_assign(out, "{"), "event", slice_of_text(name));
}

static void finish_field(GString *out, const Featd__V1__Field *field)
{
    render_json_member(out, "name", slice_of_binary(field->name));
    render_json_member(out, "type", slice_of_binary(field->type));
    g_string_append_c(out, '}');
}

static void add_key_and_fields(GString *out, const Featd__V1__Definition *definition)
{
    render_json_open(out, "key", '{');
    finish_field(out, definition->table->key);
    render_json_open(out, "fields", '[');
    for (size_t i = 0; i < definition->table->n_fields; i++) {
        render_json_open_element(out);
        add_number(out, "id", definition->field_ids[i]);
        finish_field(out, definition->table->fields[i]);
    }
    g_string_append_c(out, ']');
}

static void add_sequence(GString *out, const Featd__V1__SequenceOptions *sequence)
{
    if (sequence == NULL) {
        render_json_null(out, "sequence");
        return;
    }
    render_json_open(out, "sequence", '{');
    add_text_or_null(out, "event_type_field", sequence->event_type_field);
    render_json_open(out, "unique_by", '[');
    for (size_t i = 0; i < sequence->n_unique_by; i++) {
        render_json_comma(out);
        terminal_append_quoted(out, slice_of_binary(sequence->unique_by[i]));
    }
    g_string_append(out, "]}");
}

static void add_retentions(GString *out, const Featd__V1__Definition *definition)
{
    render_json_open(out, "retentions", '[');
    for (size_t i = 0; i < definition->n_retentions; i++) {
        render_json_open_element(out);
        add_number(out, "ttl_ms", definition->retentions[i]->ttl_ms);
        add_number(out, "max_events", definition->retentions[i]->max_events);
        add_number(out, "until_ms", definition->retentions[i]->until_ms);
        g_string_append_c(out, '}');
    }
    g_string_append_c(out, ']');
}

void change_start_definition(GString *out, const Featd__V1__Definition *definition)
{
    const Featd__V1__Table *table = definition->table;
    change_start_event(out, "definition");
    add_table_id(out, definition->table_id);
    add_number(out, "revision", (int64_t)table->revision);
    add_number(out, "altered_ms", definition->altered_ms);
    render_json_member(out, "name", slice_of_binary(table->name));
    render_json_member(out, "kind", render_enum(&featd__v1__table__kind__descriptor, table->kind));
    add_key_and_fields(out, definition);
    add_text_or_null(out, "event_time_field", table->event_time_field);
    add_sequence(out, table->sequence);
    add_retentions(out, definition);
}

void change_add_subject(GString *out, const struct change_origin *origin)
{
    add_table_id(out, origin->table_id);
    add_number_or_null(out, "version", (int64_t)origin->version);
    add_number_or_null(out, "live_since_ms", origin->live_since_ms);
}
