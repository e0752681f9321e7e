/* Random conditions for a model. Constants are a key's own values or close to them, so that the
 * conditions cut through the table. */
#include "tests/support/model.h"

typedef struct {
    Arena *arena;
    Random *random;
    const Model *model;
} Writer;

#define SQL(...) arena_printf(writer->arena, __VA_ARGS__)

static const char *const comparisons[] = {"=", "=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM"};

static const char *comparison(Writer *writer) {
    return RANDOM_ITEM(writer->random, comparisons);
}

static const ModelKey *any_key(Writer *writer) {
    return &writer->model->keys[random_below(writer->random, writer->model->key_count)];
}

static const ModelValue *any_value(Writer *writer, const ModelKey *key) {
    return &key->values.items[random_below(writer->random, key->values.count)];
}

static const char *literal(Writer *writer, Type type, Value value) {
    Buffer text = {.arena = writer->arena};
    value_put_literal(&text, type, value);
    return buffer_text(&text).data;
}

static const char *quoted(Writer *writer, const char *text) {
    return literal(writer, TYPE(TYPE_VARCHAR), TEXT_VALUE(text_of(text)));
}

static const char *constant(Writer *writer, const ModelKey *key) {
    Value value = any_value(writer, key)->value;
    size_t change = random_below(writer->random, 12);
    if (change == 0)
        return "NULL";
    if (change < 4 && !type_is_text(key->type))
        value.integer += random_between(writer->random, -40, 40);
    else if (change == 1)
        value.text = text_of(SQL("%s0", value.text.data));
    else if (change < 4)
        value.text.length = text_valid_length(
            text_head(value.text, random_below(writer->random, value.text.length)));
    return literal(writer, key->type, value);
}

static const char *as_text(Writer *writer, const ModelKey *key) {
    return type_is_text(key->type) ? key->name : SQL("CAST(%s AS varchar)", key->name);
}

static const char *bare_atom(Writer *writer, const ModelKey *key) {
    const char *first = constant(writer, key), *second = constant(writer, key);
    switch (random_below(writer->random, 6)) {
    case 0:
        return SQL("%s BETWEEN %s AND %s", key->name, first, second);
    case 1:
        return SQL("%s IN (%s, %s, %s)", key->name, first, second, constant(writer, key));
    case 2:
        return SQL("%s %s %s", first, comparison(writer), key->name);
    default:
        return SQL("%s %s %s", key->name, comparison(writer), first);
    }
}

static const char *text_atom(Writer *writer, const ModelKey *key) {
    Text sample = text_of(any_value(writer, key)->text);
    size_t start = random_below(writer->random, sample.length);
    Text piece = text_head(text_from(sample, start), random_below(writer->random, 6) + 1);
    const char *part = quoted(writer, SQL("%.*s", (int)text_valid_length(piece), piece.data));
    const char *text = as_text(writer, key);
    switch (random_below(writer->random, 5)) {
    case 0:
        return SQL("%s LIKE %s%s || '%%'", text, start ? "'%' || " : "", part);
    case 1:
        return SQL("length(%s) %s %zu", text, comparison(writer), sample.length);
    case 2:
        return SQL("regexp_like(%s, '[1-3a]$')", text);
    default:
        return SQL("substr(%s, %zu, %zu) %s %s", text, start + 1, piece.length, comparison(writer),
                   part);
    }
}

static const char *number_atom(Writer *writer, const ModelKey *key) {
    static const char *const forms[] = {"%s",      "-%s",          "abs(%s)",
                                        "%s %% 7", "%s / 10 * 10", "%s + 3"};
    const char *form = RANDOM_ITEM(writer->random, forms);
    const char *number =
        type_is_text(key->type) ? SQL("CAST(%s AS integer)", key->name) : key->name;
    const char *sample = any_value(writer, key)->text;
    return SQL("%s %s %s", SQL(form, number), comparison(writer), SQL(form, SQL("(%s)", sample)));
}

