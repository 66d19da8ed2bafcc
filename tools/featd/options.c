#include "tools/featd/options.h"

#include <glib.h>
#include <stdio.h>

#include "common/base/text.h"
#include "tools/featd/flag_values.h"
#include "tools/featd/memory.h"

struct role_help {
    const char *command;
    const char *summary;
    const char *example;
};

static const struct role_help roles[] = {
    [ROLE_STANDALONE] =
        {"featd",
         "Serves machine-learning features over gRPC, from one process.\n"
         "For a cluster, see \"featd storage --help\" and \"featd service --help\".",
         "--data ./data --cache-size 2G"},
    [ROLE_STORAGE] = {"featd storage", "Holds a share of a cluster's data.",
                      "--etcd 10.0.0.1:2379 --data ./data --listen 10.0.0.5:7460 --zone a \\\n"
                      "    --tls-cert node.pem --tls-key node.key --tls-ca ca.pem"},
    [ROLE_SERVICE] = {"featd service", "Answers clients for a cluster. It keeps no data.",
                      "--etcd 10.0.0.1:2379 --listen 10.0.0.9:7460 --tokens tokens.yaml \\\n"
                      "    --tls-cert node.pem --tls-key node.key --tls-ca ca.pem"},
};

// Sets of roles.
enum {
    STORAGE = 1 << ROLE_STORAGE,
    SERVICE = 1 << ROLE_SERVICE,
    WITH_DATA = 1 << ROLE_STANDALONE | STORAGE,
    WITH_CLIENTS = 1 << ROLE_STANDALONE | SERVICE,
    ALL = WITH_DATA | SERVICE,
};

struct flag {
    unsigned roles;
    const char *name;
    const char *placeholder; // NULL for a switch.
    const char *fallback;    // NULL if the flag is required. Empty if it may be left unset.
    const char *help;
    bool (*parse)(const char *text, void *option, struct error *error);
    size_t offset;
};

#define OPTION(member) offsetof(struct options, member)

