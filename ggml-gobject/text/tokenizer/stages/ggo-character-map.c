/* The table is a 32-bit size, a double-array trie of that size as Darts-clone lays it out, and the
 * replacements, each of which ends in NUL. */
#include "ggml-gobject/text/tokenizer/stages/ggo-character-map-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-grapheme-private.h"

#include <string.h>

/* A unit of the trie is a node, or else the offset of the replacement for the node before it. */
#define IS_VALUE (1u << 31)
#define HAS_VALUE (1u << 8)
#define HAS_FAR_CHILDREN (1u << 9)

/* A damaged trie may have cycles. */
#define MAX_KEY_LENGTH 64
#define MAX_GRAPHEME_LENGTH 5

struct _GgoCharacterMap
{
  guint32 *units;
  guint32 n_units;
  char *replacements;
  gboolean by_grapheme;
  guint8 stays[256]; /* whether this is ASCII that nothing replaces while ASCII follows it */
};

/* Where the children of the node at @index are, each at its label from there. */
static inline guint32
find_children (const GgoCharacterMap *self, guint32 index)
{
  guint32 unit = self->units[index];

  return index ^ (unit >> 10 << (unit & HAS_FAR_CHILDREN ? 8 : 0));
}

static inline gboolean
has_child (const GgoCharacterMap *self, guint32 children, guchar label)
{
  guint32 index = children ^ label;

  return label != 0 && index < self->n_units && (self->units[index] & (IS_VALUE | 0xff)) == label;
}

/* The replacement for the shortest or @longest start of the text that has one, or else NULL. */
static const char *
look_up (const GgoCharacterMap *self,
         const char *start,
         const char *end,
         gboolean longest,
         const char **key_end)
{
  guint32 children = find_children (self, 0);
  const char *found = NULL;

  for (const char *p = start;
       p < end && p - start < MAX_KEY_LENGTH && has_child (self, children, *p); p++)
    {
      guint32 index = children ^ (guchar) *p;

      children = find_children (self, index);
      if (!(self->units[index] & HAS_VALUE) || children >= self->n_units ||
          !(self->units[children] & IS_VALUE) || (p + 1 < end && (p[1] & 0xc0) == 0x80))
        continue;
      found = self->replacements + (self->units[children] & ~IS_VALUE);
      *key_end = p + 1;
      if (!longest)
        break;
    }
  return found;
}

static void
find_staying (GgoCharacterMap *self)
{
  guint32 root = find_children (self, 0);

  for (guchar c = 0; c < 0x80; c++)
    {
      gboolean starts_keys = has_child (self, root, c);

      self->stays[c] = c != '\r' && !(starts_keys && (self->units[root ^ c] & HAS_VALUE));
      for (guchar next = 1; starts_keys && next < 0x80; next++)
        self->stays[c] &= !has_child (self, find_children (self, root ^ c), next);
    }
}

static guint32
read_unit (const guint8 *data)
{
  guint32 unit;

  memcpy (&unit, data, sizeof unit);
  return GUINT32_FROM_LE (unit);
}

static gboolean
fail_damaged (GgoWork *work)
{
  return ggo_work_fail (work, GGO_ERROR_MALFORMED,
                        _ ("The tokenizer's “precompiled_charsmap” is damaged"));
}

static gboolean
check_size (gsize size, GgoWork *work)
{
  return size <= GGO_MAX_CHARACTER_MAP_SIZE ||
         ggo_work_fail (work, GGO_ERROR_LIMIT,
                        _ ("The tokenizer's “precompiled_charsmap” passes the limit of %d MiB"),
                        GGO_MAX_CHARACTER_MAP_SIZE >> 20);
}

static gboolean
read_table (GgoCharacterMap *self, const guint8 *data, gsize size, GgoWork *work)
{
  gsize trie_size = size > 4 ? read_unit (data) : 0, length;
  GgoWork trial = { 0 };

  if (trie_size == 0 || trie_size % 4 != 0 || trie_size >= size - 4 || data[size - 1] != '\0')
    return fail_damaged (work);
  length = size - 4 - trie_size;
  self->n_units = trie_size / 4;
  self->units = ggo_work_allocate (work, self->n_units, sizeof *self->units);
  self->replacements = ggo_work_allocate (work, length, 1);
  if (work->failed)
    return FALSE;

  memcpy (self->replacements, data + 4 + trie_size, length);
  if (!ggo_work_validate (&trial, self->replacements, length))
    return fail_damaged (work);
  for (gsize i = 0; i < self->n_units && ggo_work_step (work, 1); i++)
    {
      guint32 unit = read_unit (data + 4 + 4 * i), offset = unit & ~IS_VALUE;

      self->units[i] = unit;
      if ((unit & IS_VALUE) && (offset >= length || (self->replacements[offset] & 0xc0) == 0x80))
        fail_damaged (work);
    }
  return !work->failed;
}

