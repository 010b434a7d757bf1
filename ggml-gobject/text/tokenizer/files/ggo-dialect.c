#include "ggml-gobject/text/tokenizer/files/ggo-dialect-private.h"

#include "ggml-gobject/text/tokenizer/stages/ggo-pre-tokenizer-private.h"

#include <string.h>

#define CONTRACTION "(?i:'s|'t|'re|'ve|'m|'ll|'d)"
#define LEAD "[^\\r\\n\\p{L}\\p{N}]?"
#define UPPER "[\\p{Lu}\\p{Lt}\\p{Lm}\\p{Lo}\\p{M}]"
#define LOWER "[\\p{Ll}\\p{Lm}\\p{Lo}\\p{M}]"
#define SIGNS " ?[^\\s\\p{L}\\p{N}]+"
#define SPACES "\\s*[\\r\\n]+|\\s+(?!\\S)|\\s+"
#define DIGIT "\\p{N}"
#define THREE_DIGITS "\\p{N}{1,3}"
#define LLAMA_3(digits) CONTRACTION "|" LEAD "\\p{L}+|" digits "|" SIGNS "[\\r\\n]*|" SPACES
#define BY_CASE(suffix) LEAD UPPER "*" LOWER "+" suffix "|" LEAD UPPER "+" LOWER "*" suffix
#define TEKKEN(digits) BY_CASE ("") "|" digits "|" SIGNS "[\\r\\n/]*|" SPACES
#define O200K(digits) BY_CASE (CONTRACTION "?") "|" digits "|" SIGNS "[\\r\\n/]*|" SPACES
#define QWEN_3_5                                                                                   \
  CONTRACTION "|" LEAD "[\\p{L}\\p{M}]+|" DIGIT "| ?[^\\s\\p{L}\\p{M}\\p{N}]+[\\r\\n]*|" SPACES
#define BLOOM " ?[^(\\s|.,!?\\u2026\\u3002\\uff0c\\u3001\\u0964\\u06d4\\u060c)]+"
#define FALCON_SIGNS(more) "[\\p{P}$+<=>^~|" more "]+"
#define JAIS_SPACES(count) "\\s{" #count "}(?!\\S)|"
#define LINES "[^\\n]+|\\n+"
#define HAN_AND_KANA "[\\u4e00-\\u9fa5\\u3040-\\u30ff]+"
#define HAN                                                                                        \
  "[\\u3400-\\u4dbf\\u4e00-\\u9fff\\uf900-\\ufaff\\x{20000}-\\x{2a6df}\\x{2a700}-\\x{2ebef}\\x{"   \
  "2f800}-\\x{2fa1f}]"
#define OTHER_THAN_HAN "(?!" HAN ")\\p{L}"
#define AFMOE_ASIAN                                                                                \
  "[\\u0e40-\\u0eff\\u1000-\\u109f\\u1100-\\u11ff\\u1780-\\u17ff\\u2f00-\\u2fdf\\u3040-\\u30ff"    \
  "\\u3400-\\u4dbf\\u4e00-\\u9fff\\ua9e0-\\ua9ff\\uaa60-\\uaa7f\\uac00-\\ud7af\\u8c48-\\ufaff"     \
  "\\uff65-\\uff9f]+"

#define NORMALIZERS(first, second)                                                                 \
  "{'normalizer': {'type': 'Sequence', 'normalizers': [" first ", " second "]}"
#define REPLACE(kind, pattern, content)                                                            \
  "{'type': 'Replace', 'pattern': {'" kind "': '" pattern "'}, 'content': '" content "'}"

/* DeepSeek's tokenizers list their letters one range at a time. */
#define DEEPSEEK_3_WORDS                                                                           \
  "[!-/:-@\\[-`{-~][A-Za-z]+|[^\\r\\n\\p{L}\\p{P}\\p{S}]?[\\p{L}\\p{M}]+| ?[\\p{P}\\p{S}]+"
