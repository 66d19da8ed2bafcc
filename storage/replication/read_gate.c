#include "storage/replication/read_gate.h"

#include "common/base/clock.h"

enum {
    MAX_CONFIRMING_CALLS = 4096
};

struct gated_read {
    struct node_call inner; // First, so that the pools' answer leads back here.
    struct node_call *call;
    struct read_gate *gate;
    uint64_t wipe_count;        // From before any permit was asked for.
    enum read_permit *permits;  // NULL if all were allowed at once.
    struct confirmation *asked; // For those that are READ_IF_CONFIRMED.
};

static uint32_t slot_of(const struct gated_read *read, size_t index)
{
    return key_slot(*node_call_key(read->call, index), read->gate->host->options.slot_count);
}

static bool is_merged(const struct node_call *call)
{
    return call->operation == NODE_QUERY && call->query->merge_keys;
}

// A slot that began to be wiped under the read may have shown misses.
static bool is_sound(const struct gated_read *read, size_t index)
{
    return (read->permits == NULL || read->permits[index] == READ_ALLOWED) &&
           read->gate->host->wiped_at[slot_of(read, index)] <= read->wipe_count;
}

static size_t count_unsound(const struct gated_read *read)
{
    size_t count = 0;
    for (size_t i = 0; i < read->call->count; i++) {
        if (!is_sound(read, i) && count++ == 0)
            node_call_excuse(read->call, "slot %u has no replica that may answer for it",
                             slot_of(read, i));
    }
    return count;
}

static void finish(struct node_call *inner)
{
    struct gated_read *read = (struct gated_read *)inner;
    struct node_call *call = read->call;
    if (inner->error.status != STATUS_OK) {
        call->error = inner->error;
    } else if ((read->permits != NULL || read->gate->host->wipe_count != read->wipe_count) &&
               count_unsound(read) > 0) {
        for (size_t i = 0; i < call->count; i++) {
            if (is_merged(call) || !is_sound(read, i))
                node_call_take_back(call, i);
        }
    }
    call->done(call);
}

static void refuse_as_full(struct node_call *call)
{
    error_format(&call->error, STATUS_RESOURCE_EXHAUSTED,
                 "the storage node's read queue is full; try again later");
    call->done(call);
}

static void note_positions(const struct gated_read *read)
{
    struct slot_survey *surveys = read->call->items;
    for (size_t i = 0; i < read->call->count; i++)
        surveys[i].applied = slot_host_applied(read->gate->host, slot_of(read, i));
}

// A survey reads no rows, and a table's status needs one.
static bool check_not_lost(const struct gated_read *read)
{
    struct node_call *call = read->call;
    return call->operation == NODE_SURVEY || call->count == 0 ||
           lost_versions_check(read->gate->host->lost_versions, call->table, &call->error);
}

// Refusals are rare and brief, so it is simplest to read every key and take some back.
static void admit(struct gated_read *read)
{
    struct node_call *call = read->call;
    if (call->operation == NODE_SURVEY)
        note_positions(read);
    size_t unsound = read->permits != NULL ? count_unsound(read) : 0;
    if ((unsound > 0 && (unsound == call->count || is_merged(call))) || !check_not_lost(read))
        call->done(call);
    else if (!read_pools_submit(read->gate->pools, &read->inner))
        refuse_as_full(call);
}

// ---- While the lease has lapsed

static void ask_replicas(void *argument)
{
    struct gated_read *read = argument;
    struct read_gate *gate = read->gate;
    if (gate->confirming.length >= MAX_CONFIRMING_CALLS) {
        refuse_as_full(read->call);
        return;
    }
    read->asked = arena_new(read->call->arena, struct confirmation, read->call->count);
    for (size_t i = 0; i < read->call->count; i++) {
        if (read->permits[i] == READ_IF_CONFIRMED) {
            read->asked[i] = replica_ask_confirmation(gate->host->replicas[slot_of(read, i)]);
            slot_host_touch(gate->host, slot_of(read, i));
        }
    }
    g_queue_push_tail(&gate->confirming, read);
}

static bool is_settled(struct gated_read *read)
{
    for (size_t i = 0; i < read->call->count; i++) {
        if (read->permits[i] == READ_IF_CONFIRMED)
            read->permits[i] = replica_check_confirmation(
                read->gate->host->replicas[slot_of(read, i)], read->asked[i]);
        if (read->permits[i] == READ_IF_CONFIRMED)
            return false;
    }
    return true;
}

void read_gate_review(struct read_gate *gate, bool give_up)
{
    for (guint left = gate->confirming.length; left > 0; left--) {
        struct gated_read *read = g_queue_pop_head(&gate->confirming);
        if (give_up || is_settled(read))
            admit(read);
        else
            g_queue_push_tail(&gate->confirming, read);
    }
}

// ---- Arrival

// Returns true if some must be confirmed.
static bool ask_permits(struct gated_read *read)
{
    const struct node_call *call = read->call;
    int64_t now_ms = clock_monotonic_ms();
    bool needs_confirming = false;
    for (size_t i = 0; i < call->count; i++) {
        enum read_permit permit =
            replica_read_permit(read->gate->host->replicas[slot_of(read, i)],
                                node_call_epoch(call, i), call->allow_stale, now_ms);
        if (permit == READ_ALLOWED)
            continue;
        if (read->permits == NULL)
            read->permits = arena_new(call->arena, enum read_permit, call->count);
        read->permits[i] = permit;
        needs_confirming |= permit == READ_IF_CONFIRMED;
    }
    return needs_confirming;
}

void read_gate_call(struct read_gate *gate, struct node_call *call)
{
    struct gated_read *read = arena_alloc(call->arena, sizeof *read);
    *read = (struct gated_read){*call, call, gate, .wipe_count = gate->host->wipe_count};
    read->inner.done = finish;
    if (!ask_permits(read))
        admit(read);
    else if (!task_loop_submit(gate->loop, ask_replicas, read))
        refuse_as_full(call);
}
