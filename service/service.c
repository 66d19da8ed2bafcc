#include "service/service.h"

#include <glib.h>
#include <stdatomic.h>

#include "common/base/clock.h"
#include "common/base/executor.h"
#include "common/base/machine.h"
#include "common/base/scheduling.h"
#include "service/batch_get_request.h"
#include "service/load_reaper.h"
#include "service/methods.h"
#include "service/page_stream.h"
#include "service/shedding.h"

enum {
    // Unpacking a larger request would keep a poller from its other calls for too long.
    MAX_INLINE_REQUEST_BYTES = 256 << 10,
    MAX_WAITING_CALLS = 1024,
    MAX_OVERFLOWING_CALLS = 4096,
    OVERFLOW_NICENESS = 5, // The pollers must keep up, or all the work is for calls that have gone.
    CATALOG_PATIENCE_MS = 10000,
};

enum lane {
    LANE_WORKERS,
    LANE_OVERFLOW, // What the pollers have no time for.
    LANE_CHANGES,  // One thread, so that changes to the catalog come one at a time.
    LANE_LOADS,    // Apart, so that online calls never queue behind a load's.
    LANE_SURVEYS,  // These wait for the nodes.
    LANE_COUNT,
    LANE_POLLER = LANE_COUNT,
};

struct method {
    const char *path;
    const ProtobufCMessageDescriptor *request_type;
    void (*handle)(struct request *request);
    enum lane lane;
    bool is_stream;
};

#define TAKES(name) &featd__v1__##name##_request__descriptor

static const struct method methods[] = {
    {IN_FEATURES "Write", TAKES(write), method_write, .lane = LANE_POLLER},
    {IN_FEATURES "Delete", TAKES(delete), method_delete, .lane = LANE_POLLER},
    {IN_FEATURES "BatchGet", TAKES(batch_get), method_batch_get, .lane = LANE_POLLER},
    {IN_FEATURES "QuerySequence", TAKES(query_sequence), method_query_sequence,
     .lane = LANE_POLLER},
    {IN_FEATURES "QueryIndex", TAKES(query_index), method_query_index, .lane = LANE_POLLER},
    {IN_FEATURES "Scan", TAKES(scan), method_scan, .lane = LANE_POLLER, .is_stream = true},
    {IN_FEATURES "Explain", TAKES(explain), method_explain, .lane = LANE_POLLER},
    {IN_FEATURES "Watch", TAKES(watch), method_watch, .lane = LANE_POLLER, .is_stream = true},
    {IN_CATALOG "CreateTable", TAKES(create_table), method_create_table, .lane = LANE_CHANGES},
    {IN_CATALOG "AlterTable", TAKES(alter_table), method_alter_table, .lane = LANE_CHANGES},
    {IN_CATALOG "DropTable", TAKES(drop_table), method_drop_table, .lane = LANE_CHANGES},
    {IN_CATALOG "GetTable", TAKES(get_table), method_get_table, .lane = LANE_WORKERS},
    {IN_CATALOG "ListTables", TAKES(list_tables), method_list_tables, .lane = LANE_WORKERS},
    {IN_CATALOG "GetTableStatus", TAKES(get_table), method_get_table_status, .lane = LANE_SURVEYS},
    {IN_LOADS "BeginLoad", TAKES(begin_load), method_begin_load, .lane = LANE_CHANGES},
    {IN_LOADS "LoadRows", TAKES(load_rows), method_load_rows, .lane = LANE_LOADS},
    {IN_LOADS "PublishLoad", TAKES(publish_load), method_publish_load, .lane = LANE_CHANGES},
    {IN_LOADS "AbortLoad", TAKES(abort_load), method_abort_load, .lane = LANE_CHANGES},
    {IN_LOADS "Rollback", TAKES(rollback), method_rollback, .lane = LANE_CHANGES},
    {IN_LOADS "RestoreRows", TAKES(restore_rows), method_restore_rows, .lane = LANE_LOADS},
};

struct route {
    struct service *service;
    const struct method *method;
    const struct method_rule *rule;
    const ProtobufCFieldDescriptor *table_field; // NULL if its request names no table.
};

