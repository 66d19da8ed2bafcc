#include "tools/featctl/input/source.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include "common/base/buffer.h"
#include "common/base/scan.h"
#include "common/base/text.h"
#include "tools/featctl/values/spelling.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    CHUNK_BYTES = 64 << 10
};

struct source {
    gzFile file; // zlib passes through what is not gzip.
    GIConv decoder;
    struct buffer undecoded;
    struct buffer text;
    size_t taken; // Bytes at the start of `text`.
    size_t line_number;
    bool ended;
};

static bool open_decoder(struct source *source, const char *encoding, struct error *error)
{
    GIConv decoder = g_iconv_open("UTF-8", encoding);
    if (decoder == (GIConv)-1)
        return error_of_file(error, "unknown --encoding %s; `iconv --list` shows the names",
                             quote_text(encoding).text);
    source->decoder = decoder;
    return true;
}

static bool open_file(struct source *source, const char *path, struct error *error)
{
    int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    source->file = descriptor < 0 ? NULL : gzdopen(descriptor, "rb");
    return source->file != NULL || error_of_file(error, "%s", g_strerror(errno));
}

struct source *source_open(const char *path, const char *encoding, struct error *error)
{
    struct source *source = source_of_text(slice_of(NULL, 0));
    source->ended = false;
    if ((encoding == NULL || open_decoder(source, encoding, error)) &&
        open_file(source, path, error))
        return source;
    source_close(source);
    return NULL;
}

struct source *source_of_text(struct slice text)
{
    struct source *source = g_new0(struct source, 1);
    buffer_add(&source->text, text);
    source->ended = true;
    return source;
}

void source_close(struct source *source)
{
    if (source->file != NULL)
        gzclose(source->file);
    if (source->decoder != NULL)
        g_iconv_close(source->decoder);
    buffer_free(&source->undecoded);
    buffer_free(&source->text);
    g_free(source);
}

static void drop_front(struct buffer *buffer, size_t size)
{
    buffer->size -= size;
    memmove(buffer->data, buffer->data + size, buffer->size);
}

static bool read_chunk(struct source *source, struct buffer *into, struct error *error)
{
    int size = gzread(source->file, buffer_reserve(into, CHUNK_BYTES), CHUNK_BYTES);
    int code;
    gzerror(source->file, &code); // A file that is cut short shows only here.
    if (code == Z_ERRNO)
        return error_of_file(error, "%s", g_strerror(errno));
    if (code != Z_OK)
        return error_of_file(error, "the gzip data is %s",
                             code == Z_BUF_ERROR ? "cut short" : "damaged");
    into->size += (size_t)size;
    source->ended = size == 0;
    return true;
}

static struct slice untaken(const struct source *source)
{
    return slice_after(buffer_slice(&source->text), source->taken);
}

static bool decode(struct source *source, struct error *error)
{
    size_t left = source->undecoded.size, room = 4 * left;
    char *in = (char *)source->undecoded.data, *out = (char *)buffer_reserve(&source->text, room);
    bool refused = g_iconv(source->decoder, &in, &left, &out, &room) == (size_t)-1 &&
                   (errno == EILSEQ || (errno == EINVAL && source->ended));
    buffer_commit(&source->text, (uint8_t *)out);
    drop_front(&source->undecoded, source->undecoded.size - left);
    if (!refused)
        return true;
    size_t line = source->line_number + 1;
    for (size_t i = source->taken; i < source->text.size; i++)
        line += source->text.data[i] == '\n';
    return error_of_file(error, "line %zu is not text in this --encoding", line);
}

static bool read_more(struct source *source, struct error *error)
{
    if (source->taken > 0)
        drop_front(&source->text, source->taken);
    source->taken = 0;
    if (source->decoder == NULL)
        return read_chunk(source, &source->text, error);
    return read_chunk(source, &source->undecoded, error) && decode(source, error);
}

static bool is_line_end(uint8_t byte)
{
    return byte == '\n' || byte == '\r';
}

bool source_peek(struct source *source, size_t size, struct slice *text, struct error *error)
{
    while (!source->ended && untaken(source).size <= size) {
        if (!read_more(source, error))
            return false;
    }
    *text = untaken(source);
    size_t whole = text->size;
    while (!source->ended && whole > 0 && !is_line_end(text->data[whole - 1]))
        whole--;
    if (whole > 0)
        text->size = whole;
    scan_word(text, BYTE_ORDER_MARK);
    return true;
}

bool source_peeked_all(const struct source *source)
{
    return source->ended;
}

// Reads until the line, and the byte after its first ending byte, are at hand.
static bool measure_line(struct source *source, size_t *size, struct error *error)
{
    for (*size = 0;;) {
        struct slice text = untaken(source);
        while (*size < text.size && !is_line_end(text.data[*size]))
            ++*size;
        if (*size > MAX_RECORD_BYTES)
            return error_of_file(error, "line %zu is longer than %d MiB", source->line_number + 1,
                                 MAX_RECORD_BYTES >> 20);
        if (*size + 1 < text.size || source->ended)
            return true;
        if (!read_more(source, error))
            return false;
    }
}

bool source_take_line(struct source *source, struct slice *line, struct error *error)
{
    size_t size;
    if (!measure_line(source, &size, error))
        return false;
    *line = untaken(source);
    struct slice rest = slice_after(*line, size);
    scan_word(&rest, "\r");
    scan_word(&rest, "\n");
    line->size -= rest.size;
    source->taken += line->size;
    source->line_number += line->size > 0;
    scan_word(line, BYTE_ORDER_MARK); // On any line, since files get joined with cat.
    return true;
}

struct slice source_strip_ending(struct slice line)
{
    while (line.size > 0 && is_line_end(line.data[line.size - 1]))
        line.size--;
    return line;
}

size_t source_line_number(const struct source *source)
{
    return source->line_number;
}

char *source_display_name(const char *path)
{
    return g_utf8_make_valid(strcmp(path, "-") == 0 ? "stdin" : path, -1);
}

bool source_blame(const char *name, size_t line, struct error *error)
{
    return line == 0 ? error_prefix(error, "%s", name) : error_prefix(error, "%s:%zu", name, line);
}
