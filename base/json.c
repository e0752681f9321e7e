/* YAJL uses what it allocates without looking. So it allocates from an arena, and a failure jumps
 * out of it; nothing of YAJL's is touched again, and the arena frees it all. */
#include "base/json.h"

#include <setjmp.h>

enum { PARSER_ROOM = 8192 };

struct JsonParser {
    Arena arena;
    yajl_handle handle;
    jmp_buf out_of_memory;
    Text complaint;
};

/* Each block follows its size. */
static void *resize(void *context, void *old, size_t size) {
    JsonParser *parser = context;
    size_t *block = arena_array(&parser->arena, size / sizeof *block + 2, sizeof *block);
    if (!block)
        longjmp(parser->out_of_memory, 1);
    block[0] = size;
    if (old)
        memcpy(block + 1, old, MIN(size, ((size_t *)old)[-1]));
    return block + 1;
}

static void *allocate(void *context, size_t size) {
    return resize(context, NULL, size);
}

static void keep(void *context, void *block) {
    (void)context;
    (void)block;
}

static bool start(JsonParser *parser, const yajl_callbacks *callbacks, void *context) {
    if (setjmp(parser->out_of_memory))
        return false;
    yajl_alloc_funcs functions = {allocate, resize, keep, parser};
    parser->handle = yajl_alloc(callbacks, &functions, context);
    return yajl_config(parser->handle, yajl_allow_multiple_values, 1);
}

JsonParser *json_parser_create(pfx_allocator allocator, const yajl_callbacks *callbacks,
                               void *context) {
    JsonParser *parser = handle_create(allocator, sizeof *parser, PARSER_ROOM);
    if (parser && start(parser, callbacks, context))
        return parser;
    json_parser_free(parser);
    return NULL;
}

/* YAJL words it as "parse error: premature EOF\n". */
static Text complaint_of(yajl_handle handle) {
    Text message = text_trim(text_of((const char *)yajl_get_error(handle, 0, NULL, 0)));
    size_t colon = text_find(message, TEXT(": "));
    message = colon == SIZE_MAX ? message : text_from(message, colon + 2);
    if (text_equal(message, TEXT("premature EOF")))
        return TEXT("it ends too soon");
    return text_head(message, message.length - text_ends_with(message, TEXT(".")));
}

JsonStatus json_parser_feed(JsonParser *parser, Text chunk) {
    if (setjmp(parser->out_of_memory))
        return JSON_NO_MEMORY;
    yajl_status status =
        chunk.length ? yajl_parse(parser->handle, (const unsigned char *)chunk.data, chunk.length)
                     : yajl_complete_parse(parser->handle);
    if (status != yajl_status_error)
        return status == yajl_status_ok ? JSON_FINE : JSON_STOPPED;
    parser->complaint = complaint_of(parser->handle);
    return JSON_BROKEN;
}

size_t json_parser_consumed(const JsonParser *parser) {
    return yajl_get_bytes_consumed(parser->handle);
}

Text json_parser_complaint(const JsonParser *parser) {
    return parser->complaint;
}

void json_parser_free(JsonParser *parser) {
    handle_free(parser);
}
