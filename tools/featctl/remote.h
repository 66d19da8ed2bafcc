// Calls to the server.
#pragma once

#include "common/rpc/channel.h"
#include "common/rpc/message.h"
#include "tools/featctl/tables/outline.h"

struct remote {
    const char *address;
    int64_t timeout_ms;
    struct rpc_channel_options options; // It owns the `tls`.
    struct rpc_channel *channel;        // Opened by the first call.
};

// Either may be NULL. The texts must outlive the remote.
bool remote_secure(struct remote *remote, const char *ca_path, const char *token,
                   struct error *error);

// Calls a method of featd.proto by its name, such as "GetTable". The reply lives in the arena.
void *remote_call(struct remote *remote, const char *method, const ProtobufCMessage *request,
                  struct arena *arena, struct error *error);
void *remote_call_packed(struct remote *remote, const char *method, struct slice request,
                         struct arena *arena, struct error *error);

Featd__V1__Table *remote_get_table(struct remote *remote, struct slice name, struct arena *arena,
                                   struct error *error);

Featd__V1__TableStatus *remote_get_status(struct remote *remote, struct slice name,
                                          struct arena *arena, struct error *error);

// The parts of a call, for one of another shape. The caller frees `path`.
struct rpc_channel *remote_channel(struct remote *remote);
const ProtobufCMethodDescriptor *remote_find_method(const char *name, char **path);

// Puts gRPC's error in a user's terms. A call that was cut becomes UNAVAILABLE. Returns false.
bool remote_explain_failure(const struct remote *remote, const char *path, struct error *error);

// Whether the server was out of reach, too slow or too busy, so that a later try may succeed.
bool remote_is_unavailable(const struct error *error);

// If the server's message has these words about a request, adds the flag that stands for them.
void remote_name_flag(struct error *error, const char *words, const char *flag);

void remote_close(struct remote *remote);
