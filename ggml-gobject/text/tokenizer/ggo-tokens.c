#include "ggml-gobject/text/tokenizer/ggo-pipeline-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

void
ggo_tokens_free (GgoTokens *self)
{
  g_array_unref (self->ids);
  g_array_unref (self->type_ids);
  g_clear_pointer (&self->places, g_array_unref);
  g_free (self);
}

/* Cuts the @counts of the two texts down to @room in all. */
static void
share_room (gsize counts[2], gsize room, GgoTruncation truncation)
{
  gsize *shorter = &counts[counts[0] > counts[1]], *longer = &counts[counts[0] <= counts[1]];

  if (counts[0] + counts[1] <= room)
    return;
  if (truncation == GGO_TRUNCATE_SECOND)
    {
      counts[0] = MIN (counts[0], room - MIN (counts[1], room > 1));
      counts[1] = room - counts[0];
      return;
    }
  *shorter = MIN (*shorter, room / 2);
  *longer = room - *shorter;
}

static GArray *
new_array (gsize element_size, gsize count, GgoWork *work)
{
  gboolean fits = !work->failed && ggo_work_may_grow (work, 0, count * element_size);

  return g_array_sized_new (FALSE, FALSE, element_size, fits ? count : 0);
}

static void
lay_out (GgoTokens *self,
         const GgoLayout *layout,
         const GgoTokenList lists[2],
         const gsize skips[2])
{
  GgoTokenList out = { self->ids, self->places, lists[0].work, lists[0].offsets };

  for (guint i = 0; i < layout->length; i++)
    {
      int text = layout->ids[i] == GGO_SECOND_TEXT;

      if (layout->ids[i] >= 0)
        {
          ggo_token_list_append (&out, layout->ids[i], 0, 0);
          g_array_append_val (self->type_ids, layout->type_ids[i]);
          continue;
        }
      self->texts[text].first = self->ids->len;
      for (gsize j = skips[text];
           j < skips[text] + self->texts[text].count && ggo_work_step (out.work, 4); j++)
        {
          g_array_append_val (self->ids, g_array_index (lists[text].ids, gint32, j));
          g_array_append_val (self->type_ids, layout->type_ids[i]);
          if (self->places != NULL)
            g_array_append_val (self->places, g_array_index (lists[text].places, GgoTokenPlace, j));
        }
    }
}

static GgoLayout
choose_layout (const GgoPipeline *pipeline, const GgoTokensRequest *request, GgoWork *work)
{
  gboolean is_pair = request->texts[1].data != NULL;
  const GgoLayout *full =
      is_pair ? &pipeline->post_processor.pair : &pipeline->post_processor.single;
  GgoLayout layout = { 0 };

  if (full->length == 0)
    ggo_work_fail (work, GGO_ERROR_UNSUPPORTED,
                   _ ("The tokenizer's post-processor has no template for a pair of texts"));
  for (guint i = 0; i < full->length; i++)
    if (full->ids[i] < 0 || (request->flags & GGO_ENCODE_ADD_SPECIAL))
      {
        layout.ids[layout.length] = full->ids[i];
        layout.type_ids[layout.length++] = full->type_ids[i];
      }
  return layout;
}

static void
encode_text (const GgoPipeline *pipeline,
             const GgoTokensText *text,
             GgoEncodeFlags flags,
             GgoTokenList *list)
{
  const GgoTextRange users = { .start = text->prompt_length, .end = text->length };
  gboolean is_guarded = text->prompt_length > 0 && !(flags & GGO_ENCODE_PARSE_SPECIAL);

  flags &= ~GGO_ENCODE_ADD_SPECIAL;
  if (ggo_pipeline_encode_to (pipeline, text->length > 0 ? text->data : "", text->length, &users,
                              is_guarded, is_guarded ? flags | GGO_ENCODE_PARSE_SPECIAL : flags,
                              list) &&
      list->places != NULL)
    ggo_post_processor_trim (&pipeline->post_processor, &pipeline->vocabulary, text->data, list);
}

GgoTokens *
ggo_pipeline_make_tokens (const GgoPipeline *self, const GgoTokensRequest *request, GgoWork *work)
{
  const GgoLayout layout = choose_layout (self, request, work);
  int n_texts = request->texts[1].data != NULL ? 2 : 1;
  gsize n_added = layout.length - n_texts, counts[2] = { 0 }, skips[2] = { 0 }, total = n_added;
  g_autoptr (GgoTokens) tokens = g_new0 (GgoTokens, 1);
  GgoTokenList lists[2] = { 0 };

  if (request->max_tokens > 0 && n_added > request->max_tokens)
    ggo_work_fail (work, GGO_ERROR_CONTEXT_FULL,
                   _ ("The tokenizer adds %d special tokens, which is more than the %d allowed"),
                   (int) n_added, (int) request->max_tokens);
  for (int i = 0; i < n_texts; i++)
    {
      ggo_token_list_init (&lists[i], request->offsets, work);
      encode_text (self, &request->texts[i], request->flags, &lists[i]);
      counts[i] = lists[i].ids->len;
    }

  if (request->max_tokens > 0 && !work->failed)
    share_room (counts, request->max_tokens - n_added, request->truncation);
  for (int i = 0; i < n_texts; i++)
    {
      tokens->texts[i].count = counts[i];
      tokens->n_cut += lists[i].ids->len - counts[i];
      skips[i] = request->truncates_left ? lists[i].ids->len - counts[i] : 0;
      total += counts[i];
    }

  tokens->ids = new_array (sizeof (gint32), total, work);
  tokens->type_ids = new_array (sizeof (gint32), total, work);
  if (request->offsets != GGO_OFFSETS_NONE)
    tokens->places = new_array (sizeof (GgoTokenPlace), total, work);
  if (!work->failed)
    lay_out (tokens, &layout, lists, skips);
  for (int i = 0; i < n_texts; i++)
    ggo_token_list_clear (&lists[i]);
  return work->failed ? NULL : g_steal_pointer (&tokens);
}

GgoTokens *
ggo_tokenizer_make_tokens (GgoTokenizer *self,
                           const GgoTokensRequest *request,
                           GCancellable *cancellable,
                           GError **error)
{
  g_autoptr (GgoPipeline) pipeline = ggo_tokenizer_acquire (self, error);
  GgoWork work = { .cancellable = cancellable, .error = error };

  return pipeline != NULL ? ggo_pipeline_make_tokens (pipeline, request, &work) : NULL;
}
