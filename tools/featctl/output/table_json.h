// A table's definition as one line of JSON, which `apply` reads back.
#pragma once

#include <glib.h>

#include "api/featd.pb-c.h"

void table_json_append(GString *out, const Featd__V1__Table *table);
void table_json_print(const Featd__V1__Table *table);
