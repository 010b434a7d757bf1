/* Each stage hands its pieces straight to the next, so that no list of words is ever built. */
#include "ggml-gobject/text/tokenizer/stages/ggo-pre-tokenizer-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-byte-level-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-pattern-private.h"

#include <string.h>

#define PUNCTUATION "\\p{P}!-/:-@\\[-`{-~"
#define WORD "\\w\\u200c\\u200d\\u24b6-\\u24e9"

typedef enum
{
  STAGE_SPLIT,
  STAGE_GROUP,
  STAGE_MARK_SPACES,
  STAGE_MAP_BYTES,
} StageKind;

/* What becomes of a match. */
typedef enum
{
  ISOLATED,
  REMOVED,
  MERGED_WITH_PREVIOUS,
  MERGED_WITH_NEXT,
  CONTIGUOUS,
} Behavior;

typedef struct
{
  StageKind kind;
  GgoPattern *pattern;
  Behavior behavior;
  gboolean invert;
  char mark[8]; /* replaces spaces */
  gboolean prepend_first, prepend_others;
  GgoPrefixRule rule; /* or 0, for each word that does not start with the mark */
} Stage;

struct _GgoPreTokenizer
{
  Stage stages[GGO_MAX_STAGES];
  gsize n_stages;
};

static gboolean run_from (const GgoPreTokenizer *self,
                          gsize index,
                          const char *text,
                          const char *end,
                          gboolean first,
                          GgoWordSink *sink);

/* Whether a piece continues the word of the piece before it. */
static gboolean
joins (Behavior behavior, gboolean previous_matches, gboolean matches)
{
  return (behavior == MERGED_WITH_PREVIOUS && !previous_matches && matches) ||
         (behavior == MERGED_WITH_NEXT && previous_matches && !matches) ||
         (behavior == CONTIGUOUS && previous_matches == matches);
}

static gboolean
split (const GgoPreTokenizer *self,
       gsize index,
       const char *text,
       const char *end,
       gboolean first,
       GgoWordSink *sink)
{
  const Stage *stage = &self->stages[index];
  const char *word = text, *match = NULL, *match_end = text;
  gboolean previous_matches = FALSE;

  for (const char *p = text; p < end;)
    {
      gboolean matches;

      if (p == match_end)
        match = ggo_pattern_find (stage->pattern, text, p, end, &match_end, sink->work);
      matches = (p == match) != stage->invert;
      if (!joins (stage->behavior, previous_matches, matches))
        {
          if (!run_from (self, index + 1, word, p, first && word == text, sink))
            return FALSE;
          word = p;
        }
      p = p == match ? match_end : match;
      if (matches && stage->behavior == REMOVED)
        word = p;
      previous_matches = matches;
    }
  return run_from (self, index + 1, word, end, first && word == text, sink);
}

static gboolean
group (const GgoPreTokenizer *self,
       gsize index,
       const char *text,
       const char *end,
       gboolean first,
       GgoWordSink *sink)
{
  const char *word = text, *match_end;

  while (word < end && !sink->work->failed)
    {
      const char *p =
          ggo_pattern_find (self->stages[index].pattern, text, word, end, &match_end, sink->work);
      gsize n_left = 0;

      if (p == end)
        break;
      for (const char *q = p; q < match_end && ggo_work_step (sink->work, 1);
           q = g_utf8_next_char (q))
        n_left++;
      while (n_left > 0 && !sink->work->failed)
        {
          p = g_utf8_next_char (p);
          if (--n_left % 3 == 0 && run_from (self, index + 1, word, p, first && word == text, sink))
            word = p;
        }
    }
  return run_from (self, index + 1, word, end, first && word == text, sink);
}

/* Makes room in @out for what the text at @p becomes, up to @stop, which is set. Returns where to
 * write, or NULL once the work has failed. */
static inline char *
make_room (GString *out,
           const char *p,
           const char *end,
           gsize growth,
           const char **stop,
           GgoWork *work)
{
  gsize length = MIN (end - p, 1024), old = out->len;

  *stop = p + length;
  if (!ggo_work_step (work, length) || !ggo_work_may_grow (work, old, growth * length + 1))
    return NULL;
  if (old + growth * length >= out->allocated_len)
    g_string_truncate (g_string_set_size (out, old + growth * length), old);
  return out->str + old;
}

