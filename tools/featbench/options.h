// The command line.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct options {
    const char *scenario;
    const char *workload; // NULL: all of the scenario's.
    const char *chart;    // An absolute path, or NULL.
    size_t rows;
    size_t keys_per_call;
    size_t connections;
    size_t pipeline;
    size_t rounds;
    double seconds;
    bool cluster;
    bool json;
};

// Exits with 0 after --help, and with 2 after saying what is wrong.
struct options options_parse(int count, char **words);

_Noreturn void options_refuse(const char *what, const char *value, const char *wanted);

// Whether this workload is to be measured. A scenario that has none such refuses the option.
bool options_want(const struct options *options, const char *workload);
_Noreturn void options_refuse_workload(const struct options *options);

_Noreturn void options_refuse_rows(const struct options *options, const char *wanted);

// For a scenario that cannot use --cluster.
void options_require_single_process(const struct options *options);
