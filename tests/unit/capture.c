#include "tests/unit/capture.h"

#include <check.h>
#include <glib.h>
#include <unistd.h>

struct capture capture_start(void)
{
    struct capture capture = {tmpfile(), dup(STDERR_FILENO)};
    ck_assert(capture.file != NULL && capture.own_stderr >= 0);
    dup2(fileno(capture.file), STDERR_FILENO);
    return capture;
}

char *capture_finish(struct capture capture)
{
    dup2(capture.own_stderr, STDERR_FILENO);
    close(capture.own_stderr);
    off_t size = lseek(fileno(capture.file), 0, SEEK_END);
    char *text = g_malloc0(size + 1);
    ck_assert_int_eq(pread(fileno(capture.file), text, size, 0), size);
    ck_assert_int_eq(strlen(text), size);
    ck_assert_int_eq(fclose(capture.file), 0);
    return text;
}