static void
mark_spaces (const Stage *stage,
             const char *text,
             const char *end,
             gboolean prepends,
             GString *out,
             GgoWork *work)
{
  gsize length = strlen (stage->mark);
  gboolean marked =
      *text == ' ' || ((gsize) (end - text) >= length && memcmp (text, stage->mark, length) == 0);
  char *q;

  if (prepends && (!marked || stage->rule == GGO_PREFIX_EACH_WORD) &&
      !(*text == '\n' && stage->rule == GGO_PREFIX_LINES))
    g_string_append (out, stage->mark);
  for (const char *p = text, *stop;
       p < end && (q = make_room (out, p, end, length, &stop, work)) != NULL;
       out->len = q - out->str)
    for (; p < stop; p++)
      if (*p == ' ')
        q = (char *) memcpy (q, stage->mark, length) + length;
      else
        *q++ = *p;
}

static void
map_bytes (const char *text, const char *end, GString *out, GgoWork *work)
{
  char *q;

  for (const char *p = text, *stop;
       p < end && (q = make_room (out, p, end, 2, &stop, work)) != NULL; out->len = q - out->str)
    for (; p < stop; p++)
      {
        gunichar letter = ggo_byte_to_letter (*p);

        if (letter >= 0x80)
          *q++ = (char) (0xc0 | letter >> 6);
        *q++ = (char) (letter >= 0x80 ? 0x80 | (letter & 0x3f) : letter);
      }
}

/* As run_from(), for what the stage @index has made of the text, with the origins of that. */
static gboolean
run_traced (const GgoPreTokenizer *self,
            gsize index,
            const char *text,
            const char *end,
            gboolean first,
            GgoWordSink *sink)
{
  const Stage *stage = &self->stages[index];
  const GString *out = sink->buffers[index];
  const GgoText source = sink->source;
  gsize mark_length = strlen (stage->mark), i = out->len;
  guint32 *origins;

  if (sink->origins[index] == NULL)
    sink->origins[index] = g_array_new (FALSE, FALSE, sizeof *origins);
  if (!ggo_work_may_grow (sink->work, 0, out->len * sizeof *origins) || sink->work->failed)
    return FALSE;
  origins = (gpointer) g_array_set_size (sink->origins[index], out->len)->data;

  /* From the end, so that what is left at the start is the prefix. */
  for (const char *p = end - 1; p > text && ggo_work_step (sink->work, 1); p--)
    {
      gsize length = *p == ' ' ? mark_length : 1;

      if (stage->kind == STAGE_MAP_BYTES)
        length = ggo_byte_to_letter (*p) >= 0x80 ? 2 : 1;
      for (; length > 0; length--)
        origins[--i] = ggo_text_get_origin (&source, p);
    }
  while (i > 0 && !sink->work->failed)
    origins[--i] = ggo_text_get_origin (&source, text);

  sink->source = (GgoText){ out->str, out->len, NULL, source.original, origins, source.may_shift };
  run_from (self, index + 1, out->str, out->str + out->len, first, sink);
  sink->source = source;
  return !sink->work->failed;
}

static gboolean
run_from (const GgoPreTokenizer *self,
          gsize index,
          const char *text,
          const char *end,
          gboolean first,
          GgoWordSink *sink)
{
  const Stage *stage = &self->stages[index];
  GString *out;

  if (text == end || sink->work->failed)
    return !sink->work->failed;
  if (index == self->n_stages)
    return sink->take_word (text, end - text, sink->data);
  if (stage->kind == STAGE_SPLIT)
    return split (self, index, text, end, first, sink);
  if (stage->kind == STAGE_GROUP)
    return group (self, index, text, end, first, sink);

  if (sink->buffers[index] == NULL)
    sink->buffers[index] = g_string_new (NULL);
  out = g_string_truncate (sink->buffers[index], 0);
  if (stage->kind == STAGE_MARK_SPACES)
    mark_spaces (stage, text, end,
                 !sink->continues && (first ? stage->prepend_first : stage->prepend_others), out,
                 sink->work);
  else
    map_bytes (text, end, out, sink->work);
  if (sink->source.original != NULL)
    return run_traced (self, index, text, end, first, sink);
  return run_from (self, index + 1, out->str, out->str + out->len, first, sink);
}

