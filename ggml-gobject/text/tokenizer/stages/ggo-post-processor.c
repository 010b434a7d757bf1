#include "ggml-gobject/text/tokenizer/stages/ggo-post-processor-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-byte-level-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-pattern-private.h"

#include <string.h>

gboolean
ggo_layout_is_valid (const GgoLayout *self, int n_texts, const GgoVocabulary *vocabulary)
{
  int n_first = 0, n_second = 0;

  for (guint i = 0; i < self->length; i++)
    {
      if (self->ids[i] < GGO_SECOND_TEXT || self->ids[i] >= vocabulary->size ||
          self->type_ids[i] < 0)
        return FALSE;
      n_first += self->ids[i] == GGO_FIRST_TEXT;
      n_second += self->ids[i] == GGO_SECOND_TEXT;
    }
  return n_first == 1 && n_second == n_texts - 1;
}

gboolean
ggo_layout_equal (const GgoLayout *a, const GgoLayout *b)
{
  return a->length == b->length && memcmp (a->ids, b->ids, a->length * sizeof *a->ids) == 0 &&
         memcmp (a->type_ids, b->type_ids, a->length * sizeof *a->type_ids) == 0;
}

static void
append (GgoLayout *layout, gint32 id, gint32 type_id)
{
  layout->ids[layout->length] = id;
  layout->type_ids[layout->length++] = type_id;
}

static void
append_text (GgoLayout *layout, gint32 before, gint32 text, gint32 after, gint32 type_id)
{
  if (before >= 0)
    append (layout, before, type_id);
  append (layout, text, type_id);
  if (after >= 0)
    append (layout, after, type_id);
}

void
ggo_post_processor_set (GgoPostProcessor *self, gint32 before, gint32 after, GgoPairKind kind)
{
  gint32 between = kind == GGO_PAIR_REPEATED ? before : kind == GGO_PAIR_ROBERTA ? after : -1;

  self->single.length = 0;
  append_text (&self->single, before, GGO_FIRST_TEXT, after, 0);
  self->pair = self->single;
  append_text (&self->pair, between, GGO_SECOND_TEXT, after,
               kind == GGO_PAIR_REPEATED || kind == GGO_PAIR_BERT);
}

static gint32
read_id (const GgoJson *json, const GgoVocabulary *vocabulary, GgoWork *work)
{
  gint64 id = ggo_json_to_int (json, -1);

  if (id >= 0 && id < vocabulary->size)
    return (gint32) id;
  ggo_work_fail (work, GGO_ERROR_MALFORMED,
                 _ ("The post-processor adds a token that the vocabulary lacks"));
  return 0;
}

static void
append_checked (GgoLayout *layout, gint32 id, gint64 type_id, GgoWork *work)
{
  guint n_tokens = id >= 0;

  for (guint i = 0; i < layout->length; i++)
    n_tokens += layout->ids[i] >= 0;
  if (n_tokens > GGO_MAX_ADDED_TOKENS || layout->length == GGO_MAX_LAYOUT_LENGTH)
    ggo_work_fail (work, GGO_ERROR_LIMIT,
                   _ ("The post-processor adds more than the limit of %d tokens"),
                   GGO_MAX_ADDED_TOKENS);
  else if (type_id < 0 || type_id > G_MAXINT32)
    ggo_work_fail (work, GGO_ERROR_MALFORMED, _ ("The post-processor has an invalid “type_id”"));
  else
    append (layout, id, (gint32) type_id);
}

/* Reads the template @key of the processor @json. */
static GgoLayout
read_layout (const GgoJson *json, const char *key, const GgoVocabulary *vocabulary, GgoWork *work)
{
  const GgoJson *items = ggo_json_get (json, key);
  GgoLayout layout = { 0 };

  for (gsize i = 0; i < ggo_json_length (items) && !work->failed; i++)
    {
      const GgoJson *text = ggo_json_get (ggo_json_at (items, i), "Sequence");
      const GgoJson *item =
          text != NULL ? text : ggo_json_get (ggo_json_at (items, i), "SpecialToken");
      const char *name = ggo_json_get_string (item, "id", "");
      const GgoJson *ids =
          ggo_json_get (ggo_json_get (ggo_json_get (json, "special_tokens"), name), "ids");
      gint64 type_id = ggo_json_get_int (item, "type_id", 0);

      if (text != NULL)
        append_checked (&layout, g_str_equal (name, "B") ? GGO_SECOND_TEXT : GGO_FIRST_TEXT,
                        type_id, work);
      else if (ggo_json_length (ids) == 0)
        ggo_work_fail (work, GGO_ERROR_MALFORMED, _ ("The post-processor has no id for “%.64s”"),
                       name);
      for (gsize j = 0; text == NULL && j < ggo_json_length (ids) && !work->failed; j++)
        append_checked (&layout, read_id (ggo_json_at (ids, j), vocabulary, work), type_id, work);
    }
  return layout;
}

/* In a sequence of processors, @outer goes around all that the ones before it have made. That is
 * not defined for pairs. */
