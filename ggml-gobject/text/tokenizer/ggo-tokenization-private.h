#pragma once

#include "ggml-gobject/text/tokenizer/ggo-tokenization.h"
#include "ggml-gobject/text/tokenizer/ggo-tokens-private.h"

/* @tokens were made for @request, with offsets. NULL once @work has failed. */
GgoTokenization *ggo_tokenization_new (const GgoTokens *tokens,
                                       const GgoTokensRequest *request,
                                       GgoTextUnit unit,
                                       GgoWork *work);
