#include "ggml-gobject/text/grammar/schema/ggo-formats-private.h"

/* clang-format off */

/* RFC 3339, without what common parsers refuse: the year 0, leap seconds, and a small t or z. */
#define LEAP_YEAR "(\\d\\d(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)"
#define MONTH_AND_DAY \
  "((0[1-9]|1[0-2])-(0[1-9]|1\\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
#define DATE "(?!0000)(\\d{4}-" MONTH_AND_DAY "|" LEAP_YEAR "-02-29)"
#define HOUR_AND_MINUTE "([01]\\d|2[0-3]):[0-5]\\d"
#define TIME HOUR_AND_MINUTE ":[0-5]\\d(\\.\\d{1,9})?(Z|[+-]" HOUR_AND_MINUTE ")"
#define SPAN(a, b, c) "(\\d+" a "(\\d+" b "(\\d+" c ")?)?|\\d+" b "(\\d+" c ")?|\\d+" c ")"
#define DURATION "P(\\d+W|" SPAN ("Y", "M", "D") "|" SPAN ("Y", "M", "D") "?T" SPAN ("H", "M", "S") ")"

#define HEX "[0-9A-Fa-f]"
#define OCTET "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)"
#define IPV4 OCTET "(\\." OCTET "){3}"
#define GROUP HEX "{1,4}"
#define GROUPS(count) "(" GROUP ":){" count "}"
#define GAP_AFTER(count) "(" GROUPS ("0," count) GROUP ")?::"
#define IPV6 \
  "((" GROUPS ("6") "|::" GROUPS ("5") "|" GAP_AFTER ("0") GROUPS ("4") "|" \
  GAP_AFTER ("1") GROUPS ("3") "|" GAP_AFTER ("2") GROUPS ("2") "|" GAP_AFTER ("3") GROUPS ("1") "|" \
  GAP_AFTER ("4") ")(" GROUP ":" GROUP "|" IPV4 ")|" GAP_AFTER ("5") GROUP "|" GAP_AFTER ("6") ")"

/* Two hyphens in third place would announce Punycode. */
#define ALNUM "[A-Za-z0-9]"
#define LABEL(middle) ALNUM "([A-Za-z0-9-]" middle ALNUM ")?"
#define HOSTNAME "(?!(.*\\.)?[^.][^.]--)" LABEL ("{0,61}") "(\\." LABEL ("{0,61}") ")*"
#define ATOM "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
#define EMAIL ATOM "(\\." ATOM ")*@" LABEL ("*") "(\\." LABEL ("*") ")*"

/* RFC 3986. RFC 3987 adds the letters of other scripts. */
#define LETTERS "\\u00a0-\\u200d\\u2010-\\u2029\\u202f-\\ud7ff"
#define PART(more) "([\\w.~!$&'()*+,;=" more "-]|%" HEX HEX ")"
#define AUTHORITY(x) "//(" PART (":" x) "*@)?(\\[" IPV6 "\\]|" PART (x) "*)(:\\d*)?(/" PART (":@/" x) "*)?"
#define ENDING(x) "(\\?" PART (":@/?" x) "*)?(#" PART (":@/?" x) "*)?"
#define PATH(x) "/?(" PART (":@" x) PART (":@/" x) "*)?"
#define SCHEME "[A-Za-z][A-Za-z0-9+.-]*:"
#define URI(x) SCHEME "(" AUTHORITY (x) "|" PATH (x) ")" ENDING (x)
#define REFERENCE(x) \
  "((" SCHEME ")?" AUTHORITY (x) "|" SCHEME PATH (x) "|/(" PART (":@" x) PART (":@/" x) "*)?|" \
  PART ("@" x) "+(/" PART (":@/" x) "*)?)?" ENDING (x)

/* RFC 6570 and RFC 6901. */
#define VARIABLE "\\w+(\\.\\w+)*(:[1-9]\\d{0,3}|\\*)?"
#define URI_TEMPLATE \
  "([\\w!#$&(-/:;=?@\\[\\]~]|%" HEX HEX "|\\{[+#./;?&]?" VARIABLE "(," VARIABLE ")*\\})*"
#define POINTER "(/([^~/]|~[01])*)*"

#define UUID(version, variant) \
  HEX "{8}-" HEX "{4}-" version HEX "{3}-" variant HEX "{3}-" HEX "{12}"
#define BASE64 "([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}(==|[A-Za-z0-9+/]=))?"

static const GgoFormat formats[] = {
  { "date", .pattern = DATE },
  { "time", .pattern = TIME },
  { "date-time", .pattern = DATE "T" TIME },
  { "duration", .pattern = DURATION },
  { "email", .pattern = EMAIL },
  { "idn-email", .pattern = EMAIL },
  { "hostname", .pattern = HOSTNAME, .max_length = 253 },
  { "idn-hostname", .pattern = HOSTNAME, .max_length = 253 },
  { "ipv4", .pattern = IPV4 },
  { "ipv6", .pattern = IPV6 },
  { "uri", .pattern = URI ("") },
  { "uri-reference", .pattern = REFERENCE ("") },
  { "iri", .pattern = URI (LETTERS) },
  { "iri-reference", .pattern = REFERENCE (LETTERS) },
  { "uri-template", .pattern = URI_TEMPLATE },
  { "uuid", .pattern = UUID (HEX, HEX) },
  { "json-pointer", .pattern = POINTER },
  { "relative-json-pointer", .pattern = "(0|[1-9]\\d*)(#|" POINTER ")" },

  /* From OpenAPI, pydantic and common use. */
  { "url", .pattern = URI ("") },
  { "uuid4", .pattern = UUID ("4", "[89ABab]") },
  { "byte", .pattern = BASE64 },
  { "base64", .pattern = BASE64 },
  { "int32", .lowest = "-2147483648", .highest = "2147483647",
    .below = "-2147483649", .above = "2147483648" },
  { "int64", .lowest = "-9223372036854775808", .highest = "9223372036854775807",
    .below = "-9223372036854775809", .above = "9223372036854775808" },
  { .name = "float" },
  { .name = "double" },
  { .name = "binary" },
  { .name = "password" },
  { .name = "path" },
};

/* clang-format on */

const GgoFormat *
ggo_format_find (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_str_equal (formats[i].name, name))
      return &formats[i];
  return NULL;
}
