#include "ggml-gobject/text/sampling/ggo-sampler-chain.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/sampling/ggo-sampler-private.h"
#include "ggml-gobject/text/sampling/ggo-standard-sampler.h"

#define MAX_STAGES 256

/**
 * GgoSamplerChain:
 *
 * Several samplers in a row: each changes the logits for the next, and the last picks the token.
 *
 * A [class@GGML.StandardSampler] before the last place applies only the properties that were set.
 * The model's values for those are then not used, and its seed serves the last if that has none.
 * A sampler of your own needs [vfunc@GGML.Sampler.adjust] before the last place.
 *
 * Since: 0.2
 */

struct _GgoSamplerChain
{
  GgoSampler parent_instance;

  GPtrArray *stages; /* none is a chain; fixed at construction */
};

G_DEFINE_FINAL_TYPE (GgoSamplerChain, ggo_sampler_chain, GGO_TYPE_SAMPLER)

static void
ggo_sampler_chain_finalize (GObject *object)
{
  g_ptr_array_unref (GGO_SAMPLER_CHAIN (object)->stages);

  G_OBJECT_CLASS (ggo_sampler_chain_parent_class)->finalize (object);
}

static void
ggo_sampler_chain_class_init (GgoSamplerChainClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ggo_sampler_chain_finalize;
}

static void
ggo_sampler_chain_init (GgoSamplerChain *self)
{
  self->stages = g_ptr_array_new_with_free_func (g_object_unref);
}

GgoSampler *const *
ggo_sampler_list_stages (GgoSampler *const *self, guint *n_stages)
{
  GPtrArray *stages = GGO_IS_SAMPLER_CHAIN (*self) ? GGO_SAMPLER_CHAIN (*self)->stages : NULL;

  /* A chain that was made without its constructor is a sampler that can do nothing. */
  if (stages == NULL || stages->len == 0)
    {
      *n_stages = 1;
      return self;
    }
  *n_stages = stages->len;
  return (GgoSampler *const *) stages->pdata;
}

/**
 * ggo_sampler_chain_new:
 * @samplers: (array length=n_samplers): the samplers in their order, which may be chains too
 * @n_samplers: their number, from 1 to 256
 * @error: return location for an error
 *
 * Makes a chain.
 *
 * Returns: (transfer full): the chain
 *
 * Since: 0.2
 */
GgoSamplerChain *
ggo_sampler_chain_new (GgoSampler **samplers, gsize n_samplers, GError **error)
{
  g_autoptr (GgoSamplerChain) self = NULL;

  g_return_val_if_fail (samplers != NULL || n_samplers == 0, NULL);

  self = g_object_new (GGO_TYPE_SAMPLER_CHAIN, NULL);
  for (gsize i = 0; i < n_samplers && self->stages->len <= MAX_STAGES; i++)
    {
      GgoSampler *const *stages;
      guint n_stages;

      if (!GGO_IS_SAMPLER (samplers[i]))
        {
          g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                       _ ("Element %zu of the chain is not a sampler"), i);
          return NULL;
        }
      stages = ggo_sampler_list_stages (&samplers[i], &n_stages);
      for (guint j = 0; j < n_stages; j++)
        g_ptr_array_add (self->stages, g_object_ref (stages[j]));
    }

  if (self->stages->len == 0 || self->stages->len > MAX_STAGES)
    {
      g_set_error (error, GGO_ERROR, n_samplers == 0 ? GGO_ERROR_INVALID_ARGUMENT : GGO_ERROR_LIMIT,
                   _ ("A chain takes from 1 to %d samplers"), MAX_STAGES);
      return NULL;
    }

  for (guint i = 0; i + 1 < self->stages->len; i++)
    {
      GgoSampler *stage = self->stages->pdata[i];

      if (!GGO_IS_STANDARD_SAMPLER (stage) && GGO_SAMPLER_GET_CLASS (stage)->adjust == NULL)
        {
          g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                       _ ("The sampler %s has no adjust(), so it can only be the last of a chain"),
                       G_OBJECT_TYPE_NAME (stage));
          return NULL;
        }
    }
  return g_steal_pointer (&self);
}
