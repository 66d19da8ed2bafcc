#include "storage/replication/identity.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "common/base/file.h"
#include "common/base/log.h"

#define BOOT_ID_PATH "/proc/sys/kernel/random/boot_id"
#define REMEDY "if other nodes hold its slots, empty the directory to have it copied afresh"
#define refuse(error, ...) error_set(error, STATUS_FAILED_PRECONDITION, __VA_ARGS__)

// The file has a line for each, its name and its value in hexadecimal, and then their checksum.
enum fact {
    NODE,
    CLUSTER,
    INCARNATION, // The last that was picked.
    INTACT_SINCE,
    DIRECTORY, // Differs in a copy.
    HOLDER,    // Differs in a copy, and after a boot.
    IS_SYNCED, // All that the node has logged would survive a crash of the machine.
    FACT_COUNT
};

static const char *const fact_names[FACT_COUNT] = {
    "node", "cluster", "incarnation", "intact-since", "directory", "holder", "synced",
};

struct identity {
    char *path;
    bool sync_always;
    uint64_t facts[FACT_COUNT];
    _Atomic uint64_t intact_since; // As last saved.
};

static char *format_facts(const uint64_t facts[FACT_COUNT])
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < FACT_COUNT; i++)
        g_string_append_printf(text, "%s %016" PRIx64 "\n", fact_names[i], facts[i]);
    g_string_append_printf(text, "checksum %016" PRIx64 "\n", XXH3_64bits(text->str, text->len));
    return g_string_free(text, false);
}

// Writing the facts again checks the names and the checksum.
static bool parse_facts(const char *text, uint64_t facts[FACT_COUNT])
{
    g_auto(GStrv) words = g_strsplit_set(text, " \n", 0);
    for (size_t i = 0; i < FACT_COUNT && 2 * i + 1 < g_strv_length(words); i++)
        facts[i] = g_ascii_strtoull(words[2 * i + 1], NULL, 16);
    g_autofree char *expected = format_facts(facts);
    return g_str_equal(text, expected);
}

static bool save(struct identity *identity, struct error *error)
{
    g_autofree char *text = format_facts(identity->facts);
    if (!file_replace(identity->path, slice_of_text(text), error))
        return error_prefix(error, "cannot save the node's identity");
    atomic_store(&identity->intact_since, identity->facts[INTACT_SINCE]);
    return true;
}

static bool load(struct identity *identity, bool has_store, struct error *error)
{
    if (!file_exists(identity->path)) {
        identity->facts[NODE] = (uint64_t)g_random_int() << 32 | g_random_int() | 1;
        return !has_store || refuse(error, "it holds data but no identity file; " REMEDY);
    }
    struct arena arena = {0};
    struct slice text;
    bool ok = file_read(identity->path, &arena, &text, error) &&
              (parse_facts(arena_text(&arena, text), identity->facts) ||
               error_set(error, STATUS_DATA_LOSS, "its identity file is damaged; " REMEDY));
    arena_free(&arena);
    return ok && (has_store || identity->facts[CLUSTER] == 0 ||
                  refuse(error, "it has a node's identity but not its data; " REMEDY));
}

static bool examine(const struct data_directory *directory, const char *name, struct statx *status,
                    struct error *error)
{
    g_autofree char *path = data_directory_path(directory, name);
    *status = (struct statx){0};
    return statx(AT_FDCWD, path, 0, STATX_INO | STATX_BTIME, status) == 0 ||
           refuse(error, "cannot examine %s: %s", path, g_strerror(errno));
}

// FORMAT is written once, so it also tells of files that were restored into the same directory. A
// device's number holds only until the next boot.
static bool locate(const struct data_directory *directory, uint64_t *place, uint64_t *holder,
                   struct error *error)
{
    struct statx folder;
    struct statx stamp;
    struct arena arena = {0};
    struct slice boot;
    if (!examine(directory, ".", &folder, error) || !examine(directory, "FORMAT", &stamp, error) ||
        !file_read(BOOT_ID_PATH, &arena, &boot, error))
        return false;
    uint64_t lasting[] = {folder.stx_ino, stamp.stx_ino, (uint64_t)stamp.stx_btime.tv_sec,
                          stamp.stx_btime.tv_nsec};
    *place = XXH3_64bits(lasting, sizeof lasting);
    uint64_t passing[] = {*place, folder.stx_dev_major, folder.stx_dev_minor,
                          XXH3_64bits(boot.data, boot.size)};
    *holder = XXH3_64bits(passing, sizeof passing);
    arena_free(&arena);
    return true;
}

static bool begin_run(struct identity *identity, const struct data_directory *directory,
                      struct error *error)
{
    uint64_t *facts = identity->facts;
    uint64_t place;
    uint64_t holder;
    if (!locate(directory, &place, &holder, error))
        return false;
    if (facts[DIRECTORY] != place || (facts[HOLDER] != holder && !facts[IS_SYNCED]))
        facts[INTACT_SINCE] = facts[INCARNATION] + 1;
    facts[DIRECTORY] = place;
    facts[HOLDER] = holder;
    // What an earlier run left unsynced stays so until the store has been opened.
    facts[IS_SYNCED] = facts[IS_SYNCED] && identity->sync_always;
    return save(identity, error);
}

struct identity *identity_open(const struct data_directory *directory, bool has_store,
                               bool sync_always, struct error *error)
{
    struct identity *identity = g_new0(struct identity, 1);
    identity->path = data_directory_path(directory, "identity");
    identity->sync_always = sync_always;
    if (load(identity, has_store, error) && begin_run(identity, directory, error))
        return identity;
    identity_close(identity, false);
    return NULL;
}

void identity_close(struct identity *identity, bool is_clean)
{
    struct error error;
    identity->facts[IS_SYNCED] = is_clean;
    if (is_clean && !save(identity, &error))
        log_error("%s", error.message);
    g_free(identity->path);
    g_free(identity);
}

bool identity_admit_loss(struct identity *identity, struct error *error)
{
    identity->facts[INTACT_SINCE] = identity->facts[INCARNATION] + 1;
    return save(identity, error);
}

static bool stamp_cluster(void *context, uint64_t cluster_id, struct error *error)
{
    struct identity *identity = context;
    identity->facts[CLUSTER] = cluster_id;
    return save(identity, error);
}

static bool next_incarnation(void *context, uint64_t last_known, uint64_t *number,
                             struct error *error)
{
    struct identity *identity = context;
    uint64_t *facts = identity->facts;
    *number = MAX(facts[INCARNATION], last_known) + 1;
    // The cluster knows of a life that this directory does not, so it is an older copy.
    if (last_known > facts[INCARNATION])
        facts[INTACT_SINCE] = *number;
    facts[INCARNATION] = *number;
    facts[IS_SYNCED] = identity->sync_always;
    return save(identity, error);
}

struct registration identity_registration(struct identity *identity)
{
    return (struct registration){
        .context = identity,
        .node = identity->facts[NODE],
        .cluster_id = identity->facts[CLUSTER],
        .holder = identity->facts[HOLDER],
        .stamp = stamp_cluster,
        .next_incarnation = next_incarnation,
    };
}

uint64_t identity_intact_since(const struct identity *identity)
{
    return atomic_load(&identity->intact_since);
}
