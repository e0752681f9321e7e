/* An engine with a syntax tree of its own builds the filter through calls, with no SQL text. */
#include <prefixplan.h>
#include <stdio.h>
#include <string.h>

static const char ddl[] =
    "CREATE EXTERNAL TABLE readings (value double) PARTITIONED BY (shard int) "
    "LOCATION 's3://acme/readings/' TBLPROPERTIES ('projection.enabled' = 'true', "
    "'projection.shard.type' = 'integer', 'projection.shard.range' = '0,999')";

static const pfx_node *integer(pfx_filter *filter, int64_t number) {
    pfx_value value = {PFX_TYPE_INTEGER, number, 0, NULL, 0};
    return pfx_node_value(filter, &value);
}

/* shard % 250 = 7 AND <something that only the engine can evaluate> */
static const pfx_node *translate(pfx_filter *filter) {
    const pfx_node *division[] = {pfx_node_column(filter, "shard"), integer(filter, 250)};
    const pfx_node *sides[] = {pfx_node_call(filter, "%", division, 2), integer(filter, 7)};
    const pfx_node *both[] = {pfx_node_operator(filter, PFX_OP_EQUAL, sides, 2),
                              pfx_node_unknown(filter)};
    return pfx_node_operator(filter, PFX_OP_AND, both, 2);
}

static pfx_status print_partitions(const pfx_plan *plan, pfx_error *error) {
    pfx_cursor *cursor;
    pfx_status status = pfx_plan_partitions(&cursor, plan, NULL, error);
    if (status != PFX_OK)
        return status;
    const char *location;
    size_t length;
    while (pfx_cursor_next(cursor, &location, &length) == PFX_OK) {
        const pfx_partition *partition = pfx_cursor_partition(cursor);
        if (partition)
            printf("shard %d is in %s\n", (int)partition->values[0].integer, location);
    }
    pfx_cursor_error(cursor, error);
    pfx_cursor_free(cursor);
    return error->status;
}

int main(void) {
    pfx_error error;
    pfx_table *table = NULL;
    pfx_filter *filter = NULL;
    pfx_plan *plan = NULL;
    bool failed = pfx_table_parse(&table, ddl, strlen(ddl), NULL, &error) ||
                  pfx_filter_create(&filter, NULL, &error) ||
                  pfx_filter_finish(filter, translate(filter), &error) ||
                  pfx_plan_bind(&plan, table, filter, NULL, &error) ||
                  print_partitions(plan, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    pfx_plan_free(plan);
    pfx_filter_free(filter);
    pfx_table_free(table);
    return failed;
}
