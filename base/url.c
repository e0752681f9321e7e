#include "base/url.h"

#include "base/hive.h"

void url_encode(Buffer *buffer, Text text, bool keep_slashes) {
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        if (is_letter(c) || is_digit(c) || (c && strchr(keep_slashes ? "-._~/" : "-._~", c)))
            buffer_put_char(buffer, c);
        else
            buffer_printf(buffer, "%%%02X", (unsigned char)c);
    }
}

/* Plain runs are copied whole, since a listing decodes every key. */
static void percent_decode(Buffer *buffer, Text text) {
    Text run = {0};
    text_split(&text, '%', &run);
    buffer_put(buffer, run);
    while (text_split(&text, '%', &run)) {
        size_t digits = MIN(run.length, 2);
        hive_unescape(buffer, (Text){run.data - 1, digits + 1});
        buffer_put(buffer, text_from(run, digits));
    }
}

void form_decode(Buffer *buffer, Text text) {
    for (Text piece; text_split(&text, '+', &piece);) {
        percent_decode(buffer, piece);
        if (text.data)
            buffer_put_char(buffer, ' ');
    }
}

bool path_has_dot_segment(Text path) {
    for (Text segment; text_split(&path, '/', &segment);)
        if (text_equal(segment, TEXT(".")) || text_equal(segment, TEXT("..")))
            return true;
    return false;
}
