#include "ggml-gobject/text/tokenizer/stages/ggo-normalizer-private.h"

#include <string.h>

gboolean
ggo_text_buffer_may_grow (GgoTextBuffer *self, gsize length, const GgoText *source)
{
  gsize n_strings = source->guards != NULL ? 2 : 1;

  return ggo_work_may_grow (self->work, n_strings * self->data->len, n_strings * length);
}

void
ggo_text_buffer_append (GgoTextBuffer *self,
                        const char *data,
                        gsize length,
                        const GgoText *source,
                        const char *from,
                        const char *to)
{
  if (!ggo_text_buffer_may_grow (self, length, source))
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
}

void
ggo_text_buffer_clear (GgoTextBuffer *self)
{
  if (self->data == NULL)
    return;
  g_string_free (self->data, TRUE);
  g_string_free (self->guards, TRUE);
}
