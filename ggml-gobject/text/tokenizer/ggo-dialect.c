#include "ggml-gobject/text/tokenizer/ggo-dialect-private.h"

#include "ggml-gobject/text/tokenizer/stages/ggo-pre-tokenizer-private.h"

#include <string.h>

#define CONTRACTION "(?i:'s|'t|'re|'ve|'m|'ll|'d)"
#define LEAD "[^\\r\\n\\p{L}\\p{N}]?"
#define UPPER "[\\p{Lu}\\p{Lt}\\p{Lm}\\p{Lo}\\p{M}]"
#define LOWER "[\\p{Ll}\\p{Lm}\\p{Lo}\\p{M}]"
#define SIGNS " ?[^\\s\\p{L}\\p{N}]+"
#define SPACES "\\s*[\\r\\n]+|\\s+(?!\\S)|\\s+"
#define LLAMA_3(digits) CONTRACTION "|" LEAD "\\p{L}+|" digits "|" SIGNS "[\\r\\n]*|" SPACES
#define TEKKEN LEAD UPPER "*" LOWER "+|" LEAD UPPER "+" LOWER "*|\\p{N}|" SIGNS "[\\r\\n/]*|" SPACES

static const GgoDialect dialects[] = {
  { " gpt-2 phi-2 roberta-bpe ", .patterns = { GGO_GPT2_PATTERN } },
  { " smollm starcoder refact command-r ", .patterns = { "\\p{N}", GGO_GPT2_PATTERN } },
  { " llama-bpe llama3 llama-v3 ",
    { LLAMA_3 ("\\p{N}{1,3}") },
    .ignore_merges = TRUE,
    .add_bos = TRUE },
  { " smaug-bpe dbrx ", .patterns = { LLAMA_3 ("\\p{N}{1,3}") } },
  { " qwen2 deepseek-r1-qwen ", { LLAMA_3 ("\\p{N}") }, .nfc = TRUE },
  { " tekken pixtral ", { TEKKEN }, .ignore_merges = TRUE, .add_bos = TRUE },
};

const GgoDialect *
ggo_dialect_find (const char *name)
{
  g_autofree char *word = g_strconcat (" ", name, " ", NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (dialects); i++)
    if (strstr (dialects[i].names, word) != NULL)
      return &dialects[i];
  return NULL;
}

const GgoDialect *
ggo_dialect_match (GPtrArray *patterns, gboolean ignore_merges)
{
  for (gsize i = 0; i < G_N_ELEMENTS (dialects) && patterns->len <= GGO_DIALECT_MAX_PATTERNS; i++)
    {
      gboolean matches = dialects[i].ignore_merges == ignore_merges;

      for (guint j = 0; j < GGO_DIALECT_MAX_PATTERNS; j++)
        matches &=
            g_strcmp0 (dialects[i].patterns[j], j < patterns->len ? patterns->pdata[j] : NULL) == 0;
      if (matches)
        return &dialects[i];
    }
  return NULL;
}
