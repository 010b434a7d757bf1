/* transformers takes only the vocabulary and the post-processor of some tokenizers from their
 * tokenizer.json. It builds the other stages from their class and its settings, and so do we. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/tokenizer/files/ggo-dialect-private.h"
#include "ggml-gobject/text/tokenizer/files/ggo-tokenizer-files-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-character-map-private.h"

#include <string.h>

#define NFC "{'type': 'NFC'}"
#define BYTE_LEVEL(regex) "{'type': 'ByteLevel', 'add_prefix_space': %s, 'use_regex': " regex "}"
#define PIECE_DECODERS                                                                             \
  "{'type': 'Replace', 'pattern': {'String': '" GGO_SPACE_MARK "'}, 'content': ' '},"              \
  "{'type': 'ByteFallback'}"
#define METASPACE                                                                                  \
  "{'type': 'Metaspace', 'replacement': '" GGO_SPACE_MARK "', 'prepend_scheme': '%s'}"
#define PIECE_MODEL "'model': {'fuse_unk': true, 'byte_fallback': true}"

#define END_OF_TEXT(name) "'" name "_token': '<|endoftext|>'"
#define GPT2_TOKENS END_OF_TEXT ("bos") "," END_OF_TEXT ("eos") "," END_OF_TEXT ("unk")
#define QWEN_TOKENS END_OF_TEXT ("eos") "," END_OF_TEXT ("unk") "," END_OF_TEXT ("pad")
#define LLAMA_TOKENS "'bos_token': '<s>', 'eos_token': '</s>', 'unk_token': '<unk>'"
#define ROBERTA_TOKENS                                                                             \
  "'bos_token': '<s>', 'eos_token': '</s>', 'cls_token': '<s>', 'sep_token': '</s>',"              \
  "'pad_token': '<pad>', 'mask_token': '<mask>'"

/* Before version 5, transformers saved these models with a wrong pattern. */
#define MISTRAL_TYPES " mistral mistral3 ministral pixtral voxtral "
#define MISTRAL_MIN_TOKENS 100000

/* For these model types, transformers distrusts the class that the files name. */
#define OVERRULED_TYPES " qwen2 qwen3_5 qwen3_5_moe qwen3_5_moe_text qwen4_exp "

typedef enum
{
  KIND_ANY,
  KIND_BYTE_LEVEL,
  KIND_SENTENCE_PIECE,
  KIND_WORD_PIECE,
  KIND_UNIGRAM,
} Kind;

typedef struct Class Class;
struct Class
{
  const char *names;       /* each between spaces, and without "Tokenizer" */
  const char *model_types; /* those that have it by default, likewise */
  Kind kind;
  GgoJsonDocument *(*describe) (const Class *class, const GgoTokenizerFiles *files, GgoWork *work);
  const char *tokens;
  GgoPostProcessorKind wrap;
  gboolean nfc, uses_unknown, resets_special;
  const char *dialect;    /* whose first pattern it splits with */
  GgoNumbering numbering; /* or 0, for that of the file */
};

static const char *
spell (gboolean flag)
{
  return flag ? "true" : "false";
}

static const char *
spell_flag (const GgoTokenizerFiles *files, const char *key, gboolean fallback, GgoWork *work)
{
  return spell (ggo_tokenizer_files_get_flag (files, key, fallback, work));
}

static GgoJsonDocument *
describe_byte_level (const Class *class, const GgoTokenizerFiles *files, GgoWork *work)
{
  const GgoDialect *dialect = class->dialect != NULL ? ggo_dialect_find (class->dialect) : NULL;
  g_autoptr (GString) split = g_string_new (NULL);

  if (dialect != NULL)
    {
      ggo_json_append_string (split, dialect->patterns[0], -1);
      g_string_replace (split, "'", "\\u0027", 0);
      g_string_prepend (split, "{'type': 'Split', 'behavior': 'Isolated', 'pattern': {'Regex': ");
      g_string_append (split, "}},");
    }
  return ggo_stages_parse ("{'normalizer': %s, 'decoder': {'type': 'ByteLevel'}, 'pre_tokenizer':"
                           " {'type': 'Sequence', 'pretokenizers': [%s" BYTE_LEVEL ("%s") "]}}",
                           class->nfc ? NFC : "null", split->str,
                           spell_flag (files, "add_prefix_space", FALSE, work),
                           spell (dialect == NULL || dialect->patterns[1] != NULL));
}

