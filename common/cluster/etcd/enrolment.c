#include "common/cluster/etcd/enrolment.h"

#include <glib.h>
#include <inttypes.h>

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/text.h"

// etcd looks for ended leases twice a second, and then has to agree on removing them.
#define EXPIRY_LAG_MS (2 * SECOND_MS)

// What etcd has under a storage node's id.
struct standing {
    struct member member; // At revision 0 if there is none.
    struct live_record live;
    int64_t lease; // 0 if the node is not live.
    uint64_t raft_term;
};

static bool decode_standing(const Etcd__TxnResponse *response, uint64_t node,
                            struct standing *standing, struct error *error)
{
    const Etcd__Entry *member = txn_entry(response, 0);
    const Etcd__Entry *live = txn_entry(response, 1);
    *standing = (struct standing){.member.id = node,
                                  .lease = live != NULL ? live->lease : 0,
                                  .raft_term = response->header->raft_term};
    return (member == NULL || member_decode(member, node, &standing->member, error)) &&
           (live == NULL || live_record_decode(live, &standing->live, error));
}

static bool read_standing(struct home *home, struct standing *standing)
{
    uint64_t node = home->registration->node;
    struct buffer txn = home_begin(home);
    txn_get(&txn, home_key(home, RECORD_MEMBER, node).text);
    txn_get(&txn, home_key(home, RECORD_LIVE, node).text);
    struct arena arena = {0};
    struct error error;
    const Etcd__TxnResponse *response =
        txn_commit(&txn, home->client, ETCD_READ_TIMEOUT_MS, &arena, &error);
    bool ok = response != NULL && response->succeeded &&
              (decode_standing(response, node, standing, &error) || home_refuse(home, &error));
    arena_free(&arena);
    return ok;
}

static bool refuse_twin(struct home *home, const struct member *twin)
{
    struct error why;
    error_format(&why, STATUS_ALREADY_EXISTS,
                 "a second process with the same identity, node %016" PRIx64
                 ", is running at %s; was this data directory copied?",
                 twin->id, quote_text(twin->address).text);
    return home_refuse(home, &why);
}

// A lease that outlives the time it had left was renewed, unless etcd chose a new leader: that
// extends every lease, so the wait begins again.
static bool wait_out(struct home *home, struct standing *standing)
{
    const struct standing first = *standing;
    int64_t left_ms;
    if (!etcd_lease_time_left(home->client, first.lease, &left_ms, &(struct error){0}))
        return false;
    log_info("waiting for the lease of an earlier process with this identity to end");
    int64_t deadline_ms = clock_monotonic_ms() + left_ms + EXPIRY_LAG_MS;
    for (bool is_overdue = false; !is_overdue;) {
        is_overdue = clock_monotonic_ms() >= deadline_ms;
        if (!etcd_client_rest(home->client, ETCD_RETRY_MS) || !read_standing(home, standing))
            return false;
        if (standing->lease != first.lease || standing->raft_term != first.raft_term)
            return standing->lease == 0;
    }
    return refuse_twin(home, &standing->member);
}

static bool clear_way(struct home *home, struct standing *standing)
{
    if (!read_standing(home, standing))
        return false;
    if (standing->lease == 0)
        return true;
    if (standing->live.holder != home->registration->holder)
        return wait_out(home, standing);
    return etcd_lease_revoke(home->client, standing->lease, &(struct error){0});
}

static bool renew_member(struct home *home, struct member *member)
{
    const struct registration *node = home->registration;
    g_strlcpy(member->address, node->address, sizeof member->address);
    g_strlcpy(member->zone, node->zone != NULL ? node->zone : "", sizeof member->zone);
    if (member->state == MEMBER_RETIRED)
        member->state = MEMBER_ACTIVE;
    struct error why;
    if (node->next_incarnation(node->context, member->incarnation, &member->incarnation, &why))
        return true;
    if (why.status != STATUS_RESOURCE_EXHAUSTED)
        return home_refuse(home, &why);
    log_error("waiting for room on the disk: %s", why.message);
    return false;
}

bool enrolment_prepare(struct home *home, struct enrolment *enrolment)
{
    bool is_node = home->registration != NULL;
    struct standing standing = {0};
    if (is_node && !clear_way(home, &standing))
        return false;
    enrolment->member = standing.member;
    return etcd_lease_grant(home->client, &enrolment->lease, &(struct error){0}) &&
           (!is_node || renew_member(home, &enrolment->member));
}

static void put_live(const struct home *home, const struct enrolment *enrolment, bool is_leaving,
                     struct buffer *txn, struct arena *arena)
{
    struct live_record live = {enrolment->member.incarnation, home->registration->holder,
                               is_leaving};
    txn_put(txn, home_key(home, RECORD_LIVE, enrolment->member.id).text,
            live_record_encode(live, arena), enrolment->lease.id);
}

// Frees the arena.
static int64_t commit(const struct home *home, struct buffer *txn, struct arena *arena)
{
    const Etcd__TxnResponse *response =
        txn_commit(txn, home->client, ETCD_READ_TIMEOUT_MS, arena, &(struct error){0});
    int64_t revision = response != NULL && response->succeeded ? response->header->revision : 0;
    arena_free(arena);
    return revision;
}

int64_t enrolment_commit(const struct home *home, const struct enrolment *enrolment,
                         bool is_leaving)
{
    const struct member *member = &enrolment->member;
    int64_t lease = enrolment->lease.id;
    struct buffer txn = home_begin(home);
    struct arena arena = {0};
    if (home->registration == NULL) {
        txn_put(&txn, home_key(home, RECORD_SERVICE, (uint64_t)lease).text, (struct slice){0},
                lease);
    } else {
        struct etcd_key key = home_key(home, RECORD_MEMBER, member->id);
        txn_expect_revision(&txn, key.text, member->revision);
        txn_expect_revision(&txn, home_key(home, RECORD_LIVE, member->id).text, 0);
        txn_put(&txn, key.text, member_encode(member, &arena), 0);
        put_live(home, enrolment, is_leaving, &txn, &arena);
    }
    return commit(home, &txn, &arena);
}

bool enrolment_mark_leaving(const struct home *home, const struct enrolment *enrolment)
{
    struct buffer txn = home_begin(home);
    struct arena arena = {0};
    txn_expect_lease(&txn, home_key(home, RECORD_LIVE, enrolment->member.id).text,
                     enrolment->lease.id);
    put_live(home, enrolment, true, &txn, &arena);
    return commit(home, &txn, &arena) != 0;
}
