#include "cli/count.h"

#include "cli/report.h"

#include <inttypes.h>

const Option count_options[] = {{"count", NULL, "print only how many there are", 0}, {0}};

int count_print(pfx_count count) {
    if (count.saturated)
        report_warning("the count is saturated: there are more than %" PRIu64, count.value);
    printf("%" PRIu64 "\n", count.value);
    return EXIT_DONE;
}
