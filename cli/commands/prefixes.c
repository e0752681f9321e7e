/* prefixplan prefixes */
#include "cli/count.h"
#include "cli/output.h"
#include "cli/request.h"

static void print_json(const char *prefix, size_t length) {
    json_open(NULL);
    json_text("prefix", prefix, length);
    json_close();
}

static int print_prefixes(const Request *request) {
    pfx_cursor_options options = PFX_OPTIONS(pfx_cursor_options);
    options.cut = (pfx_cut)option_choice(request->arguments, "cut");
    pfx_error error;
    pfx_count count;
    pfx_cursor *cursor;
    if (option_value(request->arguments, "count"))
        return pfx_plan_count_prefixes(&count, request->plan, &options, &error)
                   ? report_error(&error, &request->names)
                   : count_print(count);
    if (pfx_plan_prefixes(&cursor, request->plan, &options, &error))
        return report_error(&error, &request->names);
    return output_cursor(cursor, option_is_json(request->arguments) ? print_json : output_line,
                         &request->names);
}

static int run(const Arguments *arguments) {
    return request_run(arguments, print_prefixes);
}

const Command prefixes_command = {
    .name = "prefixes",
    .operands = "TABLE [SQL]",
    .summary = "the fewest prefixes that cover the selected partitions",
    .details = "Prints the fewest prefixes that cover the partitions that SQL can touch, one a\n"
               "line, in byte order. A merged prefix can also hold objects that are not the\n"
               "table's, such as those of a region that an enum omits; 'ls' leaves those out.\n\n"
               "  prefixplan prefixes trail.sql \"dt BETWEEN '2026/06/01' AND '2026/07/02'\"\n"
               "  prefixplan prefixes trail.sql \"dt >= ?\" --param 2026/07/01 --cut char",
    .topic = TOPIC_PLAN,
    .least_operands = 1,
    .most_operands = 2,
    .options = {cut_options, count_options, format_options, filter_options, guard_options,
                table_options, index_options},
    .run = run};