static const struct flag flags[] = {
    {STORAGE | SERVICE, "etcd", "HOST:PORT,...", NULL, "etcd's client addresses", parse_text,
     OPTION(etcd)},
    {STORAGE | SERVICE, "etcd-prefix", "PREFIX", "/featd", "Sets this cluster apart in etcd",
     parse_text, OPTION(etcd_prefix)},
    {WITH_DATA, "data", "DIR", NULL, "Where the data is kept; created if missing", parse_text,
     OPTION(data)},
    {ALL, "listen", "HOST:PORT", "127.0.0.1:7460", "The address for gRPC", parse_address,
     OPTION(listen)},
    {ALL, "http", "HOST:PORT", "127.0.0.1:7461", "The address for metrics, health and status",
     parse_address, OPTION(http)},
    {STORAGE, "advertise", "HOST:PORT", "", "Where the others reach this node (--listen)",
     parse_address, OPTION(advertise)},
    {STORAGE, "zone", "NAME", "", "A slot's replicas go to different zones", parse_zone,
     OPTION(zone)},
    {WITH_DATA, "cache-size", "SIZE", "",
     "Memory for the row cache (512M, or by a container's limit)", parse_memory,
     OPTION(cache_bytes)},
    {WITH_DATA, "sync", "always|interval", "interval",
     "Sync the log before each acknowledgement, or each second", parse_sync, OPTION(sync_always)},
    {WITH_DATA, "log-retention", "TIME", "1h",
     "How long changes are kept for those who follow them", parse_retention,
     OPTION(log_retention_ms)},
    {WITH_DATA, "log-size", "SIZE", "1G", "The size to which those changes are trimmed",
     parse_log_size, OPTION(log_bytes)},
    {WITH_DATA, "salvage", NULL, "", "Start even if a damaged file has taken some recent writes",
     parse_switch, OPTION(salvages)},
    {STORAGE, "copy-rate", "SIZE", "64M", "Bytes a second for copying slots to other nodes",
     parse_rate, OPTION(copy_bytes_per_second)},
    {SERVICE, "replicas", "COUNT", "", "Copies of each slot, fixed when the cluster forms (3)",
     parse_replicas, OPTION(replica_count)},
    {SERVICE, "replace-after", "TIME", "5m", "How long a node may be down before it is replaced",
     parse_duration, OPTION(replace_after_ms)},

    {ALL, "tls-cert", "FILE", "", "This process's certificate chain, as PEM", parse_text,
     OPTION(tls.cert)},
    {ALL, "tls-key", "FILE", "", "Its private key", parse_text, OPTION(tls.key)},
    {ALL, "tls-ca", "FILE", "", "The CA that signs a cluster's certificates", parse_text,
     OPTION(tls.ca)},
    {STORAGE | SERVICE, "etcd-cert", "FILE", "", "The certificate to show etcd (--tls-cert)",
     parse_text, OPTION(etcd_tls.cert)},
    {STORAGE | SERVICE, "etcd-key", "FILE", "", "Its private key (--tls-key)", parse_text,
     OPTION(etcd_tls.key)},
    {STORAGE | SERVICE, "etcd-ca", "FILE", "", "The CA that signs etcd's (--tls-ca)", parse_text,
     OPTION(etcd_tls.ca)},
    {ALL, "tokens", "FILE", "", "Which clients may do what; see \"featctl token new\"", parse_text,
     OPTION(tokens)},
    {ALL, "insecure", NULL, "", "Listen beyond loopback without both TLS and tokens", parse_switch,
     OPTION(is_insecure)},

    {ALL, "log-format", "text|json", "text", "The form of the log's lines", parse_log_format,
     OPTION(logs_json)},
    {ALL, "slow-call", "TIME", "100ms", "Log clients' online calls that take this long; 0 for none",
     parse_duration, OPTION(slow_call_ms)},
    {WITH_CLIENTS, "call-metrics", "on|off", "on", "Count each table's calls", parse_switch,
     OPTION(counts_calls)},
    {WITH_CLIENTS, "max-connection-age", "TIME", "",
     "Have clients reconnect this often, to find new services", parse_duration,
     OPTION(max_connection_age_ms)},
};

enum {
    FLAG_COUNT = G_N_ELEMENTS(flags)
};

static bool is_for(const struct flag *flag, enum role role)
{
    return flag->roles >> role & 1;
}

static bool set_option(const struct flag *flag, const char *given, struct arena *arena,
                       struct options *options, struct error *error)
{
    g_autofree char *upper = g_strdelimit(g_ascii_strup(flag->name, -1), "-", '_');
    g_autofree char *variable = g_strconcat("FEATD_", upper, NULL);
    const char *inherited = g_getenv(variable);
    bool is_inherited = given == NULL && inherited != NULL && *inherited != '\0';
    const char *text = given != NULL ? given : is_inherited ? inherited : flag->fallback;
    if (text == NULL)
        return error_invalid(error, "--%s %s is required, or %s; see --help", flag->name,
                             flag->placeholder, variable);
    if (given == NULL && *text == '\0')
        return true;
    return flag->parse(arena_text(arena, slice_of_text(text)), (char *)options + flag->offset,
                       error) ||
           error_prefix(error, "%s%s", is_inherited ? "" : "--",
                        is_inherited ? variable : flag->name);
}

struct given {
    char *text;
    gboolean is_on; // For a switch.
};

static GOptionEntry entry_of(const struct flag *flag, struct given *given, struct arena *arena)
{
    g_autofree char *help = flag->fallback != NULL && *flag->fallback != '\0'
                                ? g_strdup_printf("%s (%s)", flag->help, flag->fallback)
                                : g_strdup(flag->help);
    return (GOptionEntry){
        .long_name = flag->name,
        // A file name is bytes as given, whatever the locale.
        .arg = flag->placeholder != NULL ? G_OPTION_ARG_FILENAME : G_OPTION_ARG_NONE,
        .arg_data = flag->placeholder != NULL ? (void *)&given->text : &given->is_on,
        .description = arena_text(arena, slice_of_text(help)),
        .arg_description = flag->placeholder,
    };
}

