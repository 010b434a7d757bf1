#include "ggml-gobject/core/tensor/ggo-constant-pool-private.h"

#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-private.h"

#include <string.h>

#define MIN_SHARED_SIZE 4096
/* Enough for any type, since one buffer may come to stand for constants of several. */
#define MIN_ALIGNMENT 16
#define CHUNK_SIZE ((gsize) 512 * 1024)

struct _GgoConstantPool
{
  GgoMutex lock;
  GHashTable *buffers; /* the hash of the contents → the first buffer that had it */
};

static _Thread_local GgoConstantScope *innermost;

GgoConstantPool *
ggo_constant_pool_new (void)
{
  GgoConstantPool *self = g_atomic_rc_box_new0 (GgoConstantPool);

  ggo_mutex_init (&self->lock);
  self->buffers = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) gge_buffer_unref);
  return self;
}

GgoConstantPool *
ggo_constant_pool_ref (GgoConstantPool *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
pool_clear (gpointer data)
{
  GgoConstantPool *self = data;

  g_hash_table_unref (self->buffers);
  ggo_mutex_clear (&self->lock);
}

void
ggo_constant_pool_unref (GgoConstantPool *self)
{
  g_atomic_rc_box_release_full (self, pool_clear);
}

static gboolean
is_shareable (const GgeBuffer *value)
{
  return value->size >= MIN_SHARED_SIZE && !gge_buffer_is_lazy (value) &&
         (uintptr_t) value->data % MIN_ALIGNMENT == 0;
}

static gboolean
is_aborted (const GgeControl *control)
{
  return control->abort != NULL && control->abort (control->data);
}

static gboolean
hash_contents (const GgeBuffer *value, const GgeControl *control, guint64 *result)
{
  const char *bytes = value->data;
  guint64 hash = value->size, word;

  for (gsize done = 0; done < value->size; done += sizeof word)
    {
      if (done % CHUNK_SIZE == 0 && is_aborted (control))
        return FALSE;

      /* The last word overlaps the one before it. */
      memcpy (&word, bytes + MIN (done, value->size - sizeof word), sizeof word);
      hash = (hash ^ word) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
      hash ^= hash >> 32;
    }

  *result = hash;
  return TRUE;
}

static gboolean
are_equal (const GgeBuffer *a, const GgeBuffer *b, const GgeControl *control)
{
  if (a->size != b->size)
    return FALSE;

  for (gsize done = 0; done < a->size; done += CHUNK_SIZE)
    if (is_aborted (control) || memcmp ((char *) a->data + done, (char *) b->data + done,
                                        MIN (a->size - done, CHUNK_SIZE)) != 0)
      return FALSE;
  return TRUE;
}

GgeBuffer *
ggo_constant_pool_share (GgoConstantPool *self, GgeBuffer *value, const GgeControl *control)
{
  g_autoptr (GgeBuffer) twin = NULL;
  guint64 hash;

  if (!is_shareable (value) || !hash_contents (value, control, &hash))
    return gge_buffer_ref (value);

  ggo_mutex_lock (&self->lock);
  twin = g_hash_table_lookup (self->buffers, GSIZE_TO_POINTER (hash));
  if (twin != NULL)
    gge_buffer_ref (twin);
  else
    g_hash_table_insert (self->buffers, GSIZE_TO_POINTER (hash), gge_buffer_ref (value));
  ggo_mutex_unlock (&self->lock);

  return gge_buffer_ref (twin != NULL && are_equal (twin, value, control) ? twin : value);
}

static gboolean
take_if_unused (gpointer hash, gpointer buffer, gpointer data)
{
  GSList **unused = data;

  if (!gge_buffer_is_exclusive (buffer))
    return FALSE;

  *unused = g_slist_prepend (*unused, buffer);
  return TRUE;
}

void
ggo_constant_pool_trim (GgoConstantPool *self)
{
  GSList *unused = NULL;

  ggo_mutex_lock (&self->lock);
  g_hash_table_foreach_steal (self->buffers, take_if_unused, &unused);
  ggo_mutex_unlock (&self->lock);

  /* Outside the lock, since borrowed bytes may wait for Python's GIL. */
  g_slist_free_full (unused, (GDestroyNotify) gge_buffer_unref);
}

gboolean
ggo_constant_scope_begin (GgoConstantScope *scope, GError **error)
{
  GgeError failure;
  g_autoptr (GgeNode) youngest = gge_node_new_state (GGE_TYPE_U8, &(GgeShape){ 0 }, &failure);

  if (youngest == NULL)
    return ggo_error_set_from_engine (error, &failure);

  scope->first_serial = youngest->serial;
  scope->substitutes =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, (GDestroyNotify) gge_node_unref);
  scope->outer = innermost;
  innermost = scope;
  return TRUE;
}

void
ggo_constant_scope_end (GgoConstantScope *scope)
{
  innermost = scope->outer;
  g_hash_table_unref (scope->substitutes);
}

static GgeNode *
make_substitute (const GgoConstantScope *scope, GgeNode *constant)
{
  g_autoptr (GgeBuffer) shared =
      ggo_constant_pool_share (scope->pool, constant->buffer, scope->control);
  GgeNode *twin = NULL;
  GgeError ignored;

  if (shared != constant->buffer)
    twin = ggo_node_new_constant_like (constant, constant->type, shared, &ignored);
  return twin != NULL ? twin : gge_node_ref (constant);
}

GgeNode *
ggo_constant_scope_substitute (GgeNode *operand)
{
  const GgoConstantScope *scope = innermost;
  GgeNode *substitute;

  if (scope == NULL || operand->op != &gge_op_constant || operand->serial < scope->first_serial ||
      !is_shareable (operand->buffer))
    return operand;

  substitute = g_hash_table_lookup (scope->substitutes, &operand->serial);
  if (substitute == NULL)
    {
      substitute = make_substitute (scope, operand);
      g_hash_table_insert (scope->substitutes, g_memdup2 (&operand->serial, sizeof operand->serial),
                           substitute);
    }

  gge_node_unref (operand);
  return gge_node_ref (substitute);
}