static GgoJsonDocument *
describe_llama (const Class *class, const GgoTokenizerFiles *files, GgoWork *work)
{
  gboolean is_code = class->wrap == GGO_POST_PROCESSOR_BOS;
  gboolean adds_space = ggo_tokenizer_files_get_flag (files, "add_prefix_space", TRUE, work);
  gboolean legacy = !is_code && ggo_tokenizer_files_get_flag (files, "legacy", FALSE, work);
  const char *scheme = legacy ? "always" : "first";

  return ggo_stages_parse (
      "{'pre_tokenizer': {'type': 'Metaspace', 'replacement': '" GGO_SPACE_MARK "',"
      " 'prepend_scheme': '%s', 'split': false},"
      " 'decoder': {'type': 'Sequence', 'decoders': [" PIECE_DECODERS "%s]}, " PIECE_MODEL "}",
      adds_space ? scheme : "never",
      adds_space || is_code ? ", {'type': 'Strip', 'content': ' ', 'start': 1}" : "");
}

static GgoJsonDocument *
describe_gemma (const Class *class, const GgoTokenizerFiles *files, GgoWork *work)
{
  return ggo_stages_parse (
      "{'normalizer': {'type': 'Replace', 'pattern': {'String': ' '}, 'content': '" GGO_SPACE_MARK
      "'}, 'decoder': {'type': 'Sequence', 'decoders': [" PIECE_DECODERS "]}, " PIECE_MODEL "}");
}

static GgoJsonDocument *
describe_bert (const Class *class, const GgoTokenizerFiles *files, GgoWork *work)
{
  gboolean lowercase = ggo_tokenizer_files_get_flag (files, "do_lower_case", TRUE, work);

  return ggo_stages_parse ("{'normalizer': {'type': 'BertNormalizer', 'lowercase': %s,"
                           " 'strip_accents': %s, 'handle_chinese_chars': %s}, 'pre_tokenizer':"
                           " {'type': 'BertPreTokenizer'}, 'decoder': {'type': 'WordPiece'}}",
                           spell (lowercase), spell_flag (files, "strip_accents", lowercase, work),
                           spell_flag (files, "tokenize_chinese_chars", TRUE, work));
}

static const GgoJson *
find_stage (GPtrArray *stages, const char *type)
{
  for (guint i = 0; i < stages->len; i++)
    if (ggo_stage_has (stages->pdata[i], "type", type))
      return stages->pdata[i];
  return NULL;
}

/* Of the file's normalizers, only the character map is kept. */
static GgoJsonDocument *
describe_unigram (const Class *class, const GgoTokenizerFiles *files, GgoWork *work)
{
  gboolean adds_space = class->numbering == GGO_NUMBERING_T5 ||
                        ggo_tokenizer_files_get_flag (files, "add_prefix_space", TRUE, work);
  const char *scheme = adds_space ? "always" : "never";
  g_autoptr (GPtrArray) normalizers = g_ptr_array_new ();
  g_autoptr (GBytes) checked = NULL;
  const char *map;

  ggo_stages_flatten (ggo_json_get (files->tokenizer, "normalizer"), "normalizers", normalizers);
  map = ggo_json_get_string (find_stage (normalizers, "Precompiled"), "precompiled_charsmap", "");
  checked = ggo_character_map_decode (map, work);
  return ggo_stages_parse (
      "{'normalizer': {'type': 'Precompiled', 'precompiled_charsmap': '%s'}, 'pre_tokenizer':"
      " {'type': 'Sequence', 'pretokenizers': [{'type': 'WhitespaceSplit'}, " METASPACE "]},"
      " 'decoder': " METASPACE "}",
      checked != NULL ? map : "", scheme, scheme);
}

