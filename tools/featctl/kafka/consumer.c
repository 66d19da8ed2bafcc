#include "tools/featctl/kafka/consumer.h"

#include <dlfcn.h>
#include <stdatomic.h>

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/model/limits.h"
#include "tools/featctl/kafka/client.h"
#include "tools/featctl/kafka/statistics.h"

#define LEAVE_MS (5 * SECOND_MS)
#define REJOIN_MS SECOND_MS // A rejoin can stop the whole group, so a fault must not make it spin.

enum {
    FULL_BATCH_BYTES = 2 << 20,
    NO_PLACE = -1,
};

struct kafka_consumer {
    struct kafka_client client;
    const char *topic;
    rd_kafka_error_t *(*store_with_epoch)(rd_kafka_message_t *record); // NULL before 2.1.
    GPtrArray *batch;
    bool is_batch_void;
    bool is_paused;
    int64_t rejoin_due_ms;      // Or 0.
    atomic_int partition_count; // Or NO_PLACE.
    atomic_bool is_connected;
    atomic_int_least64_t lag;
};

// Pausing drops what was fetched ahead, and resuming goes on after the last record handed out.
static void set_paused(struct kafka_consumer *consumer, bool is_paused)
{
    rd_kafka_t *handle = consumer->client.handle;
    rd_kafka_topic_partition_list_t *partitions;
    if (consumer->is_paused == is_paused || rd_kafka_assignment(handle, &partitions) != 0)
        return;
    (is_paused ? rd_kafka_pause_partitions : rd_kafka_resume_partitions)(handle, partitions);
    rd_kafka_topic_partition_list_destroy(partitions);
    consumer->is_paused = is_paused;
}

// Giving up partitions commits their stored offsets first.
static void on_rebalance(rd_kafka_t *handle, rd_kafka_resp_err_t event,
                         rd_kafka_topic_partition_list_t *partitions, void *opaque)
{
    struct kafka_consumer *consumer = opaque;
    set_paused(consumer, false); // Or a partition would still be paused when it came back.
    if (event == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS) {
        rd_kafka_assign(handle, partitions);
        consumer->partition_count = partitions->cnt;
        log_event("INFO", "joined the group",
                  (struct log_field[]){{"partitions", .number = partitions->cnt}, {0}});
    } else {
        rd_kafka_assign(handle, NULL);
        consumer->partition_count = NO_PLACE;
        consumer->is_batch_void = true;
    }
    rd_kafka_yield(handle); // Or the same poll could go on to a record of the new assignment.
}

static void on_commit(G_GNUC_UNUSED rd_kafka_t *handle, rd_kafka_resp_err_t code,
                      G_GNUC_UNUSED rd_kafka_topic_partition_list_t *offsets,
                      G_GNUC_UNUSED void *opaque)
{
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR && code != RD_KAFKA_RESP_ERR__NO_OFFSET)
        log_event("WARN", "offsets were not committed, so some records may be read again",
                  (struct log_field[]){{"cause", .text = rd_kafka_err2str(code)}, {0}});
}

static int on_statistics(G_GNUC_UNUSED rd_kafka_t *handle, char *text, size_t size, void *opaque)
{
    struct kafka_consumer *consumer = opaque;
    struct kafka_statistics statistics = kafka_statistics_parse(slice_of(text, size));
    consumer->is_connected = statistics.is_connected;
    consumer->lag = statistics.lag;
    return 0; // librdkafka frees the text.
}

static bool subscribe(struct kafka_consumer *consumer, struct error *error)
{
    rd_kafka_topic_partition_list_t *topics = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(topics, consumer->topic, RD_KAFKA_PARTITION_UA);
    rd_kafka_resp_err_t code = rd_kafka_subscribe(consumer->client.handle, topics);
    rd_kafka_topic_partition_list_destroy(topics);
    return code == RD_KAFKA_RESP_ERR_NO_ERROR ||
           error_invalid(error, "cannot join the group: %s", rd_kafka_err2str(code));
}

static void destroy(struct kafka_consumer *consumer)
{
    g_ptr_array_unref(consumer->batch);
    kafka_client_close(&consumer->client);
    g_free(consumer);
}

struct kafka_consumer *kafka_consumer_join(const rd_kafka_conf_t *conf, const char *topic,
                                           const char *group, struct error *error)
{
    struct kafka_consumer *consumer = g_new(struct kafka_consumer, 1);
    *consumer = (struct kafka_consumer){
        .topic = topic,
        .batch = g_ptr_array_new_with_free_func((GDestroyNotify)rd_kafka_message_destroy),
        .partition_count = NO_PLACE};
    // Looked up now, since the library may be newer than the one that featctl was built with.
    *(void **)&consumer->store_with_epoch = dlsym(RTLD_DEFAULT, "rd_kafka_offset_store_message");
    rd_kafka_conf_t *own = rd_kafka_conf_dup(conf);
    kafka_conf_set(own, "group.id", group);
    kafka_conf_set(own, "statistics.interval.ms", "1000");
    rd_kafka_conf_set_stats_cb(own, on_statistics);
    rd_kafka_conf_set_rebalance_cb(own, on_rebalance);
    rd_kafka_conf_set_offset_commit_cb(own, on_commit);
    bool is_open = kafka_client_open(&consumer->client, RD_KAFKA_CONSUMER, own, error);
    if (is_open)
        rd_kafka_poll_set_consumer(consumer->client.handle);
    if (!is_open || !subscribe(consumer, error))
        g_clear_pointer(&consumer, destroy);
    return consumer;
}

