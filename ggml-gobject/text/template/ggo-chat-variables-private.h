#pragma once

#include "ggml-gobject/text/template/ggo-chat-template.h"
#include "ggml-gobject/text/template/jinja/ggo-jinja-value-private.h"

/* How a template wants a message's content. */
typedef struct
{
  gboolean takes_text;
  gboolean takes_parts; /* a list of objects with a "type" */
} GgoContentForms;

/* The dict of variables that transformers gives a template, with the caller's text marked.
 * @tokenizer, @options and elements of @messages may be NULL; the last is an error. Where the
 * template takes no parts, each image is written as @image, and is an error if that is NULL. */
JinjaList ggo_chat_variables_collect (JinjaRun *run,
                                      const GPtrArray *messages,
                                      GgoTokenizer *tokenizer,
                                      GgoTemplateOptions *options,
                                      GgoContentForms forms,
                                      const char *image);
