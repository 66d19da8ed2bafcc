#include "tools/featbench/tail/endless_load.h"

#include <glib.h>

#include "common/base/thread.h"
#include "common/rpc/message.h"
#include "tools/featbench/featd_catalog.h"
#include "tools/featbench/load/loader.h"
#include "tools/featbench/rows/columns.h"

#define TABLE "bench.nightly"

enum {
    ROWS_PER_CALL = 10000, // This and the next are as in the load scenario's bulk.
    CALLS_IN_FLIGHT = 4,
    MOST_CALLS = 100, // That are kept in memory.
};

struct endless_load {
    struct featd_link *link;
    struct buffer calls[MOST_CALLS];
    size_t call_count;
    size_t rows_per_call;
    pthread_t sender;
    size_t answered_count; // Until the stop.
    _Atomic bool is_stopped;
};

// Returns the load's id.
static uint64_t create_and_begin(struct featd_link *link)
{
    struct arena arena = {0};
    Featd__V1__Table *table = table_of_rows(FEATD__V1__TABLE__KIND__BATCH, &arena);
    table->name = binary_of_text(TABLE);
    featd_create_table(link, table);
    Featd__V1__BeginLoadRequest request = FEATD__V1__BEGIN_LOAD_REQUEST__INIT;
    request.table = table->name;
    featd_send(link, "/featd.v1.Loads/BeginLoad", &request.base);
    const Featd__V1__Version *version =
        featd_receive_message(link, &featd__v1__version__descriptor, &arena);
    uint64_t load_id = version->load_id;
    arena_free(&arena);
    return load_id;
}

// Two messages end to end are read as one.
static void encode_calls(struct endless_load *load, uint64_t load_id)
{
    Featd__V1__LoadRowsRequest target = FEATD__V1__LOAD_ROWS_REQUEST__INIT;
    target.table = binary_of_text(TABLE);
    target.load_id = load_id;
    for (size_t i = 0; i < load->call_count; i++) {
        featd_batch_loader.encode((uint32_t)(i * load->rows_per_call), load->rows_per_call,
                                  &load->calls[i]);
        message_pack(&target.base, &load->calls[i]);
    }
}

static void send_call(struct endless_load *load, size_t number)
{
    struct buffer copy = {0};
    buffer_add(&copy, buffer_slice(&load->calls[number % load->call_count]));
    featd_send_packed(load->link, "/featd.v1.Loads/LoadRows", &copy);
}

static void *send_calls(void *argument)
{
    struct endless_load *load = argument;
    size_t sent = 0;
    while (sent < CALLS_IN_FLIGHT)
        send_call(load, sent++);
    for (size_t answered = 0; answered < sent; answered++) {
        featd_receive_verdicts(load->link);
        if (!load->is_stopped) {
            load->answered_count++;
            send_call(load, sent++);
        }
    }
    return NULL;
}

struct endless_load *endless_load_start(const struct server *server, size_t row_count)
{
    struct endless_load *load = g_new0(struct endless_load, 1);
    load->link = featd_connect(server);
    load->rows_per_call = MIN(ROWS_PER_CALL, row_count);
    load->call_count = MIN(MOST_CALLS, row_count / load->rows_per_call);
    encode_calls(load, create_and_begin(load->link));
    load->sender = thread_start("load", send_calls, load);
    return load;
}

size_t endless_load_stop(struct endless_load *load)
{
    load->is_stopped = true;
    pthread_join(load->sender, NULL);
    size_t row_count = load->answered_count * load->rows_per_call;
    featd_drop_table(load->link, slice_of_text(TABLE));
    featd_disconnect(load->link);
    for (size_t i = 0; i < load->call_count; i++)
        buffer_free(&load->calls[i]);
    g_free(load);
    return row_count;
}