// rd_kafka_consumer_close would wait out the session for a broker that is down.
void kafka_consumer_leave(struct kafka_consumer *consumer)
{
    rd_kafka_t *handle = consumer->client.handle;
    g_ptr_array_set_size(consumer->batch, 0);
    rd_kafka_queue_t *queue = rd_kafka_queue_new(handle);
    rd_kafka_error_t *fault = rd_kafka_consumer_close_queue(handle, queue);
    int64_t deadline_ms = clock_monotonic_ms() + LEAVE_MS;
    while (fault == NULL && !rd_kafka_consumer_closed(handle) && clock_monotonic_ms() < deadline_ms)
        rd_kafka_queue_poll_callback(queue, KAFKA_POLL_MS);
    if (fault == NULL && !rd_kafka_consumer_closed(handle))
        log_event("WARN", "Kafka does not answer, so some records may be read again",
                  &(struct log_field){0});
    rd_kafka_error_destroy(fault);
    rd_kafka_queue_destroy(queue);
    destroy(consumer);
}

// librdkafka goes on after any of these: for some in vain, and for others by skipping records.
static bool is_lasting(rd_kafka_resp_err_t code)
{
    switch (code) {
    case RD_KAFKA_RESP_ERR__FATAL:
    case RD_KAFKA_RESP_ERR__BAD_MSG:
    case RD_KAFKA_RESP_ERR__BAD_COMPRESSION:
    case RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED:
    case RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET:
    case RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE:
    case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_INVALID_GROUP_ID:
    case RD_KAFKA_RESP_ERR_INVALID_SESSION_TIMEOUT:
    case RD_KAFKA_RESP_ERR_INCONSISTENT_GROUP_PROTOCOL:
        return true;
    default:
        return false;
    }
}

// If the group's coordinator moves just after a rebalance, librdkafka does not ask for the offsets
// again, and leaves the partitions unread until the next one. Only the text tells this fault apart.
static bool needs_rejoin(const char *fault)
{
    return strstr(fault, "Failed to fetch committed offset") != NULL;
}

static bool rejoin_if_due(struct kafka_consumer *consumer, struct error *error)
{
    if (consumer->rejoin_due_ms == 0 || clock_monotonic_ms() < consumer->rejoin_due_ms)
        return true;
    consumer->rejoin_due_ms = 0;
    return subscribe(consumer, error);
}

// Gives a record, or NULL if none has come.
static bool poll_once(struct kafka_consumer *consumer, int wait_ms, rd_kafka_message_t **record,
                      struct error *error)
{
    if (!rejoin_if_due(consumer, error))
        return false;
    *record = rd_kafka_consumer_poll(consumer->client.handle, wait_ms);
    rd_kafka_resp_err_t code = *record != NULL ? (*record)->err : RD_KAFKA_RESP_ERR_NO_ERROR;
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR)
        return *record != NULL || kafka_client_check(&consumer->client, error);
    error_format(error, STATUS_ABORTED, "Kafka: %s", rd_kafka_message_errstr(*record));
    g_clear_pointer(record, rd_kafka_message_destroy);
    if (!is_lasting(code) && code != RD_KAFKA_RESP_ERR__PARTITION_EOF)
        log_event("WARN", error->message, &(struct log_field){0});
    if (needs_rejoin(error->message))
        consumer->rejoin_due_ms = clock_monotonic_ms() + REJOIN_MS;
    return kafka_client_check(&consumer->client, error) && !is_lasting(code);
}

const GPtrArray *kafka_consumer_take(struct kafka_consumer *consumer, struct error *error)
{
    GPtrArray *batch = consumer->batch;
    g_ptr_array_set_size(batch, 0);
    consumer->is_batch_void = false;
    set_paused(consumer, false);
    for (size_t size = 0; batch->len < MAX_KEYS_PER_CALL && size < FULL_BATCH_BYTES;) {
        rd_kafka_message_t *record;
        if (!poll_once(consumer, batch->len == 0 ? KAFKA_POLL_MS : 0, &record, error))
            return NULL;
        if (record == NULL)
            break;
        g_ptr_array_add(batch, record);
        size += record->key_len + record->len;
    }
    if (consumer->is_batch_void)
        g_ptr_array_set_size(batch, 0);
    return batch;
}

bool kafka_consumer_idle(struct kafka_consumer *consumer, struct error *error)
{
    set_paused(consumer, true);
    rd_kafka_message_t *record;
    if (!poll_once(consumer, 0, &record, error))
        return false;
    if (record != NULL) {
        rd_kafka_message_destroy(record);
        return error_set(error, STATUS_INTERNAL, "Kafka: a record came from a paused partition");
    }
    return !consumer->is_batch_void || error_set(error, STATUS_CANCELLED, "the group rebalanced");
}

// Stores the offset of the next record. librdkafka 2.1 and 2.2 never commit one that lacks its
// leader's epoch if the group's has one. Later ones need it to notice a log that was cut back.
static void store_offset(const struct kafka_consumer *consumer, rd_kafka_message_t *record)
{
    if (consumer->store_with_epoch != NULL)
        rd_kafka_error_destroy(consumer->store_with_epoch(record));
    else
        rd_kafka_offset_store(record->rkt, record->partition, record->offset);
}

void kafka_consumer_finish(struct kafka_consumer *consumer)
{
    rd_kafka_message_t **records = (rd_kafka_message_t **)consumer->batch->pdata;
    for (size_t i = 0, count = consumer->batch->len; i < count; i++) {
        if (i + 1 == count || records[i + 1]->partition != records[i]->partition)
            store_offset(consumer, records[i]);
    }
}

struct kafka_consumer_figures kafka_consumer_figures(const struct kafka_consumer *consumer)
{
    int count = consumer->partition_count;
    return (struct kafka_consumer_figures){.is_member = count != NO_PLACE && consumer->is_connected,
                                           .partition_count = MAX(count, 0),
                                           .lag = consumer->lag};
}
