#include "tools/featctl/output/table_status.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/model/number.h"
#include "common/rpc/message.h"
#include "tools/featctl/output/grid.h"
#include "tools/featctl/output/render.h"
#include "tools/featctl/output/terminal.h"
#include "tools/featctl/output/version.h"
#include "tools/featctl/values/instant.h"

static void print_indexes(const Featd__V1__TableStatus *status)
{
    struct grid *grid = grid_with_columns((const char *[]){"index", "state", NULL});
    for (size_t i = 0; i < status->n_indexes; i++) {
        const Featd__V1__IndexStatus *index = status->indexes[i];
        grid_add_text(grid, slice_of_binary(index->name));
        if (index->is_ready)
            g_string_assign(grid_add_cell(grid), "ready");
        else
            g_string_printf(grid_add_cell(grid), "building, %d%%", (int)(100 * index->progress));
    }
    putchar('\n');
    grid_finish(grid);
}

static void print_versions(const Featd__V1__TableStatus *status)
{
    struct grid *grid =
        grid_with_columns((const char *[]){"version", "state", "rows", "begun", "published", NULL});
    for (size_t i = 0; i < status->n_versions; i++) {
        const Featd__V1__Version *version = status->versions[i];
        g_string_printf(grid_add_cell(grid), "%" PRIu64, version->version);
        grid_add_text(grid, render_enum(&featd__v1__version__state__descriptor, version->state));
        g_string_printf(grid_add_cell(grid), "%" PRIu64, version->row_count);
        g_string_assign(grid_add_cell(grid), instant_format(version->begun_ms).text);
        g_string_assign(grid_add_cell(grid),
                        version->published_ms ? instant_format(version->published_ms).text : "");
    }
    putchar('\n');
    grid_finish(grid);
}

void table_status_print(const Featd__V1__TableStatus *status)
{
    if (status->n_indexes > 0)
        print_indexes(status);
    if (status->n_versions > 0)
        print_versions(status);
}

void table_status_print_json(const Featd__V1__TableStatus *status)
{
    g_autoptr(GString) line = g_string_new("{\"indexes\":[");
    for (size_t i = 0; i < status->n_indexes; i++) {
        const Featd__V1__IndexStatus *index = status->indexes[i];
        render_json_open_element(line);
        render_json_member(line, "name", slice_of_binary(index->name));
        render_json_bool(line, "is_ready", index->is_ready);
        g_string_append_printf(line, ",\"progress\":%s}",
                               number_format_double(index->progress).text);
    }
    g_string_append(line, "],\"versions\":[");
    for (size_t i = 0; i < status->n_versions; i++) {
        render_json_open_element(line);
        version_add_json(line, status->versions[i]);
        g_string_append_c(line, '}');
    }
    terminal_print_line(g_string_append(line, "]}"));
}
