/* Reads the definitions in a text, picks one by name, and names its file format. */
#include "catalog/definitions.h"

#include "catalog/json/glue.h"
#include "grammar/parse.h"
#include "projection/rule.h"

enum { NAMES_SHOWN = 8 };

bool definitions_take_source(Task *task, Text text) {
    if (!text.data && text.length)
        return task_fail(task, PFX_MISUSE, NOWHERE, "the definition's text is NULL");
    if (text.length > PFX_MAX_TEXT)
        return task_fail(task, PFX_LIMIT, NOWHERE, "the definition is over the limit of 16 MiB");
    task->source_kind = PFX_SOURCE_DEFINITION;
    task->source = text_copy(task->arena, text);
    return task->source.data;
}

bool table_name_matches(Text wanted, Text schema, Text name) {
    if (text_equal_nocase(wanted, name))
        return true;
    return schema.length && wanted.length > schema.length && wanted.data[schema.length] == '.' &&
           text_equal_nocase(text_head(wanted, schema.length), schema) &&
           text_equal_nocase(text_from(wanted, schema.length + 1), name);
}

static const char *list_names(Arena *arena, const Drafts *drafts) {
    Buffer names = {.arena = arena};
    for (size_t i = 0; i < MIN(drafts->count, NAMES_SHOWN); i++) {
        const Definition *definition = &drafts->items[i].definition;
        buffer_printf(&names, "%s%.*s%s%.*s", i ? ", " : "", SHOW(definition->schema),
                      definition->schema.length ? "." : "", SHOW(definition->name));
    }
    if (drafts->count > NAMES_SHOWN)
        buffer_printf(&names, " and %zu more", drafts->count - NAMES_SHOWN);
    return buffer_text(&names).data;
}

/* With `any_schema`, a definition that names no schema is taken to be in the one asked for. */
static size_t keep_named(Drafts *drafts, Text wanted, bool any_schema) {
    size_t dot = text_find(wanted, TEXT(".")), kept = 0;
    for (size_t i = 0; i < drafts->count; i++) {
        const Definition *definition = &drafts->items[i].definition;
        Text schema = definition->schema;
        if (any_schema && !schema.length && dot != SIZE_MAX)
            schema = text_head(wanted, dot);
        if (table_name_matches(wanted, schema, definition->name))
            drafts->items[kept++] = drafts->items[i];
    }
    return kept;
}

/* What to tell someone who gave the source of a definition that is read only as JSON. */
static const char *conversion_advice(Text source) {
    if (text_find(source, TEXT("Resources:")) != SIZE_MAX &&
        text_find(source, TEXT("AWS::Glue::Table")) != SIZE_MAX)
        return "this looks like a CloudFormation template in YAML; convert it to JSON";
    if (text_find(source, TEXT("resource \"aws_glue_catalog_table\"")) != SIZE_MAX)
        return "this looks like Terraform's source; give the output of `terraform show -json`";
    return NULL;
}

static bool ddl_drafts_read(Task *task, Drafts *drafts) {
    Definitions definitions = {0};
    if (!parse_definitions(task, &definitions)) {
        const char *advice = task->status == PFX_SYNTAX ? conversion_advice(task->source) : NULL;
        if (advice)
            error_set(task->error, PFX_SYNTAX, "%s", advice);
        return false;
    }
    for (size_t i = 0; i < definitions.count; i++)
        if (!PUSH(task->arena, *drafts, (Draft){.definition = definitions.items[i]}))
            return false;
    return drafts->count || task_fail(task, PFX_INVALID, NOWHERE, "the text defines no table");
}

bool definitions_read(Task *task, Drafts *drafts) {
    *drafts = (Drafts){0};
    Text text = text_trim(text_without_bom(task->source));
    bool json = text_starts_with(text, TEXT("{")) || text_starts_with(text, TEXT("["));
    return json ? json_drafts_read(task, drafts) : ddl_drafts_read(task, drafts);
}

bool definitions_pick(Task *task, const char *name, Drafts *drafts) {
    if (!name || !*name)
        return true;
    size_t kept = keep_named(drafts, text_of(name), false);
    if (!kept)
        kept = keep_named(drafts, text_of(name), true);
    if (!kept)
        return task_fail(task, PFX_INVALID, NOWHERE, "no table is named %.200s; there is %s", name,
                         list_names(task->arena, drafts));
    drafts->count = kept;
    return true;
}

Definition *definitions_only(Task *task, const Drafts *drafts) {
    if (drafts->count > 1) {
        task_fail(task, PFX_INVALID, drafts->items[1].definition.span,
                  "there are %zu tables, so pick one by its name (--table): %s", drafts->count,
                  list_names(task->arena, drafts));
        return NULL;
    }
    Draft *draft = drafts->items;
    for (size_t i = 0; i < draft->flaws.count; i++) {
        const Flaw *flaw = &draft->flaws.items[i];
        if (flaw->severity == PFX_SEVERITY_ERROR)
            return rule_fail(task, flaw->code, flaw->span, flaw->fix, "%s", flaw->message);
    }
    return &draft->definition;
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
