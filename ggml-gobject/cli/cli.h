/* What the commands share. Each file below calls only those before it. The program uses only the
 * public API, and never passes a NULL @error. */
#pragma once

#include <ggml-gobject/ggml-gobject.h>

#define CLI_NAME "ggml-gobject"
#define CLI_HUB_PREFIX "hf:"

/* cli-error.c */

/* The exit statuses, which are also the codes of CLI_ERROR. */
typedef enum
{
  CLI_OK,
  CLI_FAILED,
  CLI_USAGE,
  CLI_NOT_FOUND,
  CLI_UNUSABLE,
  CLI_TOO_LARGE,
  CLI_IO,
  CLI_CHECK_FAILED,
} CliStatus;

#define CLI_ERROR (g_quark_from_static_string ("cli-error"))

/* Returns FALSE. */
gboolean cli_fail (GError **error, CliStatus status, const char *format, ...) G_GNUC_PRINTF (3, 4);
CliStatus cli_get_status (const GError *error);

/* cli-signals.c */

/* For every call. Signals and a failure of standard output cancel it. */
extern GCancellable *cli_cancellable;

void cli_signals_init (void);

/* From now on Ctrl-C only cancels, and the program may carry on after cli_resume(). */
void cli_survive_interrupts (void);

/* Undoes a Ctrl-C. FALSE if the program has to end instead. */
gboolean cli_resume (void);

/* Cancels for good. */
void cli_stop (void);

/* Dies of the signal that came, or else of @fallback unless that is 0, so that shells know. */
void cli_raise (int fallback);

/* cli-progress.c */

extern gboolean cli_is_quiet;

/* Draws a bar if standard error is a terminal. Any other output erases it. */
void cli_progress_show (const char *label, double fraction, const char *detail);
void cli_progress_clear (void);
/* Shows the "progress" signal of @object, which carries a fraction. */
void cli_progress_follow (gpointer object, const char *label);

/* cli-output.c. All text is UTF-8; what a terminal would obey is spelled out there. */

void cli_output_init (void);
/* The encoding of the terminal and of arguments. Pipes and files are UTF-8. */
const char *cli_get_charset (void);
void cli_write (const char *text);
void cli_print (const char *format, ...) G_GNUC_PRINTF (1, 2);
void cli_flush (void);
/* Adds a newline unless standard output is at the start of a line. */
void cli_end_line (void);
/* What ended standard output, or NULL. */
const GError *cli_get_output_failure (void);

