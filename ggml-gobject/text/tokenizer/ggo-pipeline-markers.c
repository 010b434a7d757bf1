/* Control tokens that are known by their spelling, because files often fail to declare them. */
#include "ggml-gobject/text/tokenizer/ggo-pipeline-private.h"

#include <string.h>

#define MAX_MARKER_LENGTH 64

/* llama.cpp also ends a turn at each of these. */
static const char *const usual_ends[] = {
  "<|endoftext|>",
  "<|end_of_text|>",
  "<|im_end|>",
  "<|eot_id|>",
  "<|eom_id|>",
  "<|eot|>",
  "<|end|>",
  "<|return|>",
  "<|call|>",
  "<end_of_turn>",
  "<turn|>",
  "<eos>",
  "<EOT>",
  "<end_of_utterance>",
  "<｜end▁of▁sentence｜>",
  "<|tool_response>",
};

static gint32
find_usual_end (const GgoPipeline *self, gsize index)
{
  /* In the Harmony format this one ends a message, of which a turn has several. */
  if (g_str_equal (usual_ends[index], "<|end|>") &&
      ggo_vocabulary_find_string (&self->vocabulary, "<|return|>") >= 0 &&
      ggo_vocabulary_find_string (&self->vocabulary, "<|call|>") >= 0)
    return -1;
  return ggo_vocabulary_find_string (&self->vocabulary, usual_ends[index]);
}

gboolean
ggo_pipeline_is_usual_end (const GgoPipeline *self, gint32 id)
{
  for (gsize i = 0; i < G_N_ELEMENTS (usual_ends); i++)
    if (find_usual_end (self, i) == id)
      return TRUE;
  return FALSE;
}

void
ggo_pipeline_add_usual_ends (GgoPipeline *self)
{
  ggo_pipeline_add_end (self, self->roles[GGO_ROLE_EOS]);
  for (gsize i = 0; i < G_N_ELEMENTS (usual_ends); i++)
    if (ggo_vocabulary_has (&self->vocabulary, find_usual_end (self, i), GGO_TOKEN_CONTROL))
      ggo_pipeline_add_end (self, find_usual_end (self, i));
}

/* The token that is spelled as a tag at @start, or -1. Jinja's own subscripts, such as [i], and
 * signs without a letter do not count. */
static gint32
find_tag (const GgoVocabulary *vocabulary, const char *start)
{
  char closer = *start == '<' ? '>' : ']';
  gboolean has_letter = FALSE;
  gsize length = 1;

  for (; length < MAX_MARKER_LENGTH && start[length] != '\0' && start[length - 1] != closer;
       length++)
    has_letter |= closer == '>' ? g_ascii_isalpha (start[length]) : g_ascii_isupper (start[length]);
  return has_letter && ggo_spelling_is_tag (start, length)
             ? ggo_vocabulary_find (vocabulary, start, length, 0)
             : -1;
}

static void
append_if_untyped (const GgoPipeline *self, GArray *ids, gint32 id)
{
  if (id >= 0 && !ggo_vocabulary_has (&self->vocabulary, id, GGO_TOKEN_ADDED))
    g_array_append_val (ids, id);
}

GArray *
ggo_pipeline_find_untyped_markers (const GgoPipeline *self, GgoWork *work)
{
  GArray *ids = g_array_new (FALSE, FALSE, sizeof (gint32));

  for (gsize i = 0; i < G_N_ELEMENTS (usual_ends); i++)
    append_if_untyped (self, ids, ggo_vocabulary_find_string (&self->vocabulary, usual_ends[i]));
  for (int kind = 0; kind < GGO_N_TEMPLATES; kind++)
    for (const char *p = self->templates[kind];
         p != NULL && (p = strpbrk (p, "<[")) != NULL && ggo_work_step (work, 64); p++)
      append_if_untyped (self, ids, find_tag (&self->vocabulary, p));
  return ids;
}

/* Whether @id is one of a pair such as <think> and </think>, which belong to the text of a reply. */
static gboolean
is_paired (const GgoVocabulary *vocabulary, gint32 id)
{
  gsize length;
  const char *tag = ggo_vocabulary_spell (vocabulary, id, &length);

  return tag[0] == '<' && (tag[1] == '/' || ggo_vocabulary_find_joined (vocabulary, "</", 2,
                                                                        tag + 1, length - 1) >= 0);
}

void
ggo_pipeline_type_markers (GgoPipeline *self, GgoWork *work)
{
  g_autoptr (GArray) ids = ggo_pipeline_find_untyped_markers (self, work);

  for (guint i = 0; i < ids->len; i++)
    {
      gint32 id = g_array_index (ids, gint32, i);

      self->vocabulary.tokens[id].flags |=
          GGO_TOKEN_ADDED | (is_paired (&self->vocabulary, id) ? 0 : GGO_TOKEN_SPECIAL);
    }
}
