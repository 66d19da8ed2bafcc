#include "common/base/thread.h"
#include "tests/unit/capture.h"
#include "tests/unit/rpc/loopback.h"
#include "tests/unit/suite.h"

// Also checks that nothing is written to standard error.
static struct error failure_to_create(const char *address)
{
    struct capture capture = capture_start();
    struct error error;
    struct rpc_server_options options = {address, .pollers = rpc_server_start_pollers(1)};
    struct rpc_server *server = rpc_server_create(&options, &error);
    rpc_pollers_stop(options.pollers);
    g_autofree char *written = capture_finish(capture);
    ck_assert_str_eq(written, "");
    ck_assert_msg(server == NULL, "listened on %s", address);
    return error;
}

START_TEST(port_in_use_is_named)
{
    struct loopback *loopback = loopback_start();
    assert_error(failure_to_create(loopback->address), STATUS_UNAVAILABLE, loopback->address);
    g_autofree char *by_name = g_strdup_printf("localhost:%d", rpc_server_port(loopback->server));
    assert_error(failure_to_create(by_name), STATUS_UNAVAILABLE, "Address already in use");
    loopback_destroy(loopback);
}

START_TEST(malformed_address_is_refused)
{
    const char *addresses[] = {"",
                               "7460",
                               "127.0.0.1",
                               "127.0.0.1:",
                               ":7460",
                               "127.0.0.1:http",
                               "127.0.0.1:65536",
                               "127.0.0.1:-1",
                               "::1:7460",
                               "a b:7460",
                               "127.0.0.1:0\n",
                               "\xff:7460",
                               "http://127.0.0.1:7460"};
    for (size_t i = 0; i < G_N_ELEMENTS(addresses); i++)
        assert_error(failure_to_create(addresses[i]), STATUS_INVALID_ARGUMENT, "is not HOST:PORT");
}

START_TEST(server_that_never_started_frees_its_port)
{
    struct loopback *first = loopback_create((struct rpc_server_options){0});
    loopback_stop_server(first, ENDLESS_GRACE_MS);
    struct loopback *second =
        loopback_create((struct rpc_server_options){.address = first->address});
    rpc_server_start(second->server);
    assert_ok(loopback_call(second, ECHO, slice_of_text("here")));
    loopback_destroy(second);
    loopback_destroy(first);
}

START_TEST(idle_client_does_not_hold_up_a_shutdown)
{
    struct loopback *loopback = loopback_start();
    assert_ok(loopback_call(loopback, ECHO, slice_of_text("connect")));
    loopback_stop_server(loopback, ENDLESS_GRACE_MS);
    assert_error(loopback_call(loopback, ECHO, slice_of_text("gone")), STATUS_UNAVAILABLE, "");
    loopback_destroy(loopback);
}

static void *stop_gracefully(void *loopback)
{
    loopback_stop_server(loopback, ENDLESS_GRACE_MS);
    return NULL;
}

static void *stop_at_once(void *loopback)
{
    loopback_stop_server(loopback, 0);
    return NULL;
}

// gRPC may cancel a call that races with the shutdown, or hold it until the server has gone.
static void await_refusal(struct loopback *loopback)
{
    struct buffer reply = {0};
    struct error error;
    while (rpc_channel_call(loopback->channel, ECHO, slice_of_text("open?"), 500, &reply, &error) ||
           error.status != STATUS_UNAVAILABLE)
        continue;
    buffer_free(&reply);
}

START_TEST(shutdown_lets_a_call_in_flight_finish)
{
    struct loopback *loopback = loopback_start();
    struct buffer request = pattern(MAX_REQUEST_BYTES);
    struct pending *pending = pending_start(loopback->channel, PARK, buffer_slice(&request));
    struct rpc_call *call = g_async_queue_pop(loopback->parked);
    pthread_t stopper = thread_start("stopper", stop_gracefully, loopback);
    await_refusal(loopback);
    echo(call, NULL);
    assert_ok(pending_wait(pending));
    pthread_join(stopper, NULL);
    buffer_free(&request);
    loopback_destroy(loopback);
}

START_TEST(call_past_the_grace_is_cancelled_and_its_handler_is_awaited)
{
    struct loopback *loopback = loopback_start();
    struct pending *pending = pending_start(loopback->channel, PARK, slice_of_text("slow"));
    struct rpc_call *call = g_async_queue_pop(loopback->parked);
    pthread_t stopper = thread_start("stopper", stop_at_once, loopback);
    assert_error(pending_wait(pending), STATUS_UNAVAILABLE, "");
    ck_assert_int_ne(pthread_tryjoin_np(stopper, NULL), 0);
    ck_assert(slice_equal(rpc_call_request(call), slice_of_text("slow")));
    echo(call, NULL);
    pthread_join(stopper, NULL);
    loopback_destroy(loopback);
}

START_TEST(shutdown_amid_calls_ends_each_of_them)
{
    for (int round = 0; round < 10; round++) {
        struct loopback *loopback = loopback_start();
        struct pending *pending[500];
        for (size_t i = 0; i < G_N_ELEMENTS(pending); i++)
            pending[i] = pending_start(loopback->channel, ECHO, slice_of(&i, sizeof i));
        assert_ok(pending_wait(pending[0]));
        loopback_stop_server(loopback, round % 2 == 0 ? 0 : ENDLESS_GRACE_MS);
        for (size_t i = 1; i < G_N_ELEMENTS(pending); i++) {
            enum status status = pending_wait(pending[i]).status;
            ck_assert_msg(status == STATUS_OK || status == STATUS_UNAVAILABLE ||
                              status == STATUS_CANCELLED,
                          "%s", status_name(status));
        }
        loopback_destroy(loopback);
    }
}

static bool is_not_echo(const char *path)
{
    return strcmp(path, ECHO) != 0;
}

START_TEST(method_that_no_rule_lists_is_refused)
{
    struct loopback *loopback =
        loopback_create((struct rpc_server_options){.is_listed = is_not_echo});
    rpc_server_add(loopback->server, "/test.Unary/Listed", echo, NULL);
    rpc_server_start(loopback->server);
    assert_error(loopback_call(loopback, ECHO, slice_of_text("x")), STATUS_PERMISSION_DENIED,
                 "no access rule");
    assert_ok(loopback_call(loopback, "/test.Unary/Listed", slice_of_text("x")));
    loopback_destroy(loopback);
}
END_TEST

TEST_SUITE("server", port_in_use_is_named, malformed_address_is_refused,
           server_that_never_started_frees_its_port, idle_client_does_not_hold_up_a_shutdown,
           shutdown_lets_a_call_in_flight_finish,
           call_past_the_grace_is_cancelled_and_its_handler_is_awaited,
           shutdown_amid_calls_ends_each_of_them, method_that_no_rule_lists_is_refused)