#define DEEPSEEK_ASIAN "[\\u0800-\\u9fa5\\uac00-\\ud7ff]+"
#define DEEPSEEK_CASED                                                                             \
  "A-Za-z\\u00b5\\u00c0-\\u00d6\\u00d8-\\u00f6\\u00f8-\\u01ba\\u01bc-\\u01bf\\u01c4-\\u0293"       \
  "\\u0295-\\u02af\\u0370-\\u0373\\u0376\\u0377\\u037b-\\u037d\\u037f\\u0386\\u0388-\\u038a"       \
  "\\u038c\\u038e-\\u03a1\\u03a3-\\u03f5\\u03f7-\\u0481\\u048a-\\u052f\\u0531-\\u0556\\u10a0-"     \
  "\\u10c5\\u13a0-\\u13f5\\u13f8-\\u13fd\\u1c90-\\u1cba\\u1cbd-\\u1cbf\\u1d00-\\u1d2b\\u1d6b-"     \
  "\\u1d77\\u1d79-\\u1d9a\\u1e00-\\u1f15\\u1f18-\\u1f1d\\u1f20-\\u1f45\\u1f48-\\u1f4d\\u1f50-"     \
  "\\u1f57\\u1f59\\u1f5b\\u1f5d\\u1f5f-\\u1f7d\\u1f80-\\u1fb4\\u1fb6-\\u1fbc\\u1fbe\\u1fc2-"       \
  "\\u1fc4\\u1fc6-\\u1fcc\\u1fd0-\\u1fd3\\u1fd6-\\u1fdb\\u1fe0-\\u1fec\\u1ff2-\\u1ff4\\u1ff6-"     \
  "\\u1ffc\\u2102\\u2107\\u210a-\\u2113\\u2115\\u2119-\\u211d\\u2124\\u2126\\u2128\\u212a-"        \
  "\\u212d\\u212f-\\u2134\\u2139\\u213c-\\u213f\\u2145-\\u2149\\u214e\\u2183\\u2184\\u2c00-"       \
  "\\u2c7b\\u2c7e-\\u2ce4\\u2ceb-\\u2cee\\u2cf2\\u2cf3\\ua640-\\ua66d\\ua680-\\ua69b\\ua722-"      \
  "\\ua76f\\ua771-\\ua787\\ua78b-\\ua78e\\uab70-\\uabbf\\ufb00-\\ufb06\\ufb13-\\ufb17\\uff21-"     \
  "\\uff3a\\uff41-\\uff5a\\x{10400}-\\x{1044f}\\x{104b0}-\\x{104d3}\\x{104d8}-\\x{104fb}"          \
  "\\x{10c80}-\\x{10cb2}\\x{10cc0}-\\x{10cf2}\\x{118a0}-\\x{118df}\\x{1e900}-\\x{1e943}"

