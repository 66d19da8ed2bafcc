#include "common/node/link.h"

#include <glib.h>
#include <inttypes.h>
#include <pthread.h>

#include "common/base/reader.h"

enum {
    VERSION = 1, // Of every frame's layout. tests/unit/node/wire_test.c pins those.
    FRAME_HEADER_BYTES = 5,
    MAX_FRAME_BYTES = 512 << 20,
    // A message is a Chunk (api/node.proto): a tag, a size padded to four bytes, and the data.
    CHUNK_TAG = 0x0a,
    CHUNK_HEADER_BYTES = 5,
    MAX_CHUNK_BYTES = 1 << 20,
    MAX_WAITING_CHUNKS = 64,
    MAX_WAITING_CHUNKS_FOR_REPLIES = 256, // Their work is done, so they are refused last.
};

struct link {
    const struct link_events *events;
    void *state;
    struct buffer partial; // The start of a frame that has not all arrived.

    pthread_mutex_t lock;
    struct rpc_stream *stream; // NULL once it has closed.
    bool is_writing;
    GQueue chunks; // Of buffers.
};

static void free_chunk(void *chunk)
{
    buffer_free(chunk);
    g_free(chunk);
}

static void clear_link(void *memory)
{
    struct link *link = memory;
    g_queue_clear_full(&link->chunks, free_chunk);
    buffer_free(&link->partial);
}

struct link *link_retain(struct link *link)
{
    return g_atomic_rc_box_acquire(link);
}

void link_release(struct link *link)
{
    g_atomic_rc_box_release_full(link, clear_link);
}

// ---- Sending. The lock is held.

static void write_next_chunk(struct link *link)
{
    struct buffer *chunk = g_queue_pop_head(&link->chunks);
    link->is_writing = chunk != NULL;
    if (chunk == NULL)
        return;
    size_t size = chunk->size - CHUNK_HEADER_BYTES;
    chunk->data[0] = CHUNK_TAG;
    for (size_t i = 1; i < CHUNK_HEADER_BYTES; i++, size >>= 7)
        chunk->data[i] = (uint8_t)((size & 0x7f) | (i + 1 < CHUNK_HEADER_BYTES ? 0x80 : 0));
    rpc_stream_write(link->stream, chunk);
    g_free(chunk);
}

static void add_bytes(struct link *link, struct slice bytes)
{
    while (bytes.size > 0) {
        struct buffer *chunk = g_queue_peek_tail(&link->chunks);
        if (chunk == NULL || chunk->size == MAX_CHUNK_BYTES) {
            chunk = g_new0(struct buffer, 1);
            buffer_commit(chunk, buffer_reserve(chunk, CHUNK_HEADER_BYTES) + CHUNK_HEADER_BYTES);
            g_queue_push_tail(&link->chunks, chunk);
        }
        size_t size = MIN(bytes.size, MAX_CHUNK_BYTES - chunk->size);
        buffer_add(chunk, slice_of(bytes.data, size));
        bytes = slice_after(bytes, size);
    }
}

bool link_send(struct link *link, enum frame_kind kind, struct slice frame)
{
    uint8_t header[FRAME_HEADER_BYTES];
    *store_u32(header, (uint32_t)frame.size) = (uint8_t)kind;
    size_t bound = kind == FRAME_REPLY ? MAX_WAITING_CHUNKS_FOR_REPLIES : MAX_WAITING_CHUNKS;
    pthread_mutex_lock(&link->lock);
    bool has_room =
        link->stream != NULL && link->chunks.length < bound && frame.size <= MAX_FRAME_BYTES;
    if (has_room) {
        add_bytes(link, slice_of(header, sizeof header));
        add_bytes(link, frame);
        if (!link->is_writing)
            write_next_chunk(link);
    }
    pthread_mutex_unlock(&link->lock);
    return has_room;
}

static void on_drained(struct rpc_stream *stream, void *state)
{
    (void)stream;
    struct link *link = state;
    pthread_mutex_lock(&link->lock);
    write_next_chunk(link);
    pthread_mutex_unlock(&link->lock);
}

// ---- Receiving