gboolean
ggo_pre_tokenizer_run (const GgoPreTokenizer *self,
                       const GgoText *text,
                       gboolean first,
                       GgoWordSink *sink)
{
  sink->source = *text;
  return run_from (self, 0, text->data, text->data + text->length, first, sink);
}

void
ggo_word_sink_clear (GgoWordSink *sink)
{
  for (gsize i = 0; i < GGO_MAX_STAGES; i++)
    {
      if (sink->buffers[i] != NULL)
        g_string_free (sink->buffers[i], TRUE);
      g_clear_pointer (&sink->origins[i], g_array_unref);
    }
}

/* Takes the pattern. */
static gboolean
add_stage (GgoPreTokenizer *self, Stage stage, GgoWork *work)
{
  if (self->n_stages == GGO_MAX_STAGES)
    ggo_work_fail (work, GGO_ERROR_LIMIT, _ ("The pre-tokenizer passes the limit of %d stages"),
                   GGO_MAX_STAGES);
  /* Each round of this doubles a word's length. */
  for (gsize i = 0; i < self->n_stages; i++)
    if (stage.kind == STAGE_MAP_BYTES && self->stages[i].kind == STAGE_MAP_BYTES)
      ggo_work_refuse (work, _ ("repeated pre-tokenizer"), "ByteLevel");
  if (work->failed)
    ggo_pattern_free (stage.pattern);
  else
    self->stages[self->n_stages++] = stage;
  return !work->failed;
}

static gboolean
add_split (GgoPreTokenizer *self,
           GgoPattern *pattern,
           Behavior behavior,
           gboolean invert,
           GgoWork *work)
{
  return add_stage (
      self,
      (Stage){ .kind = STAGE_SPLIT, .pattern = pattern, .behavior = behavior, .invert = invert },
      work);
}

gboolean
ggo_pre_tokenizer_add_split (GgoPreTokenizer *self, const char *regex, GgoWork *work)
{
  return add_split (self, ggo_pattern_new (regex, work), ISOLATED, FALSE, work);
}

gboolean
ggo_pre_tokenizer_add_grouping (GgoPreTokenizer *self, const char *regex, GgoWork *work)
{
  return add_stage (self, (Stage){ .kind = STAGE_GROUP, .pattern = ggo_pattern_new (regex, work) },
                    work);
}

gboolean
ggo_pre_tokenizer_add_prefix (GgoPreTokenizer *self, GgoPrefixRule rule, GgoWork *work)
{
  const Stage stage = { .kind = STAGE_MARK_SPACES,
                        .mark = GGO_SPACE_MARK,
                        .prepend_first = TRUE,
                        .prepend_others = TRUE,
                        .rule = rule };

  return add_stage (self, stage, work);
}

static gboolean
add_keep_matches (GgoPreTokenizer *self, const char *regex, GgoWork *work)
{
  return add_split (self, ggo_pattern_new (regex, work), REMOVED, TRUE, work);
}

static Behavior
read_behavior (const GgoJson *json, GgoWork *work)
{
  static const char *const names[] = { "Isolated", "Removed", "MergedWithPrevious",
                                       "MergedWithNext", "Contiguous" };
  const char *name = ggo_json_get_string (json, "behavior", names[ISOLATED]);

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_str_equal (name, names[i]))
      return (Behavior) i;
  ggo_work_refuse (work, _ ("split behavior"), name);
  return ISOLATED;
}

static gboolean
add_byte_level (GgoPreTokenizer *self, const GgoJson *json, GgoWork *work)
{
  if (ggo_json_get_boolean (json, "add_prefix_space", TRUE))
    add_stage (
        self,
        (Stage){
            .kind = STAGE_MARK_SPACES, .mark = " ", .prepend_first = TRUE, .prepend_others = TRUE },
        work);
  if (ggo_json_get_boolean (json, "use_regex", TRUE))
    ggo_pre_tokenizer_add_split (self, GGO_GPT2_PATTERN, work);
  return add_stage (self, (Stage){ .kind = STAGE_MAP_BYTES }, work);
}

