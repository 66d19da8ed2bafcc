// A member of a consumer group, which commits only the offsets that it is told to.
//
// It hands out records in batches. A rebalance takes all partitions back, which voids the batch:
// whoever gets them next reads those records again.
#pragma once

#include "tools/featctl/kafka/settings.h"

struct kafka_consumer;

// Any thread may ask for these. They can be a second old.
struct kafka_consumer_figures {
    bool is_member; // It has a broker and a place in the group, though perhaps no partition.
    int partition_count;
    int64_t lag;
};

// The settings are copied. The name of the topic must outlive the consumer.
struct kafka_consumer *kafka_consumer_join(const rd_kafka_conf_t *conf, const char *topic,
                                           const char *group, struct error *error);

// Commits and leaves the group, if Kafka lets it within a few seconds.
void kafka_consumer_leave(struct kafka_consumer *consumer);

// Drops the last batch, and gives the rd_kafka_message_t that have arrived since, up to a bound. It
// waits a moment for the first, so there may be none.
const GPtrArray *kafka_consumer_take(struct kafka_consumer *consumer, struct error *error);

// Keeps its place in the group while a batch waits, if it is called every few seconds. Fails with
// CANCELLED if the batch is void.
bool kafka_consumer_idle(struct kafka_consumer *consumer, struct error *error);

// Lets the offsets of the batch be committed, which happens within a second.
void kafka_consumer_finish(struct kafka_consumer *consumer);

struct kafka_consumer_figures kafka_consumer_figures(const struct kafka_consumer *consumer);
