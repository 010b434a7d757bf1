#pragma once

#include "ggml-gobject/text/tokenizer/stages/ggo-work-private.h"

/* The end of the grapheme cluster (UAX #29) at @start, which is before @end: what a reader takes for
 * one character. GLib has no table of pictographs, so any symbol counts as one. */
const char *ggo_grapheme_skip (const char *start, const char *end, GgoWork *work);
