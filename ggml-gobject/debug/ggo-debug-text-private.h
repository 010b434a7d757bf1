/* Pieces of reports. None of them depends on the locale. */
#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

/* Keeps a name on its line and in UTF-8, by writing control characters as \xNN. */
void ggo_text_append_name (GString *text, const char *name);

/* Six significant digits, or all those of a whole number below 2^53. */
void ggo_text_append_number (GString *text, double number);

/* As in "F32 [2, 3]". */
void ggo_text_append_signature (GString *text, GgoTensor *tensor);
