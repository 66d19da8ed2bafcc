#include "tools/featctl/remote.h"

#include <glib.h>

#include "api/cluster.pb-c.h"

const ProtobufCMethodDescriptor *remote_find_method(const char *name, char **path)
{
    const ProtobufCServiceDescriptor *services[] = {
        &featd__v1__features__descriptor, &featd__v1__catalog__descriptor,
        &featd__v1__loads__descriptor, &featd__v1__cluster__descriptor};
    for (size_t i = 0; i < G_N_ELEMENTS(services); i++) {
        const ProtobufCMethodDescriptor *method =
            protobuf_c_service_descriptor_get_method_by_name(services[i], name);
        if (method != NULL) {
            *path = g_strdup_printf("/%s/%s", services[i]->name, name);
            return method;
        }
    }
    g_error("no method %s", name);
}

bool remote_secure(struct remote *remote, const char *ca_path, const char *token,
                   struct error *error)
{
    for (const char *letter = token; letter != NULL && *letter != '\0'; letter++) {
        if (!g_ascii_isgraph(*letter))
            return error_invalid(
                error,
                "FEATD_TOKEN has a space, a line break or a character that is not ASCII in it");
    }
    remote->options.token = token;
    if (ca_path == NULL)
        return true;
    remote->options.tls =
        tls_open("tls", (struct tls_files){.ca = ca_path}, (struct certificate_use){0}, error);
    return remote->options.tls != NULL || error_prefix(error, "--tls-ca");
}

struct rpc_channel *remote_channel(struct remote *remote)
{
    if (remote->channel == NULL)
        remote->channel = rpc_channel_open(remote->address, remote->options);
    return remote->channel;
}

// The words are gRPC's, which tells no more of a handshake that fails.
static const char *hint_for(const struct remote *remote, const struct error *error)
{
    if (error->status == STATUS_UNAUTHENTICATED)
        return "; featctl sends the one in FEATD_TOKEN";
    if (error->status != STATUS_UNAVAILABLE ||
        strstr(error->message, "failed to connect") == NULL ||
        strstr(error->message, "Connection refused") != NULL)
        return "";
    return remote->options.tls == NULL ? "; if the server uses TLS, give --tls-ca"
                                       : "; check that the server uses TLS, with a certificate "
                                         "from this CA that names this host";
}

bool remote_explain_failure(const struct remote *remote, const char *path, struct error *error)
{
    // gRPC gives these to a call that was cut in the middle, and a service to a change that etcd
    // did not confirm. Like any call in an outage, it may or may not have had its effect.
    if (error->status == STATUS_UNKNOWN || error->status == STATUS_INTERNAL)
        error->status = STATUS_UNAVAILABLE;
    g_strlcat(error->message, hint_for(remote, error), sizeof error->message);
    if (error->status == STATUS_UNAVAILABLE || error->status == STATUS_DEADLINE_EXCEEDED)
        error_format_prefix(error, "the call to %s failed", remote->address);
    else if (error->status == STATUS_UNIMPLEMENTED && strstr(error->message, path) != NULL)
        error_format(error, STATUS_UNIMPLEMENTED,
                     "%s has no method %s; if it is a storage node, give --addr a `featd service`",
                     remote->address, strrchr(path, '/') + 1);
    else if (error->status == STATUS_CANCELLED) // By gRPC, as its server began to shut down.
        error_format(error, STATUS_UNAVAILABLE, "the call to %s failed: it is stopping",
                     remote->address);
    return false;
}

void *remote_call_packed(struct remote *remote, const char *method, struct slice request,
                         struct arena *arena, struct error *error)
{
    g_autofree char *path = NULL;
    const ProtobufCMessageDescriptor *reply_type = remote_find_method(method, &path)->output;
    struct buffer bytes = {0};
    void *reply = NULL;
    if (rpc_channel_call(remote_channel(remote), path, request, remote->timeout_ms, &bytes, error))
        reply = message_unpack(reply_type, buffer_slice(&bytes), arena, error);
    else
        remote_explain_failure(remote, path, error);
    buffer_free(&bytes);
    return reply;
}

void *remote_call(struct remote *remote, const char *method, const ProtobufCMessage *request,
                  struct arena *arena, struct error *error)
{
    struct buffer bytes = {0};
    message_pack(request, &bytes);
    void *reply = remote_call_packed(remote, method, buffer_slice(&bytes), arena, error);
    buffer_free(&bytes);
    return reply;
}

Featd__V1__Table *remote_get_table(struct remote *remote, struct slice name, struct arena *arena,
                                   struct error *error)
{
    Featd__V1__GetTableRequest request = FEATD__V1__GET_TABLE_REQUEST__INIT;
    request.name = binary_of_slice(name);
    return remote_call(remote, "GetTable", &request.base, arena, error);
}

Featd__V1__TableStatus *remote_get_status(struct remote *remote, struct slice name,
                                          struct arena *arena, struct error *error)
{
    Featd__V1__GetTableRequest request = FEATD__V1__GET_TABLE_REQUEST__INIT;
    request.name = binary_of_slice(name);
    return remote_call(remote, "GetTableStatus", &request.base, arena, error);
}

bool remote_is_unavailable(const struct error *error)
{
    return error->status == STATUS_UNAVAILABLE || error->status == STATUS_DEADLINE_EXCEEDED ||
           error->status == STATUS_RESOURCE_EXHAUSTED;
}

void remote_name_flag(struct error *error, const char *words, const char *flag)
{
    size_t size = strlen(error->message);
    if (strstr(error->message, words) != NULL)
        g_snprintf(error->message + size, sizeof error->message - size, " (with %s)", flag);
}

void remote_close(struct remote *remote)
{
    g_clear_pointer(&remote->channel, rpc_channel_close);
    g_clear_pointer(&remote->options.tls, tls_close);
}
