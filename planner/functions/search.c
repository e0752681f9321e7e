/* Functions that look for one text in another: LIKE, strpos, replace and the splitting ones. */
#include "base/scan.h"
#include "planner/functions/shape.h"

/* ---- LIKE ---- */

typedef struct {
    Text pattern;
    Text start; /* what comes before the first wildcard */
} Like;

static ValueState compile_like(Call *call, const Value *args) {
    Text source = args[1].text;
    int escape = -1;
    if (call->expr->count > 2) {
        if (args[2].text.length != 1)
            return text_is_ascii(args[2].text) ? VALUE_FAILED : VALUE_UNKNOWN;
        escape = (unsigned char)args[2].text.data[0];
    }
    Like *like = NEW(call->arena, Like);
    char *pattern = arena_alloc(call->arena, source.length);
    if (!like || !pattern)
        return VALUE_UNKNOWN;
    size_t length = 0, literal = SIZE_MAX;
    for (size_t i = 0; i < source.length; i++) {
        char c = source.data[i];
        if ((unsigned char)c == escape) {
            if (++i == source.length || ((c = source.data[i]) != '%' && c != '_' && c != escape))
                return VALUE_FAILED;
        } else if (c == '%' || c == '_') {
            c = c == '%' ? ANY_RUN : ANY_ONE;
            literal = MIN(literal, length);
        }
        if (c != ANY_RUN || !length || pattern[length - 1] != ANY_RUN)
            pattern[length++] = c;
    }
    *like = (Like){{pattern, length}, {pattern, MIN(literal, length)}};
    call->prepared = like;
    return VALUE_KNOWN;
}

static const Compiler like_compiler = {1 << 1 | 1 << 2, compile_like};

/* Matches where each byte of the pattern lies between those of `least` and `greatest`. On a miss
 * it goes back only to the last %, so the work is at most the product of the lengths. */
static Value like_matches(Call *call, Text pattern, Text least, Text greatest) {
    size_t at = 0, next = 0, resume = SIZE_MAX, resume_at = 0, wasted = 0;
    while (at < least.length) {
        const char *c = next < pattern.length ? &pattern.data[next++] : NULL;
        if (c && *c == ANY_RUN) {
            if (next == pattern.length)
                return INTEGER_VALUE(true);
            resume = next;
            resume_at = at;
        } else if (c && *c == ANY_ONE) {
            at += text_character_bytes(text_from(least, at), 1);
        } else if (c && (unsigned char)*c >= (unsigned char)least.data[at] &&
                   (unsigned char)*c <= (unsigned char)greatest.data[at]) {
            at++;
        } else if (resume == SIZE_MAX) {
            return INTEGER_VALUE(false);
        } else {
            wasted += at - resume_at;
            if (wasted > 256 && !call_spend(call, wasted))
                return UNKNOWN_VALUE;
            wasted = wasted > 256 ? 0 : wasted;
            at = resume_at += text_character_bytes(text_from(least, resume_at), 1);
            next = resume;
        }
    }
    next += next < pattern.length && pattern.data[next] == ANY_RUN;
    return INTEGER_VALUE(next == pattern.length);
}

static Value like(Call *call, const Value *args) {
    const Like *compiled = call->prepared;
    return like_matches(call, compiled->pattern, args[0].text, args[0].text);
}

static Bounds bound_start(const Bounds *text, Text start) {
    bool never = text_compare(text->high.text, start) < 0 ||
                 text_compare(text_head(text->low.text, start.length), start) > 0;
    return integer_bounds(text_starts_with(shared_start(text), start), !never);
}

Bounds bound_like_by_bytes(Call *call, Text pattern, const Bounds *text) {
    Text least, greatest;
    if (!shape_bytes(call->arena, text, &least, &greatest))
        return integer_bounds(false, true);
    /* With the ends swapped, only a byte that is certain matches. */
    return (Bounds){.low = like_matches(call, pattern, greatest, least),
                    .high = like_matches(call, pattern, least, greatest)};
}

static Bounds bound_like(Call *call, const Bounds *args) {
    const Like *compiled = call->prepared;
    Bounds result = bound_start(args, compiled->start);
    Text rest = text_from(compiled->pattern, compiled->start.length);
    if (!result.high.integer || (rest.length == 1 && rest.data[0] == ANY_RUN))
        return result;
    return bound_like_by_bytes(call, compiled->pattern, args);
}

bool like_exact_text(const Expr *call, Text *text) {
    const Like *compiled = call->call.prepared;
    if (!compiled || compiled->start.length != compiled->pattern.length)
        return false;
    *text = compiled->pattern;
    return true;
}

static Value starts_with(Call *call, const Value *args) {
    (void)call;
    return INTEGER_VALUE(text_starts_with(args[0].text, args[1].text));
}

static Bounds bound_starts_with(Call *call, const Bounds *args) {
    return only_one_varies(call, args, 0) ? bound_start(args, args[1].low.text)
                                          : integer_bounds(false, true);
}

/* ---- strpos and replace ---- */

