#include "common/base/clock.h"
#include "tools/featctl/follower.h"
#include "tools/featctl/invocation.h"
#include "tools/featctl/output/change.h"
#include "tools/featctl/output/render.h"
#include "tools/featctl/output/terminal.h"

// Writes to other tables move the log on too, so even an idle table's cursor grows old.
#define IDLE_CURSOR_MS (10 * SECOND_MS)

struct watch {
    gboolean changes_only;
    int64_t goal_ms; // It ends once it is complete up to this time.
    struct change_origin origin;
    int64_t cursor_due_ms;
    GString *line;
};

static void print_object(GString *line)
{
    terminal_print_line(g_string_append_c(line, '}'));
}

static void print_marker(struct watch *watch, const char *event)
{
    change_start_event(watch->line, event);
    change_add_subject(watch->line, &watch->origin);
    print_object(watch->line);
}

static void print_changes(struct watch *watch, const Featd__V1__WatchResponse *response)
{
    for (size_t i = 0; i < response->n_changes; i++) {
        change_add_details(g_string_assign(watch->line, "{"), response->changes[i], &watch->origin);
        change_add_fields(watch->line, response->changes[i], render_json);
        print_object(watch->line);
    }
}

static void print_cursor(struct watch *watch, const Featd__V1__WatchResponse *response)
{
    change_start_event(watch->line, "cursor");
    render_json_number(watch->line, "complete_ms", response->complete_ms);
    render_json_member(watch->line, "cursor", slice_of_binary(response->cursor));
    print_object(watch->line);
    watch->cursor_due_ms = clock_monotonic_ms() + IDLE_CURSOR_MS;
}

static void print_all(struct watch *watch, const Featd__V1__WatchResponse *response,
                      bool is_altered, bool is_last)
{
    if (is_altered) {
        change_start_definition(watch->line, response->definition);
        print_object(watch->line);
    }
    if (response->snapshot_begins)
        print_marker(watch, "snapshot_begins");
    print_changes(watch, response);
    if (response->snapshot_ends)
        print_marker(watch, "snapshot_ends");
    if (is_altered || response->snapshot_begins || response->n_changes > 0 ||
        response->snapshot_ends || is_last || clock_monotonic_ms() >= watch->cursor_due_ms)
        print_cursor(watch, response);
}

static bool print_response(const Featd__V1__WatchResponse *response, void *context, bool *is_done,
                           struct error *error)
{
    struct watch *watch = context;
    bool is_altered = change_origin_update(&watch->origin, response);
    *is_done = response->complete_ms > watch->goal_ms;
    if (watch->changes_only)
        print_changes(watch, response);
    else
        print_all(watch, response, is_altered, *is_done);
    return terminal_flush(error);
}

static bool run_watch(struct invocation *invocation, struct error *error)
{
    struct watch watch = {0};
    struct follower follower = {.remote = &invocation->remote,
                                .request = FEATD__V1__WATCH_REQUEST__INIT,
                                .retry_ms = MINUTE_MS,
                                .take = print_response,
                                .context = &watch};
    char *cursor = NULL, *retry_for = NULL;
    gboolean until_now = false;
    const GOptionEntry flags[] = {
        flag_switch("snapshot", &follower.request.snapshot, "Begin with all that the table holds"),
        flag_text("cursor", "CURSOR", &cursor, "Go on after the line that had this cursor"),
        flag_switch("until-now", &until_now, "Exit once all changes up to the start are printed"),
        flag_switch("changes-only", &watch.changes_only, "Leave out cursors and other events"),
        invocation_retry_flag(&retry_for),
        {0},
    };
    if (!invocation_parse(invocation, flags, error) ||
        !invocation_read_retry(invocation, retry_for, &follower.retry_ms, error))
        return false;
    // To the API that means "from now", so an unset variable would skip changes in silence.
    if (cursor != NULL && *cursor == '\0' && !follower.request.snapshot)
        return error_invalid(error, "--cursor is empty") || invocation_misused(invocation);
    follower.request.table = binary_of_slice(invocation_argument(invocation, 0));
    follower.request.cursor = binary_of_text(cursor != NULL ? cursor : "");
    watch.goal_ms = until_now ? clock_now_ms() : INT64_MAX;
    g_autoptr(GString) line = watch.line = g_string_new(NULL);
    return follower_run(&follower, error);
}

const struct command WATCH_COMMAND = {
    .name = "watch",
    .arguments = "TABLE",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "Print a table's changes as they happen",
    .details = "Each line of JSON is a change, or an event such as a cursor to go on from. After\n"
               "an outage it goes on by itself, with no change lost or repeated.",
    .example = "watch shop.users --snapshot",
    .is_offline = true,
    .run = run_watch,
};