struct service {
    struct coordinator *coordinator;
    struct router *router;
    struct reception *reception;
    struct rpc_budget *budget; // A stream's last page may outlast the server.
    atomic_bool has_catalog;
    struct executor *lanes[LANE_COUNT];
    struct rpc_roster open_streams;
    struct load_reaper *reaper;
    struct route routes[G_N_ELEMENTS(methods)];
};

static void *unpack(const struct arrival *arrival, struct error *error)
{
    const ProtobufCMessageDescriptor *type = arrival->route->method->request_type;
    if (type == TAKES(batch_get))
        return batch_get_request_unpack(arrival->request, arrival->arena, error);
    return message_unpack_request(type, arrival->request, arrival->arena, error);
}

// A request names its table in the field `table` or `name`, or else holds its definition there.
static const ProtobufCFieldDescriptor *find_table_field(const ProtobufCMessageDescriptor *type)
{
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field_by_name(type, "table");
    return field != NULL ? field : protobuf_c_message_descriptor_get_field_by_name(type, "name");
}

static struct slice table_name_of(const void *message, const ProtobufCFieldDescriptor *field)
{
    if (field == NULL)
        return (struct slice){0};
    const void *member = (const char *)message + field->offset;
    if (field->type == PROTOBUF_C_TYPE_BYTES)
        return slice_of_binary(*(const ProtobufCBinaryData *)member);
    g_assert(field->descriptor == &featd__v1__table__descriptor);
    const Featd__V1__Table *definition = *(const Featd__V1__Table *const *)member;
    return definition != NULL ? slice_of_binary(definition->name) : (struct slice){0};
}

static void turn_away(struct arrival *arrival, const struct error *error)
{
    visit_end(&arrival->visit, error->status, NULL, NULL);
    arrival->fail(arrival, error);
}

static void start_request(struct arrival *arrival)
{
    const struct service *service = arrival->route->service;
    const struct method *method = arrival->route->method;
    struct request *request = arena_new(arrival->arena, struct request, 1);
    request->arrival = arrival;
    request->arena = request->call.arena = arrival->arena;
    request->call.deadline_ms = arrival->deadline_ms;
    request->coordinator = service->coordinator;
    request->router = service->router;
    request->message = unpack(arrival, &request->call.error);
    // The clock is read first, so that no TTL is applied to a time after it was replaced.
    request->call.now_ms = clock_now_ms();
    request->catalog = catalog_holder_get(service->coordinator->catalogs);
    if (request->message != NULL &&
        visit_authorise(&arrival->visit,
                        table_name_of(request->message, arrival->route->table_field),
                        &request->call.error))
        method->handle(request);
    else
        request_fail(request);
}

static void leave_lane(void *argument)
{
    struct arrival *arrival = argument;
    if (clock_monotonic_ms() <= arrival->deadline_ms)
        start_request(arrival);
    else
        turn_away(arrival, &(struct error){STATUS_DEADLINE_EXCEEDED, "the call ran out of time"});
}

static enum lane choose_lane(const struct arrival *arrival)
{
    const struct route *route = arrival->route;
    if (route->method->lane != LANE_POLLER)
        return route->method->lane;
    if (arrival->request.size > MAX_INLINE_REQUEST_BYTES)
        return LANE_WORKERS;
    return executor_has_waiting(route->service->lanes[LANE_OVERFLOW]) ||
                   shedding_must_hand_on(arrival)
               ? LANE_OVERFLOW
               : LANE_POLLER;
}

static void enter_lane(struct arrival *arrival)
{
    enum lane lane = choose_lane(arrival);
    if (lane == LANE_POLLER)
        leave_lane(arrival);
    else if (!executor_submit_by(arrival->route->service->lanes[lane], arrival->deadline_ms,
                                 leave_lane, arrival))
        turn_away(arrival, &(struct error){STATUS_RESOURCE_EXHAUSTED,
                                           "the service's queue is full; try again later"});
}

static void arrive(struct arrival *arrival)
{
    int64_t give_up_ms = clock_monotonic_ms() + CATALOG_PATIENCE_MS;
    arrival->give_up_ms = MIN(give_up_ms, arrival->deadline_ms);
    arrival->start = enter_lane;
    arrival->budget = arrival->route->service->budget;
    bool was_admitted = arrival->is_admitted;
    arrival->is_admitted = true;
    struct error refusal;
    if (!visit_begin(&arrival->visit, &refusal) ||
        (!was_admitted && !shedding_admit(arrival, &refusal)))
        turn_away(arrival, &refusal);
    else if (arrival->route->service->has_catalog)
        enter_lane(arrival);
    else
        turn_away(arrival,
                  &(struct error){STATUS_UNAVAILABLE, "this service has not reached etcd yet"});
}

