/* Plans a filter that is given as SQL, prints its prefixes, and matches an object to the plan. */
#include <prefixplan.h>
#include <stdio.h>
#include <string.h>

static const char ddl[] =
    "CREATE EXTERNAL TABLE clicks (url string) PARTITIONED BY (dt string) "
    "LOCATION 's3://acme/clicks/' TBLPROPERTIES ('projection.enabled' = 'true', "
    "'projection.dt.type' = 'date', 'projection.dt.format' = 'yyyy/MM/dd', "
    "'projection.dt.range' = '2020/01/01,2030/12/31', "
    "'storage.location.template' = 's3://acme/clicks/${dt}/')";
static const char sql[] = "dt BETWEEN '2026/06/01' AND '2026/07/02' AND url LIKE '%/cart'";

static pfx_status print_prefixes(const pfx_plan *plan, pfx_error *error) {
    pfx_cursor *cursor;
    pfx_status status = pfx_plan_prefixes(&cursor, plan, NULL, error);
    if (status != PFX_OK)
        return status;
    const char *prefix;
    size_t length;
    while ((status = pfx_cursor_next(cursor, &prefix, &length)) == PFX_OK)
        puts(prefix);
    if (status != PFX_DONE)
        pfx_cursor_error(cursor, error);
    pfx_cursor_free(cursor);
    return status == PFX_DONE ? PFX_OK : status;
}

/* An engine asks this of each object that it finds under the prefixes. */
static pfx_status print_match(const pfx_plan *plan, const char *path, pfx_error *error) {
    pfx_matcher *matcher;
    const pfx_match *match;
    pfx_status status = pfx_plan_matcher(&matcher, plan, error);
    if (status == PFX_OK)
        status = pfx_matcher_match(&match, matcher, path, strlen(path), error);
    if (status == PFX_OK && match->verdict == PFX_MATCH_SELECTED && !match->hidden)
        printf("read %s with dt = %s\n", path, match->values[0].text);
    pfx_matcher_free(matcher);
    return status;
}

int main(void) {
    pfx_error error;
    pfx_table *table = NULL;
    pfx_plan *plan = NULL;
    bool failed = pfx_table_parse(&table, ddl, strlen(ddl), NULL, &error) ||
                  pfx_plan_create(&plan, table, sql, strlen(sql), NULL, &error) ||
                  print_prefixes(plan, &error) ||
                  print_match(plan, "s3://acme/clicks/2026/06/15/part-0.gz", &error);
    const pfx_condition *condition;
    for (size_t i = 0; !failed && (condition = pfx_plan_condition(plan, i)); i++)
        if (condition->residual)
            printf("still apply %s\n", condition->text);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    pfx_plan_free(plan);
    pfx_table_free(table);
    return failed;
}
