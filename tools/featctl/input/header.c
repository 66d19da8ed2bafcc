#include "tools/featctl/input/header.h"

#include "common/base/scan.h"
#include "common/base/text.h"
#include "tools/featctl/input/splitter.h"
#include "tools/featctl/values/spelling.h"

#define SEPARATORS ",;\t|"

enum {
    ROWS_SEARCHED = 100,
    BYTES_SEARCHED = 1 << 20, // Room for the most fields, with the longest names.
};

struct search {
    const struct outline *outline;
    struct header_place best;
    size_t best_score;
};

static bool looks_like_name(struct slice cell)
{
    cell = text_trim(cell);
    return cell.size > 0 && !g_ascii_isdigit(cell.data[0]) && !scan_one_of(&cell, "-+[{");
}

static size_t score_row(const struct split_row *row, const struct outline *outline)
{
    size_t score = 0;
    for (size_t i = 0; i < row->count; i++)
        score += outline != NULL ? outline_find(outline, row->cells[i]) != NULL
                                 : looks_like_name(row->cells[i]);
    return score;
}

// Rows below such a one are data, even if a fuller header follows them in files joined with cat.
static bool is_surely_header(const struct split_row *row, const struct outline *outline,
                             size_t score)
{
    for (size_t i = 0; outline != NULL && score > 1 && i < row->count; i++) {
        if (outline_find(outline, row->cells[i]) == &outline->fields[OUTLINE_KEY])
            return true;
    }
    return false;
}

static void search_with(struct search *search, struct slice sample, char separator)
{
    struct source *source = source_of_text(sample);
    struct splitter *splitter = splitter_create(source, separator);
    splitter_set_trimming(splitter, true);
    size_t widest = 0;
    for (size_t i = 0; i < ROWS_SEARCHED; i++) {
        struct split_row row;
        struct error ignored;
        splitter_next(splitter, &row, &ignored); // A header's fault shows when it is read for real.
        // With no names to go by, a row under one as full as itself is taken to be data.
        size_t filled = 0;
        for (size_t j = 0; j < row.count; j++)
            filled += row.cells[j].size > 0;
        size_t score = score_row(&row, search->outline);
        if (score > search->best_score && (search->outline != NULL || filled > widest)) {
            search->best = (struct header_place){.line = row.line, .separator = separator};
            search->best_score = score;
        }
        if (is_surely_header(&row, search->outline, score))
            break;
        widest = MAX(widest, filled);
    }
    splitter_destroy(splitter);
    source_close(source);
}

static bool is_padded(struct slice sample, struct header_place place)
{
    struct source *source = source_of_text(sample);
    struct slice line = {0};
    struct error ignored;
    for (size_t i = 0; i < place.line; i++)
        source_take_line(source, &line, &ignored);
    size_t separators = 0, padded = 0;
    for (size_t i = 0; i + 1 < line.size; i++) {
        separators += line.data[i] == (uint8_t)place.separator;
        padded += line.data[i] == (uint8_t)place.separator && line.data[i + 1] == ' ';
    }
    source_close(source);
    return separators > 0 && padded == separators;
}

static bool refuse(struct slice sample, const struct outline *outline, struct error *error)
{
    if (outline == NULL)
        return error_of_file(error, "found no header: none of the first %d rows has names",
                             ROWS_SEARCHED);
    sample = text_trim(sample);
    size_t size = 0;
    while (size < sample.size && sample.data[size] != '\n' && sample.data[size] != '\r')
        size++;
    return error_of_file(error,
                         "found no header: none of the first %d rows names the key %s or a "
                         "field, between commas, semicolons, tabs or bars; the first is %s",
                         ROWS_SEARCHED, quote(outline->fields[OUTLINE_KEY].name).text,
                         quote(slice_of(sample.data, size)).text);
}

bool header_find(struct slice sample, const struct outline *outline, struct header_place *place,
                 struct error *error)
{
    sample.size = MIN(sample.size, BYTES_SEARCHED);
    struct search search = {.outline = outline};
    for (const char *separator = SEPARATORS; *separator != '\0'; separator++)
        search_with(&search, sample, *separator);
    if (search.best_score == 0)
        return refuse(sample, outline, error);
    *place = search.best;
    place->is_padded = is_padded(sample, *place);
    return true;
}
