// What the process writes to standard error.
#pragma once

#include <stdio.h>

struct capture {
    FILE *file;
    int own_stderr;
};

struct capture capture_start(void);
// The caller frees the text.
char *capture_finish(struct capture capture);
