#include <errno.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/text.h"
#include "tools/featctl/input/input_flags.h"
#include "tools/featctl/input/source.h"
#include "tools/featctl/load/loader.h"
#include "tools/featctl/load/staging.h"
#include "tools/featctl/output/terminal.h"
#include "tools/featctl/output/version.h"

struct load_flags {
    gboolean is_partial, skips_invalid, forces;
    char *line_id, *retry_for, *idle_timeout;
    int64_t retry_ms, idle_timeout_ms;
};

// Before any row is written. Under --line-id, files of one name would replace each other's events.
static bool check_files(const GPtrArray *words, bool needs_distinct_names, struct error *error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 1; i < words->len; i++) {
        const char *path = words->pdata[i];
        g_autofree char *name = source_display_name(path);
        if (strcmp(path, "-") != 0 && access(path, R_OK) != 0)
            return error_invalid(error, "%s: %s", name, g_strerror(errno));
        if (needs_distinct_names && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
            terminal_note("%s: every pipe gets the same line ids, so these events can replace "
                          "those of another piped load",
                          name);
        if (!g_hash_table_add(seen, g_path_get_basename(name)) && needs_distinct_names)
            return error_invalid(error,
                                 "%s: another file has this name, so --line-id would give "
                                 "their lines the same ids",
                                 name);
    }
    return true;
}

static bool read_files(struct invocation *invocation, struct loader *loader, struct error *error)
{
    for (size_t i = 1; i < invocation->words->len && !loader->stopped; i++) {
        const char *path = invocation->words->pdata[i];
        g_autofree char *name = source_display_name(path);
        if (!loader_read_file(loader, path, arena_text(&invocation->arena, slice_of_text(name)),
                              error))
            return false;
    }
    return true;
}

// `live` is the version that was published, if any.
static void print_result(const struct invocation *invocation, const struct tally *tally,
                         const Featd__V1__Version *live)
{
    if (!invocation->as_json) {
        tally_print_counts(tally);
        if (live != NULL)
            version_print_live(invocation_argument(invocation, 0), live);
        return;
    }
    g_autoptr(GString) line = g_string_new("{");
    tally_add_json(tally, line);
    if (live != NULL)
        version_add_json(line, live);
    terminal_print_line(g_string_append_c(line, '}'));
}

static bool upload(struct invocation *invocation, struct loader *loader,
                   struct uploader_options options, struct tally *tally, struct error *error)
{
    loader->is_partial = options.is_partial;
    loader->uploader = uploader_create(options, tally);
    loader->progress = progress_start();
    bool is_read = read_files(invocation, loader, error);
    bool is_sent = uploader_finish(loader->uploader, error); // Its fault is the earlier one.
    progress_erase(&loader->progress);
    tally_print_causes(tally, options.skips_invalid);
    return is_read && is_sent;
}

static bool check_kind(bool is_batch, const struct load_flags *flags, struct error *error)
{
    if (is_batch && flags->is_partial)
        return error_invalid(error,
                             "--partial is not for a BATCH table, which a load replaces whole");
    if (!is_batch && (flags->forces || flags->idle_timeout != NULL))
        return error_invalid(error, "%s is only for a BATCH table, and a load adds to this one",
                             flags->forces ? "--force" : "--idle-timeout");
    return true;
}

// Their keys would vanish from a BATCH table.
static bool check_none_ahead(const struct tally *tally, struct error *error)
{
    return tally->counts[FEATD__V1__WRITE_RESPONSE__VERDICT__TOO_FAR_AHEAD] == 0 ||
           error_invalid(error,
                         "some rows are TOO_FAR_AHEAD; --skip-invalid publishes without them");
}

static bool load(struct invocation *invocation, const struct load_flags *flags,
                 struct loader *loader, struct staging *staging, struct error *error)
{
    const struct outline *outline = loader->binding.outline =
        invocation_await_outline(invocation, flags->retry_ms, error);
    if (outline == NULL ||
        !binder_find_line_id(outline, flags->line_id, &loader->binding.line_id, error))
        return false;
    struct uploader_options options = {.remote = &invocation->remote,
                                       .table = slice_of_binary(outline->table->name),
                                       .retry_ms = flags->retry_ms,
                                       .is_partial = flags->is_partial,
                                       .skips_invalid = flags->skips_invalid};
    bool is_batch = outline->table->kind == FEATD__V1__TABLE__KIND__BATCH;
    if (!check_kind(is_batch, flags, error))
        return false;
    options.staging = is_batch ? staging : NULL;
    loader->input.may_be_empty = flags->forces;
    struct tally *tally = arena_new(&invocation->arena, struct tally, 1);
    bool ok = upload(invocation, loader, options, tally, error);
    const Featd__V1__Version *live = NULL;
    if (ok && is_batch) {
        if (flags->skips_invalid || check_none_ahead(tally, error))
            live =
                staging_publish(staging, flags->forces, flags->retry_ms, &invocation->arena, error);
        ok = live != NULL;
    }
    print_result(invocation, tally, live); // Also after a failure: it says how far the load came.
    return ok;
}

static bool check_and_load(struct invocation *invocation, struct load_flags *flags,
                           struct loader *loader, struct error *error)
{
    if (!invocation_read_retry(invocation, flags->retry_for, &flags->retry_ms, error) ||
        !invocation_read_timespan(invocation, "--idle-timeout", flags->idle_timeout,
                                  &flags->idle_timeout_ms, error) ||
        !check_files(invocation->words, flags->line_id != NULL, error))
        return false;
    struct staging *staging = staging_create(
        &invocation->remote, invocation_argument(invocation, 0), flags->idle_timeout_ms);
    bool ok = load(invocation, flags, loader, staging, error);
    staging_destroy(staging);
    return ok;
}

static bool run_load(struct invocation *invocation, struct error *error)
{
    struct load_flags given = {.retry_ms = MINUTE_MS};
    struct loader loader = {0};
    const GOptionEntry flags[] = {
        flag_switch("partial", &given.is_partial, "Keep the fields that the file leaves out"),
        flag_text("line-id", "FIELD", &given.line_id, "Fill this field with FILE:LINE"),
        flag_switch("skip-invalid", &given.skips_invalid, "Count bad rows, and go on"),
        flag_switch("ignore-extra-columns", &loader.binding.ignores_extra_columns,
                    "Leave out the columns that the table lacks"),
        invocation_retry_flag(&given.retry_for),
        flag_switch("force", &given.forces, "BATCH: publish even no rows, or under half as many"),
        flag_text("idle-timeout", "SPAN", &given.idle_timeout,
                  "BATCH: abort after this long with no rows sent (default 10m)"),
        {0},
    };
    bool ok = input_flags_parse(invocation, flags, &loader.input, error) &&
              check_and_load(invocation, &given, &loader, error);
    spelling_clear(&loader.input.spelling);
    return ok;
}

const struct command LOAD_COMMAND = {
    .name = "load",
    .arguments = "TABLE FILE...",
    .min_arguments = 2,
    .max_arguments = SIZE_MAX,
    .summary = "Write the rows of CSV or JSON Lines files",
    .details = "Columns match the key and fields by name. Files may be gzipped; - is standard\n"
               "input. A bad row stops the load, and the rows before it stay written.\n"
               "A BATCH table is replaced whole, in one step at the end, or not at all.",
    .example = "load shop.orders orders.csv --line-id line --skip-invalid",
    .is_offline = true,
    .run = run_load,
};
