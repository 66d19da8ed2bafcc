#include "tools/featctl/follower.h"

#include <glib.h>

#include "tools/featctl/patience.h"
#include "tools/featctl/remote_stream.h"

struct pursuit {
    const struct follower *follower;
    struct buffer cursor;
    int64_t complete_ms;
    struct patience patience; // Starts anew with each response that is progress.
    bool is_done;
    bool has_failed; // A callback has.
};

bool follower_is_progress(const Featd__V1__WatchResponse *response, int64_t complete_ms)
{
    return response->n_changes > 0 || response->snapshot_ends ||
           response->complete_ms > complete_ms;
}

static bool take_response(const void *message, void *context, struct error *error)
{
    const Featd__V1__WatchResponse *response = message;
    struct pursuit *pursuit = context;
    const struct follower *follower = pursuit->follower;
    pursuit->has_failed = !follower->take(response, follower->context, &pursuit->is_done, error);
    pursuit->cursor.size = 0;
    buffer_add(&pursuit->cursor, slice_of_binary(response->cursor));
    if (follower_is_progress(response, pursuit->complete_ms))
        pursuit->patience = patience_start(follower->retry_ms);
    pursuit->complete_ms = MAX(pursuit->complete_ms, response->complete_ms);
    return !pursuit->has_failed && !pursuit->is_done;
}

static void read_stream(struct pursuit *pursuit, struct error *error)
{
    const struct follower *follower = pursuit->follower;
    Featd__V1__WatchRequest request = follower->request;
    request.cursor = binary_of_slice(buffer_slice(&pursuit->cursor));
    if (remote_stream(follower->remote, "Watch", &request.base, take_response, pursuit, error))
        error_format(error, STATUS_UNAVAILABLE, "the server ended the stream");
}

static bool await_retry(struct pursuit *pursuit, struct error *error)
{
    const struct follower *follower = pursuit->follower;
    struct error cause = *error;
    if (follower->pause != NULL && !follower->pause(&cause, follower->context, error))
        return false;
    *error = cause;
    return patience_pause(&pursuit->patience, error);
}

bool follower_run(const struct follower *follower, struct error *error)
{
    struct pursuit pursuit = {.follower = follower, .patience = patience_start(follower->retry_ms)};
    buffer_add(&pursuit.cursor, slice_of_binary(follower->request.cursor));
    do {
        read_stream(&pursuit, error);
    } while (!pursuit.is_done && !pursuit.has_failed && await_retry(&pursuit, error));
    buffer_free(&pursuit.cursor);
    return pursuit.is_done && !pursuit.has_failed;
}
