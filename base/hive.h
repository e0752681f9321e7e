/* How Hive spells a value in a key=value folder. */
#pragma once

#include "base/buffer.h"

#define HIVE_NULL "__HIVE_DEFAULT_PARTITION__"

void hive_escape(Buffer *buffer, Text value);
/* Decodes every %XX. */
void hive_unescape(Buffer *buffer, Text path);
