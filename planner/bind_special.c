/* Calls that are not rows of the function table: each is lowered to something simpler. */
#include "planner/bind_node.h"

static const Expr *make_null(Binder *binder, Span span) {
    return make_constant(binder, TYPE(TYPE_NULL), NULL_VALUE, span);
}

static const Expr *make_integer(Binder *binder, int64_t number, Span span) {
    return make_constant(binder, TYPE(TYPE_BIGINT), INTEGER_VALUE(number), span);
}

static const Expr *lower_if(Binder *binder, Operands operands, Span span) {
    const Expr **args = operands.items;
    const Expr *otherwise = operands.count == 3 ? args[2] : make_null(binder, span);
    return make_case(binder, OPERANDS(binder, args[0], args[1], otherwise), span);
}

static const Expr *lower_nullif(Binder *binder, Operands operands, Span span) {
    const Expr **args = operands.items;
    if (args[0]->kind == EXPR_UNKNOWN)
        return unknown_because(binder, args[0], args[0]->type, span);
    const Expr *same = make_comparison(binder, COMPARE_EQUAL, args[0], args[1], span);
    return make_case(binder, OPERANDS(binder, same, make_null(binder, span), args[0]), span);
}

static const Expr *lower_date(Binder *binder, Operands operands, Span span) {
    return make_cast(binder, operands.items[0], TYPE(TYPE_DATE), false, span);
}

static const Expr *lower_clock(Binder *binder, Text name, Operands operands, Span span) {
    const Expr *digits = operands.items[0],
               *now = make_call(binder, name, (Operands){operands.items, 0}, span);
    if (!now || digits->kind != EXPR_CONSTANT || !type_is_integer(digits->type) ||
        (uint64_t)digits->constant.integer > 12)
        return make_call(binder, name, operands, span);
    return make_cast(binder, now, (Type){now->type.kind, (uint8_t)digits->constant.integer, 0},
                     false, span);
}

static const Expr *lower_current_timestamp(Binder *binder, Operands operands, Span span) {
    return lower_clock(binder, TEXT("current_timestamp"), operands, span);
}

static const Expr *lower_localtimestamp(Binder *binder, Operands operands, Span span) {
    return lower_clock(binder, TEXT("localtimestamp"), operands, span);
}

/* Chars are joined with their padding, and give a char. */
static const Expr *lower_concat(Binder *binder, Operands operands, Span span) {
    Type type = TYPE(TYPE_VARCHAR);
    bool sized = operands.count == 2;
    for (size_t i = 0; sized && i < operands.count; i++) {
        const Expr *operand = operands.items[i];
        bool is_char = operand->type.kind == TYPE_CHAR;
        sized = is_char || (operand->kind == EXPR_CONSTANT && type_is_text(operand->type) &&
                            operand->type.length && !is_null_constant(operand) &&
                            operand->type.length == operand->constant.text.length);
        type.kind = is_char ? TYPE_CHAR : type.kind;
        type.length += operand->type.length;
    }
    if (!sized || type.kind != TYPE_CHAR)
        return make_call(binder, TEXT("concat"), operands, span);
    operands = OPERANDS(binder, coerce(binder, operands.items[0], TYPE(TYPE_VARCHAR)),
                        coerce(binder, operands.items[1], TYPE(TYPE_VARCHAR)));
    return coerce(binder, make_call(binder, TEXT("concat"), operands, span), type);
}

/* ---- Arrays are evaluated only where they are taken apart at once ---- */

static const Expr *lower_split(Binder *binder, Operands operands, Span span) {
    if (find_unknown(operands, false))
        return make_call(binder, TEXT("split"), operands, span);
    Expr *expr = expr_create(binder, EXPR_UNKNOWN, TYPE(TYPE_OTHER), span, operands);
    if (expr) {
        expr->form = FORM_SPLIT;
        expr->unknown.kind = UNKNOWN_FUNCTION;
        expr->unknown.name = TEXT("split");
    }
    return expr;
}

static const Expr *lower_contains(Binder *binder, Operands operands, Span span) {
    const Expr *array = operands.items[0], *value = operands.items[1];
    if (array->form == FORM_SPLIT)
        return make_call(binder, TEXT("$split_contains"),
                         OPERANDS(binder, array->args[0], array->args[1], value), span);
    if (array->form != FORM_ARRAY || !array->count || !may_expand(binder, array))
        return make_call(binder, TEXT("contains"), operands, span);
    Operands items = operands_of(binder, array->args, array->count);
    return items.items ? make_in(binder, value, items, span) : NULL;
}

static const Expr *lower_element(Binder *binder, Text name, Text lowered, Operands operands,
                                 Span span) {
    const Expr *array = operands.items[0];
    if (array->form != FORM_SPLIT)
        return make_call(binder, name, operands, span);
    const Expr *index = operands.count > 1 ? operands.items[1] : make_integer(binder, 1, span);
    return make_call(binder, lowered, OPERANDS(binder, array->args[0], array->args[1], index),
                     span);
}

static const Expr *lower_element_at(Binder *binder, Operands operands, Span span) {
    return lower_element(binder, TEXT("element_at"), TEXT("$split_element"), operands, span);
}

static const Expr *lower_subscript(Binder *binder, Operands operands, Span span) {
    return lower_element(binder, TEXT("[]"), TEXT("$split_subscript"), operands, span);
}

static const Expr *lower_cardinality(Binder *binder, Operands operands, Span span) {
    return lower_element(binder, TEXT("cardinality"), TEXT("$split_count"), operands, span);
}

#define SPECIAL(name, least, most, lower)                                                          \
    { {name, sizeof(name) - 1}, least, most, lower }

static const struct {
    Text name;
    size_t least, most; /* arguments */
    const Expr *(*lower)(Binder *binder, Operands operands, Span span);
} specials[] = {
    SPECIAL("[]", 2, 2, lower_subscript),
    SPECIAL("cardinality", 1, 1, lower_cardinality),
    SPECIAL("coalesce", 1, SIZE_MAX, make_coalesce),
    SPECIAL("concat", 2, 2, lower_concat),
    SPECIAL("contains", 2, 2, lower_contains),
    SPECIAL("current_timestamp", 1, 1, lower_current_timestamp),
    SPECIAL("localtimestamp", 1, 1, lower_localtimestamp),
    SPECIAL("date", 1, 1, lower_date),
    SPECIAL("element_at", 2, 2, lower_element_at),
    SPECIAL("if", 2, 3, lower_if),
    SPECIAL("nullif", 2, 2, lower_nullif),
    SPECIAL("split", 2, 2, lower_split),
    SPECIAL("try", 1, 1, make_try),
    SPECIAL("||", 2, 2, lower_concat),
};

const Expr *make_any_call(Binder *binder, Text name, Operands operands, Span span) {
    for (size_t i = 0; i < COUNT_OF(specials); i++)
        if (text_equal(specials[i].name, name) && operands.count >= specials[i].least &&
            operands.count <= specials[i].most)
            return specials[i].lower(binder, operands, span);
    return make_call(binder, text_equal(name, TEXT("||")) ? TEXT("concat") : name, operands, span);
}
