/* Lays text out in columns for a terminal. All that goes through it is made safe to print. */
#pragma once

#include "base/buffer.h"

typedef enum { PLAIN, BOLD, DIM, GREEN, YELLOW, RED, CYAN } Style;

typedef struct {
    Buffer *out;
    size_t width;
    bool color;
    size_t column;  /* of the next character, from 0 */
    size_t pending; /* spaces that are written only if text follows */
} Page;

/* The columns that the text takes. */
size_t page_measure(const Page *page, Text text);

void page_put(Page *page, Style style, Text text);
/* In at most `width` columns: the end is dropped, or with `keep_end` the middle. */
void page_put_cut(Page *page, Style style, Text text, size_t width, bool keep_end);
/* Breaks lines between words, and goes on at `indent`. */
void page_put_wrapped(Page *page, Style style, Text text, size_t indent);
/* Moves right to a column, unless it has been passed. */
void page_move_to(Page *page, size_t column);
void page_end_line(Page *page);

static inline size_t page_room(const Page *page) {
    return page->width - MIN(page->column, page->width);
}