// Moves `bytes` past the whole frames.
static bool deliver_frames(struct link *link, struct slice *bytes)
{
    while (bytes->size >= FRAME_HEADER_BYTES) {
        size_t size = load_u32(bytes->data);
        if (size > bytes->size - FRAME_HEADER_BYTES)
            return size <= MAX_FRAME_BYTES;
        if (!link->events->received(link, bytes->data[4],
                                    slice_of(bytes->data + FRAME_HEADER_BYTES, size), link->state))
            return false;
        *bytes = slice_after(*bytes, FRAME_HEADER_BYTES + size);
    }
    return true;
}

static bool take_chunk(struct link *link, struct slice message)
{
    struct reader reader = reader_of(message);
    bool has_tag = reader_byte(&reader) == CHUNK_TAG;
    struct slice bytes = reader_sized(&reader);
    if (!has_tag || !reader_finished(&reader))
        return false;
    if (link->partial.size > 0) {
        buffer_add(&link->partial, bytes);
        bytes = buffer_slice(&link->partial);
    }
    if (!deliver_frames(link, &bytes))
        return false;
    if (bytes.data != link->partial.data) {
        struct buffer rest = {0};
        if (bytes.size > 0)
            buffer_add(&rest, bytes);
        buffer_free(&link->partial);
        link->partial = rest;
    }
    return true;
}

static void on_received(struct rpc_stream *stream, const struct slice *message, void *state)
{
    if (message == NULL)
        rpc_stream_finish(stream, NULL);
    else if (take_chunk(state, *message))
        rpc_stream_read(stream);
    else
        rpc_stream_cancel(stream);
}

static void on_closed(struct rpc_stream *stream, const struct error *error, void *state)
{
    (void)stream;
    struct link *link = state;
    pthread_mutex_lock(&link->lock);
    link->stream = NULL;
    pthread_mutex_unlock(&link->lock);
    link->events->closed(error != NULL ? error : &(struct error){STATUS_UNAVAILABLE, "it hung up"},
                         link->state);
    link_release(link);
}

// ---- Opening

static const struct rpc_stream_events stream_events = {on_received, on_drained, on_closed};

static struct link *create_link(const struct link_events *events, void *state)
{
    struct link *link = g_atomic_rc_box_new(struct link);
    *link = (struct link){.events = events, .state = state, .lock = PTHREAD_MUTEX_INITIALIZER};
    return link;
}

struct link *link_open(struct rpc_channel *channel, const struct link_events *events, void *state)
{
    struct link *link = link_retain(create_link(events, state));
    pthread_mutex_lock(&link->lock);
    link->stream = rpc_channel_stream(channel, LINK_PATH, &stream_events, link);
    rpc_stream_read(link->stream);
    pthread_mutex_unlock(&link->lock);
    return link;
}

void link_accept(struct rpc_stream *stream, const struct link_events *events, void *state)
{
    struct link *link = create_link(events, state);
    link->stream = stream;
    rpc_stream_attach(stream, &stream_events, link);
    rpc_stream_read(stream);
}

void link_send_hello(struct link *link, uint64_t cluster_id, uint64_t node)
{
    uint8_t hello[3 * VARINT_MAX_BYTES];
    uint8_t *end = store_varint(store_varint(store_varint(hello, VERSION), cluster_id), node);
    link_send(link, FRAME_HELLO, slice_of(hello, (size_t)(end - hello)));
}

bool link_check_hello(struct slice frame, uint64_t cluster_id, uint64_t node, struct error *error)
{
    struct reader reader = reader_of(frame);
    uint64_t version = reader_varint(&reader);
    if (version != VERSION)
        return error_set(error, STATUS_FAILED_PRECONDITION,
                         "it speaks version %d of the link, not %" PRIu64, VERSION, version);
    if (reader_varint(&reader) != cluster_id || cluster_id == 0)
        return error_set(error, STATUS_FAILED_PRECONDITION, "it has not joined this cluster");
    return reader_varint(&reader) == node ||
           error_set(error, STATUS_FAILED_PRECONDITION, "another node has its address");
}

void link_refuse(struct link *link, const struct error *why)
{
    pthread_mutex_lock(&link->lock);
    if (link->stream != NULL)
        rpc_stream_finish(link->stream, why);
    pthread_mutex_unlock(&link->lock);
}
