/* Finds the table structures in the output of Glue and Terraform, and in CloudFormation's
 * templates. */
#include "catalog/json/glue.h"

/* Members looked at and bytes resolved. A few references can otherwise spell terabytes. */
enum { JSON_BUDGET = 4 * PFX_MAX_TEXT };

static bool read_template(Task *task, const Json *template, const Json *resources, Drafts *drafts) {
    for (const Json *resource = json_first(resources); resource; resource = resource->next) {
        if (!json_is(json_field(task, resource, "Type"), "AWS::Glue::Table"))
            continue;
        const Json *properties = json_field(task, resource, "Properties");
        GlueTable table = {.table = json_field(task, properties, "TableInput"),
                           .schema = json_field(task, properties, "DatabaseName"),
                           .template = template,
                           .resource = resource};
        if (!glue_table_read(task, &table, drafts))
            return false;
    }
    return true;
}

/* A plan leaves out what it does not know yet, and says so in a tree of the same shape. */
static void mark_unknown(Task *task, Json *values, const Json *unknown) {
    if (!values || !unknown || values->kind != unknown->kind)
        return;
    Json *item = json_first(values);
    for (const Json *mark = json_first(unknown); mark; mark = mark->next) {
        Json *value = values->kind == JSON_ARRAY ? item : json_member(task, values, mark->name);
        item = item ? item->next : NULL;
        if (!json_is(mark, "true")) {
            mark_unknown(task, value, mark);
            continue;
        }
        if (!value) {
            value = NEW(task->arena, Json);
            if (!value)
                return;
            *value = (Json){.name = mark->name, .span = mark->span, .name_span = mark->name_span};
            json_append(values, value);
        }
        value->kind = JSON_UNKNOWN;
    }
}

static const Json *find_unknown(Task *task, const Json *changes, const Json *address) {
    if (!address || address->kind != JSON_SCALAR)
        return NULL;
    for (const Json *change = json_first(changes); change && task_spend(task, 1);
         change = change->next) {
        const Json *other = json_field(task, change, "address");
        if (other && other->kind == JSON_SCALAR && text_equal(other->text, address->text))
            return json_field(task, json_field(task, change, "change"), "AfterUnknown");
    }
    return NULL;
}

static bool read_module(Task *task, const Json *module, const Json *changes, Drafts *drafts) {
    for (const Json *resource = json_first(json_field(task, module, "resources")); resource;
         resource = resource->next) {
        if (!json_is(json_field(task, resource, "type"), "aws_glue_catalog_table"))
            continue;
        Json *values = json_field(task, resource, "values");
        const Json *address = json_field(task, resource, "address");
        mark_unknown(task, values, find_unknown(task, changes, address));
        if (!glue_table_read(task, &(GlueTable){.table = values}, drafts))
            return false;
    }
    for (const Json *child = json_first(json_field(task, module, "ChildModules")); child;
         child = child->next)
        if (!read_module(task, child, changes, drafts))
            return false;
    return true;
}

static const Json *root_module(Task *task, const Json *document) {
    const Json *planned = json_field(task, document, "PlannedValues");
    return json_field(task, planned ? planned : json_field(task, document, "values"), "RootModule");
}

static const Json *any_field(Task *task, const Json *object, const char *a, const char *b) {
    const Json *field = json_field(task, object, a);
    return field ? field : json_field(task, object, b);
}

static bool read_document(Task *task, const Json *document, Drafts *drafts) {
    if (document->kind == JSON_ARRAY) {
        for (const Json *item = document->first; item; item = item->next)
            if (!read_document(task, item, drafts))
                return false;
        return true;
    }
    const Json *inner = any_field(task, document, "TableList", "TemplateBody");
    if (inner)
        return read_document(task, inner, drafts);
    const Json *module = root_module(task, document);
    if (module)
        return read_module(task, module, json_field(task, document, "ResourceChanges"), drafts);
    const Json *resources = json_field(task, document, "Resources");
    if (resources)
        return read_template(task, document, resources, drafts);
    GlueTable table = {.table = any_field(task, document, "Table", "TableInput"),
                       .schema = json_field(task, document, "DatabaseName")};
    if (!table.table && any_field(task, document, "StorageDescriptor", "PartitionKeys"))
        table.table = document;
    return glue_table_read(task, &table, drafts);
}

bool json_drafts_read(Task *task, Drafts *drafts) {
    const Json *documents = json_parse(task);
    if (!documents)
        return false;
    task->budget = task->spent + JSON_BUDGET;
    bool read = read_document(task, documents, drafts), exhausted = task_exhausted(task);
    task->budget = 0;
    if (exhausted)
        return task_fail(task, PFX_LIMIT, NOWHERE,
                         "following the JSON's references takes more than the limit of %d steps",
                         JSON_BUDGET);
    if (read && !drafts->count)
        return task_fail(task, PFX_INVALID, NOWHERE,
                         "the JSON defines no table: expected Glue's Table, TableList or "
                         "TableInput, an AWS::Glue::Table resource, or an aws_glue_catalog_table "
                         "in the output of `terraform show -json`");
    return read && task_ok(task);
}
