// The commands that list and drop tables.
#include <inttypes.h>

#include "common/model/timespan.h"
#include "tools/featctl/invocation.h"
#include "tools/featctl/output/grid.h"
#include "tools/featctl/output/render.h"
#include "tools/featctl/output/table_json.h"
#include "tools/featctl/output/terminal.h"

static void print_list(const Featd__V1__ListTablesResponse *reply)
{
    struct grid *grid = grid_with_columns(
        (const char *[]){"table", "kind", "key", "fields", "ttl", "revision", NULL});
    for (size_t i = 0; i < reply->n_tables; i++) {
        const Featd__V1__Table *table = reply->tables[i];
        grid_add_text(grid, slice_of_binary(table->name));
        grid_add_text(grid, render_enum(&featd__v1__table__kind__descriptor, table->kind));
        grid_add_text(grid, table->key ? slice_of_binary(table->key->name) : slice_of(NULL, 0));
        g_string_printf(grid_add_cell(grid), "%zu", table->n_fields);
        g_string_assign(grid_add_cell(grid),
                        table->ttl_ms != 0 ? timespan_format(table->ttl_ms).text : "none");
        g_string_printf(grid_add_cell(grid), "%" PRIu64, table->revision);
    }
    grid_finish(grid);
}

static bool run_tables(struct invocation *invocation, struct error *error)
{
    if (!invocation_parse(invocation, NULL, error))
        return false;
    Featd__V1__ListTablesRequest request = FEATD__V1__LIST_TABLES_REQUEST__INIT;
    const Featd__V1__ListTablesResponse *reply =
        remote_call(&invocation->remote, "ListTables", &request.base, &invocation->arena, error);
    if (reply == NULL)
        return false;
    if (!invocation->as_json)
        print_list(reply);
    for (size_t i = 0; invocation->as_json && i < reply->n_tables; i++)
        table_json_print(reply->tables[i]);
    return true;
}

const struct command TABLES_COMMAND = {
    .name = "tables",
    .arguments = "",
    .summary = "List the tables",
    .details = "With --json, each line is a whole definition.",
    .example = "tables",
    .run = run_tables,
};

static void print_dropped(const struct invocation *invocation, struct slice name,
                          const char *result)
{
    g_autoptr(GString) line = g_string_new(invocation->as_json ? "{" : "");
    if (invocation->as_json) {
        render_json_member(line, "table", name);
        render_json_member(line, "result", slice_of_text(result));
        g_string_append_c(line, '}');
    } else {
        terminal_append_text(line, name);
        g_string_append_printf(line, ": %s", result);
    }
    terminal_print_line(line);
}

static bool run_drop(struct invocation *invocation, struct error *error)
{
    gboolean may_be_absent = false;
    const GOptionEntry flags[] = {
        flag_switch("if-exists", &may_be_absent, "Succeed also if there is no such table"),
        {0},
    };
    if (!invocation_parse(invocation, flags, error))
        return false;
    Featd__V1__DropTableRequest request = FEATD__V1__DROP_TABLE_REQUEST__INIT;
    request.name = binary_of_slice(invocation_argument(invocation, 0));
    bool dropped = remote_call(&invocation->remote, "DropTable", &request.base, &invocation->arena,
                               error) != NULL;
    if (!dropped && !(may_be_absent && error->status == STATUS_NOT_FOUND))
        return false;
    print_dropped(invocation, slice_of_binary(request.name), dropped ? "dropped" : "absent");
    return true;
}

const struct command DROP_COMMAND = {
    .name = "drop",
    .arguments = "TABLE",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "Drop a table and all its data",
    .details = "It does not ask first, and cannot be undone.",
    .example = "drop shop.users",
    .run = run_drop,
};
