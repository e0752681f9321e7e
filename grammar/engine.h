/* Configures the parser that Lemon generates, and hides its names. A grammar includes this first,
 * after it has defined `Context` as a struct whose `reader` member is a Reader. */
#pragma once

#include "grammar/reader.h"
#include "grammar/syntax.h"

#define YYNOERRORRECOVERY
#define Parse_ENGINEALWAYSONSTACK

static inline void ParseInit(void *parser, Context *context);
static inline void Parse(void *parser, int code, Span token);
__attribute__((unused)) static void ParseFinalize(void *parser);
__attribute__((unused)) static int ParseFallback(int code);
