#include "catalog/file_format.h"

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
