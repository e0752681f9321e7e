#include "projection/injected.h"

#include "base/url.h"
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
    if (text_count(value, '/') == value.length)
        return "its folder's name would be empty";
    for (size_t i = 0; i < value.length; i++)
        if (text_control_length(text_from(value, i)))
            return "it holds a control character";
    return path_has_dot_segment(value) ? "a '.' or '..' segment would lead to another folder"
                                       : NULL;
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
