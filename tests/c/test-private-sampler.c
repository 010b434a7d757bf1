/* Samplers as a reply calls them. */
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/text/sampling/ggo-pick-private.h"
#include "ggml-gobject/text/sampling/ggo-sampler-private.h"
#include "support.h"

#include <math.h>

G_DECLARE_DERIVABLE_TYPE (TestFixed, test_fixed, TEST, FIXED, GgoSampler)

struct _TestFixedClass
{
  GgoSamplerClass parent_class;
};

G_DECLARE_FINAL_TYPE (TestHeir, test_heir, TEST, HEIR, TestFixed)

struct _TestHeir
{
  TestFixed parent_instance;
};

G_DEFINE_TYPE (TestFixed, test_fixed, GGO_TYPE_SAMPLER)
G_DEFINE_FINAL_TYPE (TestHeir, test_heir, test_fixed_get_type ())

static GThread *chooser;

static gboolean
choose_one (GgoSampler *self,
            GgoTensor *logits,
            GArray *tokens,
            GCancellable *cancellable,
            gint32 *token,
            GError **error)
{
  chooser = g_thread_self ();
  *token = 1;
  return TRUE;
}

static void
test_fixed_class_init (TestFixedClass *klass)
{
  GGO_SAMPLER_CLASS (klass)->choose = choose_one;
  ggo_sampler_class_set_thread_safe (GGO_SAMPLER_CLASS (klass));
}

static void
test_fixed_init (TestFixed *self)
{
}

static void
test_heir_class_init (TestHeirClass *klass)
{
}

static void
test_heir_init (TestHeir *self)
{
}

static gpointer
sample (gpointer sampler, GCancellable *cancellable, GError **error)
{
  g_autoptr (GBytes) bytes = g_bytes_new ((float[]){ 1, 2 }, 2 * sizeof (float));
  g_autoptr (GgoTensor) logits = ggo_tensor_new_borrowing_bytes (F32, SHAPE (2), bytes, NULL);

  return GINT_TO_POINTER (ggo_sampler_sample (sampler, logits, NULL, 0, cancellable, error));
}

static void
on_sampled (GObject *source, GAsyncResult *result, gpointer token)
{
  *(int *) token = GPOINTER_TO_INT (ggo_call_finish (NULL, sample, result, NULL));
}

static GThread *
find_chooser (GType type)
{
  g_autoptr (GgoSampler) sampler = g_object_new (type, NULL);
  GgoCallSpec spec = {
    .source_tag = sample, .func = sample, .data = sampler, .invokes = ggo_sampler_invokes (sampler)
  };
  int token = -1;

  ggo_call_start (&spec, NULL, on_sampled, &token);
  while (token < 0)
    g_main_context_iteration (NULL, TRUE);
  g_assert_cmpint (token, ==, 1);
  return chooser;
}

static void
test_threads (void)
{
  g_assert_true (find_chooser (test_fixed_get_type ()) != g_thread_self ());
  g_assert_true (find_chooser (test_heir_get_type ()) == g_thread_self ());
}

static void
test_masks_and_bans (void)
{
  GgoSampler *greedy = keep (
      g_object_new (GGO_TYPE_STANDARD_SAMPLER, "greedy", TRUE, "presence-penalty", 10.0, NULL));
  g_autoptr (GArray) tokens = g_array_new (FALSE, FALSE, sizeof (gint32));
  g_autoptr (GArray) banned = g_array_new (FALSE, FALSE, sizeof (gint32));
  const GgoTokenMask mask = { (guint32[]){ 1 << 0 | 1 << 2 }, 3 };
  const GgoPick pick = { vector (VALUES (1, 4, 2, 3)), tokens, 1, &mask, .banned = banned };
  GError *error = NULL;

  /* The prompt is not penalised. */
  g_array_append_vals (tokens, (gint32[]){ 2 }, 1);
  g_assert_cmpint (ggo_sampler_pick (greedy, &pick, NULL, NULL), ==, 2);
  g_array_append_vals (banned, (gint32[]){ 2 }, 1);
  g_assert_cmpint (ggo_sampler_pick (greedy, &pick, NULL, NULL), ==, 0);
  g_array_append_vals (banned, (gint32[]){ 0 }, 1);
  g_assert_cmpint (ggo_sampler_pick (greedy, &pick, NULL, NULL), ==, 2);

  ggo_sampler_pick (keep (g_object_new (test_fixed_get_type (), NULL)), &pick, NULL, &error);
  assert_failure (&error, GGO_ERROR, GGO_ERROR_OPERATOR, "rules out");
}

static void
test_log_probabilities (void)
{
  GgoTensor *logits = vector (VALUES (log (1), log (4), NAN, log (2), log (1)));
  GgoLogProbabilities result;

  g_assert_true (ggo_log_probabilities_compute (&result, logits, 4, 3, NULL));
  g_assert_cmpfloat_with_epsilon (result.chosen, log (1.0 / 8), 1e-6);
  g_assert_cmpuint (result.n_likeliest, ==, 3);
  for (int i = 0; i < 3; i++)
    {
      g_assert_cmpint (result.likeliest[i].token, ==, ((int[]){ 1, 3, 0 })[i]);
      g_assert_cmpfloat_with_epsilon (result.likeliest[i].log_probability, log (0.5) * (i + 1),
                                      1e-6);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/sampler/threads", test_threads);
  g_test_add_func ("/sampler/masks-and-bans", test_masks_and_bans);
  g_test_add_func ("/sampler/log-probabilities", test_log_probabilities);
  return g_test_run ();
}
