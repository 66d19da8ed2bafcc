// A real broker cannot be made to fail one chosen request, so this uses librdkafka's own mock.

#include "tools/featctl/kafka/consumer.h"

#include <librdkafka/rdkafka_mock.h>

#include "common/base/clock.h"
#include "tests/unit/suite.h"

#define TOPIC "events"
#define GROUP "readers"

enum {
    OFFSET_FETCH_REQUEST = 9,
    PATIENCE_MS = 60000,
};

static rd_kafka_conf_t *settings_for(const rd_kafka_mock_cluster_t *cluster)
{
    // The mock's first rebalance takes 3 s, which a session must outlast. Others take most of one.
    // After a stall it may drop a request to join, which is sent again after the poll interval.
    char *pairs[] = {"session.timeout.ms=5000", "max.poll.interval.ms=5000",
                     "heartbeat.interval.ms=100", NULL};
    struct kafka_settings settings = {.brokers = (char *)rd_kafka_mock_cluster_bootstraps(cluster),
                                      .pairs = pairs};
    struct error error;
    rd_kafka_conf_t *conf = kafka_settings_read(&settings, &error);
    ck_assert_msg(conf != NULL, "%s", error.message);
    return conf;
}

static rd_kafka_t *open_producer_with_mock(void)
{
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    kafka_conf_set(conf, "test.mock.num.brokers", "1");
    return rd_kafka_new(RD_KAFKA_PRODUCER, conf, NULL, 0);
}

static void send_record(rd_kafka_t *producer, const char *key)
{
    ck_assert_int_eq(rd_kafka_producev(producer, RD_KAFKA_V_TOPIC(TOPIC),
                                       RD_KAFKA_V_KEY(key, strlen(key)), RD_KAFKA_V_END),
                     0);
    ck_assert_int_eq(rd_kafka_flush(producer, PATIENCE_MS), 0);
}

static void commit_offset(const rd_kafka_conf_t *conf, int64_t offset)
{
    rd_kafka_conf_t *own = rd_kafka_conf_dup(conf);
    kafka_conf_set(own, "group.id", GROUP);
    rd_kafka_t *handle = rd_kafka_new(RD_KAFKA_CONSUMER, own, NULL, 0);
    rd_kafka_topic_partition_list_t *offsets = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(offsets, TOPIC, 0)->offset = offset;
    ck_assert_int_eq(rd_kafka_commit(handle, offsets, false), 0);
    rd_kafka_topic_partition_list_destroy(offsets);
    rd_kafka_destroy(handle);
}

static const rd_kafka_message_t *await_record(struct kafka_consumer *consumer)
{
    int64_t deadline_ms = clock_monotonic_ms() + PATIENCE_MS;
    for (;;) {
        struct error error;
        const GPtrArray *batch = kafka_consumer_take(consumer, &error);
        ck_assert_msg(batch != NULL, "%s", error.message);
        if (batch->len > 0)
            return batch->pdata[0];
        ck_assert_msg(clock_monotonic_ms() < deadline_ms, "no record came");
    }
}

START_TEST(it_reads_on_if_the_coordinator_moves_as_it_asks_for_its_offsets)
{
    rd_kafka_t *producer = open_producer_with_mock();
    rd_kafka_mock_cluster_t *cluster = rd_kafka_handle_mock_cluster(producer);
    ck_assert_int_eq(rd_kafka_mock_topic_create(cluster, TOPIC, 1, 1), 0);
    send_record(producer, "done");
    send_record(producer, "next");
    rd_kafka_conf_t *conf = settings_for(cluster);
    commit_offset(conf, 1);
    rd_kafka_mock_push_request_errors(cluster, OFFSET_FETCH_REQUEST, 2,
                                      RD_KAFKA_RESP_ERR_NOT_COORDINATOR,
                                      RD_KAFKA_RESP_ERR_COORDINATOR_NOT_AVAILABLE);
    struct error error;
    struct kafka_consumer *consumer = kafka_consumer_join(conf, TOPIC, GROUP, &error);
    ck_assert_msg(consumer != NULL, "%s", error.message);

    ck_assert_mem_eq(await_record(consumer)->key, "next", strlen("next"));

    kafka_consumer_leave(consumer);
    rd_kafka_conf_destroy(conf);
    rd_kafka_destroy(producer);
}
END_TEST

TEST_SUITE("consumer", it_reads_on_if_the_coordinator_moves_as_it_asks_for_its_offsets)
