#include "tools/featctl/ingest/ingester.h"

#include <glib-unix.h>

#include "common/base/clock.h"
#include "common/base/log.h"
#include "tools/featctl/ingest/dead_letters.h"
#include "tools/featctl/ingest/figures.h"
#include "tools/featctl/kafka/consumer.h"
#include "tools/featctl/monitor.h"
#include "tools/featctl/patience.h"

#define INVALID FEATD__V1__WRITE_RESPONSE__VERDICT__INVALID
#define TOO_FAR_AHEAD FEATD__V1__WRITE_RESPONSE__VERDICT__TOO_FAR_AHEAD

struct ingester {
    const struct ingest_options *options;
    struct remote *remote;
    struct decoder *decoder;
    struct sender *sender;
    struct kafka_producer *dead_letters;
    struct kafka_consumer *consumer;
    struct monitor *monitor;
    struct ingest_figures figures;
    const GPtrArray *batch;
    bool is_stalled; // By featd. Then also:
    struct patience patience;
    int64_t next_letter_log_ms;
    bool is_stopping;
};

static gboolean note_signal(void *is_stopping)
{
    *(bool *)is_stopping = true;
    return G_SOURCE_CONTINUE;
}

// What must go on between batches, and also while one waits. Returns false if it is time to stop.
static bool keep_house(struct ingester *ingester, bool is_waiting)
{
    struct kafka_consumer_figures figures = kafka_consumer_figures(ingester->consumer);
    ingester->figures.partition_count = figures.partition_count;
    ingester->figures.lag = figures.lag;
    monitor_set_ready(ingester->monitor, figures.is_member && !is_waiting);
    g_main_context_iteration(NULL, false);
    return !ingester->is_stopping;
}

// CANCELLED gives up the batch, and is no fault.
static bool goes_on_waiting(void *context, struct error *error)
{
    struct ingester *ingester = context;
    return kafka_consumer_idle(ingester->consumer, error) &&
           (keep_house(ingester, true) || error_set(error, STATUS_CANCELLED, "stopping"));
}

static bool retries(void *context, struct error *error)
{
    struct ingester *ingester = context;
    if (!remote_is_unavailable(error))
        return false;
    if (!ingester->is_stalled) {
        log_event("WARN", "waiting for featd",
                  (struct log_field[]){{"cause", .text = error->message}, {0}});
        ingester->patience = patience_start(INT64_MAX);
    }
    ingester->is_stalled = true;
    ingester->figures.retries++;
    return patience_pause(&ingester->patience, error) && goes_on_waiting(ingester, error);
}

static bool bury(struct ingester *ingester, const struct parcel_outcome *outcome,
                 struct error *error)
{
    struct dead_letter letter = {
        ingester->batch->pdata[outcome->origin.serial], ingester->options->table,
        message_enum_name(&featd__v1__write_response__verdict__descriptor, outcome->verdict),
        outcome->cause};
    bool is_whole;
    if (!dead_letters_send(ingester->dead_letters, &letter, &is_whole, error))
        return false;
    ingester->figures.dead_letters++;
    ingester->figures.omitted_letters += !is_whole;
    if (!is_whole || clock_monotonic_ms() >= ingester->next_letter_log_ms) {
        dead_letter_log(&letter, is_whole);
        ingester->next_letter_log_ms = clock_monotonic_ms() + SECOND_MS;
    }
    return true;
}

static bool settle(void *context, enum operation operation, const struct parcel_outcome *outcome,
                   struct error *error)
{
    struct ingester *ingester = context;
    ingester->figures.records[operation][outcome->verdict]++;
    return (outcome->verdict != INVALID && outcome->verdict != TOO_FAR_AHEAD) ||
           bury(ingester, outcome, error);
}

static bool refuse(struct ingester *ingester, enum operation operation, size_t serial,
                   struct error cause, struct error *error)
{
    struct parcel_outcome outcome = {{.serial = serial}, INVALID, slice_of_text(cause.message)};
    return settle(ingester, operation, &outcome, error);
}

static bool add_record(struct ingester *ingester, size_t serial, struct arena *arena,
                       struct error *error)
{
    const rd_kafka_message_t *record = ingester->batch->pdata[serial];
    if (record->payload != NULL) {
        const Featd__V1__Row *row = decoder_read_row(ingester->decoder, record, arena, error);
        return row != NULL ? sender_write(ingester->sender, row, serial, error)
                           : refuse(ingester, OPERATION_WRITE, serial, *error, error);
    }
    struct tombstone tombstone;
    if (ingester->options->skips_tombstones)
        ingester->figures.skipped_tombstones++;
    else if (decoder_read_tombstone(ingester->decoder, record, arena, &tombstone, error))
        sender_delete(ingester->sender, tombstone, serial);
    else
        return refuse(ingester, OPERATION_DELETE, serial, *error, error);
    return true;
}

