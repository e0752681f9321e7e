#include "projection/injected.h"

#include "projection/dictionary.h"

static Rule *create_injected(Task *task, const RuleSource *source) {
    Rule *rule = NEW(task->arena, Rule);
    if (rule && !source->escaped && type_is_text(source->type))
        rule->slashes = SIZE_MAX;
    return rule;
}

const Space *injected_space(Task *task, const Rule *rule, const Value *values, size_t count) {
    Type type = rule->source.type;
    DictionaryEntry *entries = NEW_ARRAY(task->arena, DictionaryEntry, count);
    size_t kept = 0;
    for (size_t i = 0; entries && i < count && task_continue(task, 1); i++) {
        Buffer spelled = {.arena = task->arena};
        value_put(&spelled, type, values[i]);
        Text text = buffer_text(&spelled);
        if (value_parse(type, text, &entries[kept].value))
            entries[kept++].path = rule_path_text(task->arena, &rule->source, text);
    }
    return task_ok(task) ? dictionary_create(task, type, entries, kept) : NULL;
}

const char *injected_refusal(Text value) {
    bool has_name = false, has_control = text_has_control(value);
    for (size_t i = 0; i < value.length; i++) {
        has_name |= value.data[i] != '/';
        /* U+0080 to U+009F are control characters too. */
        has_control |= i && value.data[i - 1] == '\xc2' && (unsigned char)value.data[i] < 0xa0;
    }
    if (!has_name || has_control)
        return has_control ? "it holds a control character" : "its folder's name would be empty";
    for (Text segment; text_split(&value, '/', &segment);)
        if (text_equal(segment, TEXT(".")) || text_equal(segment, TEXT("..")))
            return "a '.' or '..' segment would lead to another folder";
    return NULL;
}

static const char *explain_injected_miss(const Rule *rule, const Space *space, Text text,
                                         Buffer *reason) {
    (void)space;
    buffer_printf(reason, "the filter does not give '%.*s' as a value of the injected key %.*s",
                  SHOW(text), SHOW(rule->source.key->name));
    return "not-injected";
}

const RuleKind injected_rule = {.name = "injected",
                                .properties = (const char *const[]){"type", NULL},
                                .create = create_injected,
                                .explain_miss = explain_injected_miss};
