#include "tools/featbench/sums/scenario.h"

#include <glib.h>

#include "tools/featbench/cluster.h"
#include "tools/featbench/console.h"
#include "tools/featbench/contest.h"
#include "tools/featbench/redis.h"
#include "tools/featbench/rows/dataset.h"
#include "tools/featbench/sums/adder.h"
#include "tools/featbench/sums/purchases.h"

enum {
    CACHE_BYTES_PER_EVENT = 128
};

static size_t count_customers(const struct options *options)
{
    if (options->rows % PURCHASES_PER_CUSTOMER == 0)
        return options->rows / PURCHASES_PER_CUSTOMER;
    options_refuse_rows(options, "a multiple of 1000, the number of events that a key has");
}

static struct contender contender_of(const char *name, const struct adder *adder,
                                     struct server server)
{
    return (struct contender){name, server, &adder->client, adder};
}

// The keys fill a whole number of calls. A key that was never loaded must have a sum of 0.
static void check_keys(const struct contest *contest, const struct contender *contender,
                       const struct workload *workload, const uint32_t *keys, size_t count)
{
    const struct adder *adder = contender->context;
    void *client = adder->client.connect(&contender->server, workload);
    for (size_t i = 0; i < count; i++) {
        if (i % workload->keys_per_call == 0) {
            adder->client.send(client, keys + i);
            adder->client.receive(client);
        }
        int64_t expected = keys[i] < contest->key_count ? purchases_total(keys[i]) : 0;
        uint8_t room[KEY_BYTES];
        if (adder->sums(client)[i % workload->keys_per_call] != expected)
            die("%s gave a wrong answer for %.*s", contender->name, KEY_BYTES,
                dataset_key(keys[i], room).data);
    }
    adder->client.disconnect(client);
}

static void check_every_sum(const struct contest *contest, const struct contender *contender,
                            const struct workload *workload)
{
    size_t count = (contest->key_count / workload->keys_per_call + 1) * workload->keys_per_call;
    g_autofree uint32_t *keys = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        keys[i] = i;
    check_keys(contest, contender, workload, keys, count);
}

static void check_one_call(const struct contest *contest, const struct contender *contender,
                           const struct workload *workload, const struct picks *picks)
{
    check_keys(contest, contender, workload, picks->keys, workload->keys_per_call);
}

// Reading every sum also warms featd's cache.
static void prepare(const struct contest *contest, const struct workload *workload)
{
    for (size_t i = 0; i < contest->contender_count; i++) {
        const struct contender *contender = &contest->contenders[i];
        const struct adder *adder = contender->context;
        progress("Loading %zu events for %s", contest->options->rows, contender->name);
        adder->load(&contender->server, contest->key_count);
        check_every_sum(contest, contender, workload);
    }
}

void sums_scenario_run(const struct options *options, json_t *report)
{
    const struct workload workload = {"30-days", UNIFORM, options->keys_per_call, 1, 1, 1};
    if (!options_want(options, workload.name))
        options_refuse_workload(options);
    size_t customer_count = count_customers(options);
    const struct contender contenders[] = {
        contender_of("featd", &featd_aggregate,
                     featd_or_cluster_start(options, CACHE_BYTES_PER_EVENT)),
        contender_of("Redis ZRANGE skiplist", &redis_ranges,
                     redis_start_for_sorted_sets("redis-skiplists", "0")),
        contender_of("Redis ZRANGE listpack", &redis_ranges,
                     redis_start_for_sorted_sets("redis-listpacks", "1024")),
        contender_of("Redis Lua listpack", &redis_script,
                     redis_start_for_sorted_sets("redis-scripts", "1024")),
    };
    const struct contest contest = {options, contenders, G_N_ELEMENTS(contenders), customer_count,
                                    .check = check_one_call};
    prepare(&contest, &workload);
    redis_note_version(&contenders[1].server, report);
    json_object_set_new(report, "workloads",
                        json_pack("[o]", contest_run_with_floor(&contest, &workload)));
    json_object_set_new(report, "memory", contest_memory(&contest));
}
