#include "tools/featctl/commands/reach.h"
#include "tools/featctl/invocation.h"
#include "tools/featctl/output/render.h"
#include "tools/featctl/output/selection.h"
#include "tools/featctl/output/terminal.h"
#include "tools/featctl/values/instant.h"

static struct slice status_at(const Featd__V1__BatchGetResponse *reply, size_t i)
{
    return render_enum(&featd__v1__key_status__descriptor, reply->statuses[i]);
}

static const Featd__V1__Row *found_row(const Featd__V1__BatchGetResponse *reply, size_t i)
{
    return reply->statuses[i] == FEATD__V1__KEY_STATUS__FOUND ? reply->rows[i] : NULL;
}

static void print_json(const Featd__V1__BatchGetResponse *reply, const struct selection *selection)
{
    for (size_t i = 0; i < reply->n_rows; i++) {
        g_autoptr(GString) line = g_string_new("{");
        render_json_member(line, "key", slice_of_binary(reply->rows[i]->key));
        render_json_member(line, "status", status_at(reply, i));
        render_json_number(line, "event_time_ms", reply->event_times_ms[i]);
        selection_add_json(selection, found_row(reply, i), line);
        terminal_print_line(g_string_append_c(line, '}'));
    }
}

// No field's name starts with @.
static void print_grid(const Featd__V1__BatchGetResponse *reply, const struct outline *outline,
                       const struct selection *selection)
{
    struct grid *grid = grid_create();
    grid_add_column(grid, outline->fields[OUTLINE_KEY].name, ALIGN_LEFT);
    grid_add_column(grid, slice_of_text("@status"), ALIGN_LEFT);
    grid_add_column(grid, slice_of_text("@time"), ALIGN_LEFT);
    selection_add_columns(selection, grid);
    for (size_t i = 0; i < reply->n_rows; i++) {
        int64_t time_ms = reply->event_times_ms[i];
        grid_add_text(grid, slice_of_binary(reply->rows[i]->key));
        grid_add_text(grid, status_at(reply, i));
        g_string_assign(grid_add_cell(grid), time_ms != 0 ? instant_format(time_ms).text : "");
        selection_add_cells(selection, found_row(reply, i), grid);
    }
    grid_finish(grid);
}

static bool fetch_and_print(struct invocation *invocation, char *const *fields,
                            Featd__V1__BatchGetRequest *request, struct error *error)
{
    const struct outline *outline = invocation_outline(invocation, error);
    struct selection selection;
    if (outline == NULL || !selection_parse(fields, outline, &invocation->arena, &selection, error))
        return false;
    if (outline->table->kind == FEATD__V1__TABLE__KIND__SEQUENCE)
        return error_invalid(error, "this is a SEQUENCE table; read it with `featctl sequence`");
    request->table = outline->table->name;
    request->keys = invocation_keys(invocation, &request->n_keys);
    request->fields = selection.names;
    request->n_fields = selection.count;
    const Featd__V1__BatchGetResponse *reply =
        remote_call(&invocation->remote, "BatchGet", &request->base, &invocation->arena, error);
    if (reply == NULL)
        return false;
    size_t count = request->n_keys;
    if (reply->n_rows != count || reply->n_statuses != count || reply->n_event_times_ms != count)
        return error_set(error, STATUS_INTERNAL, "the reply lacks an answer for each key");
    if (invocation->as_json)
        print_json(reply, &selection);
    else
        print_grid(reply, outline, &selection);
    size_t unreachable_count = 0;
    for (size_t i = 0; i < count; i++)
        unreachable_count += reply->statuses[i] == FEATD__V1__KEY_STATUS__UNREACHABLE;
    return reach_check(unreachable_count, count, error);
}

static bool run_get(struct invocation *invocation, struct error *error)
{
    char **fields = NULL, *max_age = NULL;
    Featd__V1__BatchGetRequest request = FEATD__V1__BATCH_GET_REQUEST__INIT;
    const GOptionEntry flags[] = {
        flag_list("fields", "A,B", &fields, "Only these fields"),
        flag_text("max-age", "SPAN", &max_age, "Report older rows as TOO_OLD"),
        reach_stale_flag(&request.allow_stale),
        reach_partial_flag(&request.allow_partial),
        {0},
    };
    return invocation_parse(invocation, flags, error) &&
           invocation_read_timespan(invocation, "--max-age", max_age, &request.max_age_ms, error) &&
           fetch_and_print(invocation, fields, &request, error);
}

const struct command GET_COMMAND = {
    .name = "get",
    .arguments = "TABLE KEY...",
    .min_arguments = 2,
    .max_arguments = SIZE_MAX,
    .summary = "Read the rows of keys",
    .details = "A key that has no row is NOT_FOUND, which is no failure.",
    .example = "get shop.users 42 43 --fields city,age",
    .run = run_get,
};