static void
wrap (GgoPostProcessor *self, const GgoPostProcessor *outer, GgoWork *work)
{
  const GgoLayout inner = self->single;

  self->pair = inner.length == 1 ? outer->pair : (GgoLayout){ 0 };
  self->single.length = 0;
  for (guint i = 0; i < outer->single.length; i++)
    if (outer->single.ids[i] >= 0)
      append_checked (&self->single, outer->single.ids[i], outer->single.type_ids[i], work);
    else
      for (guint j = 0; j < inner.length; j++)
        append_checked (&self->single, inner.ids[j], outer->single.type_ids[i], work);
}

static void
read_trimming (GgoPostProcessor *self, const GgoJson *json)
{
  if (!ggo_json_get_boolean (json, "trim_offsets", TRUE))
    return;
  self->trims_offsets = TRUE;
  self->keeps_prefix_space = ggo_json_get_boolean (json, "add_prefix_space", TRUE);
}

static void
add (GgoPostProcessor *self, const GgoJson *json, const GgoVocabulary *vocabulary, GgoWork *work)
{
  const char *type = ggo_json_get_string (json, "type", NULL);
  gboolean is_roberta = g_strcmp0 (type, "RobertaProcessing") == 0;
  g_autofree GgoPostProcessor *outer = g_new0 (GgoPostProcessor, 1);

  if (g_strcmp0 (type, "Sequence") == 0)
    {
      const GgoJson *list = ggo_json_get (json, "processors");

      for (gsize i = 0; i < ggo_json_length (list) && ggo_work_step (work, 256); i++)
        add (self, ggo_json_at (list, i), vocabulary, work);
    }
  else if (g_strcmp0 (type, "ByteLevel") == 0)
    read_trimming (self, json);
  else if (g_strcmp0 (type, "TemplateProcessing") == 0)
    {
      outer->single = read_layout (json, "single", vocabulary, work);
      outer->pair = read_layout (json, "pair", vocabulary, work);
      if (!ggo_layout_is_valid (&outer->single, 1, vocabulary))
        ggo_work_fail (work, GGO_ERROR_MALFORMED,
                       _ ("The post-processor's template does not have the text once"));
      if (!ggo_layout_is_valid (&outer->pair, 2, vocabulary))
        outer->pair.length = 0;
      wrap (self, outer, work);
    }
  else if (is_roberta || g_strcmp0 (type, "BertProcessing") == 0)
    {
      gint32 before = read_id (ggo_json_at (ggo_json_get (json, "cls"), 1), vocabulary, work);
      gint32 after = read_id (ggo_json_at (ggo_json_get (json, "sep"), 1), vocabulary, work);

      ggo_post_processor_set (outer, before, after, is_roberta ? GGO_PAIR_ROBERTA : GGO_PAIR_BERT);
      wrap (self, outer, work);
      if (is_roberta)
        read_trimming (self, json);
    }
  else if (ggo_json_type (json) != GGO_JSON_NULL)
    ggo_work_refuse (work, "post-processor", type);
}

gboolean
ggo_post_processor_read (GgoPostProcessor *self,
                         const GgoJson *json,
                         const GgoVocabulary *vocabulary,
                         GgoWork *work)
{
  ggo_post_processor_set (self, -1, -1, GGO_PAIR_REPEATED);
  add (self, json, vocabulary, work);
  return !work->failed;
}

static gboolean
is_space_at (const char *p)
{
  gunichar c = g_utf8_get_char (p);

  return c == ggo_byte_to_letter (' ') || (ggo_category (c) & GGO_CATEGORIES_SPACE) != 0;
}

void
ggo_post_processor_trim (const GgoPostProcessor *self,
                         const GgoVocabulary *vocabulary,
                         const char *text,
                         GgoTokenList *tokens)
{
  GgoWork *work = tokens->work;

  for (guint i = 0; self->trims_offsets && i < tokens->ids->len && ggo_work_step (work, 4); i++)
    {
      GgoTokenPlace *place = &g_array_index (tokens->places, GgoTokenPlace, i);
      gint32 id = g_array_index (tokens->ids, gint32, i);
      const char *start = text + place->start, *end = text + place->end;
      gsize length = end - start, n_leading = 0;
      /* An added token is spelled with the white space that it has swallowed. */
      const char *spelling = ggo_vocabulary_has (vocabulary, id, GGO_TOKEN_ADDED)
                                 ? start
                                 : ggo_vocabulary_spell (vocabulary, id, &length);

      for (const char *p = spelling;
           p < spelling + length && is_space_at (p) && ggo_work_step (work, 1);
           p = g_utf8_next_char (p))
        n_leading++;
      if (n_leading == 1 && self->keeps_prefix_space && (i == 0 || place->start == 0))
        n_leading = 0;
      for (; n_leading > 0 && start < end && ggo_work_step (work, 1); n_leading--)
        start = g_utf8_next_char (start);

      for (const char *p = spelling + length; p > spelling && end > start &&
                                              is_space_at (p = g_utf8_prev_char (p)) &&
                                              ggo_work_step (work, 1);)
        end = g_utf8_prev_char (end);
      place->start = start - text;
      place->end = end - text;
    }
}
