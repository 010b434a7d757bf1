#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"
#include "ggml-gobject/text/tokenizer/ggo-text-span.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenization.h"

#include <gio/gio.h>

G_BEGIN_DECLS

/**
 * GgoEncodeFlags:
 * @GGO_ENCODE_NONE: all of the text is plain text, and nothing is added
 * @GGO_ENCODE_PARSE_SPECIAL: the spelling of a special token becomes that token
 * @GGO_ENCODE_ADD_SPECIAL: add the tokens that the model expects around a text, such as BOS
 *
 * How encoding treats special tokens.
 */
typedef enum /*< flags >*/
{
  GGO_ENCODE_NONE = 0,
  GGO_ENCODE_PARSE_SPECIAL = 1 << 0,
  GGO_ENCODE_ADD_SPECIAL = 1 << 1,
} GgoEncodeFlags;

/**
 * GgoDecodeFlags:
 * @GGO_DECODE_NONE: spell out every token
 * @GGO_DECODE_SKIP_SPECIAL: leave special tokens out
 *
 * How decoding treats special tokens.
 */
typedef enum /*< flags >*/
{
  GGO_DECODE_NONE = 0,
  GGO_DECODE_SKIP_SPECIAL = 1 << 0,
} GgoDecodeFlags;

#define GGO_TYPE_TOKENIZER (ggo_tokenizer_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoTokenizer, ggo_tokenizer, GGO, TOKENIZER, GObject)

GGO_AVAILABLE_IN_ALL
GgoTokenizer *ggo_tokenizer_load (GFile *file, GCancellable *cancellable, GError **error);
GGO_AVAILABLE_IN_ALL
void ggo_tokenizer_load_async (GFile *file,
                               GCancellable *cancellable,
                               GAsyncReadyCallback callback,
                               gpointer user_data);
GGO_AVAILABLE_IN_ALL
GgoTokenizer *ggo_tokenizer_load_finish (GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_ALL
GArray *ggo_tokenizer_encode (GgoTokenizer *self, const char *text, GError **error);
GGO_AVAILABLE_IN_ALL
GArray *ggo_tokenizer_encode_full (GgoTokenizer *self,
                                   const char *text,
                                   GgoEncodeFlags flags,
                                   GCancellable *cancellable,
                                   GError **error);
GGO_AVAILABLE_IN_ALL
GArray *ggo_tokenizer_encode_bytes (GgoTokenizer *self,
                                    GBytes *text,
                                    GgoEncodeFlags flags,
                                    GCancellable *cancellable,
                                    GError **error);
GGO_AVAILABLE_IN_ALL
void ggo_tokenizer_encode_full_async (GgoTokenizer *self,
                                      const char *text,
                                      GgoEncodeFlags flags,
                                      GCancellable *cancellable,
                                      GAsyncReadyCallback callback,
                                      gpointer user_data);
GGO_AVAILABLE_IN_ALL
GArray *ggo_tokenizer_encode_full_finish (GgoTokenizer *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_0_2
GgoTokenization *ggo_tokenizer_tokenize (GgoTokenizer *self,
                                         const char *text,
                                         const char *pair,
                                         int max_tokens,
                                         GgoEncodeFlags flags,
                                         GgoTextUnit unit,
                                         GCancellable *cancellable,
                                         GError **error);
GGO_AVAILABLE_IN_0_2
void ggo_tokenizer_tokenize_async (GgoTokenizer *self,
                                   const char *text,
                                   const char *pair,
                                   int max_tokens,
                                   GgoEncodeFlags flags,
                                   GgoTextUnit unit,
                                   GCancellable *cancellable,
                                   GAsyncReadyCallback callback,
                                   gpointer user_data);
GGO_AVAILABLE_IN_0_2
GgoTokenization *
ggo_tokenizer_tokenize_finish (GgoTokenizer *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_0_2
GPtrArray *ggo_tokenizer_split (GgoTokenizer *self,
                                const char *text,
                                int max_tokens,
                                int overlap,
                                GgoTextUnit unit,
                                GCancellable *cancellable,
                                GError **error);
GGO_AVAILABLE_IN_0_2
void ggo_tokenizer_split_async (GgoTokenizer *self,
                                const char *text,
                                int max_tokens,
                                int overlap,
                                GgoTextUnit unit,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data);
GGO_AVAILABLE_IN_0_2
GPtrArray *ggo_tokenizer_split_finish (GgoTokenizer *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_ALL
char *ggo_tokenizer_decode (GgoTokenizer *self, const gint32 *ids, gsize n_ids, GError **error);
GGO_AVAILABLE_IN_ALL
char *ggo_tokenizer_decode_full (GgoTokenizer *self,
                                 const gint32 *ids,
                                 gsize n_ids,
                                 GgoDecodeFlags flags,
                                 GCancellable *cancellable,
                                 GError **error);
GGO_AVAILABLE_IN_ALL
void ggo_tokenizer_decode_full_async (GgoTokenizer *self,
                                      const gint32 *ids,
                                      gsize n_ids,
                                      GgoDecodeFlags flags,
                                      GCancellable *cancellable,
                                      GAsyncReadyCallback callback,
                                      gpointer user_data);
GGO_AVAILABLE_IN_ALL
char *ggo_tokenizer_decode_full_finish (GgoTokenizer *self, GAsyncResult *result, GError **error);
GGO_AVAILABLE_IN_ALL
GBytes *ggo_tokenizer_get_token_bytes (GgoTokenizer *self, gint32 id, GError **error);

GGO_AVAILABLE_IN_ALL
char *ggo_tokenizer_id_to_token (GgoTokenizer *self, gint32 id, GError **error);
GGO_AVAILABLE_IN_ALL
gint32 ggo_tokenizer_token_to_id (GgoTokenizer *self, const char *token);
GGO_AVAILABLE_IN_ALL
gboolean ggo_tokenizer_is_special (GgoTokenizer *self, gint32 id);
GGO_AVAILABLE_IN_ALL
gboolean ggo_tokenizer_is_end (GgoTokenizer *self, gint32 id);

GGO_AVAILABLE_IN_ALL
int ggo_tokenizer_get_vocabulary_size (GgoTokenizer *self);
GGO_AVAILABLE_IN_ALL
gint32 ggo_tokenizer_get_bos_id (GgoTokenizer *self);
GGO_AVAILABLE_IN_ALL
gint32 ggo_tokenizer_get_eos_id (GgoTokenizer *self);
GGO_AVAILABLE_IN_ALL
gint32 ggo_tokenizer_get_pad_id (GgoTokenizer *self);
GGO_AVAILABLE_IN_ALL
gint32 ggo_tokenizer_get_unknown_id (GgoTokenizer *self);
GGO_AVAILABLE_IN_ALL
gint32 *ggo_tokenizer_get_end_ids (GgoTokenizer *self, gsize *n_ids);
GGO_AVAILABLE_IN_ALL
gboolean ggo_tokenizer_get_add_bos (GgoTokenizer *self);
GGO_AVAILABLE_IN_ALL
char *ggo_tokenizer_dup_chat_template (GgoTokenizer *self);
GGO_AVAILABLE_IN_ALL
guint64 ggo_tokenizer_get_byte_size (GgoTokenizer *self);

GGO_AVAILABLE_IN_ALL
void ggo_tokenizer_release (GgoTokenizer *self);

G_END_DECLS
