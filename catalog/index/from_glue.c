/* Glue's partitions: `aws glue get-partitions`, its kin, and BatchCreatePartition's input. */
#include "catalog/index/import.h"

/* Hive's statistics, and a crawler's. Where nothing was measured, they are absent, 0 or -1. */
static bool read_size(const JsonRecord *record, pfx_size *size) {
    static const char *const names[][2] = {{"Parameters.totalSize", "Parameters.numFiles"},
                                           {"Parameters.sizeKey", "Parameters.objectCount"}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        int64_t bytes, objects;
        if (text_to_integer(record_field(record, names[i][0]), &bytes) && bytes > 0 &&
            text_to_integer(record_field(record, names[i][1]), &objects) && objects > 0) {
            *size = (pfx_size){(uint64_t)bytes, (uint64_t)objects, 0};
            return true;
        }
    }
    return false;
}

static bool take_record(pfx_update *update, const JsonRecord *record) {
    const pfx_table *table = update->table;
    Text declared[PFX_MAX_KEYS];
    Buffer example = {.arena = &update->scratch};
    size_t count = 0;
    for (size_t i = 0; i < record->fields.count; i++) {
        const JsonField *field = &record->fields.items[i];
        if (!text_equal(field->path, TEXT("Values")))
            continue;
        Text value = field->value.data ? field->value : TEXT(HIVE_NULL);
        buffer_put(&example, count ? TEXT(", ") : TEXT(""));
        buffer_put(&example, value);
        declared[count++ % PFX_MAX_KEYS] = value;
    }
    if (!count)
        return false;
    if (count != table->key_count)
        return update_skip(update, "it does not have one value for each partition key",
                           buffer_text(&example));
    Naming naming;
    naming_start(&naming, table);
    for (unsigned level = 0; level < table->key_count; level++)
        naming.values[level] = declared[table->keys[level].position];
    Text location = record_field(record, "StorageDescriptor.Location");
    naming.location = location.length ? location : (Text){0};
    pfx_size size;
    naming.size = read_size(record, &size) ? &size : NULL;
    update_add_named(update, &naming, buffer_text(&example));
    return true;
}

const Format glue_format = {.take_record = take_record,
                            .holders = (const char *const[]){"Partitions", "Partition",
                                                             "PartitionInputList", "PartitionInput",
                                                             NULL}};
