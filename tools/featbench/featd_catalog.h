// Making and dropping featd's tables. Any failure here ends the run.
#pragma once

#include "tools/featbench/featd.h"

Featd__V1__Field *featd_field(struct slice name, const char *type, struct arena *arena);

void featd_create_table(struct featd_link *link, Featd__V1__Table *table);

void featd_drop_table(struct featd_link *link, struct slice name);

// All of them.
void featd_drop_tables(struct featd_link *link);