/* To standard error. */
void cli_note (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* @text on one line, without control characters. */
char *cli_escape (const char *text);

/* Copies the cells of a row, ended by NULL; cli_print_table() aligns and removes the rows. */
void cli_add_row (GPtrArray *table, ...) G_GNUC_NULL_TERMINATED;
void cli_print_table (GPtrArray *table);

/* cli-json.c. Writes one document a line. @key is NULL outside an object. */

extern gboolean cli_wants_json;

void cli_json_open (const char *key, char bracket);
void cli_json_close (char bracket);
void cli_json_null (const char *key);
void cli_json_boolean (const char *key, gboolean value);
void cli_json_string (const char *key, const char *value);
void cli_json_strings (const char *key, const char *const *values);
void cli_json_int (const char *key, gint64 value);
void cli_json_shape (const char *key, const gint64 *shape, gsize rank);
/* NaN and the infinities become the strings "NaN", "Infinity" and "-Infinity". */
void cli_json_double (const char *key, double value);
void cli_json_variant (const char *key, GVariant *value);

/* The fewest digits that read back as @value, in single precision if that holds it. */
const char *cli_format_double (char buffer[G_ASCII_DTOSTR_BUF_SIZE], double value);

/* cli-input.c */

/* Each makes UTF-8 of what the user typed, in place; NULL stays. */
gboolean cli_decode (char **text, GError **error);
gboolean cli_decode_all (char **texts, GError **error);

/* The next line of standard input, without its ending. NULL without @error at the end. */
char *cli_read_line (GError **error);

/* A small text file, without a byte order mark. It is converted from UTF-16, but not validated. */
char *cli_read_file (const char *path, GError **error);

/* Whether to read standard input in place of @words; an error if that would only hang. */
gboolean cli_choose_input (char **words, gboolean *from_input, GError **error);

/* @words joined by spaces, or standard input without its last newline. */
char *cli_read_prompt (char **words, GError **error);

/* cli-module.c */

/* What the module in the file @name exports; see module/cli-module.h. */
gconstpointer cli_load_module (const char *name, GError **error);

/* cli-terminal.c */

extern const GOptionEntry cli_terminal_options[];

/* Standard input is a terminal. Its lines get editing and history where that is possible. */
void cli_terminal_init (void);
/* As cli_read_line(). @had_text tells whether a cancel dropped any, if that is known. */
char *cli_terminal_read (const char *prompt, gboolean *had_text, GError **error);
void cli_terminal_remember (const char *text);

/* cli-image.c */

/* U8 of the shape [height, width, 3 or 4], turned as its EXIF data says. */
GgoTensor *cli_load_image (const char *path, GError **error);

/* cli-arguments.c */

#define CLI_MAX_TABLES 6

typedef struct
{
  const char *name;
  const char *alias; /* what Ollama calls it, or NULL */
  const char *arguments;
  const char *summary;
  const char *details;
  guint min_arguments, max_arguments;

  /* Text is declared as G_OPTION_ARG_FILENAME, since GLib refuses UTF-8 in the C locale. */
  const GOptionEntry *options[CLI_MAX_TABLES];
  gboolean (*run) (char **arguments, GError **error);
} CliCommand;

/* Parses what follows the command's name in @argv, and runs it or prints its help. */
gboolean cli_command_run (const CliCommand *command, char **argv, GError **error);
void cli_print_version (void);

/* A question about the one of @names that @word may be a slip for; empty if there is none. */
char *cli_suggest (const char *word, GPtrArray *names);

/* The type that @name, the value of @flag, spells in either case; it is one of @choices. */
gboolean cli_parse_type (const char *flag,
                         const char *name,
                         const char *choices,
                         GgoDataType *type,
                         GError **error);
/* @name is one of CLI_WEIGHT_TYPES, or NULL. */
gboolean cli_parse_weights (const char *flag,
                            const char *name,
                            GgoDataType *type,
                            GgoWeightMix *mix,
                            GError **error);
gboolean cli_check_range (const char *flag, double value, double min, double max, GError **error);

#define CLI_WEIGHT_TYPES "F32, F16, BF16, Q8_0, Q6_K, Q5_K_M, Q5_K, Q5_0, Q4_K_M, Q4_K, Q4_0"

/* cli-model.c */

extern const GOptionEntry cli_model_options[];
extern const GOptionEntry cli_session_options[];
extern const GOptionEntry cli_cache_options[];

/* NULL for the default. */
GFile *cli_get_cache_folder (void);

/* The file or folder of a MODEL argument, which is downloaded if it starts with “hf:”. */
GFile *cli_locate (const char *argument, GError **error);
/* The name on the hub that @argument gives, with or without “hf:”. */
char *cli_parse_hub_name (const char *argument, GError **error);
/* It shows its progress. */
GgoDownload *cli_download_new (const char *argument, GError **error);
GFile *cli_fetch (GgoDownload *download, GError **error);

GgoModelLoader *cli_loader_new (GFile *file, GError **error);
GgoLanguageModel *cli_load_language_model (const char *argument, GError **error);
/* Applies the session options. */
gboolean cli_equip_session (GgoSession *session, GgoLanguageModel *model, GError **error);
/* NULL for the invalid kind. */
const char *cli_name_kind (GgoModelKind kind);
#define CLI_KIND_WITH_VISION "language model with vision"
gboolean cli_is_onnx (GFile *file);
GgoOnnxModel *cli_load_onnx (GFile *file, GError **error);

/* cli-reply.c */

extern const GOptionEntry cli_reply_options[];
extern const GOptionEntry cli_completion_options[];

GgoGenerateOptions *cli_generate_options_new (gboolean is_chat, GError **error);

/* Fails if the model cannot chat, before the user has typed anything. */
gboolean cli_check_template (GgoLanguageModel *model, GError **error);

/* Sets any system prompt and, unless JSON is wanted, prints the replies of @session as they come. */
void cli_follow_session (GgoSession *session);
/* @reply is NULL for one that was stopped before it began. */
void cli_end_reply (GgoReply *reply);

/* cli-conversation.c */

typedef struct
{
  gboolean drops_turns; /* set it before the start */

  GgoLanguageModel *model;
  GgoSession *session;
  GPtrArray *images; /* for the next message */
  const char *path;  /* of the file that is kept up to date, or NULL */
} CliConversation;

extern const GOptionEntry cli_conversation_options[];

gboolean cli_options_imply_chat (void);

/* Loads the model that the argument @model names, and what the options name. */
gboolean
cli_conversation_start (CliConversation *self, const char *model, gboolean is_chat, GError **error);
void cli_conversation_clear (CliConversation *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CliConversation, cli_conversation_clear)

gboolean cli_conversation_attach (CliConversation *self, const char *path, GError **error);
GgoReply *cli_conversation_send (CliConversation *self,
                                 const char *text,
                                 GgoGenerateOptions *options,
                                 GError **error);

/* Replaces no file but a saved conversation. */
gboolean cli_conversation_save (CliConversation *self, const char *path, GError **error);
/* Closes the file of the present one, so that the other does not replace it. */
gboolean cli_conversation_load (CliConversation *self, const char *path, GError **error);

/* Both do nothing without a file. The second saves the cache too, and then forgets the file. */
gboolean cli_conversation_keep_messages (CliConversation *self, GError **error);
gboolean cli_conversation_close_file (CliConversation *self, GError **error);

/* cli-slash.c */

/* Whether @line is meant as a command, even a mistyped one, and not for the model. */
gboolean cli_is_slash_command (const char *line);
/* FALSE if it asks to leave, and otherwise TRUE, even with @error set. */
gboolean cli_run_slash_command (CliConversation *conversation,
                                const char *line,
                                gboolean makes_remarks,
                                GError **error);

/* cli-subject.c */

/* A model of any kind; one of the first three is set. */
typedef struct
{
  GgoSession *session;
  GgoEmbeddingModel *embedder;
  GgoOnnxModel *onnx;

  GgoTokenizer *tokenizer;
  GHashTable *inputs; /* of @onnx */
} CliSubject;

/* The most that an option may ask to be made up. */
#define CLI_MAX_TOKENS (1 << 20)

extern const GOptionEntry cli_onnx_options[];

gboolean cli_subject_load (CliSubject *self, const char *argument, GError **error);
void cli_subject_clear (CliSubject *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CliSubject, cli_subject_clear)

gboolean cli_check_no_onnx_options (GError **error);

/* What --inputs gives, or else zeros. */
GHashTable *cli_make_onnx_inputs (GgoOnnxModel *model, GError **error);

/* A text that the subject's tokenizer makes about @n_tokens of, its own additions included. */
char *cli_subject_make_text (CliSubject *self, int n_tokens, GError **error);
gint32 *cli_subject_encode (CliSubject *self, const char *text, gsize *n_tokens, GError **error);

/* cli-texts.c */

extern const GOptionEntry cli_text_options[];

GgoTextOptions *cli_text_options_new (GError **error);
GgoTextClassifier *cli_load_classifier (const char *argument, GError **error);

typedef enum
{
  CLI_TEXT_SOURCE_WORDS,
  CLI_TEXT_SOURCE_LINES,        /* of standard input */
  CLI_TEXT_SOURCE_FILLED_LINES, /* those that are not blank */
} CliTextSource;

/* Gives @func the texts, some at a time. */
typedef gboolean (*CliTextsFunc) (const char *const *texts, gpointer data, GError **error);
gboolean cli_for_each_batch (char **words,
                             CliTextSource source,
                             CliTextsFunc func,
                             gpointer data,
                             GError **error);

/* command-*.c */

extern const CliCommand cli_bench, cli_chat, cli_classify, cli_download, cli_embed, cli_explain,
    cli_generate, cli_inspect, cli_list, cli_quantize, cli_rank, cli_remove, cli_run, cli_trace,
    cli_transcribe;