/* Instances may overlap. Returns how many it passed, and the offset of the last. */
static int64_t find_instance(Call *call, Text text, Text needle, int64_t wanted, size_t *offset) {
    int64_t count = 0;
    for (size_t from = 0, at; count < wanted; from = *offset + 1, count++) {
        if ((at = text_find(text_from(text, from), needle)) == SIZE_MAX)
            break;
        if (!call_spend(call, needle.length))
            return -1;
        *offset = from + at;
    }
    return count;
}

static Value strpos(Call *call, const Value *args) {
    Text text = args[0].text, needle = args[1].text;
    int64_t wanted = call->expr->count > 2 ? args[2].integer : 1;
    size_t offset = 0;
    if (!wanted)
        return FAILED_VALUE;
    if (!needle.length)
        return INTEGER_VALUE(1);
    if (wanted < 0)
        wanted += find_instance(call, text, needle, INT64_MAX, &offset) + 1;
    int64_t found = find_instance(call, text, needle, wanted, &offset);
    if (found < 0 || !call_spend(call, 0))
        return UNKNOWN_VALUE;
    return INTEGER_VALUE(
        found && found == wanted ? (int64_t)text_character_count(text_head(text, offset)) + 1 : 0);
}

static Value replace(Call *call, const Value *args) {
    Text text = args[0].text, needle = args[1].text;
    Text with = call->expr->count > 2 ? args[2].text : TEXT("");
    Buffer result = {.arena = call->arena};
    /* An empty needle is found before each character, and at the end. */
    for (size_t at; (at = text_find(text, needle)) != SIZE_MAX;) {
        size_t passed = needle.length ? 0 : text_character_bytes(text, 1);
        if (!call_put(call, &result, text_head(text, at)) || !call_put(call, &result, with) ||
            !call_put(call, &result, text_head(text, passed)))
            return UNKNOWN_VALUE;
        if (!text.length)
            break;
        text = text_from(text, at + needle.length + passed);
    }
    return call_put(call, &result, text) ? TEXT_VALUE(buffer_text(&result)) : UNKNOWN_VALUE;
}

static Bounds bound_around_needle(Call *call, const Bounds *args) {
    Bounds result;
    return shape_ignores(args, args[1].low.text) && shape_rearrange(call, args, &result)
               ? result
               : NO_BOUNDS;
}

/* ---- Splitting. Those whose names start with $ stand for split() and what takes it apart. ---- */

static bool next_part(Text *rest, Text separator, Text *part) {
    size_t at = text_find(*rest, separator);
    *part = text_head(*rest, at);
    *rest = text_from(*rest, at == SIZE_MAX ? rest->length : at + separator.length);
    return at != SIZE_MAX;
}

static Value nth_part(Text text, Text separator, int64_t index) {
    Text part;
    for (bool more = true; more;) {
        more = next_part(&text, separator, &part);
        if (!--index)
            return TEXT_VALUE(part);
    }
    return NULL_VALUE;
}

static Value split_part(Call *call, const Value *args) {
    (void)call;
    Text text = args[0].text;
    if (args[2].integer <= 0)
        return FAILED_VALUE;
    if (args[1].text.length)
        return nth_part(text, args[1].text, args[2].integer);
    text = text_from(text, text_character_bytes(text, (uint64_t)args[2].integer - 1));
    return text.length ? TEXT_VALUE(text_head(text, text_character_bytes(text, 1))) : NULL_VALUE;
}

static Value split_count(Call *call, const Value *args) {
    (void)call;
    int64_t count = 1;
    if (!args[1].text.length)
        return FAILED_VALUE;
    for (Text rest = args[0].text, part; next_part(&rest, args[1].text, &part);)
        count++;
    return INTEGER_VALUE(count);
}

/* The variant is true for a subscript, which fails where element_at counts back or gives NULL. */
static Value split_element(Call *call, const Value *args) {
    Value count = split_count(call, args);
    int64_t index = args[2].integer;
    if (count.state != VALUE_KNOWN || !index ||
        (call_variant(call) && (index < 0 || index > count.integer)))
        return FAILED_VALUE;
    index += index < 0 ? count.integer + 1 : 0;
    return index > 0 ? nth_part(args[0].text, args[1].text, index) : NULL_VALUE;
}

static Value split_contains(Call *call, const Value *args) {
    (void)call;
    if (!args[1].text.length)
        return FAILED_VALUE;
    Text rest = args[0].text, part;
    for (bool more = true; more;) {
        more = next_part(&rest, args[1].text, &part);
        if (text_equal(part, args[2].text))
            return INTEGER_VALUE(true);
    }
    return INTEGER_VALUE(false);
}

/* clang-format off */
static const Function rows[] = {
    {"$like", "vs?s>b", like, bound_like, .compiler = &like_compiler},
    {"$split_contains", "sss>b", .value = split_contains},
    {"$split_count", "ssi>i", .value = split_count},
    {"$split_element", "ssi>s", split_element, bound_around_needle, .variant = false},
    {"$split_subscript", "ssi>s", split_element, bound_around_needle, .variant = true},
    {"replace", "ss?s>s", replace, .bounds = bound_around_needle},
    {"split_part", "ssi>s", split_part, .bounds = bound_around_needle},
    {"starts_with", "ss>b", starts_with, .bounds = bound_starts_with},
    {"strpos", "ss?i>i", .value = strpos},
};
/* clang-format on */

const Family search_functions = {rows, COUNT_OF(rows)};