GgoCharacterMap *
ggo_character_map_new (const guint8 *data, gsize size, gboolean by_grapheme, GgoWork *work)
{
  GgoCharacterMap *self = g_new0 (GgoCharacterMap, 1);

  self->by_grapheme = by_grapheme;
  if (check_size (size, work) && read_table (self, data, size, work))
    find_staying (self);
  else
    g_clear_pointer (&self, ggo_character_map_free);
  return self;
}

void
ggo_character_map_free (GgoCharacterMap *self)
{
  if (self == NULL)
    return;
  g_free (self->units);
  g_free (self->replacements);
  g_free (self);
}

GBytes *
ggo_character_map_decode (const char *base64, GgoWork *work)
{
  static const char alphabet[] =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
  guchar *data;
  gsize size;

  if (base64 == NULL || base64[strspn (base64, alphabet)] != '\0')
    fail_damaged (work);
  if (work->failed || !check_size (strlen (base64) / 4 * 3, work))
    return NULL;
  data = g_base64_decode (base64, &size);
  return g_bytes_new_take (data, size);
}

typedef struct
{
  const GgoCharacterMap *map;
  const GgoText *text;
  GgoTextBuffer *out;
  const char *copied; /* the text before this has been written */

  /* For ggo_text_buffer_align(). */
  gboolean aligns;
  const char *cursor;
  gsize inserted; /* the length of the last character written, if it replaces none */
} Rewriter;

static void
copy_to (Rewriter *self, const char *end)
{
  if (!self->aligns || self->cursor == self->copied)
    {
      ggo_text_buffer_copy (self->out, self->text, self->copied, end);
      self->cursor = end;
    }
  else
    for (const char *p = self->copied; p < end && ggo_work_step (self->out->work, 2);)
      {
        const char *from = p;

        p = g_utf8_next_char (p);
        ggo_text_buffer_copy (self->out, self->text, from, p);
        ggo_text_buffer_align (self->out, p - from, self->text, &self->cursor, 1);
      }
  if (end > self->copied)
    self->inserted = 0;
  self->copied = end;
}

/* The tokenizers library pairs old and new characters one by one, and charges the old ones that are
 * left to the last character written. At the start of a text there is none, so it forgets them. */
static void
write_aligned (Rewriter *self, const char *from, const char *to, const char *replacement)
{
  gsize n_old = 0;

  for (const char *p = from; p < to; p = g_utf8_next_char (p))
    n_old++;
  for (const char *p = replacement; *p != '\0' && ggo_work_step (self->out->work, 2);)
    {
      gsize length = g_utf8_next_char (p) - p, count = MIN (n_old, 1);

      ggo_text_buffer_append (self->out, p, length, self->text, from, to);
      ggo_text_buffer_align (self->out, length, self->text, &self->cursor, count);
      self->inserted = count == 0 ? length : 0;
      n_old -= count;
      p += length;
    }
  if (n_old > 0 && (self->out->data->len > 0 || !self->text->may_shift))
    {
      ggo_text_buffer_align (self->out, self->inserted, self->text, &self->cursor, n_old);
      self->inserted = 0;
    }
}

static void
replace (Rewriter *self, const char *from, const char *to, const char *replacement)
{
  gsize length = strlen (replacement);

  copy_to (self, from);
  if (self->aligns)
    write_aligned (self, from, to, replacement);
  else if (ggo_work_step (self->out->work, length))
    ggo_text_buffer_append (self->out, replacement, length, self->text, from, to);
  self->copied = to;
}

/* Each of these two returns the end of what it has dealt with. */

static const char *
rewrite_longest (Rewriter *self, const char *start, const char *end)
{
  const char *key_end = g_utf8_next_char (start);
  const char *replacement = look_up (self->map, start, end, TRUE, &key_end);

  if (replacement != NULL)
    replace (self, start, key_end, replacement);
  return key_end;
}

static const char *
rewrite_grapheme (Rewriter *self, const char *start, const char *text_end, gsize limit)
{
  GgoWork *work = self->out->work;
  const char *end = ggo_grapheme_skip (start, text_end, work), *key_end;

  for (const char *p = start, *next;
       p < end && self->out->data->len <= limit && ggo_work_step (work, 2); p = next)
    {
      const char *replacement;

      next = p == start && end - start <= MAX_GRAPHEME_LENGTH ? end : g_utf8_next_char (p);
      replacement = look_up (self->map, p, next, FALSE, &key_end);
      if (replacement != NULL)
        replace (self, p, next, replacement);
      else
        next = g_utf8_next_char (p);
    }
  return end;
}

void
ggo_character_map_apply (const GgoCharacterMap *self,
                         const GgoText *text,
                         gsize limit,
                         GgoTextBuffer *out)
{
  const char *p = text->data, *end = p + text->length;
  Rewriter rewriter = { self, text, out, p, self->by_grapheme && text->original != NULL, p, 0 };

  while (p < end && out->data->len <= limit && ggo_work_step (out->work, 1))
    if (self->stays[(guchar) *p] && (p + 1 == end || (guchar) p[1] < 0x80))
      p++;
    else if (self->by_grapheme)
      p = rewrite_grapheme (&rewriter, p, end, limit);
    else
      p = rewrite_longest (&rewriter, p, end);
  copy_to (&rewriter, p);
}
