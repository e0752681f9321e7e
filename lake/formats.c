/* The file formats that a table can have. */
#include "lake/formats.h"

#define HIVE "org.apache.hadoop.hive."
#define TEXT_FILES                                                                                 \
    "org.apache.hadoop.mapred.TextInputFormat", HIVE "ql.io.HiveIgnoreKeyTextOutputFormat", NULL

static const FileFormat FORMATS[] = {
    {"", HIVE "serde2.lazy.LazySimpleSerDe", TEXT_FILES},
    {"csv", HIVE "serde2.OpenCSVSerde", TEXT_FILES},
    {"json", "org.openx.data.jsonserde.JsonSerDe", TEXT_FILES},
    {"parquet", HIVE "ql.io.parquet.serde.ParquetHiveSerDe",
     HIVE "ql.io.parquet.MapredParquetInputFormat", HIVE "ql.io.parquet.MapredParquetOutputFormat",
     "PARQUET"},
    {"orc", HIVE "ql.io.orc.OrcSerde", HIVE "ql.io.orc.OrcInputFormat",
     HIVE "ql.io.orc.OrcOutputFormat", "ORC"},
    {"avro", HIVE "serde2.avro.AvroSerDe", HIVE "ql.io.avro.AvroContainerInputFormat",
     HIVE "ql.io.avro.AvroContainerOutputFormat", "AVRO"},
};

const FileFormat *file_format_named(Text name) {
    for (size_t i = 1; i < COUNT_OF(FORMATS); i++)
        if (text_equal_nocase(name, text_of(FORMATS[i].name)))
            return &FORMATS[i];
    return &FORMATS[0];
}
