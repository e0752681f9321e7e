/* YAJL's streaming parser on the caller's allocator, safe when an allocation fails. */
#pragma once

#include "base/text.h"

#include <yajl/yajl_parse.h>

typedef struct JsonParser JsonParser;

typedef enum {
    JSON_FINE,
    JSON_STOPPED, /* a callback returned 0 */
    JSON_BROKEN,
    JSON_NO_MEMORY
} JsonStatus;

/* Reads one document or several in a row. The callbacks must limit the depth of nesting. NULL if
 * memory has run out. */
JsonParser *json_parser_create(pfx_allocator allocator, const yajl_callbacks *callbacks,
                               void *context);
/* An empty chunk ends the input. After any status but JSON_FINE, feed no more. */
JsonStatus json_parser_feed(JsonParser *parser, Text chunk);
/* How much of the current chunk has been read; in a callback, up to the end of its token. */
size_t json_parser_consumed(const JsonParser *parser);
/* After JSON_BROKEN: what is wrong, in a few words. */
Text json_parser_complaint(const JsonParser *parser);
void json_parser_free(JsonParser *parser);
