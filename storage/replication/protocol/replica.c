#include "storage/replication/protocol/following.h"
#include "storage/replication/protocol/primary.h"

struct replica *replica_create(struct replica_host *host, uint32_t slot, struct log_tail tail)
{
    struct replica *replica = g_new0(struct replica, 1);
    replica->host = host;
    replica->slot = slot;
    replica->tail = tail;
    if (tail.is_void)
        host->io->wipe(host, slot);
    return replica;
}

void replica_destroy(struct replica *replica)
{
    if (replica->primary != NULL)
        primary_end(replica);
    log_tail_free(&replica->tail);
    g_free(replica);
}

const struct log_tail *replica_tail(const struct replica *replica)
{
    return &replica->tail;
}

const struct log_entry *replica_log(struct replica *replica, const struct log_entry *entry)
{
    replica->host->io->log_append(replica->host, replica->slot, entry, replica->tail.committed);
    return log_tail_append(&replica->tail, entry);
}

void replica_restart_log(struct replica *replica, const struct log_position *start)
{
    replica->serves_stale = false;
    if (start == NULL)
        replica->void_revision = MAX(replica->record.revision, replica->heard_revision);
    replica->copy = (struct incoming_copy){0};
    log_tail_restart(&replica->tail, start);
    replica->host->io->log_restart(replica->host, replica->slot, start);
}

static bool has_begun(const struct replica *replica)
{
    return replica->host->self.number != 0;
}

// Rule 1: the primary is an incarnation, so a node that restarts does not carry on in its epoch.
static bool should_lead(const struct replica *replica)
{
    const struct replica_host *host = replica->host;
    return incarnation_equal(replica->record.primary, host->self) &&
           replica->record.epoch == replica->epoch && cluster_map_is_alive(host->map, host->self);
}

static void learn_epoch(struct replica *replica, uint64_t epoch)
{
    if (epoch <= replica->epoch)
        return;
    replica->epoch = epoch;
    if (replica->primary != NULL)
        primary_end(replica);
}

void replica_refresh(struct replica *replica)
{
    if (!has_begun(replica))
        return;
    replica->record = replica->host->map->slots[replica->slot];
    learn_epoch(replica, replica->record.epoch);
    if (replica->primary != NULL && !should_lead(replica))
        primary_end(replica);
    if (should_lead(replica) && replica->last_led_epoch < replica->epoch &&
        !replica->tail.is_void && !replica->host->cannot_log)
        primary_begin(replica);
    if (replica->primary != NULL)
        primary_refresh(replica);
}

static bool take_message(struct replica *replica, const struct replica_message *message,
                         struct replica_message *answer)
{
    // With no room it answers only a survey, which has no epoch.
    if (replica->host->cannot_log && replica->primary == NULL && message->epoch > 0)
        return false;
    if (message->kind == REPLICA_FENCE) {
        answer->kind = REPLICA_FENCED;
        answer->position = log_tail_end(&replica->tail);
        return true;
    }
    if (message->epoch < replica->epoch) // Rule 6.
        return false;
    if (message->kind == REPLICA_APPEND || message->kind == REPLICA_PIECE)
        return replica->primary == NULL && following_receive(replica, message, answer);
    if (replica->primary != NULL)
        primary_receive(replica, message);
    return false;
}

bool replica_receive(struct replica *replica, const struct replica_message *message,
                     struct replica_message *answer)
{
    if (!has_begun(replica))
        return false;
    learn_epoch(replica, message->epoch);
    *answer = (struct replica_message){
        .slot = replica->slot,
        .epoch = replica->epoch,
        .round = message->round,
        .revision = message->revision,
        .node = replica->host->self.node,
        .incarnation = replica->host->self.number,
        .intact_since = replica->host->intact_since,
        .is_void = replica->tail.is_void,
    };
    return take_message(replica, message, answer);
}

void replica_advance(struct replica *replica)
{
    if (replica->primary != NULL)
        primary_advance(replica);
    else if (has_begun(replica) && !replica->host->cannot_log)
        following_advance(replica);
}

void replica_take_committed(struct replica *replica, GPtrArray *entries)
{
    log_tail_take_committed(&replica->tail, entries);
}

void replica_applied(struct replica *replica)
{
    const struct replica_host *host = replica->host;
    // A member that may have lost some of its log could pass off old rows as misses. So could one
    // that is being copied afresh, and whose record is too old to say that it was removed.
    const struct incarnation *member = slot_record_member(&replica->record, host->self.node);
    replica->serves_stale = member != NULL && member->number >= host->intact_since &&
                            !replica->tail.is_void &&
                            replica->record.revision > replica->void_revision;
    if (replica->primary != NULL && primary_is_ready(replica))
        replica->serving_epoch = replica->epoch;
}

enum read_permit replica_read_permit(const struct replica *replica, uint64_t epoch,
                                     bool allow_stale, int64_t now_ms)
{
    if (allow_stale && replica->serves_stale)
        return READ_ALLOWED;
    // The lease is read first: a new incarnation's must not vouch for the old one's epoch.
    bool has_lease = now_ms < replica->host->lease_until_ms; // Rule 7.
    uint64_t serving_epoch = replica->serving_epoch;
    if (serving_epoch == 0 || serving_epoch < epoch) // Rule 8.
        return READ_REFUSED;
    return has_lease ? READ_ALLOWED : READ_IF_CONFIRMED;
}
