/* Reads the definitions in a text, picks one by name, and answers questions about it. */
#include "catalog/definitions.h"

#include "grammar/parse.h"

enum { NAMES_SHOWN = 8 };

bool definitions_take_source(Task *task, const char *text, size_t length) {
    if (!text && length)
        return task_fail(task, PFX_MISUSE, NOWHERE, "the definition's text is NULL");
    if (length > PFX_MAX_TEXT)
        return task_fail(task, PFX_LIMIT, NOWHERE, "the definition is over the limit of 16 MiB");
    task->source_kind = PFX_IN_DEFINITION;
    task->source = text_copy(task->arena, (Text){text, length});
    return task->source.data;
}

bool table_name_matches(Text wanted, Text schema, Text name) {
    if (text_equal_nocase(wanted, name))
        return true;
    return schema.length && wanted.length > schema.length && wanted.data[schema.length] == '.' &&
           text_equal_nocase(text_head(wanted, schema.length), schema) &&
           text_equal_nocase(text_from(wanted, schema.length + 1), name);
}

static const char *list_names(Arena *arena, const Definitions *definitions) {
    Buffer names = {.arena = arena};
    for (size_t i = 0; i < MIN(definitions->count, NAMES_SHOWN); i++) {
        const Definition *definition = &definitions->items[i];
        buffer_printf(&names, "%s%.*s%s%.*s", i ? ", " : "", SHOW(definition->schema),
                      definition->schema.length ? "." : "", SHOW(definition->name));
    }
    if (definitions->count > NAMES_SHOWN)
        buffer_printf(&names, " and %zu more", definitions->count - NAMES_SHOWN);
    return buffer_text(&names).data;
}

/* A definition that names no schema is taken to be in the one asked for, if no other fits. */
static size_t keep_named(Definitions *definitions, Text wanted, bool any_schema) {
    size_t dot = text_find(wanted, TEXT(".")), kept = 0;
    for (size_t i = 0; i < definitions->count; i++) {
        const Definition *definition = &definitions->items[i];
        Text schema = definition->schema;
        if (any_schema && !schema.length && dot != SIZE_MAX)
            schema = text_head(wanted, dot);
        if (table_name_matches(wanted, schema, definition->name))
            definitions->items[kept++] = *definition;
    }
    return kept;
}

bool definitions_read(Task *task, const char *name, Definitions *definitions) {
    *definitions = (Definitions){0};
    if (!parse_definitions(task, definitions))
        return false;
    if (!definitions->count)
        return task_fail(task, PFX_INVALID, NOWHERE, "the text defines no table");
    if (!name || !*name)
        return true;
    size_t kept = keep_named(definitions, text_of(name), false);
    if (!kept)
        kept = keep_named(definitions, text_of(name), true);
    if (!kept)
        return task_fail(task, PFX_INVALID, NOWHERE, "no table is named %.200s; there is %s", name,
                         list_names(task->arena, definitions));
    definitions->count = kept;
    return true;
}

const Definition *definitions_read_one(Task *task, const char *name) {
    Definitions definitions;
    if (!definitions_read(task, name, &definitions))
        return NULL;
    if (definitions.count == 1)
        return definitions.items;
    task_fail(task, PFX_INVALID, definitions.items[1].span,
              "there are %zu tables, so pick one by its name (--table): %s", definitions.count,
              list_names(task->arena, &definitions));
    return NULL;
}

const Property *properties_find(const Properties *properties, Text name) {
    for (size_t i = properties->count; i-- > 0;)
        if (text_equal_nocase(properties->items[i].name, name))
            return &properties->items[i];
    return NULL;
}

bool definition_is_projected(const Definition *definition) {
    const Property *enabled = properties_find(&definition->properties, TEXT("projection.enabled"));
    return enabled && text_equal_nocase(text_trim(enabled->value), TEXT("true"));
}

const Property *definition_template(const Definition *definition) {
    if (!definition->keys.count || !definition_is_projected(definition))
        return NULL;
    return properties_find(&definition->properties, TEXT("storage.location.template"));
}

static Text class_name(Text qualified) {
    Text name = qualified;
    while (text_split(&qualified, '.', &name))
        continue;
    return name;
}

const char *definition_format(const Definition *definition) {
    static const struct {
        const char *name, *format;
    } formats[] = {
        {"ParquetHiveSerDe", "parquet"},
        {"MapredParquetInputFormat", "parquet"},
        {"parquet", "parquet"},
        {"OrcSerde", "orc"},
        {"OrcInputFormat", "orc"},
        {"orc", "orc"},
        {"AvroSerDe", "avro"},
        {"AvroContainerInputFormat", "avro"},
        {"avro", "avro"},
        {"JsonSerDe", "json"},
        {"jsonfile", "json"},
        {"LazySimpleSerDe", "csv"},
        {"OpenCSVSerde", "csv"},
        {"TextInputFormat", "csv"},
        {"textfile", "csv"},
    };
    /* CloudTrail's files wrap their rows in one document, whatever SerDe reads the rows. */
    if (text_equal_nocase(class_name(definition->input_format), TEXT("CloudTrailInputFormat")))
        return "";
    Text decisive = definition->serde.length          ? definition->serde
                    : definition->input_format.length ? definition->input_format
                    : definition->stored_as.length    ? definition->stored_as
                                                      : TEXT("textfile");
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (text_equal_nocase(class_name(decisive), text_of(formats[i].name)))
            return formats[i].format;
    return "";
}
