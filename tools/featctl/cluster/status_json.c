#include "tools/featctl/cluster/status_json.h"

#include "common/rpc/message.h"
#include "tools/featctl/output/render.h"
#include "tools/featctl/output/terminal.h"

static void add_text(GString *out, const char *name, ProtobufCBinaryData text)
{
    render_json_member(out, name, slice_of_binary(text));
}

static void add_number(GString *out, const char *name, uint64_t number)
{
    render_json_number(out, name, (int64_t)number);
}

static void add_node(GString *out, const Featd__V1__StorageNode *node)
{
    render_json_open_element(out);
    add_text(out, "id", node->id);
    add_text(out, "address", node->address);
    add_text(out, "zone", node->zone);
    render_json_member(out, "health",
                       render_enum(&featd__v1__storage_node__health__descriptor, node->health));
    render_json_member(out, "role",
                       render_enum(&featd__v1__storage_node__role__descriptor, node->role));
    add_number(out, "primaries", node->primaries);
    add_number(out, "in_sync_slots", node->in_sync_slots);
    add_number(out, "incoming_slots", node->incoming_slots);
    add_number(out, "outgoing_slots", node->outgoing_slots);
    add_number(out, "held_slots", node->held_slots);
    add_number(out, "max_lag", node->max_lag);
    g_string_append_c(out, '}');
}

static void add_slot(GString *out, const Featd__V1__Slot *slot)
{
    render_json_open_element(out);
    add_number(out, "number", slot->number);
    render_json_member(out, "state", render_enum(&featd__v1__slot__state__descriptor, slot->state));
    add_number(out, "epoch", slot->epoch);
    add_text(out, "primary", slot->primary);
    render_json_open(out, "replicas", '[');
    for (size_t i = 0; i < slot->n_replicas; i++) {
        render_json_open_element(out);
        add_text(out, "node", slot->replicas[i]->node);
        render_json_bool(out, "in_sync", slot->replicas[i]->in_sync);
        render_json_bool(out, "target", slot->replicas[i]->target);
        add_number(out, "lag", slot->replicas[i]->lag);
        g_string_append_c(out, '}');
    }
    g_string_append(out, "]}");
}

void status_json_print(const Featd__V1__ClusterStatus *status)
{
    g_autoptr(GString) line = g_string_new("{");
    add_text(line, "cluster_id", status->cluster_id);
    add_number(line, "replica_count", status->replica_count);
    render_json_bool(line, "settled", status->settled);
    add_text(line, "waiting_for", status->waiting_for);
    add_text(line, "etcd_error", status->etcd_error);
    render_json_open(line, "nodes", '[');
    for (size_t i = 0; i < status->n_nodes; i++)
        add_node(line, status->nodes[i]);
    g_string_append_c(line, ']');
    render_json_open(line, "slots", '[');
    for (size_t i = 0; i < status->n_slots; i++)
        add_slot(line, status->slots[i]);
    g_string_append(line, "]}");
    terminal_print_line(line);
}

void status_json_print_election(const Featd__V1__ForcedElection *election)
{
    g_autoptr(GString) line = g_string_new("{");
    add_number(line, "slot", election->slot);
    add_number(line, "epoch", election->epoch);
    add_text(line, "survivor", election->survivor);
    add_number(line, "last_write_ms", (uint64_t)election->last_write_ms);
    render_json_open(line, "given_up", '[');
    for (size_t i = 0; i < election->n_given_up; i++) {
        render_json_comma(line);
        terminal_append_quoted(line, slice_of_binary(election->given_up[i]));
    }
    g_string_append(line, "]}");
    terminal_print_line(line);
}
