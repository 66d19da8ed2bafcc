#include <glib.h>
#include <inttypes.h>

#include "common/base/clock.h"
#include "common/base/executor.h"
#include "service/admin/admin_call.h"

enum {
    MAX_WAITING_CALLS = 64,
    AWAIT_PAUSE_US = 100000,
    AWAIT_TRIES = 50,
};

struct method {
    const char *path;
    const ProtobufCMessageDescriptor *request_type;
    void *(*handle)(struct admin_call *call);
};

static const struct method methods[] = {
    {IN_CLUSTER "GetClusterStatus", &featd__v1__get_cluster_status_request__descriptor,
     admin_status},
    {IN_CLUSTER "Drain", &featd__v1__drain_request__descriptor, admin_drain},
    {IN_CLUSTER "ForceElection", &featd__v1__force_election_request__descriptor,
     admin_force_election},
};

struct route {
    struct admin *admin;
    const struct method *method;
    const struct method_rule *rule;
};

struct admin {
    struct admin_call blank;
    struct reception *reception;
    struct executor *worker;
    struct route routes[G_N_ELEMENTS(methods)];
};

struct arrival {
    const struct route *route;
    struct rpc_call *rpc;
    struct visit visit;
};

ProtobufCBinaryData admin_id_text(uint64_t id, struct arena *arena)
{
    char text[17];
    g_snprintf(text, sizeof text, "%016" PRIx64, id);
    return binary_of_slice(arena_copy(arena, slice_of_text(text)));
}

bool admin_await_map(struct admin_call *call, unsigned tries)
{
    if (tries >= AWAIT_TRIES)
        return error_set(&call->error, STATUS_UNAVAILABLE,
                         "etcd has not confirmed the change, which may still happen");
    g_usleep(AWAIT_PAUSE_US);
    cluster_map_release(call->map);
    call->map = router_map(call->router);
    return true;
}

static void *run_method(const struct arrival *arrival, struct admin_call *call)
{
    const struct method *method = arrival->route->method;
    if (clock_monotonic_ms() > rpc_call_deadline_ms(arrival->rpc))
        error_format(&call->error, STATUS_DEADLINE_EXCEEDED, "the call waited too long");
    else if (call->map == NULL)
        error_format(&call->error, STATUS_UNAVAILABLE, "this service has not reached etcd yet");
    else
        call->message = message_unpack_request(method->request_type, rpc_call_request(arrival->rpc),
                                               call->arena, &call->error);
    return call->message != NULL ? method->handle(call) : NULL;
}

static void answer(void *argument)
{
    struct arrival *arrival = argument;
    struct admin_call call = arrival->route->admin->blank;
    call.arena = rpc_call_arena(arrival->rpc);
    call.map = router_map(call.router);
    const ProtobufCMessage *reply = run_method(arrival, &call);
    arrival->visit.node_name = call.node_name;
    visit_end(&arrival->visit, reply != NULL ? STATUS_OK : call.error.status, NULL, NULL);
    if (reply != NULL)
        rpc_call_reply_message(arrival->rpc, reply);
    else
        rpc_call_fail(arrival->rpc, &call.error);
    g_clear_pointer(&call.map, cluster_map_release);
}

static void take_call(struct rpc_call *rpc, void *context)
{
    const struct route *route = context;
    struct arrival *arrival = arena_new(rpc_call_arena(rpc), struct arrival, 1);
    *arrival = (struct arrival){
        route, rpc, visit_of(route->admin->reception, route->rule, rpc_call_headers(rpc), rpc)};
    struct error error;
    if (visit_begin(&arrival->visit, &error) &&
        visit_authorise(&arrival->visit, (struct slice){0}, &error) &&
        (executor_submit(route->admin->worker, answer, arrival) ||
         error_set(&error, STATUS_RESOURCE_EXHAUSTED,
                   "too many Cluster calls are waiting; try again later")))
        return;
    visit_end(&arrival->visit, error.status, NULL, NULL);
    rpc_call_fail(rpc, &error);
}

Featd__V1__ClusterStatus *admin_describe(const struct admin *admin, struct arena *arena)
{
    struct admin_call call = admin->blank;
    call.arena = arena;
    call.map = router_map(call.router);
    Featd__V1__ClusterStatus *status = call.map != NULL ? admin_status(&call) : NULL;
    g_clear_pointer(&call.map, cluster_map_release);
    return status;
}

struct admin *admin_create(struct rpc_server *server, struct cluster *cluster,
                           struct driver *driver, struct router *router,
                           struct reception *reception)
{
    struct admin *admin = g_new(struct admin, 1);
    *admin = (struct admin){
        .blank = {.cluster = cluster, .driver = driver, .router = router},
        .reception = reception,
        .worker = executor_create("featd-admin", 1, MAX_WAITING_CALLS),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        admin->routes[i] = (struct route){admin, &methods[i], method_rule_find(methods[i].path)};
        rpc_server_add(server, methods[i].path, take_call, &admin->routes[i]);
    }
    return admin;
}

void admin_destroy(struct admin *admin)
{
    executor_destroy(admin->worker);
    g_free(admin);
}
