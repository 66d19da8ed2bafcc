#include "tools/featctl/input/splitter.h"

#include <csv.h>

#include "common/base/arena.h"
#include "common/base/scan.h"
#include "tools/featctl/values/spelling.h"

enum {
    STRICT = CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL,
    GROWTH_BYTES = 64 << 10, // libcsv grows its buffer in steps of one size.
};

struct splitter {
    struct source *source;
    struct csv_parser parser;
    char separator;
    bool trims;
    struct arena arena; // The cells of the current row.
    struct slice cells[MAX_CELLS];
    size_t count;
    bool row_ended;
    bool row_is_blank;
};

static int is_never_space(unsigned char byte)
{
    (void)byte;
    return false;
}

void splitter_set_trimming(struct splitter *splitter, bool trims)
{
    splitter->trims = trims;
    csv_set_space_func(&splitter->parser, trims ? NULL : is_never_space);
}

static void start_parser(struct splitter *splitter)
{
    csv_init(&splitter->parser, STRICT);
    csv_set_delim(&splitter->parser, (unsigned char)splitter->separator);
    csv_set_blk_size(&splitter->parser, GROWTH_BYTES);
    splitter_set_trimming(splitter, splitter->trims);
}

struct splitter *splitter_create(struct source *source, char separator)
{
    struct splitter *splitter = g_new0(struct splitter, 1);
    splitter->source = source;
    splitter->separator = separator;
    start_parser(splitter);
    return splitter;
}

void splitter_destroy(struct splitter *splitter)
{
    csv_free(&splitter->parser);
    arena_free(&splitter->arena);
    g_free(splitter);
}

static void on_cell(void *bytes, size_t size, void *context)
{
    struct splitter *splitter = context;
    struct slice cell = slice_of(bytes, size);
    splitter->row_is_blank = splitter->row_is_blank && text_trim(cell).size == 0;
    if (splitter->count < MAX_CELLS)
        splitter->cells[splitter->count] = arena_copy(&splitter->arena, cell);
    splitter->count++;
}

static void on_row_end(int ending, void *context)
{
    (void)ending;
    ((struct splitter *)context)->row_ended = true;
}

// libcsv's strict mode refuses the harmless quote in `5" pipe`, and its lax mode lets a stray
// quote inside a quoted cell swallow the lines after it. So only the former is read laxly.
static bool feed(struct splitter *splitter, struct slice line)
{
    struct csv_parser *parser = &splitter->parser;
    for (;;) {
        size_t fed = csv_parse(parser, line.data, line.size, on_cell, on_row_end, splitter);
        if (fed == line.size)
            return true;
        if (parser->quoted || line.data[fed] != CSV_QUOTE)
            return false;
        csv_set_opts(parser, CSV_REPALL_NL);
        csv_parse(parser, line.data + fed, 1, on_cell, on_row_end, splitter);
        csv_set_opts(parser, STRICT);
        line = slice_after(line, fed + 1);
    }
}

static bool refuse_quote(struct splitter *splitter, size_t first_line, struct error *error)
{
    csv_free(&splitter->parser);
    start_parser(splitter);
    size_t line = source_line_number(splitter->source);
    if (line == first_line)
        return error_invalid(error, "text follows a closing quote; inside quotes, double a quote");
    // Skipping this as one bad row could lose many good ones.
    return error_of_file(error, "a quote opens here and closes in the middle of a cell on line %zu",
                         line);
}

static bool split_row(struct splitter *splitter, size_t first_line, struct error *error)
{
    for (size_t size = 0; !splitter->row_ended;) {
        struct slice line;
        if (!source_take_line(splitter->source, &line, error))
            return false;
        if (line.size == 0)
            return csv_fini(&splitter->parser, on_cell, on_row_end, splitter) == 0 ||
                   error_of_file(error, "a quote opens here and never closes");
        if (size + source_strip_ending(line).size > MAX_RECORD_BYTES)
            return error_of_file(error, "the row is longer than %d MiB; is a quote left open?",
                                 MAX_RECORD_BYTES >> 20);
        size += line.size;
        if (!feed(splitter, line))
            return refuse_quote(splitter, first_line, error);
    }
    return true;
}

bool splitter_next(struct splitter *splitter, struct split_row *row, struct error *error)
{
    do {
        arena_free(&splitter->arena);
        splitter->count = 0;
        splitter->row_ended = false;
        splitter->row_is_blank = true;
        *row = (struct split_row){source_line_number(splitter->source) + 1, 0, splitter->cells};
        if (!split_row(splitter, row->line, error))
            return false;
    } while (splitter->row_is_blank && splitter->row_ended);
    row->count = MIN(splitter->count, MAX_CELLS);
    return splitter->count <= MAX_CELLS ||
           error_invalid(error, "the row has over %d cells", MAX_CELLS);
}
