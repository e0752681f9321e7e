#include "base/hive.h"

void hive_escape(Buffer *buffer, Text value) {
    static const char digits[] = "0123456789ABCDEF";
    for (size_t i = 0; i < value.length; i++) {
        char c = value.data[i];
        if (is_control(c) || strchr("\"#%'*/:=?[\\]^{", c))
            buffer_put(buffer, (Text){(char[]){'%', digits[c >> 4], digits[c & 15]}, 3});
        else
            buffer_put_char(buffer, c);
    }
}

static int hex_value(char c) {
    if (is_digit(c))
        return c - '0';
    return to_lower(c) >= 'a' && to_lower(c) <= 'f' ? to_lower(c) - 'a' + 10 : -1;
}

void hive_unescape(Buffer *buffer, Text path) {
    for (size_t i = 0; i < path.length; i++) {
        char c = path.data[i];
        if (c == '%' && i + 2 < path.length) {
            int high = hex_value(path.data[i + 1]), low = hex_value(path.data[i + 2]);
            if (high >= 0 && low >= 0) {
                c = (char)(high << 4 | low);
                i += 2;
            }
        }
        buffer_put_char(buffer, c);
    }
}
