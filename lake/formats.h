/* The file formats that a table can have, and the classes with which Hive and Athena read them. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *name; /* as pfx_table_info has it, and as a file's extension */
    const char *serde, *input, *output;
    const char *clause; /* for STORED AS; NULL for text files, which differ only in their SerDe */
} FileFormat;

/* The format of that name, or else plain text, whose name is "". */
const FileFormat *file_format_named(Text name);