struct unary_arrival {
    struct arrival base;
    struct rpc_call *rpc;
};

static void reply_to_call(struct arrival *arrival, struct buffer *reply)
{
    rpc_call_reply(((struct unary_arrival *)arrival)->rpc, reply);
}

static void fail_call(struct arrival *arrival, const struct error *error)
{
    rpc_call_fail(((struct unary_arrival *)arrival)->rpc, error);
}

static void take_call(struct rpc_call *rpc, void *context)
{
    const struct route *route = context;
    struct unary_arrival *arrival = arena_alloc(rpc_call_arena(rpc), sizeof *arrival);
    *arrival = (struct unary_arrival){
        .base = {route, rpc_call_request(rpc), rpc_call_arena(rpc), rpc_call_deadline_ms(rpc),
                 .visit =
                     visit_of(route->service->reception, route->rule, rpc_call_headers(rpc), rpc),
                 .reply = reply_to_call, .fail = fail_call},
        .rpc = rpc,
    };
    arrive(&arrival->base);
}

static void take_stream(struct rpc_stream *stream, void *context)
{
    const struct route *route = context;
    struct visit visit =
        visit_of(route->service->reception, route->rule, rpc_stream_headers(stream), NULL);
    page_stream_begin(stream, route, visit, arrive, &route->service->open_streams);
}

void service_open(struct service *service)
{
    service->has_catalog = true;
}

struct service *service_create(struct rpc_server *server, struct coordinator *coordinator,
                               struct router *router, struct reception *reception)
{
    size_t cores = machine_find().core_count;
    struct service *service = g_new(struct service, 1);
    *service = (struct service){.coordinator = coordinator,
                                .router = router,
                                .reception = reception,
                                .budget = rpc_budget_retain(rpc_server_budget(server))};
    struct executor **lanes = service->lanes;
    lanes[LANE_OVERFLOW] =
        executor_create_nice("featd-overflow", cores, MAX_OVERFLOWING_CALLS, OVERFLOW_NICENESS);
    scheduling_lengthen_slice();
    lanes[LANE_WORKERS] = executor_create("featd-work", cores, MAX_WAITING_CALLS);
    lanes[LANE_CHANGES] = executor_create("featd-catalog", 1, MAX_WAITING_CALLS);
    lanes[LANE_LOADS] = executor_create("featd-load", MAX(cores / 4, 1), MAX_WAITING_CALLS);
    lanes[LANE_SURVEYS] = executor_create("featd-survey", 2, MAX_WAITING_CALLS);
    scheduling_reset_slice();
    rpc_roster_init(&service->open_streams);
    service->reaper = load_reaper_start(coordinator, router, lanes[LANE_CHANGES]);
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        service->routes[i] = (struct route){service, &methods[i], method_rule_find(methods[i].path),
                                            find_table_field(methods[i].request_type)};
        if (methods[i].is_stream)
            rpc_server_add_stream(server, methods[i].path, take_stream, &service->routes[i]);
        else
            rpc_server_add(server, methods[i].path, take_call, &service->routes[i]);
    }
    return service;
}

void service_destroy(struct service *service)
{
    load_reaper_stop(service->reaper);
    rpc_roster_stop(&service->open_streams);
    rpc_roster_wait(&service->open_streams, INT64_MAX);
    rpc_roster_clear(&service->open_streams);
    for (size_t i = 0; i < LANE_COUNT; i++)
        executor_destroy(service->lanes[i]);
    rpc_budget_release(service->budget);
    g_free(service);
}

void service_add_metrics(struct service *service, struct metrics *metrics)
{
    static const char *const names[LANE_COUNT] = {[LANE_WORKERS] = "large_requests",
                                                  [LANE_OVERFLOW] = "overflow",
                                                  [LANE_CHANGES] = "catalog_changes",
                                                  [LANE_LOADS] = "loads",
                                                  [LANE_SURVEYS] = "surveys"};
    for (size_t i = 0; i < LANE_COUNT; i++)
        metrics_add_queue(metrics, names[i], executor_figures(service->lanes[i]));
}
