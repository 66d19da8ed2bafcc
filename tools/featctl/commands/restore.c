#include <signal.h>

#include "common/base/clock.h"
#include "common/base/text.h"
#include "tools/featctl/backup/replay.h"
#include "tools/featctl/backup/scaffold.h"
#include "tools/featctl/invocation.h"
#include "tools/featctl/output/terminal.h"
#include "tools/featctl/patience.h"

struct restore {
    struct invocation *invocation;
    const char *folder;
    int64_t retry_ms;
    gboolean only_checks;
    struct manifest manifest;
    struct inspection *inspections; // One for each of its tables.
};

static bool check_empty(struct restore *restore, struct error *error)
{
    struct invocation *invocation = restore->invocation;
    Featd__V1__ListTablesRequest request = FEATD__V1__LIST_TABLES_REQUEST__INIT;
    const Featd__V1__ListTablesResponse *list =
        patience_call(restore->retry_ms, &invocation->remote, "ListTables", &request.base,
                      &invocation->arena, error);
    if (list == NULL || list->n_tables == 0)
        return list != NULL;
    return error_set(error, STATUS_FAILED_PRECONDITION,
                     "a restore needs a server with no tables, and %s has %s%s",
                     invocation->remote.address, quote(slice_of_binary(list->tables[0]->name)).text,
                     list->n_tables > 1 ? " and more" : "");
}

static bool inspect_tables(struct restore *restore, struct error *error)
{
    for (size_t i = 0; i < restore->manifest.table_count; i++) {
        const struct manifest_table *table = &restore->manifest.tables[i];
        if (!inspection_run(&restore->inspections[i], restore->folder, table,
                            &restore->invocation->arena, error))
            return false;
        if (restore->only_checks)
            manifest_print_table(table, "sound", restore->invocation->as_json);
    }
    return true;
}

static bool restore_table(struct restore *restore, struct scaffold *scaffold, size_t position,
                          struct error *error)
{
    const struct manifest_table *table = &restore->manifest.tables[position];
    const struct inspection *inspection = &restore->inspections[position];
    if (!scaffold_add_table(scaffold, inspection->table, error) ||
        !replay_table(&restore->invocation->remote, restore->retry_ms, inspection, error))
        return error_prefix(error, "%s", table->name);
    manifest_print_table(table, "restored", restore->invocation->as_json);
    return true;
}

// The server is looked at before the files, which may take long to read, and again after them.
static bool restore_tables(struct restore *restore, struct error *error)
{
    struct scaffold *scaffold = scaffold_create(&restore->invocation->remote, restore->retry_ms);
    bool ok = check_empty(restore, error) && inspect_tables(restore, error) &&
              check_empty(restore, error);
    for (size_t i = 0; ok && i < restore->manifest.table_count; i++)
        ok = restore_table(restore, scaffold, i, error);
    scaffold_destroy(scaffold, ok);
    return ok;
}

static bool run_restore(struct invocation *invocation, struct error *error)
{
    struct restore restore = {invocation, .retry_ms = MINUTE_MS};
    char *retry_for = NULL;
    const GOptionEntry flags[] = {
        flag_switch("check", &restore.only_checks, "Only check the backup; needs no server"),
        invocation_retry_flag(&retry_for),
        {0},
    };
    if (!invocation_parse(invocation, flags, error) ||
        !invocation_read_retry(invocation, retry_for, &restore.retry_ms, error))
        return false;
    signal(SIGPIPE, SIG_IGN); // It would end the process with only some of the tables made.
    restore.folder = invocation->words->pdata[0];
    if (!manifest_read(restore.folder, &invocation->arena, &restore.manifest, error))
        return false;
    size_t count = restore.manifest.table_count;
    if (count == 0)
        terminal_note("the backup has no tables");
    restore.inspections = arena_new(&invocation->arena, struct inspection, count);
    bool ok = (restore.only_checks ? inspect_tables : restore_tables)(&restore, error);
    for (size_t i = 0; i < count; i++)
        inspection_clear(&restore.inspections[i]);
    return ok;
}

const struct command RESTORE_COMMAND = {
    .name = "restore",
    .arguments = "DIR",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "Fill an empty server or cluster from a backup",
    .details = "All of the backup is checked before anything changes. A restore that fails later\n"
               "drops the tables that it has made.",
    .example = "restore backups/monday",
    .is_offline = true,
    .run = run_restore,
};
