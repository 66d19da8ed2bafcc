// Running Redis or Valkey and calling it. Any failure here ends the run.
#pragma once

#include <hiredis/hiredis.h>
#include <jansson.h>

#include "common/base/buffer.h"
#include "tools/featbench/server.h"

// The redis-server on PATH, with whatever would cost it time switched off. `settings` are
// further words for its command line, and end with NULL.
struct server redis_start(const char *name, const char *const *settings);

// One that keeps a sorted set of up to `most_listed` members as a listpack, and a larger one as a
// skip list.
struct server redis_start_for_sorted_sets(const char *name, const char *most_listed);

// As redis_start, for valkey-server, which is optional. Without it, the server has no process.
struct server valkey_start(const char *name, const char *const *settings);

// As "redis_version", or as "valkey_version" if the server's name begins so.
void redis_note_version(const struct server *server, json_t *report);

redisContext *redis_connect(const struct server *server);

// Commands are put together here, since hiredis spends more on formatting one than Redis does on
// running it. A command is followed by a word for each argument.
void redis_add_command(struct buffer *commands, const char *name, size_t argument_count);
void redis_add_word(struct buffer *commands, struct slice word);

// Queues the commands, which leave at the next flush or receive, and empties the buffer.
void redis_send(redisContext *link, struct buffer *commands);
void redis_flush(redisContext *link);

// Waits for the next reply. The caller frees it.
redisReply *redis_receive(redisContext *link);

// Waits for the next reply, which must be an array, and builds nothing from it.
void redis_skip_array(redisContext *link);
