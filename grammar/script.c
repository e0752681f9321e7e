/* Gathers a script's definitions, applies its ALTER TABLE statements to them, and lists its
 * partition changes. */
#include "grammar/script.h"

enum { BUCKETS = 4096 };

static Arena *arena_of(const Script *script) {
    return script->reader.task->arena;
}

static Text copy_name(Script *script, Span token) {
    return text_copy(arena_of(script), unquote_name(&script->reader, token));
}

/* SHOW CREATE TABLE writes `schema.table` within one pair of backticks. */
void script_name(Script *script, Span part) {
    Definition *draft = &script->draft;
    draft->span = reader_since(&script->reader, draft->name.data ? draft->span : part);
    for (Text rest = unquote_name(&script->reader, part), name; text_split(&rest, '.', &name);) {
        draft->schema = draft->name.data ? draft->name : TEXT("");
        draft->name = text_copy(arena_of(script), name);
    }
}

void script_column(Script *script, Span name, Span type) {
    Text spelling = text_copy(arena_of(script), reader_text(&script->reader, type));
    (void)PUSH(arena_of(script), script->columns,
               (Column){copy_name(script, name), spelling, name});
}

/* A string's contents, or a bare word or number as it stands. */
static Text literal(Script *script, Span token) {
    Text text = reader_text(&script->reader, token);
    if (!text.length)
        return (Text){0};
    bool quoted = text.data[0] == '\'' || text.data[0] == '"';
    return quoted ? unquote_ddl(&script->reader, token) : text_copy(arena_of(script), text);
}

void script_property(Script *script, Span name, Span value) {
    Property property = {literal(script, name), literal(script, value), name, value};
    (void)PUSH(arena_of(script), script->properties, property);
}

void script_partition_value(Script *script, Span name, Span value) {
    if (!script->wants_changes)
        return;
    Property property = {copy_name(script, name), literal(script, value), name, value};
    (void)PUSH(arena_of(script), script->properties, property);
}

void script_take_columns(Script *script, Columns *into) {
    for (size_t i = 0; i < script->columns.count; i++)
        (void)PUSH(arena_of(script), *into, script->columns.items[i]);
    script->columns.count = 0;
}

void script_take_properties(Script *script, Properties *into) {
    for (size_t i = 0; i < script->properties.count; i++)
        (void)PUSH(arena_of(script), *into, script->properties.items[i]);
    script->properties.count = 0;
}

void script_delimiter(Script *script, const char *property, Span value) {
    (void)PUSH(arena_of(script), script->draft.serde_properties,
               (Property){text_of(property), literal(script, value), value, value});
}

void script_location(Script *script, Span location) {
    if (script->draft.location.data)
        task_fail(script->reader.task, PFX_SYNTAX, location, "this is a second LOCATION");
    script->draft.location = literal(script, location);
    script->draft.location_span = location;
}

void script_partition(Script *script, Span first, Span location) {
    if (!script->wants_changes)
        return;
    Properties values = {NEW_ARRAY(arena_of(script), Property, script->properties.count), 0,
                         script->properties.count};
    if (!values.items)
        return;
    script_take_properties(script, &values);
    (void)PUSH(arena_of(script), script->changes,
               (PartitionChange){script->draft.schema, script->draft.name, script->dropping, values,
                                 literal(script, location), reader_since(&script->reader, first)});
}

void script_partition_edit(Script *script, Span first) {
    if (script->wants_changes)
        task_fail(script->reader.task, PFX_INVALID, reader_since(&script->reader, first),
                  "a partition cannot be renamed or moved here; drop it, and add it again");
}

void script_next(Script *script) {
    script->draft = (Definition){.location_span = NOWHERE};
    script->columns.count = script->properties.count = 0;
    script->dropping = false;
}

void script_create(Script *script) {
    Arena *arena = arena_of(script);
    if (!script->latest)
        script->latest = arena_zeroed(arena, BUCKETS, sizeof *script->latest);
    if (arena->failed)
        return;
    size_t *latest = &script->latest[text_hash(script->draft.name) % BUCKETS];
    if (PUSH(arena, script->previous, *latest) && PUSH(arena, script->definitions, script->draft))
        *latest = script->definitions.count;
}

/* The latest definition that the draft's name can mean. */
static Definition *altered(Script *script) {
    Task *task = script->reader.task;
    const Definition *draft = &script->draft;
    if (script->wants_changes || !task_ok(task))
        return NULL;
    size_t number = script->latest ? script->latest[text_hash(draft->name) % BUCKETS] : 0;
    for (; number && task_continue(task, 1); number = script->previous.items[number - 1]) {
        Definition *table = &script->definitions.items[number - 1];
        if (text_equal(table->name, draft->name) &&
            (!table->schema.length || !draft->schema.length ||
             text_equal(table->schema, draft->schema)))
            return table;
    }
    task_fail(task, PFX_INVALID, draft->span,
              "ALTER TABLE changes %.*s, but no CREATE TABLE before it defines that table",
              SHOW(reader_text(&script->reader, draft->span)));
    return NULL;
}

void script_alter(Script *script) {
    Definition *table = altered(script), *draft = &script->draft;
    if (!table)
        return;
    script_take_columns(script, &table->columns);
    script_take_properties(script, &table->properties);
    for (size_t i = 0; i < draft->serde_properties.count; i++)
        (void)PUSH(arena_of(script), table->serde_properties, draft->serde_properties.items[i]);
    if (draft->location.data) {
        table->location = draft->location;
        table->location_span = draft->location_span;
    }
}

void script_replace_columns(Script *script) {
    Definition *table = altered(script);
    if (!table)
        return;
    table->columns.count = 0;
    script_take_columns(script, &table->columns);
}
