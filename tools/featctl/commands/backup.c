#include <signal.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "tools/featctl/backup/capture.h"
#include "tools/featctl/disk/folder.h"
#include "tools/featctl/invocation.h"
#include "tools/featctl/output/terminal.h"
#include "tools/featctl/patience.h"

struct backup {
    struct invocation *invocation;
    const char *folder;
    int64_t retry_ms;
    struct manifest manifest; // Of the tables that are done.
};

// A volume of its own comes with lost+found.
static bool prepare_folder(const char *folder, struct error *error)
{
    g_auto(GStrv) names = folder_make(folder, 0700, error) ? folder_list(folder, error) : NULL;
    for (char **name = names; names != NULL && *name != NULL; name++) {
        if (!g_str_equal(*name, "lost+found"))
            return error_set(error, STATUS_ALREADY_EXISTS,
                             "%s is not empty; each backup needs a folder of its own", folder);
    }
    return names != NULL;
}

// Files are numbered, since table names may differ only in case, and some file systems ignore that.
static bool add_table(struct backup *backup, struct slice name, struct error *error)
{
    struct invocation *invocation = backup->invocation;
    struct manifest_table *table = &backup->manifest.tables[backup->manifest.table_count];
    g_autofree char *file = g_strdup_printf("table-%05zu.gz", backup->manifest.table_count + 1);
    table->name = arena_text(&invocation->arena, name);
    table->file = arena_text(&invocation->arena, slice_of_text(file));
    if (capture_table(&invocation->remote, backup->retry_ms, backup->folder, table,
                      &invocation->arena, error)) {
        backup->manifest.table_count++;
        manifest_print_table(table, "backed up", invocation->as_json);
        return true;
    }
    if (error->status != STATUS_NOT_FOUND)
        return error_prefix(error, "%s", table->name);
    terminal_note("%s was dropped meanwhile, and is left out", table->name);
    return true;
}

static bool add_tables(struct backup *backup, struct error *error)
{
    struct arena *arena = &backup->invocation->arena;
    Featd__V1__ListTablesRequest request = FEATD__V1__LIST_TABLES_REQUEST__INIT;
    const Featd__V1__ListTablesResponse *list = patience_call(
        backup->retry_ms, &backup->invocation->remote, "ListTables", &request.base, arena, error);
    if (list == NULL)
        return false;
    if (list->n_tables == 0)
        terminal_note("the server has no tables, or none that the token may read");
    backup->manifest.tables = arena_new(arena, struct manifest_table, list->n_tables);
    for (size_t i = 0; i < list->n_tables; i++) {
        if (!add_table(backup, slice_of_binary(list->tables[i]->name), error))
            return false;
    }
    return true;
}

static void remove_files(const struct backup *backup)
{
    for (size_t i = 0; i < backup->manifest.table_count; i++) {
        g_autofree char *path =
            g_build_filename(backup->folder, backup->manifest.tables[i].file, NULL);
        unlink(path);
    }
}

static bool run_backup(struct invocation *invocation, struct error *error)
{
    struct backup backup = {invocation, .retry_ms = MINUTE_MS, .manifest.begun_ms = clock_now_ms()};
    char *retry_for = NULL;
    const GOptionEntry flags[] = {
        invocation_retry_flag(&retry_for),
        {0},
    };
    if (!invocation_parse(invocation, flags, error) ||
        !invocation_read_retry(invocation, retry_for, &backup.retry_ms, error))
        return false;
    signal(SIGPIPE, SIG_IGN); // A reader of the output that leaves must not cut the backup short.
    backup.folder = invocation->words->pdata[0];
    bool ok = prepare_folder(backup.folder, error) && add_tables(&backup, error);
    backup.manifest.ended_ms = clock_now_ms();
    ok = ok && manifest_write(backup.folder, &backup.manifest, error);
    if (!ok)
        remove_files(&backup);
    return ok;
}

const struct command BACKUP_COMMAND = {
    .name = "backup",
    .arguments = "DIR",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "Copy every table into a new folder",
    .details = "The server goes on serving. The backup has every write that was acknowledged\n"
               "before it began.",
    .example = "backup backups/monday",
    .is_offline = true,
    .run = run_backup,
};
