#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/cluster/cluster_map.h"
#include "tools/featctl/invocation.h"
#include "tools/featctl/output/flat_row.h"
#include "tools/featctl/output/terminal.h"
#include "tools/featctl/patience.h"
#include "tools/featctl/remote_stream.h"

struct scan_flags {
    char *part, *active_since, *resume, *retry_for;
    char **fields;
};

struct scan {
    Featd__V1__ScanRequest request;
    const struct outline *outline;
    struct selection selection;
    int64_t retry_ms;
    struct patience patience; // Starts anew with each response.
    struct buffer token;      // Goes on after the last row printed.
};

static bool print_response(const void *message, void *context, struct error *error)
{
    const Featd__V1__ScanResponse *response = message;
    struct scan *scan = context;
    for (size_t i = 0; i < response->n_rows; i++)
        flat_row_print(response->rows[i], i < response->n_details ? response->details[i] : NULL,
                       scan->outline, &scan->selection);
    if (!terminal_flush(error))
        return false;
    // A resumed scan's first response may be only the definition, and is no progress.
    if (!slice_equal(buffer_slice(&scan->token), slice_of_binary(response->resume_token)))
        scan->patience = patience_start(scan->retry_ms);
    scan->token.size = 0;
    buffer_add(&scan->token, slice_of_binary(response->resume_token));
    return true;
}

static bool print_all(struct scan *scan, struct remote *remote, struct error *error)
{
    scan->patience = patience_start(scan->retry_ms);
    bool ok;
    do {
        scan->request.resume_token = binary_of_slice(buffer_slice(&scan->token));
        ok = remote_stream(remote, "Scan", &scan->request.base, print_response, scan, error);
    } while (!ok && patience_pause(&scan->patience, error));
    if (!ok && remote_is_unavailable(error) && scan->token.size > 0)
        terminal_note("the output is not whole: for the rest, pass --resume %.*s",
                      (int)scan->token.size, (const char *)scan->token.data);
    return ok;
}

static bool read_part(struct invocation *invocation, const char *text,
                      Featd__V1__ScanRequest *request, struct error *error)
{
    if (text == NULL)
        return true;
    g_auto(GStrv) halves = g_strsplit(text, "/", 2);
    guint64 part, count;
    if (g_strv_length(halves) != 2 ||
        !g_ascii_string_to_unsigned(halves[1], 10, 1, DEFAULT_SLOT_COUNT, &count, NULL) ||
        !g_ascii_string_to_unsigned(halves[0], 10, 1, count, &part, NULL))
        return error_invalid(error, "--part is K/N, with K from 1 to N and N up to %d, not %s",
                             DEFAULT_SLOT_COUNT, quote_text(text).text) ||
               invocation_misused(invocation);
    request->part = (uint32_t)part - 1;
    request->part_count = (uint32_t)count;
    return true;
}

// The fields are always named, so that every line has the same members, whatever is altered.
static bool fill_request(struct scan *scan, struct invocation *invocation,
                         const struct scan_flags *flags, struct error *error)
{
    Featd__V1__ScanRequest *request = &scan->request;
    if (!read_part(invocation, flags->part, request, error) ||
        !invocation_read_time(invocation, "--active-since", flags->active_since,
                              &request->active_since_ms, error) ||
        !invocation_read_retry(invocation, flags->retry_for, &scan->retry_ms, error))
        return false;
    scan->outline = invocation_await_outline(invocation, scan->retry_ms, error);
    if (scan->outline == NULL ||
        !selection_parse(flags->fields, scan->outline, &invocation->arena, &scan->selection, error))
        return false;
    request->table = scan->outline->table->name;
    request->fields = scan->selection.names;
    request->n_fields = scan->selection.count;
    if (flags->resume != NULL)
        buffer_add(&scan->token, slice_of_text(flags->resume));
    return true;
}

static bool run_scan(struct invocation *invocation, struct error *error)
{
    struct scan_flags given = {0};
    struct scan scan = {.request = FEATD__V1__SCAN_REQUEST__INIT, .retry_ms = MINUTE_MS};
    const GOptionEntry flags[] = {
        flag_list("fields", "A,B", &given.fields, "Only these fields"),
        flag_text("part", "K/N", &given.part, "Only the Kth of N shares, counted from 1"),
        flag_text("active-since", "TIME", &given.active_since,
                  "Only keys with a row or event at or after this time"),
        flag_switch("details", &scan.request.with_details, "Add each row's times, and deletes"),
        flag_text("resume", "TOKEN", &given.resume, "Go on from where a scan failed"),
        invocation_retry_flag(&given.retry_for),
        {0},
    };
    bool ok = invocation_parse(invocation, flags, error) &&
              fill_request(&scan, invocation, &given, error) &&
              print_all(&scan, &invocation->remote, error);
    buffer_free(&scan.token);
    return ok;
}

const struct command SCAN_COMMAND = {
    .name = "scan",
    .arguments = "TABLE",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "Print a whole table as JSON Lines",
    .details = "Each row or event is one flat object, which `load` reads back. After an outage\n"
               "the scan goes on by itself, with no row lost or repeated.",
    .example = "scan shop.users --fields city,age",
    .run = run_scan,
};
