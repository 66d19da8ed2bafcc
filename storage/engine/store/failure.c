// RocksDB's messages as errors.
#include <glib.h>

#include "storage/engine/store/handles.h"

static bool is_damage(const char *failure)
{
    return g_str_has_prefix(failure, "Corruption") ||
           g_str_has_prefix(failure, "IO error: No such file") ||
           g_str_has_suffix(failure, "does not exist (create_if_missing is false)"); // CURRENT.
}

static bool fail(char *failure, enum status status, struct error *error)
{
    error_format(error, status, "%sRocksDB: %s", is_damage(failure) ? "a file is damaged: " : "",
                 failure);
    rocksdb_free(failure);
    return false;
}

// UNAVAILABLE even for damage, since in a cluster another replica will soon answer.
bool store_succeeded(struct store *store, char *failure, struct error *error)
{
    if (failure == NULL)
        return true;
    if (is_damage(failure) && store->alarm.raise != NULL &&
        !atomic_exchange(&store->has_raised_alarm, true))
        store->alarm.raise(store->alarm.context, failure);
    return fail(failure, STATUS_UNAVAILABLE, error);
}

bool store_opened(char *failure, struct error *error)
{
    return failure == NULL ||
           fail(failure, is_damage(failure) ? STATUS_DATA_LOSS : STATUS_UNAVAILABLE, error);
}
