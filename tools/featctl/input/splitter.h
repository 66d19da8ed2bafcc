// Splits the lines of a CSV file into rows of cells.
#pragma once

#include "tools/featctl/input/source.h"

// Four times the fields that a table may have.
enum {
    MAX_CELLS = 16384
};

struct splitter;

// Good until the splitter's next call.
struct split_row {
    size_t line;  // Where it starts.
    size_t count; // 0 at the end of the file.
    const struct slice *cells;
};

// The source is borrowed.
struct splitter *splitter_create(struct source *source, char separator);
void splitter_destroy(struct splitter *splitter);

// Whether spaces around a cell, outside its quotes, are dropped. At first they are kept.
void splitter_set_trimming(struct splitter *splitter, bool trims);

// Takes the next row that is not blank. After INVALID_ARGUMENT the rows that follow can be read.
// A row that fails has no cells, or the first of them if it has too many.
bool splitter_next(struct splitter *splitter, struct split_row *row, struct error *error);
