/* From the text of a file to the definitions in it, and questions about one of them. */
#pragma once

#include "grammar/definition.h"

/* Makes a copy of the caller's text the task's source. */
bool definitions_take_source(Task *task, const char *text, size_t length);

/* Reads the task's source, which has one definition at least. With a `name` of "table" or
 * "schema.table", only the one of that name is left. */
bool definitions_read(Task *task, const char *name, Definitions *definitions);

/* The same for a caller that needs exactly one. */
const Definition *definitions_read_one(Task *task, const char *name);

/* Whether `wanted`, as "table" or "schema.table", names this table. Case is ignored. */
bool table_name_matches(Text wanted, Text schema, Text name);

/* The last property of that name, in any case, or NULL. */
const Property *properties_find(const Properties *properties, Text name);

bool definition_is_projected(const Definition *definition);
/* The storage.location.template, if it is in effect; otherwise NULL. */
const Property *definition_template(const Definition *definition);
/* As pfx_table_info's `format`. */
const char *definition_format(const Definition *definition);
