#include "ggml-gobject/text/tokenizer/stages/ggo-text-buffer-private.h"

#include <string.h>

#define COPY_LENGTH 16384

void
ggo_text_buffer_reset (GgoTextBuffer *self, const GgoText *source, GgoWork *work)
{
  if (self->data == NULL)
    *self = (GgoTextBuffer){ .data = g_string_new (NULL), .work = work };
  g_string_truncate (self->data, 0);
  if (source->guards != NULL)
    self->guards = self->guards != NULL ? g_string_truncate (self->guards, 0) : g_string_new (NULL);
  if (source->original != NULL && self->origins == NULL)
    self->origins = g_string_new (NULL);
}

void
ggo_text_buffer_clear (GgoTextBuffer *self)
{
  GString *strings[] = { self->data, self->guards, self->origins };

  for (gsize i = 0; i < G_N_ELEMENTS (strings); i++)
    if (strings[i] != NULL)
      g_string_free (strings[i], TRUE);
}

GgoText
ggo_text_buffer_get_text (const GgoTextBuffer *self, const GgoText *source)
{
  return (GgoText){ self->data->str,
                    self->data->len,
                    source->guards != NULL ? self->guards->str : NULL,
                    source->original,
                    source->original != NULL ? (gconstpointer) self->origins->str : NULL,
                    source->may_shift };
}

static inline gboolean
may_grow (GgoTextBuffer *self, gsize length, const GgoText *source)
{
  gsize size = source->original != NULL ? 2 * sizeof (guint32) : source->guards != NULL ? 2 : 1;

  return ggo_work_may_grow (self->work, size * self->data->len, size * length);
}

/* The origins of the last @length bytes, to be set. */
static guint32 *
last_origins (GgoTextBuffer *self, gsize length)
{
  g_string_set_size (self->origins, self->data->len * sizeof (guint32));
  return (guint32 *) (gpointer) self->origins->str + self->data->len - length;
}

static void
set_origins (GgoTextBuffer *self, gsize length, guint32 origin)
{
  guint32 *origins = last_origins (self, length);

  for (gsize i = 0; i < length; i++)
    origins[i] = origin;
}

void
ggo_text_buffer_copy (GgoTextBuffer *self, const GgoText *source, const char *from, const char *to)
{
  for (gssize length; from < to; from += length)
    {
      length = MIN (to - from, COPY_LENGTH);
      if (!ggo_work_step (self->work, length / 16) || !may_grow (self, length, source))
        return;

      g_string_append_len (self->data, from, length);
      if (source->guards != NULL)
        g_string_append_len (self->guards, source->guards + (from - source->data), length);
      if (source->original != NULL)
        {
          guint32 *origins = last_origins (self, length);

          for (gssize i = 0; i < length; i++)
            origins[i] = ggo_text_get_origin (source, from + i);
        }
    }
}

void
ggo_text_buffer_append (GgoTextBuffer *self,
                        const char *data,
                        gsize length,
                        const GgoText *source,
                        const char *from,
                        const char *to)
{
  if (!may_grow (self, length, source))
    return;

  if (length == 1)
    g_string_append_c (self->data, *data);
  else
    g_string_append_len (self->data, data, (gssize) length);
  if (source->guards != NULL)
    {
      gboolean guarded = memchr (source->guards + (from - source->data), TRUE, to - from) != NULL;

      g_string_set_size (self->guards, self->data->len);
      memset (self->guards->str + self->data->len - length, guarded, length);
    }
  if (source->original != NULL)
    set_origins (self, length, ggo_text_get_origin (source, to - 1));
}

void
ggo_text_buffer_align (GgoTextBuffer *self,
                       gsize length,
                       const GgoText *source,
                       const char **cursor,
                       gsize count)
{
  if (source->original == NULL || self->work->failed)
    return;

  set_origins (self, length, ggo_text_get_origin (source, count > 0 ? *cursor : *cursor - 1));
  for (; count > 0; count--)
    *cursor = g_utf8_next_char (*cursor);
}
