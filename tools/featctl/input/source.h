// The text of a file, line by line: unzipped, in UTF-8, and without byte-order marks.
#pragma once

#include "common/base/error.h"
#include "common/base/slice.h"

// The text of one row, in one line or several, without its last line's ending. Text is longer than
// the 1 MiB that it may become.
enum {
    MAX_RECORD_BYTES = 8 << 20
};

struct source;

// "-" is standard input. With no `encoding`, the bytes are passed on unchecked.
struct source *source_open(const char *path, const char *encoding, struct error *error);

// Reads a copy of the text.
struct source *source_of_text(struct slice text);

void source_close(struct source *source);

// Looks at the whole lines among the next `size` bytes or so, without taking them. The text is good
// until the next call. If it is not all that is left, source_peeked_all is false.
bool source_peek(struct source *source, size_t size, struct slice *text, struct error *error);
bool source_peeked_all(const struct source *source);

// Takes a line with its ending, which is LF, CRLF or CR. It is empty at the end of the file, and
// good until the next call.
bool source_take_line(struct source *source, struct slice *line, struct error *error);

struct slice source_strip_ending(struct slice line);

// The number of the line taken last.
size_t source_line_number(const struct source *source);

// The path as valid UTF-8, or "stdin". Free with g_free.
char *source_display_name(const char *path);

// Puts "name:line: " before the message, or only the name if `line` is 0. Returns false.
bool source_blame(const char *name, size_t line, struct error *error);
