#include <inttypes.h>
#include <stdio.h>

#include "tools/featctl/invocation.h"
#include "tools/featctl/output/grid.h"
#include "tools/featctl/output/table_json.h"
#include "tools/featctl/output/table_status.h"
#include "tools/featctl/tables/traits.h"

static void print_settings(const Featd__V1__Table *table)
{
    struct grid *grid = grid_with_columns((const char *[]){"table", NULL});
    grid_add_column(grid, slice_of_binary(table->name), ALIGN_LEFT);
    g_autoptr(GArray) traits = traits_of_settings(table);
    for (size_t i = 0; i < traits->len; i++) {
        g_string_assign(grid_add_cell(grid), g_array_index(traits, struct trait, i).name);
        g_string_assign(grid_add_cell(grid), g_array_index(traits, struct trait, i).value);
    }
    g_string_assign(grid_add_cell(grid), "revision");
    g_string_printf(grid_add_cell(grid), "%" PRIu64, table->revision);
    grid_finish(grid);
}

static void print_fields(const Featd__V1__Table *table)
{
    struct grid *grid = grid_with_columns((const char *[]){"field", "type", NULL});
    for (size_t i = 0; i < table->n_fields; i++) {
        grid_add_text(grid, slice_of_binary(table->fields[i]->name));
        grid_add_text(grid, slice_of_binary(table->fields[i]->type));
    }
    grid_finish(grid);
}

static bool print_status(struct invocation *invocation, const Featd__V1__Table *table,
                         struct error *error)
{
    const Featd__V1__TableStatus *status = remote_get_status(
        &invocation->remote, slice_of_binary(table->name), &invocation->arena, error);
    if (status != NULL)
        (invocation->as_json ? table_status_print_json : table_status_print)(status);
    return status != NULL;
}

static bool run_describe(struct invocation *invocation, struct error *error)
{
    gboolean wants_status = false;
    const GOptionEntry flags[] = {
        flag_switch("status", &wants_status,
                    "Print the indexes' progress and the versions as JSON"),
        {0},
    };
    if (!invocation_parse(invocation, flags, error))
        return false;
    const Featd__V1__Table *table = remote_get_table(
        &invocation->remote, invocation_argument(invocation, 0), &invocation->arena, error);
    if (table == NULL)
        return false;
    if (wants_status) {
        invocation->as_json = true;
        return print_status(invocation, table, error);
    }
    if (invocation->as_json) {
        table_json_print(table);
        return true;
    }
    print_settings(table);
    putchar('\n');
    print_fields(table);
    bool has_status = table->n_indexes > 0 || table->kind == FEATD__V1__TABLE__KIND__BATCH;
    return !has_status || print_status(invocation, table, error);
}

const struct command DESCRIBE_COMMAND = {
    .name = "describe",
    .arguments = "TABLE",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "Show a table's settings, fields, indexes and versions",
    .details = "With --json, it prints a definition that `apply` reads.",
    .example = "describe shop.users",
    .run = run_describe,
};