static const char *time_atom(Writer *writer, const ModelKey *key) {
    static const char *const forms[] = {
        "%s",        "date(%s)",       "date_trunc('month', %s)", "day_of_week(%s)",
        "month(%s)", "year(%s) * 100", "%s + INTERVAL '1' MONTH", "date_format(%s, '%%d%%m')"};
    const char *form = RANDOM_ITEM(writer->random, forms);
    const char *subject = key->name,
               *sample = literal(writer, key->type, any_value(writer, key)->value);
    if (key->mysql_format) {
        subject = SQL("date_parse(%s, '%s')", subject, key->mysql_format);
        sample = SQL("date_parse(%s, '%s')", sample, key->mysql_format);
    }
    return SQL("%s %s %s", SQL(form, subject), comparison(writer), SQL(form, sample));
}

static const char *joint_atom(Writer *writer, const ModelKey *a, const ModelKey *b) {
    const char *operator= comparison(writer);
    const ModelValue *x = any_value(writer, a), *y = any_value(writer, b);
    if (random_below(writer->random, 3) == 0)
        return SQL("(%s, %s) %s (%s, %s)", a->name, b->name, operator,
                   literal(writer, a->type, x->value), literal(writer, b->type, y->value));
    if (a->is_numeric && b->is_numeric && random_below(writer->random, 2))
        return SQL("CAST(%s AS bigint) * 100 + CAST(%s AS bigint) %s %s * 100 + %s", a->name,
                   b->name, operator, x->text, y->text);
    const char *glue = random_below(writer->random, 2) ? "" : "-";
    return SQL("concat(%s, '%s', %s) %s %s", as_text(writer, a), glue, as_text(writer, b), operator,
               quoted(writer, SQL("%s%s%s", x->text, glue, y->text)));
}

static const char *atom(Writer *writer) {
    const ModelKey *key = any_key(writer);
    bool is_time =
        key->mysql_format || key->type.kind == TYPE_DATE || key->type.kind == TYPE_TIMESTAMP;
    size_t kind = random_below(writer->random, 14);
    if (kind == 0)
        return "status = 1";
    if (kind < 3)
        return text_atom(writer, key);
    if (kind < 6)
        return joint_atom(writer, key, any_key(writer));
    if (kind < 9 && (is_time || key->is_numeric))
        return is_time ? time_atom(writer, key) : number_atom(writer, key);
    return bare_atom(writer, key);
}

/* A long OR of tuples, or its complement as an AND. */
static const char *tuple_list(Writer *writer) {
    const ModelKey *a = any_key(writer), *b = any_key(writer);
    bool negated = random_below(writer->random, 2), ranges = !random_below(writer->random, 4);
    const char *list = negated ? "TRUE" : "FALSE";
    for (int i = random_between(writer->random, 16, 24); i > 0; i--)
        list = SQL("%s %s (%s %s %s AND %s = %s)", list, negated ? "AND NOT" : "OR", a->name,
                   ranges ? comparison(writer) : "=", constant(writer, a), b->name,
                   literal(writer, b->type, any_value(writer, b)->value));
    return list;
}

static const char *condition(Writer *writer, int depth) {
    size_t kind = depth ? random_below(writer->random, 16) : 0;
    if (kind < 3)
        return random_below(writer->random, 16) ? atom(writer) : tuple_list(writer);
    const char *first = condition(writer, depth - 1);
    if (kind < 6)
        return SQL(kind == 3 ? "(%s) IS NULL" : "NOT (%s)", first);
    const char *second = condition(writer, depth - 1);
    if (kind == 6)
        return SQL("coalesce(%s, %s)", first, second);
    if (kind == 7)
        return SQL("CASE WHEN %s THEN %s ELSE %s END", first, second, atom(writer));
    return SQL("(%s) %s (%s)", first, kind % 2 ? "AND" : "OR", second);
}

const char *model_filter(Arena *arena, Random *random, const Model *model) {
    Writer *writer = &(Writer){arena, random, model};
    const char *filter = condition(writer, random_between(random, 0, 3));
    for (const ModelKey *key = model->keys; key < model->keys + model->key_count; key++) {
        if (!key->is_injected)
            continue;
        const char *list = quoted(writer, key->values.items[0].text);
        for (size_t i = 1; i < key->values.count; i++)
            list = SQL("%s, %s", list, quoted(writer, key->values.items[i].text));
        filter = SQL("%s IN (%s) AND (%s)", key->name, list, filter);
    }
    return filter;
}
