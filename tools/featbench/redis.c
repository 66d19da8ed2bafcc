#include "tools/featbench/redis.h"

#include <glib.h>

#include "tools/featbench/console.h"

// Many kernels give huge pages only to those who ask. This makes jemalloc ask: the system's reads
// the first variable, and a copy that is built into the server reads the second.
static char **environment_with_huge_pages(void)
{
    char **environment = g_environ_setenv(g_get_environ(), "MALLOC_CONF", "thp:always", TRUE);
    return g_environ_setenv(environment, "JE_MALLOC_CONF", "thp:always", TRUE);
}

static struct server start(const char *program, const char *name, const char *const *settings)
{
    int port = server_free_port(); // To Redis, port 0 means no port.
    g_autofree char *port_text = g_strdup_printf("%d", port);
    // clang-format off
    const char *const common[] = {
        program, "--bind", "127.0.0.1", "--port", port_text,
        "--save", "", "--appendonly", "no",
        "--latency-tracking", "no", "--slowlog-log-slower-than", "-1",
        "--disable-thp", "no", // Huge pages only hurt a Redis that forks to save.
        NULL,
    };
    // clang-format on
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)common);
    g_strv_builder_addv(builder, (const char **)settings);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_auto(GStrv) environment = environment_with_huge_pages();
    struct process process = process_spawn(name, command, environment, NO_INPUT);
    g_free(process_await_output(&process, "Ready to accept connections"));
    return server_of_process(process, port);
}

struct server redis_start(const char *name, const char *const *settings)
{
    g_autofree char *program = g_find_program_in_path("redis-server");
    if (program == NULL)
        die("redis-server is not on PATH. On Debian: apt-get install redis-server");
    return start(program, name, settings);
}

struct server redis_start_for_sorted_sets(const char *name, const char *most_listed)
{
    return redis_start(name, (const char *[]){"--zset-max-listpack-entries", most_listed, NULL});
}

struct server valkey_start(const char *name, const char *const *settings)
{
    g_autofree char *program = g_find_program_in_path("valkey-server");
    if (program != NULL)
        return start(program, name, settings);
    progress("valkey-server is not on PATH, so Valkey is left out");
    return (struct server){0};
}

void redis_note_version(const struct server *server, json_t *report)
{
    g_autofree char *version = process_await_output(&server->processes[0], "version=([\\d.]+)");
    bool is_valkey = g_str_has_prefix(server->processes[0].name, "valkey");
    json_object_set_new(report, is_valkey ? "valkey_version" : "redis_version",
                        json_string(version));
}

redisContext *redis_connect(const struct server *server)
{
    redisContext *link = redisConnect("127.0.0.1", server->port);
    if (link == NULL || link->err != 0)
        die("cannot connect to %s: %s", server->processes[0].name,
            link != NULL ? link->errstr : "no memory");
    redisSetTimeout(link, (struct timeval){.tv_sec = 60});
    link->reader->maxbuf = 0; // Keep the read buffer between replies.
    return link;
}

static void add_header(struct buffer *commands, uint8_t kind, size_t number)
{
    uint8_t text[24] = {[22] = '\r', '\n'};
    size_t start = 22;
    do
        text[--start] = (uint8_t)('0' + number % 10);
    while ((number /= 10) > 0);
    text[--start] = kind;
    buffer_add(commands, slice_of(text + start, sizeof text - start));
}

void redis_add_command(struct buffer *commands, const char *name, size_t argument_count)
{
    add_header(commands, '*', 1 + argument_count);
    redis_add_word(commands, slice_of_text(name));
}

void redis_add_word(struct buffer *commands, struct slice word)
{
    add_header(commands, '$', word.size);
    buffer_add(commands, word);
    buffer_add(commands, slice_of_text("\r\n"));
}

void redis_send(redisContext *link, struct buffer *commands)
{
    if (redisAppendFormattedCommand(link, (const char *)commands->data, commands->size) != REDIS_OK)
        die("cannot send to Redis: %s", link->errstr);
    commands->size = 0;
}

void redis_flush(redisContext *link)
{
    for (int is_done = 0; !is_done;) {
        if (redisBufferWrite(link, &is_done) != REDIS_OK)
            die("cannot send to Redis: %s", link->errstr);
    }
}

static void *next_reply(redisContext *link)
{
    void *reply;
    if (redisGetReply(link, &reply) != REDIS_OK)
        die("Redis did not answer: %s", link->errstr);
    return reply;
}

redisReply *redis_receive(redisContext *link)
{
    redisReply *reply = next_reply(link);
    if (reply->type == REDIS_REPLY_ERROR)
        die("Redis answered: %s", reply->str);
    return reply;
}

// With no functions to build a reply, hiredis gives its type in place of a pointer.
void redis_skip_array(redisContext *link)
{
    redisReplyObjectFunctions *builders = g_steal_pointer(&link->reader->fn);
    if ((uintptr_t)next_reply(link) != REDIS_REPLY_ARRAY)
        die("Redis answered with something other than an array");
    link->reader->fn = builders;
}