static bool check_kind(const Featd__V1__Table *table, bool is_partial, struct error *error)
{
    if (table->kind == FEATD__V1__TABLE__KIND__BATCH)
        return error_invalid(error, "a BATCH table changes only by a whole load; use featctl load");
    return !is_partial || table->kind != FEATD__V1__TABLE__KIND__SEQUENCE ||
           error_invalid(error, "--partial is not for a SEQUENCE table, which takes whole events");
}

static bool fetch_table(struct ingester *ingester, struct error *error)
{
    struct arena arena = {0};
    const Featd__V1__Table *table =
        remote_get_table(ingester->remote, slice_of_text(ingester->options->table), &arena, error);
    bool ok = table != NULL && check_kind(table, ingester->options->is_partial, error) &&
              decoder_set_table(ingester->decoder, table, error);
    arena_free(&arena);
    return ok;
}

// The definition is newer than the records, so it has any field that was added for them.
static bool write_batch(struct ingester *ingester, struct error *error)
{
    while (!fetch_table(ingester, error)) {
        if (!retries(ingester, error))
            return false;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < ingester->batch->len; i++) {
        struct arena arena = {0};
        ok = add_record(ingester, i, &arena, error);
        arena_free(&arena);
    }
    ok = ok && sender_flush(ingester->sender, error);
    sender_clear(ingester->sender);
    if (ok && ingester->is_stalled)
        log_info("featd takes records again");
    ingester->is_stalled = false;
    return ok;
}

static bool take_batch(struct ingester *ingester, struct error *error)
{
    ingester->batch = kafka_consumer_take(ingester->consumer, error);
    if (ingester->batch == NULL || (ingester->batch->len > 0 && !write_batch(ingester, error)) ||
        !kafka_producer_flush(ingester->dead_letters, error))
        return false;
    kafka_consumer_finish(ingester->consumer);
    return true;
}

static bool consume(struct ingester *ingester, const rd_kafka_conf_t *conf, struct error *error)
{
    const struct ingest_options *options = ingester->options;
    ingester->consumer = kafka_consumer_join(conf, options->topic, options->group, error);
    if (ingester->consumer == NULL)
        return false;
    guint watches[] = {g_unix_signal_add(SIGINT, note_signal, &ingester->is_stopping),
                       g_unix_signal_add(SIGTERM, note_signal, &ingester->is_stopping)};
    bool ok = true;
    while (ok && keep_house(ingester, false))
        ok = take_batch(ingester, error) || error->status == STATUS_CANCELLED;
    for (size_t i = 0; i < G_N_ELEMENTS(watches); i++)
        g_source_remove(watches[i]); // So a second signal ends the process.
    log_info("stopping");
    kafka_consumer_leave(ingester->consumer);
    return ok;
}

static bool open_topics(struct ingester *ingester, const rd_kafka_conf_t *conf, struct error *error)
{
    struct kafka_admin *admin = kafka_admin_open(conf, ingester->remote->timeout_ms, error);
    if (admin == NULL)
        return false;
    struct kafka_topic source = {.name = ingester->options->topic};
    struct kafka_topic letters = {.name = ingester->options->dead_letter_topic};
    bool ok =
        kafka_admin_find(admin, &source, error) && dead_letters_provide(admin, &letters, error);
    kafka_admin_close(admin);
    struct kafka_waiter waiter = {goes_on_waiting, ingester};
    ingester->dead_letters = ok ? kafka_producer_open(conf, &letters, waiter, error) : NULL;
    return ingester->dead_letters != NULL;
}

bool ingester_run(const struct ingest_options *options, struct remote *remote,
                  const rd_kafka_conf_t *conf, struct error *error)
{
    struct ingester ingester = {.options = options,
                                .remote = remote,
                                .decoder = decoder_create(&options->decoding),
                                .figures = {.table = options->table, .topic = options->topic}};
    ingester.sender = sender_create((struct sender_options){
        remote, slice_of_text(options->table), options->is_partial, retries, settle, &ingester});
    ingester.monitor = monitor_start(options->http_address, "ingest", ingest_figures_report,
                                     &ingester.figures, error);
    bool ok = ingester.monitor != NULL && fetch_table(&ingester, error) &&
              open_topics(&ingester, conf, error) && consume(&ingester, conf, error);
    g_clear_pointer(&ingester.dead_letters, kafka_producer_close);
    g_clear_pointer(&ingester.monitor, monitor_stop);
    sender_destroy(ingester.sender);
    decoder_destroy(ingester.decoder);
    return ok;
}
