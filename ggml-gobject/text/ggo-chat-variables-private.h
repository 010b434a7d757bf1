#pragma once

#include "ggo-chat-template.h"
#include "jinja/ggo-jinja-value-private.h"

/* The dict of variables that transformers gives a template, with the caller's text marked.
 * @tokenizer, @options and elements of @messages may be NULL; the last is an error. */
JinjaList ggo_chat_variables_collect (JinjaRun *run,
                                      const GPtrArray *messages,
                                      GgoTokenizer *tokenizer,
                                      GgoTemplateOptions *options);
