#include "ggml-gobject/formats/whisper/ggo-whisper-file-private.h"

const GgoWhisperLanguage ggo_whisper_languages[GGO_WHISPER_N_LANGUAGES] = {
  { "en", "english" },     { "zh", "chinese" },    { "de", "german" },
  { "es", "spanish" },     { "ru", "russian" },    { "ko", "korean" },
  { "fr", "french" },      { "ja", "japanese" },   { "pt", "portuguese" },
  { "tr", "turkish" },     { "pl", "polish" },     { "ca", "catalan" },
  { "nl", "dutch" },       { "ar", "arabic" },     { "sv", "swedish" },
  { "it", "italian" },     { "id", "indonesian" }, { "hi", "hindi" },
  { "fi", "finnish" },     { "vi", "vietnamese" }, { "he", "hebrew" },
  { "uk", "ukrainian" },   { "el", "greek" },      { "ms", "malay" },
  { "cs", "czech" },       { "ro", "romanian" },   { "da", "danish" },
  { "hu", "hungarian" },   { "ta", "tamil" },      { "no", "norwegian" },
  { "th", "thai" },        { "ur", "urdu" },       { "hr", "croatian" },
  { "bg", "bulgarian" },   { "lt", "lithuanian" }, { "la", "latin" },
  { "mi", "maori" },       { "ml", "malayalam" },  { "cy", "welsh" },
  { "sk", "slovak" },      { "te", "telugu" },     { "fa", "persian" },
  { "lv", "latvian" },     { "bn", "bengali" },    { "sr", "serbian" },
  { "az", "azerbaijani" }, { "sl", "slovenian" },  { "kn", "kannada" },
  { "et", "estonian" },    { "mk", "macedonian" }, { "br", "breton" },
  { "eu", "basque" },      { "is", "icelandic" },  { "hy", "armenian" },
  { "ne", "nepali" },      { "mn", "mongolian" },  { "bs", "bosnian" },
  { "kk", "kazakh" },      { "sq", "albanian" },   { "sw", "swahili" },
  { "gl", "galician" },    { "mr", "marathi" },    { "pa", "punjabi" },
  { "si", "sinhala" },     { "km", "khmer" },      { "sn", "shona" },
  { "yo", "yoruba" },      { "so", "somali" },     { "af", "afrikaans" },
  { "oc", "occitan" },     { "ka", "georgian" },   { "be", "belarusian" },
  { "tg", "tajik" },       { "sd", "sindhi" },     { "gu", "gujarati" },
  { "am", "amharic" },     { "yi", "yiddish" },    { "lo", "lao" },
  { "uz", "uzbek" },       { "fo", "faroese" },    { "ht", "haitian creole" },
  { "ps", "pashto" },      { "tk", "turkmen" },    { "nn", "nynorsk" },
  { "mt", "maltese" },     { "sa", "sanskrit" },   { "lb", "luxembourgish" },
  { "my", "myanmar" },     { "bo", "tibetan" },    { "tl", "tagalog" },
  { "mg", "malagasy" },    { "as", "assamese" },   { "tt", "tatar" },
  { "haw", "hawaiian" },   { "ln", "lingala" },    { "ha", "hausa" },
  { "ba", "bashkir" },     { "jw", "javanese" },   { "su", "sundanese" },
  { "yue", "cantonese" },
};

/* Other names that models' settings use, and the codes of locales where those differ. */
static const GgoWhisperLanguage synonyms[] = {
  { "ca", "valencian" },     { "es", "castilian" }, { "ht", "haitian" },   { "jw", "jv" },
  { "lb", "letzeburgesch" }, { "my", "burmese" },   { "nl", "flemish" },   { "no", "nb" },
  { "pa", "panjabi" },       { "ps", "pushto" },    { "ro", "moldavian" }, { "ro", "moldovan" },
  { "si", "sinhalese" },     { "tl", "fil" },       { "zh", "mandarin" },
};

const char *
ggo_whisper_find_language_code (const char *name)
{
  for (gsize i = 0; i < GGO_WHISPER_N_LANGUAGES; i++)
    if (g_str_equal (name, ggo_whisper_languages[i].name))
      return ggo_whisper_languages[i].code;
  for (gsize i = 0; i < G_N_ELEMENTS (synonyms); i++)
    if (g_str_equal (name, synonyms[i].name))
      return synonyms[i].code;
  return NULL;
}
