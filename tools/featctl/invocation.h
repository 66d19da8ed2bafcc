// One run of featctl: its command line, and what every command needs.
#pragma once

#include "tools/featctl/command.h"
#include "tools/featctl/flags.h"
#include "tools/featctl/remote.h"

struct invocation {
    const struct command *command;
    GPtrArray *words; // The command line without the command; after parsing, the arguments.
    gboolean as_json;
    bool is_misused;
    struct remote remote;
    struct arena arena; // Lives as long as the command.
};

// Runs a command line, and returns the exit status.
int invocation_run(int argc, char **argv);

// Reads the command's flags, which may be NULL, and the common ones. Also returns false, with
// STATUS_OK, once it has answered --help.
bool invocation_parse(struct invocation *invocation, const GOptionEntry *flags,
                      struct error *error);
bool invocation_parse_lists(struct invocation *invocation, const GOptionEntry *flags,
                            const GOptionEntry *more_flags, struct error *error);

// For a command that waits a minute by default. invocation_read_retry reads its value.
static inline GOptionEntry invocation_retry_flag(char **text)
{
    return flag_text("retry-for", "SPAN", text, "How long to wait out an outage (default 1m)");
}

// Whether the word is a common flag whose value is the next word.
bool invocation_flag_has_value(const char *word);

// Marks the error at hand as one of the command line. Returns false.
bool invocation_misused(struct invocation *invocation);

// Each reads the value of a flag, and leaves the result alone if `text` is NULL.
bool invocation_read_timespan(struct invocation *invocation, const char *flag, const char *text,
                              int64_t *span_ms, struct error *error);
bool invocation_read_count(struct invocation *invocation, const char *flag, const char *text,
                           int64_t maximum, int64_t *count, struct error *error);
// How long to wait out an outage, which may be not at all.
bool invocation_read_retry(struct invocation *invocation, const char *text, int64_t *retry_ms,
                           struct error *error);
bool invocation_read_time(struct invocation *invocation, const char *flag, const char *text,
                          int64_t *time_ms, struct error *error);

static inline struct slice invocation_argument(const struct invocation *invocation, size_t position)
{
    return slice_of_text(invocation->words->pdata[position]);
}

// Fetches the table that the first argument names.
struct outline *invocation_outline(struct invocation *invocation, struct error *error);
// Waits for a busy server. One that is out of reach fails at once, as its address may be wrong.
struct outline *invocation_await_outline(struct invocation *invocation, int64_t retry_ms,
                                         struct error *error);

// The arguments after the table's name, as keys for a request.
ProtobufCBinaryData *invocation_keys(struct invocation *invocation, size_t *count);
