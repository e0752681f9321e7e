/* A query that runs many times is parsed once, and planned with new parameters each time. */
#include <prefixplan.h>
#include <stdio.h>
#include <string.h>

static const char ddl[] =
    "CREATE EXTERNAL TABLE events (body string) PARTITIONED BY (tenant string, hour int) "
    "LOCATION 's3://acme/events/' TBLPROPERTIES ('projection.enabled' = 'true', "
    "'projection.tenant.type' = 'injected', "
    "'projection.hour.type' = 'integer', 'projection.hour.range' = '0,23')";
static const char sql[] = "tenant = ? AND hour >= ?";

static pfx_status count(const pfx_table *table, const pfx_filter *filter, const char *tenant,
                        int hour, pfx_error *error) {
    pfx_value values[] = {{PFX_TYPE_STRING, 0, 0, tenant, strlen(tenant)},
                          {PFX_TYPE_INTEGER, hour, 0, NULL, 0}};
    pfx_plan_options options = PFX_OPTIONS(pfx_plan_options);
    options.parameters = values;
    options.parameter_count = 2;
    pfx_plan *plan;
    pfx_status status = pfx_plan_bind(&plan, table, filter, &options, error);
    if (status == PFX_OK)
        printf("%s from hour %d: %d partitions\n", tenant, hour,
               (int)pfx_plan_describe(plan)->selected.value);
    pfx_plan_free(plan);
    return status;
}

int main(void) {
    pfx_error error;
    pfx_table *table = NULL;
    pfx_filter *filter = NULL;
    bool failed = pfx_table_parse(&table, ddl, strlen(ddl), NULL, &error) ||
                  pfx_filter_parse(&filter, sql, strlen(sql), NULL, &error) ||
                  count(table, filter, "north", 6, &error) ||
                  count(table, filter, "south", 22, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    pfx_filter_free(filter);
    pfx_table_free(table);
    return failed;
}
