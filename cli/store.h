/* What the commands that read storage share: its options, the AWS variables, and the figures. */
#pragma once

#include "cli/request.h"
#include "prefixplan_lake.h"

extern const Option store_options[]; /* --endpoint, --region, --no-sign-request, ... */
extern const Option stats_options[]; /* --stats */
extern const Option price_options[]; /* --list-price, --scan-price */

/* The store shows its progress and its warnings. Returns the exit status, as those below do. */
int store_open(pfx_store **store, const Arguments *arguments);

/* As request_run, but --max-bytes is left for the listing to apply, which knows the real sizes. */
int store_request_run(const Arguments *arguments, int (*use)(const Request *request));
/* Starts to list the request's plan, hands the listing to `use`, and then acts on --stats. */
int store_list(const Request *request, int (*use)(const Request *request, pfx_listing *listing));
/* Lists the request's plan only to count what it selects. */
int store_measure(const Request *request, pfx_listed *listed);

/* If --stats is given, one line on standard error. */
void store_report_stats(const Arguments *arguments, const pfx_listed *listed);
/* The members "requests", "objects" and "bytes". */
void json_listed(const pfx_listed *listed);
/* The members "path", "bytes" and "values". */
void json_object(const pfx_table *table, const pfx_object *object);
