// Values as text. The JSON is written here because Jansson prints 0.1 with 17 digits.
#pragma once

#include <glib.h>

#include "api/featd.pb-c.h"
#include "common/model/type.h"

// What JSON numbers cannot carry through every reader is a string: NaN, the infinities, and
// integers past 2^53 - 1. Bytes are base64. A NULL value is null.
void render_json(GString *out, const Featd__V1__Value *value);
void render_json_integer(GString *out, int64_t value);

// The same, but every integer is a number: Spark reads a quoted one as null.
void render_for_warehouse(GString *out, const Featd__V1__Value *value);

// Adds `"name":` to an open object, after a comma if one is due.
void render_json_name(GString *out, struct slice name);

// Adds `"name":"text"` in the same way.
void render_json_member(GString *out, const char *name, struct slice text);

// Adds `"name":number` in the same way.
void render_json_number(GString *out, const char *name, int64_t number);

// Adds `"name":null` in the same way.
void render_json_null(GString *out, const char *name);

// Adds `"name":true` or false in the same way.
void render_json_bool(GString *out, const char *name, bool value);

// Adds `"name":` in the same way, and the bracket that opens an array or an object.
void render_json_open(GString *out, const char *name, char bracket);

// Opens an object as the next element of an open array.
void render_json_open_element(GString *out);

// Adds a comma unless an array or object has just been opened.
void render_json_comma(GString *out);

// Like the JSON, but with timestamps as dates, and quotes only where they are needed.
void render_for_people(GString *out, const Featd__V1__Value *value, struct type type);

// The name of an enum's number, such as "NOT_FOUND".
struct slice render_enum(const ProtobufCEnumDescriptor *type, int number);