/* The first is the class that follows tokenizer.json. Its model types overrule any other class. */
static const Class classes[] = {
  { " PreTrained TokenizersBackend PythonBackend Bloom ",
    MISTRAL_TYPES "ministral3 mixtral ernie4_5 ernie4_5_moe flex_olmo glm glm4 glm4_moe "
                  "glm4_moe_lite gpt_bigcode granite granitemoe granitemoehybrid granitemoeshared "
                  "hyperclovax internlm2 internlm3 jamba llava llava_next minicpm3 minimax_m2 "
                  "modernbert modernbert-decoder nemotron olmo2 olmo3 persimmon phi3 phi3_v phimoe "
                  "smolvlm stablelm ",
    .kind = KIND_ANY },
  { " GPT2 CodeGen ", " codegen dbrx gpt2 gpt_neo gptj opt phi starcoder2 ", KIND_BYTE_LEVEL,
    describe_byte_level, .tokens = GPT2_TOKENS },
  { " GPTNeoX ", " gpt_neox mamba mamba2 mpt olmo olmoe rwkv ", KIND_BYTE_LEVEL,
    describe_byte_level, GPT2_TOKENS ", 'pad_token': '<|padding|>'", GGO_POST_PROCESSOR_NOTHING,
    .nfc = TRUE },
  { " Roberta Bart ", " bart data2vec-text longformer roberta roberta-prelayernorm ",
    KIND_BYTE_LEVEL, describe_byte_level, ROBERTA_TOKENS ", 'unk_token': '<unk>'",
    .wrap = GGO_POST_PROCESSOR_ROBERTA },
  { " Qwen2 ", " qwen2 qwen2_5_vl qwen2_moe qwen2_vl qwen3 qwen3_moe qwen3_next qwen3_vl ",
    KIND_BYTE_LEVEL, describe_byte_level, QWEN_TOKENS, .nfc = TRUE, .resets_special = TRUE,
    .dialect = "qwen2" },
  { " Qwen3_5 ", " qwen3_5 qwen3_5_moe qwen3_5_moe_text qwen3_5_text qwen4_exp ", KIND_BYTE_LEVEL,
    describe_byte_level, QWEN_TOKENS, .nfc = TRUE, .dialect = "qwen35" },
  { " Cohere ", " cohere cohere2 ", KIND_BYTE_LEVEL, describe_byte_level,
    "'bos_token': '<BOS_TOKEN>', 'eos_token': '<|END_OF_TURN_TOKEN|>', 'unk_token': '<UNK>',"
    "'pad_token': '<PAD>', 'cls_token': '<CLS>', 'sep_token': '<SEP>', 'mask_token': "
    "'<MASK_TOKEN>'",
    .nfc = TRUE, .dialect = "command-r" },
  { " Llama ", " idefics idefics2 ", KIND_SENTENCE_PIECE, describe_llama, .tokens = LLAMA_TOKENS },
  { " CodeLlama ", " code_llama ", KIND_SENTENCE_PIECE, describe_llama, LLAMA_TOKENS,
    GGO_POST_PROCESSOR_BOS, .uses_unknown = TRUE },
  { " Gemma ", " gemma gemma2 gemma3 gemma3_text gemma3n gemma3n_text ", KIND_SENTENCE_PIECE,
    describe_gemma,
    "'bos_token': '<bos>', 'eos_token': '<eos>', 'unk_token': '<unk>', 'pad_token': '<pad>',"
    "'mask_token': '<mask>'",
    .uses_unknown = TRUE },
  { " Bert ConvBert DistilBert Electra MobileBert SqueezeBert ",
    " bert convbert distilbert electra ernie megatron-bert mobilebert nomic_bert squeezebert ",
    KIND_WORD_PIECE, describe_bert,
    "'cls_token': '[CLS]', 'sep_token': '[SEP]', 'unk_token': '[UNK]', 'pad_token': '[PAD]',"
    "'mask_token': '[MASK]'",
    GGO_POST_PROCESSOR_BERT, .uses_unknown = TRUE },
  { " MPNet ", " mpnet ", KIND_WORD_PIECE, describe_bert, ROBERTA_TOKENS ", 'unk_token': '[UNK]'",
    GGO_POST_PROCESSOR_ROBERTA, .uses_unknown = TRUE },
  { " XLMRoberta ", " gte jina_embeddings_v3 xlm-roberta xlm-roberta-xl xmod ", KIND_UNIGRAM,
    describe_unigram, ROBERTA_TOKENS ", 'unk_token': '<unk>'", GGO_POST_PROCESSOR_XLM_ROBERTA,
    .numbering = GGO_NUMBERING_XLM_ROBERTA },
  { " Camembert ", " camembert ", KIND_UNIGRAM, describe_unigram,
    ROBERTA_TOKENS ", 'unk_token': '<unk>', 'mask_token': {'content': '<mask>', 'lstrip': true}",
    GGO_POST_PROCESSOR_XLM_ROBERTA, .numbering = GGO_NUMBERING_CAMEMBERT },
  { " T5 ", " mt5 switch_transformers t5 ", KIND_UNIGRAM, describe_unigram,
    "'eos_token': '</s>', 'unk_token': '<unk>', 'pad_token': '<pad>'", GGO_POST_PROCESSOR_T5,
    .numbering = GGO_NUMBERING_T5 },
};