static const GgoDialect dialects[] = {
  { " gpt-2 a.x-4.0 exaone4 gigachat granite-docling jais jina-de jina-es jina-v1-en jina-v2-code "
    "jina-v2-de jina-v2-es mellum modern-bert mpt olmo phi-2 roberta-bpe trillion ",
    .patterns = { GGO_GPT2_PATTERN } },
  { " smollm codeshell command-r exaone mellum2 minerva-7b refact starcoder ",
    .patterns = { DIGIT, GGO_GPT2_PATTERN } },
  { " llama-bpe falcon-h1 falcon3 jina-v5-nano lfm2 llama-v3 llama3 midm-2.0 ",
    { LLAMA_3 (THREE_DIGITS) },
    .ignore_merges = TRUE,
    .add_bos = TRUE },
  { " glm4 glm5 ", { LLAMA_3 (THREE_DIGITS) }, .ignore_merges = TRUE },
  { " smaug-bpe chatglm-bpe dbrx ", .patterns = { LLAMA_3 (THREE_DIGITS) } },
  { " qwen2 deepseek-r1-qwen ", { LLAMA_3 (DIGIT) }, .nfc = TRUE },
  { " stablelm2 domyn-edge f2llmv2 grok-2 hunyuan kormo megrez solar-open ",
    .patterns = { LLAMA_3 (DIGIT) } },
  { " qwen35 ", .patterns = { QWEN_3_5 } },
  { " tekken pixtral ", { TEKKEN (DIGIT) }, .ignore_merges = TRUE, .add_bos = TRUE },
  { " gpt-4o kanana2 llama4 minimax-m2 talkie ", .patterns = { O200K (THREE_DIGITS) } },
  { " inkling2 granite-embed-multi-97m ", { O200K (THREE_DIGITS) }, .ignore_merges = TRUE },
  { " bloom gpt3-finnish poro-chat ", .patterns = { BLOOM } },
  { " viking ", .patterns = { BLOOM, DIGIT } },
  { " falcon ", .patterns = { FALCON_SIGNS ("`"), GGO_GPT2_PATTERN, "[0-9]{3}" } },
  { " default ", .patterns = { FALCON_SIGNS (""), GGO_GPT2_PATTERN, DIGIT "+", "[0-9]{3}" } },
  { " deepseek-coder ",
    .patterns = { "[\\r\\n]", "\\s?\\p{L}+", "\\s?\\p{P}+", DEEPSEEK_ASIAN, DIGIT } },
  { " deepseek-llm ",
    .patterns = { "[\\r\\n]", "\\s?[" DEEPSEEK_CASED "]+",
                  "\\s?[!-/:-~\\uff01-\\uff0f\\uff1a-\\uff5e\\u2018-\\u201f\\u3000-\\u3002]+",
                  "\\s+$", DEEPSEEK_ASIAN, DIGIT "+" } },
  { " deepseek-v3 hunyuan-dense hy_v4 joyai-llm ",
    .patterns = { THREE_DIGITS, HAN_AND_KANA, DEEPSEEK_3_WORDS "[\\r\\n]*|" SPACES } },
  { " spark2_5 ", .patterns = { THREE_DIGITS, HAN_AND_KANA,
                                DEEPSEEK_3_WORDS "|[\\r\\n]|\\s+(?!\\S)|\\s+", DIGIT } },
  { " flint ", .patterns = { THREE_DIGITS, HAN_AND_KANA,
                             BY_CASE (CONTRACTION "?") "| ?[\\p{P}\\p{S}]+[\\r\\n]*|" SPACES } },
  { " youtu ",
    { "[\\uac00-\\ud7a3\\u3131-\\u318e]+|[\\uff01\\u2026\\u201c\\u201d\\u2018\\u2019\\u2014\\uff1a"
      "\\uff1b\\uff0c\\u3001-\\u303f\\ufe30-\\ufe4f]+|[\\u3105-\\u312f]+|" HAN_AND_KANA,
      O200K (DIGIT) },
    .ignore_merges = TRUE },
  { " minicpm5 ", { THREE_DIGITS, LLAMA_3 (DIGIT "+") }, .ignore_merges = TRUE },
  { " laguna ", .patterns = { LINES, LLAMA_3 (DIGIT) } },
  { " bailingmoe bailingmoe2 llada-moe ",
    .patterns = { CONTRACTION "|" LEAD "\\p{L}+|" DIGIT "|" SIGNS
                              "[\\r\\n]*|\\s*[\\r\\n]|\\s+(?!\\S)|\\s+" } },
  { " seed-coder ", .patterns = { CONTRACTION "|" LEAD "\\p{L}+|" DIGIT "|" SIGNS "|" SPACES } },
  { " ufakzeka ", .patterns = { LEAD "\\p{L}+|" DIGIT "|" SIGNS "[\\r\\n]*|" SPACES } },
  { " k2-horizon ", .patterns = { CONTRACTION "|" LEAD "[\\p{L}\\p{M}\\u200c\\u200d]+|" THREE_DIGITS
                                              "|" SIGNS "[\\r\\n]*|" SPACES } },
  { " jais-2 ", .patterns = { CONTRACTION "|" LEAD "\\p{L}+|" THREE_DIGITS "|" SIGNS
                                          "[\\r\\n]*|\\s*[\\r\\n]+|" JAIS_SPACES (512)
                                              JAIS_SPACES (256) JAIS_SPACES (128) JAIS_SPACES (64)
                                                  JAIS_SPACES (32) JAIS_SPACES (16) JAIS_SPACES (8)
                                                      JAIS_SPACES (4) "\\s{1,2}(?!\\S)|\\s" } },
  { " chameleon ",
    { "<sentinel:[0-9]+>", "IMGIMG[A-I]{1,4}Z", "[\\t\\n]|    |  ", DIGIT, "[\\p{P}!-/:-@\\[-`{-~]",
      GGO_GPT2_PATTERN },
    .add_bos = TRUE },
  { " zonos3 ", .patterns = { THREE_DIGITS "| ?[^\\s\\p{L}\\p{N}]{2,}[\\r\\n/]*| +(?!\\S)" } },
  { " tekken-num3 ",
    { TEKKEN (DIGIT "+"), DIGIT "+" },
    .ignore_merges = TRUE,
    .add_bos = TRUE,
    .grouping = 2 },
  { " nemotron-3.5-embed ",
    { TEKKEN (DIGIT) },
    .ignore_merges = TRUE,
    .add_bos = TRUE,
    .stages = NORMALIZERS (REPLACE ("String", "[\\u200c", "["),
                           REPLACE ("String", "<\\u200c", "<")) "}" },
  { " tiny_aya cohere2moe ", { DIGIT "+", O200K (THREE_DIGITS) }, .grouping = 1 },
  { " afmoe ", { DIGIT "+", AFMOE_ASIAN, DEEPSEEK_3_WORDS "[\\r\\n]*|" SPACES }, .grouping = 1 },
  { " superbpe ", { DIGIT "+", "[0-9]+" }, .grouping = 2 },
  { " exaone-moe ",
    .patterns = { CONTRACTION "|" LEAD "\\p{L}(?:[\\p{L}\\p{M}]+| \\p{L})*+|" DIGIT "|" SIGNS
                              "[\\r\\n/]?|\\s*[\\r\\n]|\\s+(?!\\S)|\\s+" } },
  { " kimi-k2 ", .patterns = { HAN "+|" LEAD OTHER_THAN_HAN "(?:" OTHER_THAN_HAN ")*+" CONTRACTION
                                   "?|" THREE_DIGITS "|" SIGNS "[\\r\\n]*|" SPACES } },
  { " soprano ",
    { DIGIT, "\\s+|[\\p{L}\\p{N}_]+|[^\\p{L}\\p{N}_\\s]+" },
    .plain = TRUE,
    .uses_unknown = TRUE,
    .stages = NORMALIZERS (REPLACE ("Regex", "\\\\s+", " "),
                           "{'type': 'Lowercase'}") ", 'decoder': {'type': 'Fuse'}}" },
  { " whitespace ", { "\\S+" }, .plain = TRUE },
  { " mmbert ", { LINES }, .pieces = TRUE, .marks_lines = TRUE },
  { " " GGO_PIECE_DIALECT " sarvam-moe ", { LINES }, .pieces = TRUE },
  { " gemma4 granite-embed-multi-311m ", { LINES }, .add_bos = TRUE, .pieces = TRUE },
};

gboolean
ggo_names_contain (const char *names, const char *name)
{
  g_autofree char *word = g_strconcat (" ", name, " ", NULL);

  return strchr (name, ' ') == NULL && strstr (names, word) != NULL;
}

const GgoDialect *
ggo_dialect_find (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (dialects); i++)
    if (ggo_names_contain (dialects[i].names, name))
      return &dialects[i];
  return NULL;
}

const GgoDialect *
ggo_dialect_match (GPtrArray *patterns, gboolean ignore_merges)
{
  for (gsize i = 0; i < G_N_ELEMENTS (dialects) && patterns->len <= GGO_DIALECT_MAX_PATTERNS; i++)
    {
      gboolean matches = dialects[i].ignore_merges == ignore_merges && !dialects[i].pieces &&
                         !dialects[i].plain && dialects[i].grouping == 0 &&
                         dialects[i].stages == NULL;

      for (guint j = 0; j < GGO_DIALECT_MAX_PATTERNS; j++)
        matches &=
            g_strcmp0 (dialects[i].patterns[j], j < patterns->len ? patterns->pdata[j] : NULL) == 0;
      if (matches)
        return &dialects[i];
    }
  return NULL;
}
