/* The documents that hold Glue's table structure. To add one, write its reader, and list it in
 * documents.c. */
#pragma once

#include "catalog/json/glue.h"

/* Each says whether the document has its form, and if so adds its tables. A failure is left on the
 * task. */
bool read_terraform(Task *task, const Json *document, Drafts *drafts);
bool read_cloudformation(Task *task, const Json *template, Drafts *drafts);
