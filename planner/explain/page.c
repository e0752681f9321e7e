#include "planner/explain/page.h"

#include "base/scan.h"

static Text printable(const Page *page, Text text) {
    Buffer safe = {.arena = page->out->arena};
    buffer_put_printable(&safe, text);
    return buffer_text(&safe);
}

size_t page_measure(const Page *page, Text text) {
    return text_character_count(printable(page, text));
}

void page_put(Page *page, Style style, Text text) {
    static const char *const codes[] = {"", "1", "2", "32", "33", "31", "36"};
    bool styled = page->color && style != PLAIN;
    if (!text.length)
        return;
    text = printable(page, text);
    buffer_printf(page->out, "%*s", (int)page->pending, "");
    if (styled)
        buffer_printf(page->out, "\033[%sm", codes[style]);
    buffer_put(page->out, text);
    buffer_put(page->out, styled ? TEXT("\033[0m") : TEXT(""));
    page->column += text_character_count(text);
    page->pending = 0;
}

void page_put_cut(Page *page, Style style, Text text, size_t width, bool keep_end) {
    text = printable(page, text);
    size_t length = text_character_count(text);
    if (length <= MAX(width, 1)) {
        page_put(page, style, text);
        return;
    }
    size_t kept = MAX(width, 1) - 1, tail = keep_end ? kept * 2 / 3 : 0;
    page_put(page, style, text_head(text, text_character_bytes(text, kept - tail)));
    page_put(page, style, TEXT("…"));
    page_put(page, style, text_from(text, text_character_bytes(text, length - tail)));
}

/* The last space in the first `fitting` bytes or right after them, outside quotes if possible. */
static size_t find_break(Text text, size_t fitting) {
    size_t any = 0, unquoted = 0;
    bool in_quotes = false;
    for (size_t i = 0; i <= fitting; i++) {
        in_quotes ^= text.data[i] == '\'' && (in_quotes || !i || !is_letter(text.data[i - 1]));
        any = text.data[i] == ' ' ? i : any;
        unquoted = text.data[i] == ' ' && !in_quotes ? i : unquoted;
    }
    return unquoted > any / 2 ? unquoted : any;
}

void page_put_wrapped(Page *page, Style style, Text text, size_t indent) {
    text = printable(page, text);
    for (size_t fitting; (fitting = text_character_bytes(text, page_room(page))) < text.length;) {
        size_t end = find_break(text, fitting);
        if (!end && page->column <= indent)
            end = MAX(fitting, text_character_bytes(text, 1));
        page_put(page, style, text_head(text, end));
        page_end_line(page);
        page_move_to(page, indent);
        text = text_from(text, end);
        text_take(&text, ' ');
    }
    page_put(page, style, text);
}

void page_move_to(Page *page, size_t column) {
    page->pending += column - MIN(column, page->column);
    page->column = MAX(column, page->column);
}

void page_end_line(Page *page) {
    buffer_put_char(page->out, '\n');
    page->column = page->pending = 0;
}
