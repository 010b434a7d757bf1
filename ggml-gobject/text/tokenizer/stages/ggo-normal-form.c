/* Unicode normalization (UAX #15), one starter and its marks at a time. */
#include "ggml-gobject/text/tokenizer/stages/ggo-normalizer-private.h"

#define NO_STARTER ((gunichar) -1)

/* A mark carries its combining class above its code point, and between them a bit for whether it
 * was the first part of a character in the text. */
#define CLASS_OF(mark) ((mark) >> 24)
#define N_TAKEN_BY(mark) ((mark) >> 23 & 1)
#define CHARACTER_OF(mark) ((mark) &0x1fffff)

typedef struct
{
  const GgoText *text;
  gboolean compose;
  GgoTextBuffer *out;
  GgoWork *work;

  gunichar starter;
  GArray *marks;
  gboolean unordered;
  const char *from, *to; /* their place in the text */

  /* For ggo_text_buffer_align(). */
  const char *cursor;
  gsize n_taken; /* by the starter */
} Cluster;

/* By counting: stable, and linear on any number of marks. */
static void
sort_marks (Cluster *cluster)
{
  guint32 *marks = (guint32 *) cluster->marks->data;
  g_autofree guint32 *copy = ggo_work_allocate (cluster->work, cluster->marks->len, sizeof *copy);
  guint starts[257] = { 0 };

  for (guint i = 0; i < cluster->marks->len; i++)
    {
      if (!ggo_work_step (cluster->work, 1))
        return;
      copy[i] = marks[i];
      starts[CLASS_OF (marks[i]) + 1]++;
    }
  for (guint i = 1; i < G_N_ELEMENTS (starts); i++)
    starts[i] += starts[i - 1];
  for (guint i = 0; i < cluster->marks->len && ggo_work_step (cluster->work, 1); i++)
    marks[starts[CLASS_OF (copy[i])]++] = copy[i];
}

static gboolean
absorb (Cluster *cluster, gunichar c, gsize n_taken)
{
  gunichar composed;

  if (!cluster->compose || cluster->starter == NO_STARTER || c < 0x300 ||
      !g_unichar_compose (cluster->starter, c, &composed))
    return FALSE;
  cluster->starter = composed;
  cluster->n_taken += n_taken;
  return TRUE;
}

/* Orders the marks, and leaves those that the starter does not absorb. */
static void
settle_marks (Cluster *cluster)
{
  guint32 *marks = (guint32 *) cluster->marks->data;
  guint kept = 0;

  if (cluster->unordered)
    sort_marks (cluster);
  cluster->unordered = FALSE;
  for (guint i = 0; i < cluster->marks->len && ggo_work_step (cluster->work, 4); i++)
    {
      gboolean blocked = kept > 0 && CLASS_OF (marks[kept - 1]) == CLASS_OF (marks[i]);

      if (blocked || !absorb (cluster, CHARACTER_OF (marks[i]), N_TAKEN_BY (marks[i])))
        marks[kept++] = marks[i];
    }
  if (kept < cluster->marks->len)
    g_array_set_size (cluster->marks, kept);
}

/* Only a cluster's start is searched for guards, which keeps a run of marks linear. */
static void
write_character (Cluster *cluster, gunichar c, gsize n_taken)
{
  char bytes[6];
  gsize length = g_unichar_to_utf8 (c, bytes);

  ggo_text_buffer_append (cluster->out, bytes, length, cluster->text, cluster->from,
                          cluster->from + MIN (cluster->to - cluster->from, 32));
  if (cluster->text->original != NULL)
    ggo_text_buffer_align (cluster->out, length, cluster->text, &cluster->cursor, n_taken);
}

static void
flush (Cluster *cluster)
{
  if (cluster->starter != NO_STARTER)
    write_character (cluster, cluster->starter, cluster->n_taken);
  for (guint i = 0; i < cluster->marks->len && ggo_work_step (cluster->work, 2); i++)
    {
      guint32 mark = g_array_index (cluster->marks, guint32, i);

      write_character (cluster, CHARACTER_OF (mark), N_TAKEN_BY (mark));
    }
  if (cluster->marks->len > 0)
    g_array_set_size (cluster->marks, 0);
}

/* @c is a part of the decomposed character that the text has from @from up to @to. */
static void
feed (Cluster *cluster, gunichar c, gboolean is_first, const char *from, const char *to)
{
  guint32 class = c < 0x300 ? 0 : g_unichar_combining_class (c);
  GArray *marks = cluster->marks;

  if (class != 0)
    {
      guint32 mark = class << 24 | (guint32) is_first << 23 | c;

      cluster->unordered |=
          marks->len > 0 && CLASS_OF (g_array_index (marks, guint32, marks->len - 1)) > class;
      ggo_work_append (cluster->work, marks, mark);
    }
  else
    {
      settle_marks (cluster);
      if (marks->len > 0 || !absorb (cluster, c, is_first))
        {
          flush (cluster);
          cluster->starter = c;
          cluster->n_taken = is_first;
          cluster->from = from;
        }
    }
  cluster->to = to;
}

void
ggo_normalize_form (const GgoText *text,
                    gboolean compatible,
                    gboolean compose,
                    gsize limit,
                    GgoTextBuffer *out,
                    GgoWork *work)
{
  g_autoptr (GArray) marks = g_array_new (FALSE, FALSE, sizeof (guint32));
  Cluster cluster = { text,
                      compose,
                      out,
                      work,
                      NO_STARTER,
                      marks,
                      .from = text->data,
                      .to = text->data,
                      .cursor = text->data };

  for (const char *p = text->data;
       p < text->data + text->length && out->data->len <= limit && ggo_work_step (work, 4);)
    {
      const char *from = p, *ascii_end = ggo_skip_ascii (p, text->data + text->length);
      gunichar parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
      gsize n_parts = 1;

      /* ASCII stays as it is, but the last of it may have marks. */
      if (ascii_end - p > 1)
        {
          settle_marks (&cluster);
          flush (&cluster);
          ggo_text_buffer_copy (out, text, p, ascii_end - 1);
          cluster.starter = NO_STARTER;
          cluster.cursor = from = p = ascii_end - 1;
        }

      parts[0] = ggo_utf8_read (&p);
      if (parts[0] >= 0x80)
        n_parts = g_unichar_fully_decompose (parts[0], compatible, parts, G_N_ELEMENTS (parts));
      for (gsize i = 0; i < n_parts; i++)
        feed (&cluster, parts[i], i == 0, from, p);
    }
  settle_marks (&cluster);
  flush (&cluster);
}
