/* Guesses where a listing will be some pages from now, so that another can start there. A poor
 * guess costs time or a request, and never an object. */
#pragma once

#include "lake/s3/page.h"

enum { FORECAST_PLACES = 16 };

/* Reads a path as a number, whose digits stand at `places`, the most significant first. */
typedef struct {
    Guide *guide;
    Text last;      /* the page's last path */
    size_t targets; /* that the page passed; if 0, its pace is `span` */
    uint64_t span;  /* the last path's number less the first's */
    size_t count;
    struct {
        size_t offset;
        const char *alphabet;
    } places[FORECAST_PLACES];
} Forecast;

/* Takes the pace of a page that is not empty. Guesses keep the first `fixed` bytes of `last`. */
Forecast forecast_from(Guide *guide, const Page *page, Text last, size_t fixed);
/* Writes a path after `last`. False if the listing will probably have ended by then. */
bool forecast_ahead(const Forecast *forecast, unsigned pages, Buffer *guess);