static const Class *const plain_class = &classes[0];

static const Class *
find_by_name (const char *name)
{
  g_autoptr (GString) stem = g_string_new (name);

  if (g_str_has_suffix (stem->str, "Fast"))
    g_string_truncate (stem, stem->len - strlen ("Fast"));
  if (g_str_has_suffix (stem->str, "Tokenizer"))
    g_string_truncate (stem, stem->len - strlen ("Tokenizer"));
  for (gsize i = 0; i < G_N_ELEMENTS (classes); i++)
    if (ggo_names_contain (classes[i].names, stem->str))
      return &classes[i];
  return NULL;
}

static const Class *
find_by_model_type (const char *type)
{
  for (gsize i = 0; i < G_N_ELEMENTS (classes); i++)
    if (ggo_names_contain (classes[i].model_types, type))
      return &classes[i];
  return NULL;
}

/* We cannot tell whether a class that we do not know follows its settings or tokenizer.json. */
static void
check_agreement (const GgoTokenizerFiles *self, GPtrArray *splitters, GgoWork *work)
{
  const GgoJson *normalizer = ggo_json_get (self->tokenizer, "normalizer");
  const GgoJson *bert = ggo_stage_has (normalizer, "type", "BertNormalizer") ? normalizer : NULL;
  const struct
  {
    const char *setting;
    const GgoJson *stage;
    const char *option;
  } pairs[] = {
    { "do_lower_case", bert, "lowercase" },
    { "strip_accents", bert, "strip_accents" },
    { "tokenize_chinese_chars", bert, "handle_chinese_chars" },
    { "add_prefix_space", find_stage (splitters, "ByteLevel"), "add_prefix_space" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++)
    {
      gboolean in_file = ggo_json_get_boolean (pairs[i].stage, pairs[i].option,
                                               ggo_json_get_boolean (bert, "lowercase", TRUE));

      if (pairs[i].stage != NULL &&
          ggo_tokenizer_files_get_flag (self, pairs[i].setting, in_file, work) != in_file)
        ggo_work_fail (work, GGO_ERROR_UNSUPPORTED,
                       _ ("“%s” in tokenizer_config.json contradicts tokenizer.json, which is not "
                          "supported for this “tokenizer_class”"),
                       pairs[i].setting);
    }
}

static const char *
get_class_name (const GgoTokenizerFiles *self)
{
  return ggo_json_get_string (self->config, "tokenizer_class",
                              ggo_json_get_string (self->model, "tokenizer_class", NULL));
}

/* The class for a file other than tokenizer.json, or NULL for one that we do not know. */
static const Class *
find_for_older_file (const GgoTokenizerFiles *self)
{
  const char *type = ggo_json_get_string (self->model, "model_type", "");
  const char *name = get_class_name (self);
  const Class *by_type = find_by_model_type (type);
  g_autofree char *file_name = g_file_get_basename (self->file);
  gboolean has_stages = g_str_has_suffix (file_name, ".model");

  if ((by_type == plain_class && has_stages) || ggo_names_contain (OVERRULED_TYPES, type))
    return by_type;
  if (name != NULL)
    return find_by_name (name);
  if (by_type != NULL || (*type != '\0' && !g_str_equal (type, "llama")))
    return by_type;
  return find_by_name (has_stages                             ? "PreTrained"
                       : g_str_has_suffix (file_name, ".txt") ? "Bert"
                                                              : "GPT2");
}

GgoNumbering
ggo_tokenizer_files_get_numbering (const GgoTokenizerFiles *self)
{
  const Class *class = find_for_older_file (self);

  return class == plain_class ? GGO_NUMBERING_PLAIN
         : class != NULL      ? MAX (class->numbering, GGO_NUMBERING_AS_IN_FILE)
                              : GGO_NUMBERING_AS_IN_FILE;
}

/* An older file leaves much to its class, so that one cannot be guessed. */
static const Class *
choose_for_older_file (const GgoTokenizerFiles *self, Kind kind, GgoWork *work)
{
  const Class *class = find_for_older_file (self);
  const char *name = get_class_name (self);
  g_autofree char *file_name = g_file_get_basename (self->file);

  if (class != NULL &&
      (class == plain_class ? g_str_has_suffix (file_name, ".model") : class->kind == kind))
    return class;
  ggo_work_fail (
      work, GGO_ERROR_UNSUPPORTED,
      _ ("This %.64s is not supported for the “%s” %.64s; save the tokenizer as tokenizer.json"),
      file_name, name != NULL ? "tokenizer_class" : "model_type",
      name != NULL ? name : ggo_json_get_string (self->model, "model_type", ""));
  return plain_class;
}

static const Class *
choose_class (const GgoTokenizerFiles *self, Kind kind, GPtrArray *splitters, GgoWork *work)
{
  const char *type = ggo_json_get_string (self->model, "model_type", "");
  const char *name = get_class_name (self);
  const GgoJson *code = ggo_json_get (self->config, "auto_map");
  gboolean has_code =
      ggo_json_type (code) == GGO_JSON_ARRAY || ggo_json_get (code, "AutoTokenizer") != NULL;
  const Class *class = find_by_model_type (type);

  if (name == NULL ||
      (!has_code && (class == plain_class || ggo_names_contain (OVERRULED_TYPES, type))))
    return class != NULL && class->kind == kind ? class : plain_class;

  class = find_by_name (name);
  if (class == NULL)
    check_agreement (self, splitters, work);
  /* Many byte-level tokenizers claim to be Llama's, which transformers sees through. Nor does a
   * class say anything about a vocabulary with scores if it takes merges, or the reverse. */
  if (class == NULL || (class == find_by_name ("Llama") && kind == KIND_BYTE_LEVEL) ||
      (class->kind == KIND_UNIGRAM) != (kind == KIND_UNIGRAM))
    return plain_class;
  if (class != plain_class && class->kind != kind)
    ggo_work_fail (work, GGO_ERROR_MALFORMED,
                   _ ("The “tokenizer_class” %.64s does not fit the vocabulary in tokenizer.json"),
                   name);
  return class;
}

static gboolean
needs_mistral_fix (const GgoTokenizerFiles *self, GPtrArray *splitters, GgoWork *work)
{
  const char *version = ggo_json_get_string (self->model, "transformers_version", "");

  return ggo_tokenizer_files_get_flag (self, "fix_mistral_regex", FALSE, work) &&
         ggo_json_length (self->vocabulary) > MISTRAL_MIN_TOKENS && splitters->len > 0 &&
         ggo_names_contain (MISTRAL_TYPES, ggo_json_get_string (self->model, "model_type", "")) &&
         g_ascii_strtoll (version, NULL, 10) < 5 &&
         !ggo_stage_has (ggo_json_get (splitters->pdata[0], "pattern"), "Regex",
                         ggo_dialect_find ("tekken")->patterns[0]);
}

static void
refuse_if (gboolean condition, const char *setting, GgoWork *work)
{
  if (condition)
    ggo_work_refuse (work, "setting", setting);
}

static void
refuse_settings (const GgoTokenizerFiles *self, Kind kind, GPtrArray *splitters, GgoWork *work)
{
  const char *corrupt = "clean_up_tokenization_spaces_for_bpe_even_though_it_will_corrupt_output";

  refuse_if (ggo_tokenizer_files_get_flag (self, "split_special_tokens", FALSE, work),
             "split_special_tokens", work);
  refuse_if (ggo_json_length (ggo_json_get (self->config, "fast_tokenizer_files")) > 0,
             "fast_tokenizer_files", work);
  refuse_if (needs_mistral_fix (self, splitters, work), "fix_mistral_regex", work);
  refuse_if (kind < KIND_WORD_PIECE && ggo_tokenizer_files_get_flag (self, corrupt, FALSE, work) &&
                 ggo_tokenizer_files_get_flag (self, "clean_up_tokenization_spaces", FALSE, work),
             corrupt, work);
}

void
ggo_tokenizer_files_apply_class (GgoTokenizerFiles *self, GgoWork *work)
{
  const char *type = ggo_token_model_get_type (ggo_json_get (self->tokenizer, "model"));
  g_autoptr (GPtrArray) splitters = g_ptr_array_new ();
  gboolean is_whole = ggo_tokenizer_file_is_whole (self->file);
  const Class *class;
  Kind kind;

  self->stages = self->tokenizer;
  if (!g_str_equal (type, "BPE") && !g_str_equal (type, "WordPiece") &&
      !g_str_equal (type, "Unigram"))
    return;
  ggo_stages_flatten (ggo_json_get (self->tokenizer, "pre_tokenizer"), "pretokenizers", splitters);
  kind = find_stage (splitters, "ByteLevel") != NULL ? KIND_BYTE_LEVEL : KIND_SENTENCE_PIECE;
  if (g_str_equal (type, "WordPiece"))
    kind = KIND_WORD_PIECE;
  else if (g_str_equal (type, "Unigram"))
    kind = KIND_UNIGRAM;

  refuse_settings (self, kind, splitters, work);
  class = is_whole ? choose_class (self, kind, splitters, work)
                   : choose_for_older_file (self, kind, work);
  self->wrap = class->wrap;
  if (!is_whole &&
      (self->wrap == GGO_POST_PROCESSOR_AS_IN_FILE || self->wrap == GGO_POST_PROCESSOR_NOTHING))
    self->wrap = GGO_POST_PROCESSOR_AS_IN_SETTINGS;
  if (class == plain_class)
    return;
  self->defaults = ggo_tokenizer_files_keep (self, ggo_stages_parse ("{%s}", class->tokens));
  self->resets_special = class->resets_special;

  /* SmolLM2 and others name GPT-2's class, but were trained with the further splits in their file.
   * transformers 5 loses those, unlike transformers 4 and llama.cpp. */
  if (class == find_by_name ("GPT2") && splitters->len > 1 &&
      !ggo_tokenizer_files_get_flag (self, "add_prefix_space", FALSE, work))
    return;
  self->stages = ggo_tokenizer_files_keep (self, class->describe (class, self, work));
  self->uses_unknown = class->uses_unknown;
}
