// A real broker cannot be made to fail one chosen request, so this uses librdkafka's own mock.

#include "tools/featctl/kafka/consumer.h"

#include <librdkafka/rdkafka_mock.h>

#include "common/base/clock.h"
#include "tests/unit/suite.h"

#define TOPIC "events"

enum {
    OFFSET_FETCH_REQUEST = 9,
    PATIENCE_MS = 30000,
};

static rd_kafka_conf_t *settings_for(const rd_kafka_mock_cluster_t *cluster)
{
    // The mock's first rebalance takes 3 s, which a session must outlast. Others take most of one.
    char *pairs[] = {"session.timeout.ms=5000", "heartbeat.interval.ms=100", NULL};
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
    send_record(producer, "first");
    rd_kafka_mock_push_request_errors(cluster, OFFSET_FETCH_REQUEST, 2,
                                      RD_KAFKA_RESP_ERR_NOT_COORDINATOR,
                                      RD_KAFKA_RESP_ERR_COORDINATOR_NOT_AVAILABLE);
    rd_kafka_conf_t *conf = settings_for(cluster);
    struct error error;
    struct kafka_consumer *consumer = kafka_consumer_join(conf, TOPIC, "group", &error);
    ck_assert_msg(consumer != NULL, "%s", error.message);

    ck_assert_mem_eq(await_record(consumer)->key, "first", strlen("first"));

    kafka_consumer_leave(consumer);
    rd_kafka_conf_destroy(conf);
    rd_kafka_destroy(producer);
}
END_TEST

TEST_SUITE("consumer", it_reads_on_if_the_coordinator_moves_as_it_asks_for_its_offsets)
