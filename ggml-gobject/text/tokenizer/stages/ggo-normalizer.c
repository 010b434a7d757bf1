#include "ggml-gobject/text/tokenizer/stages/ggo-normalizer-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-pattern-private.h"

#include <string.h>

#define MAX_STEPS 32
#define MAX_CONTENT_LENGTH 256
#define MAX_GROWTH 16
#define MAX_OUTPUT ((gsize) 96 << 20)

typedef enum
{
  STEP_FORM,
  STEP_LOWERCASE,
  STEP_REPLACE,  /* matches, with the content */
  STEP_SURROUND, /* likewise */
  STEP_PREPEND,
  STEP_STRIP,
  STEP_MAP,
} StepKind;

typedef struct
{
  StepKind kind;
  gboolean compatible, compose;
  gboolean left, right;
  GgoPattern *pattern;
  char *content;
  GgoCharacterMap *map;
} Step;

struct _GgoNormalizer
{
  Step steps[MAX_STEPS];
  gsize n_steps;
};

void
ggo_normalize_case (const GgoText *text, GgoTextBuffer *out, GgoWork *work)
{
  for (const char *p = text->data; p < text->data + text->length && ggo_work_step (work, 2);)
    {
      const char *from = p;
      gunichar c, lower;
      char bytes[6];

      p = ggo_skip_ascii (p, text->data + text->length);
      if (p > from)
        {
          gsize i = out->data->len;

          ggo_text_buffer_copy (out, text, from, p);
          for (; i < out->data->len; i++)
            out->data->str[i] += g_ascii_isupper (out->data->str[i]) ? 'a' - 'A' : 0;
          continue;
        }

      c = ggo_utf8_read (&p);
      lower = g_unichar_tolower (c);
      /* GLib maps letters only, which Roman numerals and circled letters are not. */
      if (c >= 0x2160 && c <= 0x216f)
        lower = c + 16;
      else if (c >= 0x24b6 && c <= 0x24cf)
        lower = c + 26;
      if (c == 0x130)
        ggo_text_buffer_append (out, "i\xcc\x87", 3, text, from, p);
      else
        ggo_text_buffer_append (out, bytes, g_unichar_to_utf8 (lower, bytes), text, from, p);
    }
}

static void
replace (const Step *step, const GgoText *text, gsize limit, GgoTextBuffer *out, GgoWork *work)
{
  const char *end = text->data + text->length, *match_end;
  gsize length = strlen (step->content);

  for (const char *p = text->data; p < end && out->data->len <= limit; p = match_end)
    {
      const char *match = ggo_pattern_find (step->pattern, text->data, p, end, &match_end, work);

      ggo_text_buffer_copy (out, text, p, match);
      if (match == end)
        break;
      ggo_text_buffer_append (out, step->content, length, text, match, match_end);
      if (step->kind == STEP_SURROUND)
        {
          ggo_text_buffer_copy (out, text, match, match_end);
          ggo_text_buffer_append (out, step->content, length, text, match, match_end);
        }
    }
}

static void
strip (const Step *step, const GgoText *text, GgoTextBuffer *out, GgoWork *work)
{
  const char *start = text->data, *end = start + text->length;

  if (step->left)
    start = ggo_skip_spaces (start, end, work);
  if (step->right)
    end = ggo_skip_spaces_back (start, end, work);
  ggo_text_buffer_copy (out, text, start, end);
}

static void
run_step (const Step *step, const GgoText *text, gsize limit, GgoTextBuffer *out, GgoWork *work)
{
  switch (step->kind)
    {
    case STEP_FORM:
      ggo_normalize_form (text, step->compatible, step->compose, limit, out, work);
      break;
    case STEP_LOWERCASE:
      ggo_normalize_case (text, out, work);
      break;
    case STEP_REPLACE:
    case STEP_SURROUND:
      replace (step, text, limit, out, work);
      break;
    case STEP_PREPEND:
      ggo_text_buffer_append (out, step->content, strlen (step->content), text, text->data,
                              text->data + 1);
      ggo_text_buffer_copy (out, text, text->data, text->data + text->length);
      break;
    case STEP_STRIP:
      strip (step, text, out, work);
      break;
    case STEP_MAP:
      ggo_character_map_apply (step->map, text, limit, out);
      break;
    }
}

gboolean
ggo_normalizer_run (const GgoNormalizer *self,
                    GgoText *text,
                    gboolean continues,
                    GgoTextBuffer buffers[2],
                    GgoWork *work)
{
  gsize limit = MIN (MAX_GROWTH * text->length + 4096, MAX_OUTPUT);
  gsize n_run = 0;

  for (gsize i = 0; i < self->n_steps && text->length > 0 && !work->failed; i++)
    {
      GgoTextBuffer *out = &buffers[n_run % 2];

      if (continues && self->steps[i].kind == STEP_PREPEND)
        continue;
      n_run++;
      ggo_text_buffer_reset (out, text, work);
      run_step (&self->steps[i], text, limit, out, work);
      if (out->data->len > limit)
        return ggo_work_fail (work, GGO_ERROR_LIMIT,
                              _ ("Normalizing makes the text longer than the limit"));
      *text = ggo_text_buffer_get_text (out, text);
    }
  return !work->failed;
}

/* Takes the pattern and the map, and copies the content. */
static gboolean
add_step (GgoNormalizer *self, Step step, const char *content, GgoWork *work)
{
  if (content == NULL)
    ggo_work_fail (work, GGO_ERROR_MALFORMED, _ ("A normalizer lacks the text that it inserts"));
  else if (self->n_steps == MAX_STEPS || strlen (content) > MAX_CONTENT_LENGTH)
    ggo_work_fail (work, GGO_ERROR_LIMIT,
                   _ ("The normalizer passes the limit of %d steps or %d inserted bytes"),
                   MAX_STEPS, MAX_CONTENT_LENGTH);
  if (work->failed)
    {
      ggo_pattern_free (step.pattern);
      ggo_character_map_free (step.map);
      return FALSE;
    }
  step.content = g_strdup (content);
  self->steps[self->n_steps++] = step;
  return TRUE;
}

