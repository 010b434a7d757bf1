#pragma once

#include "ggml-gobject/text/template/ggo-chat-template.h"
#include "ggml-gobject/text/template/jinja/ggo-jinja-value-private.h"

/* The dict of variables that transformers gives a template, with the caller's text marked.
 * @tokenizer, @options and elements of @messages may be NULL; the last is an error. */
JinjaList ggo_chat_variables_collect (JinjaRun *run,
                                      const GPtrArray *messages,
                                      GgoTokenizer *tokenizer,
                                      GgoTemplateOptions *options);
