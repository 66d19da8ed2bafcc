#include <glib.h>
#include <semaphore.h>

#include "common/base/clock.h"
#include "storage/replication/storage_node.h"
#include "tests/unit/model/sample_table.h"
#include "tests/unit/scratch.h"
#include "tests/unit/suite.h"

static struct {
    char *folder;
    char *store_path;
    struct storage_node_options options;
    struct storage_node *node;
    struct table *table;
    struct arena arena;
    sem_t is_done;
} rig;

static void open_rig(void)
{
    struct table_spec spec = sample_spec(0, 0);
    rig.table = sample_create((struct table_spec){spec.name, TABLE_STREAM, spec.key, spec.fields,
                                                  .field_count = spec.field_count});
    struct catalog_holder *catalogs = catalog_holder_create();
    struct catalog *empty = catalog_holder_get(catalogs);
    struct catalog *catalog = catalog_with(empty, rig.table);
    catalog_holder_set(catalogs, catalog);
    catalog_release(catalog);
    catalog_release(empty);

    struct error error;
    rig.folder = scratch_create();
    rig.store_path = g_build_filename(rig.folder, "rocksdb", NULL);
    rig.options = (struct storage_node_options){
        .engine = {rig.store_path, .cache_bytes = 1 << 20, .catalogs = catalogs},
        .directory = data_directory_open(rig.folder, &error),
        .retention = {HOUR_MS, 1 << 30},
    };
    ck_assert_msg(rig.options.directory != NULL, "%s", error.message);
    rig.node = storage_node_open(&rig.options, &error);
    ck_assert_msg(rig.node != NULL, "%s", error.message);
    sem_init(&rig.is_done, 0, 0);
}

static void close_rig(void)
{
    storage_node_close(rig.node);
    data_directory_close(rig.options.directory);
    catalog_holder_destroy(rig.options.engine.catalogs);
    table_release(rig.table);
    arena_free(&rig.arena);
    scratch_remove(rig.folder);
    g_free(rig.store_path);
    g_free(rig.folder);
}

static void on_done(struct node_call *call)
{
    (void)call;
    sem_post(&rig.is_done);
}

static enum status ask(enum node_operation operation, void *item, int64_t left_ms)
{
    struct node_call call = {operation,
                             rig.table,
                             clock_now_ms(),
                             clock_monotonic_ms() + left_ms,
                             item,
                             .count = 1,
                             .mutation_kind = MUTATION_FULL_ROW,
                             .arena = &rig.arena,
                             .done = on_done};
    struct node *node = storage_node_interface(rig.node);
    node->call(node, &call);
    sem_wait(&rig.is_done);
    return call.error.status;
}

START_TEST(write_that_is_out_of_time_is_not_applied)
{
    open_rig();
    struct key key = key_of(slice_of_text("k"));
    struct lookup before = {.key = key}, after = {.key = key};
    ck_assert_int_eq(ask(NODE_WRITE, &(struct mutation){.key = key}, -1), STATUS_DEADLINE_EXCEEDED);
    ck_assert_int_eq(ask(NODE_GET, &before, MINUTE_MS), STATUS_OK);
    ck_assert_int_eq(ask(NODE_WRITE, &(struct mutation){.key = key}, MINUTE_MS), STATUS_OK);
    ck_assert_int_eq(ask(NODE_GET, &after, MINUTE_MS), STATUS_OK);
    ck_assert_int_eq(before.status, KEY_NOT_FOUND);
    ck_assert_int_eq(after.status, KEY_FOUND);
    close_rig();
}
END_TEST

START_TEST(read_that_is_out_of_time_does_not_go_to_the_store)
{
    open_rig();
    struct lookup lookup = {.key = key_of(slice_of_text("k"))};
    ck_assert_int_eq(ask(NODE_GET, &lookup, -1), STATUS_DEADLINE_EXCEEDED);
    ck_assert_int_eq(lookup.status, KEY_PENDING);
    close_rig();
}
END_TEST

TEST_SUITE("deadline", write_that_is_out_of_time_is_not_applied,
           read_that_is_out_of_time_does_not_go_to_the_store)