static GOptionContext *describe_role(enum role role)
{
    g_set_prgname(roles[role].command);
    GOptionContext *context = g_option_context_new(NULL);
    g_option_context_set_summary(context, roles[role].summary);
    g_autofree char *description =
        g_strdup_printf("Each flag also has a variable: FEATD_LISTEN for --listen, "
                        "FEATD_INSECURE=true for --insecure.\n\nExample:\n  %s %s",
                        roles[role].command, roles[role].example);
    g_option_context_set_description(context, description);
    return context;
}

static bool is_given(char *const *arguments, const struct flag *flag)
{
    g_autofree char *alone = g_strconcat("--", flag->name, NULL);
    g_autofree char *joined = g_strconcat(alone, "=", NULL);
    for (; *arguments != NULL; arguments++) {
        if (g_str_equal(*arguments, alone) || g_str_has_prefix(*arguments, joined))
            return true;
    }
    return false;
}

// A flag of another role most likely means that the role's word was left out or mistaken.
static bool check_role(char *const *arguments, enum role role, struct error *error)
{
    for (const struct flag *flag = flags; flag < flags + FLAG_COUNT; flag++) {
        if (is_for(flag, role) || !is_given(arguments, flag))
            continue;
        g_autoptr(GString) owners = g_string_new(NULL);
        for (enum role other = 0; other < G_N_ELEMENTS(roles); other++) {
            if (is_for(flag, other))
                g_string_append_printf(owners, "%s\"%s\"", owners->len > 0 ? " and " : "",
                                       roles[other].command);
        }
        return error_invalid(error, "--%s is a flag of %s, not of \"%s\"", flag->name, owners->str,
                             roles[role].command);
    }
    return true;
}

static bool read_flags(char **arguments, enum role role, struct given *values, struct arena *arena,
                       struct error *error)
{
    gboolean wants_version = false;
    GOptionEntry entries[FLAG_COUNT + 2] = {0};
    size_t count = 0;
    for (size_t i = 0; i < FLAG_COUNT; i++) {
        if (is_for(&flags[i], role))
            entries[count++] = entry_of(&flags[i], &values[i], arena);
    }
    entries[count] = (GOptionEntry){"version", .arg = G_OPTION_ARG_NONE, .arg_data = &wants_version,
                                    .description = "Show the version"};
    g_autoptr(GOptionContext) context = describe_role(role);
    g_option_context_add_main_entries(context, entries, NULL);

    g_auto(GStrv) rest = g_strdupv(arguments);
    g_autoptr(GError) failure = NULL;
    if (!g_option_context_parse_strv(context, &rest, &failure))
        return check_role(arguments, role, error) &&
               error_invalid(error, "%s; see --help", failure->message);
    if (wants_version) {
        puts("featd " FEATD_VERSION);
        exit(EXIT_SUCCESS);
    }
    return rest[1] == NULL ||
           error_invalid(error, "unexpected argument %s; see --help", quote_text(rest[1]).text);
}

bool options_parse(char **arguments, struct arena *arena, struct options *options,
                   struct error *error)
{
    if (g_strcmp0(arguments[1], "storage") == 0)
        options->role = ROLE_STORAGE;
    if (g_strcmp0(arguments[1], "service") == 0)
        options->role = ROLE_SERVICE;
    options->cache_bytes = memory_for_cache(machine_find());
    struct given values[FLAG_COUNT] = {0};
    bool ok = read_flags(arguments + (options->role != ROLE_STANDALONE), options->role, values,
                         arena, error);
    for (size_t i = 0; i < FLAG_COUNT; i++) {
        if (is_for(&flags[i], options->role))
            ok = ok && set_option(&flags[i], values[i].is_on ? "on" : values[i].text, arena,
                                  options, error);
        g_free(values[i].text);
    }
    return ok;
}
