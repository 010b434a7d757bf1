/* Describes a vocab.txt, or a vocab.json with its merges.txt, as a tokenizer.json would. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/formats/io/ggo-text-file-private.h"
#include "ggml-gobject/text/tokenizer/files/ggo-tokenizer-files-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-pattern-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-vocabulary-private.h"

#define MAX_FILE_SIZE ((gsize) 32 << 20)
#define MAX_LINE_LENGTH (2 * GGO_MAX_TOKEN_LENGTH + 1)

/* Appends a member for line @index, counted from 0. */
typedef void (*LineFunc) (GString *json, const char *line, gssize length, guint index);

static void
append_token (GString *json, const char *line, gssize length, guint index)
{
  ggo_json_append_string (ggo_json_begin_member (json), line, length);
  g_string_append_printf (json, ":%u", index);
}

static void
append_merge (GString *json, const char *line, gssize length, guint index)
{
  if (length > 0)
    ggo_json_append_string (ggo_json_begin_member (json), line, length);
}

/* Has @func describe each line without the white space at its end, up to the last that is not
 * blank. Lines end as Python reads them: in LF, CR LF or CR. */
static void
describe_lines (GString *json, GFile *file, LineFunc func, GgoWork *work)
{
  g_autoptr (GBytes) bytes =
      ggo_text_file_read (file, MAX_FILE_SIZE, work->cancellable, work->error);
  gsize size = 0, kept = json->len;
  const char *p = bytes != NULL ? g_bytes_get_data (bytes, &size) : NULL;
  const char *end = size > 0 ? p + size : p;

  if (!ggo_work_check (work, bytes != NULL))
    return;
  for (guint index = 0; p < end && ggo_work_step (work, 64); index++)
    {
      const char *line = p;
      gssize length;

      while (p < end && *p != '\n' && *p != '\r' && p - line <= MAX_LINE_LENGTH)
        p++;
      if (p - line > MAX_LINE_LENGTH || index > 2 * GGO_MAX_TOKENS)
        ggo_work_fail (work, GGO_ERROR_LIMIT,
                       _ ("Line %u passes the limit of %d bytes or %d lines"), index + 1,
                       MAX_LINE_LENGTH, 2 * GGO_MAX_TOKENS);
      else if (!ggo_work_validate (&(GgoWork){ 0 }, line, p - line))
        ggo_work_fail (work, GGO_ERROR_MALFORMED, _ ("Line %u is not UTF-8 text"), index + 1);
      if (work->failed || !ggo_work_may_grow (work, json->len, 8 * MAX_LINE_LENGTH))
        break;

      length = ggo_skip_spaces_back (line, p, work) - line;
      func (json, line, length, index);
      if (length > 0)
        kept = json->len;
      if (p < end)
        p += *p == '\r' && p + 1 < end && p[1] == '\n' ? 2 : 1;
    }
  g_string_truncate (json, kept);
  if (work->failed)
    ggo_model_file_prefix_error (work->error, file);
}

void
ggo_tokenizer_files_read_words (GgoTokenizerFiles *self, GgoWork *work)
{
  GString *json = g_string_new ("{");

  describe_lines (json, self->file, append_token, work);
  self->vocabulary = ggo_tokenizer_files_take (self, g_string_append_c (json, '}'), work);
  self->tokenizer =
      ggo_tokenizer_files_keep (self, ggo_stages_parse ("{'model': {'type': 'WordPiece'}}"));
}

void
ggo_tokenizer_files_read_merges (GgoTokenizerFiles *self, GgoWork *work)
{
  g_autoptr (GFile) folder = g_file_get_parent (self->file);
  g_autoptr (GFile) merges = g_file_get_child (folder, "merges.txt");
  GString *json = g_string_new ("[");

  describe_lines (json, merges, append_merge, work);
  self->merges = ggo_tokenizer_files_take (self, g_string_append_c (json, ']'), work);
  self->vocabulary = ggo_tokenizer_files_load (self, "vocab.json", work);
  self->tokenizer = ggo_tokenizer_files_keep (
      self,
      ggo_stages_parse ("{'model': {'type': 'BPE'}, 'pre_tokenizer': {'type': 'ByteLevel'}}"));
}