const char *
ggo_metaspace_get_scheme (const GgoJson *json)
{
  return ggo_json_get_boolean (json, "add_prefix_space", TRUE)
             ? ggo_json_get_string (json, "prepend_scheme", "always")
             : "never";
}

static gboolean
add_metaspace (GgoPreTokenizer *self, const GgoJson *json, GgoWork *work)
{
  const char *mark = ggo_json_get_string (json, "replacement", GGO_SPACE_MARK);
  const char *scheme = ggo_metaspace_get_scheme (json);
  Stage stage = { .kind = STAGE_MARK_SPACES };

  stage.prepend_others = g_str_equal (scheme, "always");
  stage.prepend_first = stage.prepend_others || g_str_equal (scheme, "first");
  if (!stage.prepend_first && !g_str_equal (scheme, "never"))
    return ggo_work_refuse (work, _ ("prepend scheme"), scheme);
  if (g_utf8_strlen (mark, -1) != 1)
    return ggo_work_refuse (work, _ ("replacement for spaces"), mark);
  g_strlcpy (stage.mark, mark, sizeof stage.mark);
  add_stage (self, stage, work);
  if (ggo_json_get_boolean (json, "split", TRUE))
    add_split (self, ggo_pattern_new_literal (mark, work), MERGED_WITH_NEXT, FALSE, work);
  return !work->failed;
}

gboolean
ggo_pre_tokenizer_add (GgoPreTokenizer *self, const GgoJson *json, GgoWork *work)
{
  const char *type = ggo_json_get_string (json, "type", NULL);

  if (ggo_json_type (json) == GGO_JSON_NULL)
    return TRUE;
  if (type == NULL)
    return ggo_work_refuse (work, "pre-tokenizer", NULL);

  if (g_str_equal (type, "Sequence"))
    {
      const GgoJson *list = ggo_json_get (json, "pretokenizers");

      for (gsize i = 0; i < ggo_json_length (list) && ggo_work_step (work, 1); i++)
        ggo_pre_tokenizer_add (self, ggo_json_at (list, i), work);
      return !work->failed;
    }
  if (g_str_equal (type, "ByteLevel"))
    return add_byte_level (self, json, work);
  if (g_str_equal (type, "Metaspace"))
    return add_metaspace (self, json, work);
  if (g_str_equal (type, "Split"))
    return add_split (self, ggo_pattern_new_from_json (ggo_json_get (json, "pattern"), work),
                      read_behavior (json, work), ggo_json_get_boolean (json, "invert", FALSE),
                      work);
  if (g_str_equal (type, "Digits"))
    return ggo_pre_tokenizer_add_split (
        self, ggo_json_get_boolean (json, "individual_digits", FALSE) ? "\\p{N}" : "\\p{N}+", work);
  if (g_str_equal (type, "Punctuation"))
    return add_split (self, ggo_pattern_new_dated ("[" PUNCTUATION "]", work),
                      read_behavior (json, work), FALSE, work);
  if (g_str_equal (type, "BertPreTokenizer"))
    return add_split (self, ggo_pattern_new_dated ("[^\\s" PUNCTUATION "]+|\\S", work), REMOVED,
                      TRUE, work);
  if (g_str_equal (type, "Whitespace"))
    return add_keep_matches (self, "[" WORD "]+|[^\\s" WORD "]+", work);
  if (g_str_equal (type, "WhitespaceSplit"))
    return add_keep_matches (self, "\\S+", work);
  return ggo_work_refuse (work, "pre-tokenizer", type);
}

GgoPreTokenizer *
ggo_pre_tokenizer_new (void)
{
  return g_new0 (GgoPreTokenizer, 1);
}

void
ggo_pre_tokenizer_free (GgoPreTokenizer *self)
{
  for (gsize i = 0; i < self->n_stages; i++)
    ggo_pattern_free (self->stages[i].pattern);
  g_free (self);
}