static gboolean
add_rewrite (GgoNormalizer *self,
             StepKind kind,
             const char *regex,
             const char *content,
             GgoWork *work)
{
  return add_step (self, (Step){ .kind = kind, .pattern = ggo_pattern_new (regex, work) }, content,
                   work);
}

static gboolean
add_dated_removal (GgoNormalizer *self, const char *regex, GgoWork *work)
{
  return add_step (self,
                   (Step){ .kind = STEP_REPLACE, .pattern = ggo_pattern_new_dated (regex, work) },
                   "", work);
}

static gboolean
add_bert (GgoNormalizer *self, const GgoJson *json, GgoWork *work)
{
  gboolean lowers = ggo_json_get_boolean (json, "lowercase", TRUE);

  if (ggo_json_get_boolean (json, "clean_text", TRUE))
    {
      add_dated_removal (self, "[\\x00-\\x08\\v\\f\\x0e-\\x1f\\x7f-\\x{9f}\\ufffd\\p{Cf}\\p{Co}]+",
                         work);
      add_rewrite (self, STEP_REPLACE, "\\s", " ", work);
    }
  if (ggo_json_get_boolean (json, "handle_chinese_chars", TRUE))
    add_rewrite (self, STEP_SURROUND,
                 "[\\u4e00-\\u9fff\\u3400-\\u4dbf\\uf900-\\ufaff\\x{20000}-\\x{2a6df}"
                 "\\x{2a700}-\\x{2b81f}\\x{2b920}-\\x{2ceaf}\\x{2f800}-\\x{2fa1f}]",
                 " ", work);
  if (ggo_json_get_boolean (json, "strip_accents", lowers))
    {
      add_step (self, (Step){ .kind = STEP_FORM }, "", work);
      add_dated_removal (self, "\\p{Mn}+", work);
    }
  if (lowers)
    add_step (self, (Step){ .kind = STEP_LOWERCASE }, "", work);
  return !work->failed;
}

gboolean
ggo_normalizer_add_map (GgoNormalizer *self, GBytes *bytes, gboolean by_grapheme, GgoWork *work)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (bytes, &size);
  Step step = { .kind = STEP_MAP };

  if (size == 0)
    return TRUE;
  step.map = ggo_character_map_new (data, size, by_grapheme, work);
  return add_step (self, step, "", work);
}

gboolean
ggo_normalizer_add (GgoNormalizer *self, const GgoJson *json, GgoWork *work)
{
  static const char *const forms[] = { "NFC", "NFD", "NFKC", "NFKD", NULL };
  const char *type = ggo_json_get_string (json, "type", NULL);

  if (ggo_json_type (json) == GGO_JSON_NULL)
    return TRUE;
  if (type == NULL)
    return ggo_work_refuse (work, "normalizer", NULL);

  if (g_str_equal (type, "Sequence"))
    {
      const GgoJson *list = ggo_json_get (json, "normalizers");

      for (gsize i = 0; i < ggo_json_length (list) && ggo_work_step (work, 1); i++)
        ggo_normalizer_add (self, ggo_json_at (list, i), work);
      return !work->failed;
    }
  if (g_strv_contains (forms, type))
    return add_step (self,
                     (Step){ .kind = STEP_FORM,
                             .compatible = type[2] == 'K',
                             .compose = g_str_has_suffix (type, "C") },
                     "", work);
  if (g_str_equal (type, "BertNormalizer"))
    return add_bert (self, json, work);
  if (g_str_equal (type, "Lowercase"))
    return add_step (self, (Step){ .kind = STEP_LOWERCASE }, "", work);
  if (g_str_equal (type, "StripAccents"))
    return add_rewrite (self, STEP_REPLACE, "\\p{M}+", "", work);
  if (g_str_equal (type, "Prepend"))
    return add_step (self, (Step){ .kind = STEP_PREPEND },
                     ggo_json_get_string (json, "prepend", NULL), work);
  if (g_str_equal (type, "Replace"))
    {
      Step step = { .kind = STEP_REPLACE };

      step.pattern = ggo_pattern_new_from_json (ggo_json_get (json, "pattern"), work);
      return add_step (self, step, ggo_json_get_string (json, "content", NULL), work);
    }
  if (g_str_equal (type, "Precompiled"))
    {
      g_autoptr (GBytes) bytes =
          ggo_character_map_decode (ggo_json_get_string (json, "precompiled_charsmap", NULL), work);

      return bytes != NULL && ggo_normalizer_add_map (self, bytes, TRUE, work);
    }
  if (g_str_equal (type, "Strip"))
    {
      Step step = { .kind = STEP_STRIP };

      step.left = ggo_json_get_boolean (json, "strip_left", TRUE);
      step.right = ggo_json_get_boolean (json, "strip_right", TRUE);
      return add_step (self, step, "", work);
    }
  return ggo_work_refuse (work, "normalizer", type);
}

GgoNormalizer *
ggo_normalizer_new (void)
{
  return g_new0 (GgoNormalizer, 1);
}

void
ggo_normalizer_free (GgoNormalizer *self)
{
  for (gsize i = 0; i < self->n_steps; i++)
    {
      ggo_pattern_free (self->steps[i].pattern);
      g_free (self->steps[i].content);
      ggo_character_map_free (self->steps[i].map);
    }
  g_free (self);
}
