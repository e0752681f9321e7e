/* The percent-encoding that S3 uses for keys. */
#pragma once

#include "base/buffer.h"

/* Encodes every byte but A-Za-z0-9-._~ and, if asked, '/', as Signature Version 4 demands. */
void url_encode(Buffer *buffer, Text text, bool keep_slashes);
/* Decodes %XX, and '+' as a space. */
void form_decode(Buffer *buffer, Text text);
/* Whether a segment is "." or "..", which a URL or a file system would resolve. */
bool path_has_dot_segment(Text path);
