#include "storage/engine/data_directory.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/text.h"

#define STAMP_PREFIX "featd "

// Room is kept for the flushes and compactions that are already due, up to a quarter of the disk.
#define FLUSHES_BYTES (UINT64_C(512) << 20)
#define MAX_COMPACTIONS_BYTES (UINT64_C(3584) << 20)

enum {
    FORMAT = 1
};

struct data_directory {
    char *path;
    int descriptor;
    _Atomic uint64_t stored_bytes;
};

static bool system_failure(const char *what, struct error *error)
{
    return error_set(error, STATUS_FAILED_PRECONDITION, "%s: %s", what, g_strerror(errno));
}

static bool lock(struct data_directory *directory, struct error *error)
{
    if (g_mkdir_with_parents(directory->path, 0700) != 0)
        return system_failure("cannot create it", error);
    directory->descriptor = open(directory->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory->descriptor < 0)
        return system_failure("cannot open it", error);
    if (access(directory->path, W_OK) != 0)
        return system_failure("cannot write to it", error);
    if (flock(directory->descriptor, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno == EWOULDBLOCK)
        return error_set(error, STATUS_FAILED_PRECONDITION, "it is locked: another featd uses it");
    return system_failure("cannot lock it", error);
}

// The stamp has no checksum, so damage can look like any of the other causes.
static bool refuse_stamp(const char *cause, struct error *error)
{
    return error_set(error, STATUS_FAILED_PRECONDITION,
                     "%s; if this version of featd was the last to use it, FORMAT is damaged: "
                     "write \"" STAMP_PREFIX "%d\" in that file",
                     cause, FORMAT);
}

static bool check_stamp(char *stamp, struct error *error)
{
    guint64 format = 0;
    if (!g_str_has_prefix(g_strchomp(stamp), STAMP_PREFIX) ||
        !g_ascii_string_to_unsigned(stamp + strlen(STAMP_PREFIX), 10, 1, G_MAXUINT64, &format,
                                    NULL))
        return refuse_stamp("its FORMAT file is not featd's", error);
    if (format <= FORMAT)
        return true;
    g_autofree char *cause = g_strdup_printf(
        "it has the newer format %" PRIu64 ", and this featd reads format %d", format, FORMAT);
    return refuse_stamp(cause, error);
}

// A new file system has lost+found, and a crash can leave the stamp under its temporary name.
static bool check_empty(const struct data_directory *directory, struct error *error)
{
    g_autoptr(GDir) listing = g_dir_open(directory->path, 0, NULL);
    if (listing == NULL)
        return system_failure("cannot list it", error);
    for (const char *name; (name = g_dir_read_name(listing)) != NULL;) {
        if (g_str_equal(name, "lost+found") || g_pattern_match_simple("FORMAT.??????", name))
            continue;
        g_autofree char *cause =
            g_strdup_printf("it is neither empty nor featd's: it has %s, and no FORMAT file",
                            quote_text(name).text);
        return refuse_stamp(cause, error);
    }
    return true;
}

static bool check_format(const struct data_directory *directory, struct error *error)
{
    g_autofree char *path = data_directory_path(directory, "FORMAT");
    struct arena arena = {0};
    struct slice stamp;
    bool ok;
    if (file_exists(path)) {
        ok =
            file_read(path, &arena, &stamp, error) && check_stamp(arena_text(&arena, stamp), error);
    } else {
        g_autofree char *text = g_strdup_printf(STAMP_PREFIX "%d\n", FORMAT);
        ok = check_empty(directory, error) && file_replace(path, slice_of_text(text), error);
    }
    arena_free(&arena);
    return ok;
}

struct data_directory *data_directory_open(const char *path, struct error *error)
{
    struct data_directory *directory = g_new(struct data_directory, 1);
    *directory = (struct data_directory){g_strdup(path), .descriptor = -1};
    if (lock(directory, error) && check_format(directory, error))
        return directory;
    data_directory_close(directory);
    return NULL;
}

void data_directory_close(struct data_directory *directory)
{
    if (directory->descriptor >= 0)
        close(directory->descriptor);
    g_free(directory->path);
    g_free(directory);
}

char *data_directory_path(const struct data_directory *directory, const char *name)
{
    return g_build_filename(directory->path, name, NULL);
}

bool data_directory_has(const struct data_directory *directory, const char *name)
{
    g_autofree char *path = data_directory_path(directory, name);
    return file_exists(path);
}

void data_directory_note_stored(struct data_directory *directory, uint64_t bytes)
{
    directory->stored_bytes = bytes;
}

bool data_directory_check_room(const struct data_directory *directory, struct error *error)
{
    struct file_system disk = file_system_measure(directory->path);
    uint64_t compaction_bytes = MIN(directory->stored_bytes, MAX_COMPACTIONS_BYTES);
    uint64_t reserve_bytes = MIN(FLUSHES_BYTES + compaction_bytes, disk.size_bytes / 4);
    if (disk.size_bytes == 0)
        return error_set(error, STATUS_UNAVAILABLE, "cannot measure the disk");
    if (disk.free_bytes < reserve_bytes)
        return error_set(error, STATUS_RESOURCE_EXHAUSTED,
                         "the disk is nearly full: %" PRIu64
                         " MiB is free, and writes need %" PRIu64 " MiB",
                         disk.free_bytes >> 20, reserve_bytes >> 20);
    return true;
}

void data_directory_add_metrics(const struct data_directory *directory, struct metrics *metrics)
{
    struct file_system disk = file_system_measure(directory->path);
    metrics_add(metrics, GAUGE("featd_disk_free_bytes", "Room on the data directory's disk."),
                (double)disk.free_bytes, NULL);
    metrics_add(metrics, GAUGE("featd_disk_size_bytes", "The size of that disk."),
                (double)disk.size_bytes, NULL);
}
