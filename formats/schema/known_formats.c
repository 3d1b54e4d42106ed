/* The formats as patterns. Typical values come from the ranges that are reserved for examples, as
 * those of formats/sonde/standard.sonde do. */
#include "formats/schema/known_formats.h"

// clang-format off

/* ---- Dates and times: RFC 3339 ---- */

#define MONTH_AND_DAY                                                                              \
    "((0[1-9]|1[0-2])-(0[1-9]|1\\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
#define BY_FOUR "(0[48]|[2468][048]|[13579][26])"
#define DATE "(\\d{4}-" MONTH_AND_DAY "|(\\d\\d" BY_FOUR "|(00|" BY_FOUR ")00)-02-29)"
#define HOUR_MINUTE "([01]\\d|2[0-3]):[0-5]\\d"
#define CLOCK HOUR_MINUTE ":[0-5]\\d"
#define FRACTION "(\\.\\d+)?"
#define ZONE "([Zz]|[+-]" HOUR_MINUTE ")"
#define TIME "(" CLOCK FRACTION ZONE "|23:59:60" FRACTION "[Zz])"
#define ANY_LEAP_TIME HOUR_MINUTE ":([0-5]\\d|60)" FRACTION ZONE
#define ROOMY_DATE "(?!0)" DATE
#define ROOMY_TIME CLOCK FRACTION "(Z|[+-](0\\d|1[0-2]):[03]0)"

/* Branches are drawn equally often, so each has about as many days as the next. */
#define DAY_TO(rest) "-(0[1-9]|1\\d|2" rest ")"
#define TYPICAL_DATE                                                                               \
    "20(1[5-9]|2[0-4]|2[5-9]|3[0-2])-(0[1357]" DAY_TO("\\d|3[01]") "|0[469]" DAY_TO("\\d|30")      \
    "|(0[28]|1[0-2])" DAY_TO("[0-8]") "|(08|1[02])" DAY_TO("\\d|3[01]") ")"
#define TYPICAL_TIME "(0\\d|1\\d|2[0-3]):[0-5]\\d:[0-5]\\d(Z|\\.\\d{3}Z|\\+0[1-9]:00|-0[3-8]:00)"
#define NO_SUCH_DATE "202[1-35-7]-(02-(29|30)|(0[469]|11)-31|13-[12][1-8]|0[1-9]-(00|32))"
#define NO_SUCH_TIME "((2[5-9]:[0-5]\\d:[0-5]\\d|1\\d:6\\d:[0-5]\\d|1\\d:[0-5]\\d:6[1-9])Z)"

#define DURATION_TIME "T(\\d+H(\\d+M(\\d+S)?)?|\\d+M(\\d+S)?|\\d+S)"
#define DURATION                                                                                   \
    "P((\\d+D|\\d+M(\\d+D)?|\\d+Y(\\d+M(\\d+D)?)?)(" DURATION_TIME ")?|" DURATION_TIME "|\\d+W)"
#define TYPICAL_DURATION                                                                           \
    "P([1-9]\\d?D|[1-9]W|[1-9]Y[1-9]M|[1-9]DT1?[1-9]H|T1?[1-9]H[1-5]\\dM|T[1-5]\\d[MS])"

/* ---- Hosts and addresses: RFC 1123, 4291, 5321 and 5890 ---- */

#define EXAMPLE "example\\.(com|org|net)"
#define LABEL "[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?"
#define HOST LABEL "(\\." LABEL ")*"
#define ROOMY_HOST "([a-z][a-z0-9]{0,62}\\.)*" EXAMPLE
#define SIMPLE_HOST "([a-z][a-z0-9-]{0,20}[a-z0-9]\\.){1,4}[a-z]{2,6}"
#define TYPICAL_HOST                                                                               \
    "(www|api|app|mail|shop|docs|cdn|db|cache|login|files|build)[1-9]\\d{1,2}\\."                  \
    "((eu|us|asia|dev|test|staging)\\.)?" EXAMPLE
#define BROKEN_HOST "(-[a-z]{3,8}|[a-z]{3,8}-|[a-z]{3,8}\\.|[a-z]{2,4} [a-z]{2,4})\\." EXAMPLE

#define FOREIGN "\\u0080-\\u{2ffff}"
#define FOREIGN_WORD "(m\\u00fcnchen|caf\\u00e9|ni\\u00f1o|sm\\u00f8r|b\\u00fccher|\\u4f8b\\u5b50)"
#define FOREIGN_HOST "(" FOREIGN_WORD "[1-9]\\d{1,2}\\." EXAMPLE "|" TYPICAL_HOST ")"
#define IDN_HOST "(" FOREIGN_WORD "\\d{0,9}\\.)?" HOST
#define ANY_IDN_LABEL "[A-Za-z0-9" FOREIGN "]([A-Za-z0-9" FOREIGN "-]*[A-Za-z0-9" FOREIGN "])?"
#define ANY_IDN_HOST ANY_IDN_LABEL "(\\." ANY_IDN_LABEL ")*"

#define ATOM(more) "[A-Za-z0-9!#$%&'*+/=?^_`{|}~" more "-]+"
#define DOT_ATOM(more) ATOM(more) "(\\." ATOM(more) ")*"
#define SHORT_NAME "(?=[^@]{1,64}@)"
#define ANY_EMAIL(more, host) "(" DOT_ATOM(more) "|\".*\")@(" host "|\\[.*\\])"
#define FIRST_NAME                                                                                 \
    "(ada|ali|amara|ben|carlos|chloe|david|elena|emma|fatima|hana|ivan|jonas|kofi|lena|liam|"      \
    "maria|mei|noah|olga|omar|priya|sara|tom|yuki|zoe)"
#define AFTER_FIRST_NAME                                                                           \
    "[._-](adams|baker|chen|costa|dubois|garcia|haddad|ito|jensen|khan|kim|lopez|meyer|miller|"    \
    "nguyen|novak|okafor|patel|rossi|silva|smith|weber)(|[1-9]\\d|19[5-9]\\d)@" EXAMPLE
#define ROOMY_EMAIL "[a-z][a-z0-9]{0,63}@" ROOMY_HOST
#define SIMPLE_EMAIL "[a-z0-9]{1,12}([._+-][a-z0-9]{1,12})?@" SIMPLE_HOST
#define BROKEN_EMAIL "[a-z]{3,8}(\\.|@@|\\.@|\\.\\.[a-z]{3}@| [a-z]{3}@)" EXAMPLE

#define OCTET "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)"
#define IPV4 "(" OCTET "\\.){3}" OCTET
#define TYPICAL_OCTET "(2[0-4]\\d|1\\d\\d|[1-9]\\d?)"
#define TYPICAL_IPV4                                                                               \
    "(10\\." TYPICAL_OCTET "|172\\.(1[6-9]|2\\d|3[01])|192\\.168)\\." TYPICAL_OCTET                \
    "\\." TYPICAL_OCTET

#define HEX "[0-9A-Fa-f]"
#define H16 HEX "{1,4}"
#define GROUPS(count) "(" H16 ":){" count "}"
#define BEFORE_LAST_TWO                                                                            \
    "(" GROUPS("6") "|::" GROUPS("0,5") "|" GROUPS("1") ":" GROUPS("0,4")                          \
    "|" GROUPS("2") ":" GROUPS("0,3") "|" GROUPS("3") ":" GROUPS("0,2")                            \
    "|" GROUPS("4") ":" GROUPS("0,1") "|" GROUPS("5") ":)"
#define IPV6                                                                                       \
    "(" BEFORE_LAST_TWO "(" H16 ":" H16 "|" IPV4 ")"                                               \
    "|(:|" GROUPS("1,6") "):" H16 "|(:|" GROUPS("1,7") "):)"
#define TYPICAL_IPV6                                                                               \
    "2001:db8(:[1-9a-f][0-9a-f]{1,3}){2}((:[1-9a-f][0-9a-f]{2,3}){4}|::[1-9a-f][0-9a-f]{0,3})"

/* ---- References: RFC 3986, 3987, 6570 and 6901 ---- */

#define UCS                                                                                        \
    "\\u00a0-\\ud7ff\\uf900-\\ufdcf\\ufdf0-\\uffef\\u{10000}-\\u{1fffd}\\u{20000}-\\u{2fffd}"
#define PRIVATE "\\ue000-\\uf8ff"
#define ESCAPE "%" HEX "{2}"
#define URI_CHAR(more) "([A-Za-z0-9._~!$&'()*+,;=" more "-]|" ESCAPE ")"
#define ADDRESS "\\[(" IPV6 "|[Vv]" HEX "+\\.[A-Za-z0-9._~!$&'()*+,;=:-]+)\\]"
#define AUTHORITY(more) "(" URI_CHAR(":" more) "*@)?(" ADDRESS "|" URI_CHAR(more) "*)(:\\d*)?"
#define SCHEME "[A-Za-z][A-Za-z0-9+.-]*:"
#define SEGMENTS(more) "(/" URI_CHAR(":@/" more) "*)?"
#define ROOTED(more)                                                                               \
    "//" AUTHORITY(more) SEGMENTS(more) "|/(" URI_CHAR(":@" more) "+" SEGMENTS(more) ")?"
#define QUERY(more, private)                                                                       \
    "(\\?" URI_CHAR(":@/?" more private) "*)?(#" URI_CHAR(":@/?" more) "*)?"
#define URI(more, private)                                                                         \
    SCHEME "(" ROOTED(more) "|" URI_CHAR(":@" more) "+" SEGMENTS(more) ")?" QUERY(more, private)
#define REFERENCE(more, private)                                                                   \
    "((" SCHEME ")?(" ROOTED(more) ")?|(" SCHEME URI_CHAR(":@" more) "+|" URI_CHAR("@" more) "+)"  \
    SEGMENTS(more) ")" QUERY(more, private)

#define SITE "https://((www|api|shop|docs)\\.)?" EXAMPLE
#define FOLDER "/(articles|items|orders|products|users|files|events|help)/"
#define PAGE FOLDER "[1-9]\\d{1,4}(\\?(page=[1-9]|lang=(en|de|fr|ja)|sort=(name|date)))?"
#define FOREIGN_PAGE "(" PAGE "|" FOLDER FOREIGN_WORD "-[1-9]\\d{1,3})"
#define ROOMY_URI "https?://(www\\.)?" EXAMPLE "(/[a-z0-9]*(\\.[a-z]{2,4})?)?"
#define WORDS "([a-z0-9]+([/.:_-][a-z0-9]+)*/?)?"
#define SIMPLE_URI "[a-z][a-z0-9+]{1,9}:(//" SIMPLE_HOST "(/" WORDS ")?|" WORDS ")"
#define BROKEN_REFERENCE SITE FOLDER "[a-z]{2,6}( |%zz|\\\\|<)[a-z]{2,6}"
#define BROKEN_URI "(www\\." EXAMPLE FOLDER "\\d{2,4}|" BROKEN_REFERENCE ")"

#define VARIABLE_CHAR "(\\w|" ESCAPE ")"
#define VARIABLE VARIABLE_CHAR "(\\.?" VARIABLE_CHAR ")*(:[1-9]\\d{0,3}|\\*)?"
#define TEMPLATE                                                                                   \
    "([!#$&'(-;=?-\\[\\]_a-z~" UCS PRIVATE "]|" ESCAPE "|\\{[+#./;?&=,!@|]?" VARIABLE              \
    "(," VARIABLE ")*\\})*"

#define POINTER "(/([^~/]|~[01])*)*"
#define TYPICAL_POINTER FOLDER "(0|[1-9]\\d?)(/(id|name|price|status|tags/\\d|a~1b))?"

/* ---- Others ---- */

#define UUID HEX "{8}(-" HEX "{4}){3}-" HEX "{12}"
#define UUID_START "[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-"

#define REGEX_ATOM "([A-Za-z0-9 _.,:;@#%&=<>!~/-]|\\\\[dws.]|\\[(a-z|A-Z|0-9|a-f|_)+\\])"
#define SIMPLE_REGEX "\\^?(" REGEX_ATOM "([*+?]|\\{[1-9]\\})?)*\\$?"
#define TYPICAL_REGEX "\\^[a-z]{2,6}[_-]?(\\[(a-z|A-Z|0-9|a-f0-9)\\]|\\\\[dw])([*+]|\\{[2-9]\\})\\$"
#define BROKEN_REGEX "[(\\[*+][a-z]+"

#define B64 "[A-Za-z0-9+/]"
#define BASE64_END "(" B64 "[AQgw]==|" B64 "{2}[AEIMQUYcgkosw048]=)?"

// clang-format on

#define TEXT(name, syntax, ...)                                                                    \
    {                                                                                              \
        name, JSON_STRING, syntax, __VA_ARGS__                                                     \
    }
#define WHOLE(name, width, sign)                                                                   \
    {                                                                                              \
        name, JSON_NUMBER, .bits = (width), .is_signed = (sign)                                    \
    }

static const schema_format known_formats[] = {
    TEXT("date-time", SYNTAX_DATE_TIME, .typical = TYPICAL_DATE "T" TYPICAL_TIME,
         .roomy = ROOMY_DATE "T" ROOMY_TIME, .certain = DATE "[Tt]" TIME,
         .possible = DATE "[Tt]" ANY_LEAP_TIME,
         .near_miss = NO_SUCH_DATE "T1\\d:[0-5]\\d:00Z|202\\d-0[1-9]-1\\dT" NO_SUCH_TIME),
    TEXT("date", SYNTAX_DATE, .typical = TYPICAL_DATE, .roomy = ROOMY_DATE, .certain = DATE,
         .near_miss = NO_SUCH_DATE),
    TEXT("time", SYNTAX_TIME, .typical = TYPICAL_TIME, .roomy = ROOMY_TIME, .certain = TIME,
         .possible = ANY_LEAP_TIME, .near_miss = NO_SUCH_TIME),
    TEXT("duration", SYNTAX_DURATION, .typical = TYPICAL_DURATION, .certain = DURATION,
         .near_miss = "P[1-9]\\d?[HS]|PT[1-9]\\d?D|P[1-9]\\d?DT|T[1-9]\\d?H"),
    TEXT("email", SYNTAX_EMAIL, .typical = FIRST_NAME AFTER_FIRST_NAME, .roomy = ROOMY_EMAIL,
         .simple = SIMPLE_EMAIL, .certain = SHORT_NAME DOT_ATOM("") "@" HOST,
         .possible = ANY_EMAIL("", HOST), .near_miss = BROKEN_EMAIL, .longest = 254),
    TEXT("idn-email", SYNTAX_EMAIL,
         .typical = "(" FIRST_NAME "|jos\\u00e9|zo\\u00eb|s\\u00f8ren)" AFTER_FIRST_NAME,
         .roomy = ROOMY_EMAIL, .simple = SIMPLE_EMAIL,
         .certain = SHORT_NAME DOT_ATOM("\\u00e0-\\u00ff") "@" IDN_HOST,
         .possible = ANY_EMAIL(FOREIGN, ANY_IDN_HOST), .near_miss = BROKEN_EMAIL, .longest = 254,
         .is_international = true),
    TEXT("hostname", SYNTAX_HOSTNAME, .typical = TYPICAL_HOST, .roomy = ROOMY_HOST,
         .simple = SIMPLE_HOST, .certain = HOST, .near_miss = BROKEN_HOST, .longest = 253),
    TEXT("idn-hostname", SYNTAX_HOSTNAME, .typical = FOREIGN_HOST, .roomy = ROOMY_HOST,
         .simple = SIMPLE_HOST, .certain = IDN_HOST, .possible = ANY_IDN_HOST,
         .near_miss = BROKEN_HOST, .longest = 253, .is_international = true),
    TEXT("ipv4", SYNTAX_IPV4, .typical = TYPICAL_IPV4, .certain = IPV4,
         .near_miss = "192\\.168\\.[1-9]\\d(\\.(25[6-9]|2[6-9]\\d)|\\.[1-9]\\.[1-9])?"),
    TEXT("ipv6", SYNTAX_IPV6, .typical = TYPICAL_IPV6, .certain = IPV6,
         .near_miss = "2001:db8(::[1-9a-f]{2}::[1-9]|::[1-9a-f]{5}|::[1-9]g|(:[1-9a-f]{3}){5})"),
    TEXT("uri", SYNTAX_URI, .typical = SITE PAGE, .roomy = ROOMY_URI, .simple = SIMPLE_URI,
         .certain = URI("", ""), .near_miss = BROKEN_URI),
    TEXT("url", SYNTAX_URI, .typical = SITE PAGE, .roomy = ROOMY_URI, .simple = SIMPLE_URI,
         .certain = URI("", ""), .near_miss = BROKEN_URI),
    TEXT("uri-reference", SYNTAX_URI_REFERENCE, .typical = "(" SITE ")?" PAGE, .roomy = ROOMY_URI,
         .simple = SIMPLE_URI, .certain = REFERENCE("", ""), .near_miss = BROKEN_REFERENCE),
    TEXT("iri", SYNTAX_URI, .typical = SITE FOREIGN_PAGE, .roomy = ROOMY_URI, .simple = SIMPLE_URI,
         .certain = URI(UCS, PRIVATE), .near_miss = BROKEN_URI, .is_international = true),
    TEXT("iri-reference", SYNTAX_URI_REFERENCE, .typical = "(" SITE ")?" FOREIGN_PAGE,
         .roomy = ROOMY_URI, .simple = SIMPLE_URI, .certain = REFERENCE(UCS, PRIVATE),
         .near_miss = BROKEN_REFERENCE, .is_international = true),
    TEXT("uri-template", SYNTAX_URI_TEMPLATE,
         .typical = SITE FOLDER "\\{(id|name|key)\\}(\\{\\?(page|lang|sort)(,limit)?\\})?",
         .roomy = ROOMY_URI, .simple = SIMPLE_URI, .certain = TEMPLATE,
         .near_miss = SITE FOLDER "\\{[a-z]{2,6}", .is_international = true),
    TEXT("uuid", SYNTAX_UUID, .typical = UUID_START "[0-9a-f]{12}", .certain = UUID,
         .near_miss = UUID_START "[0-9a-f]{11}(|g|[0-9a-f]{2})"),
    TEXT("json-pointer", SYNTAX_POINTER, .typical = TYPICAL_POINTER, .roomy = "(/[a-z]+)*",
         .certain = POINTER, .near_miss = "[a-z]{3,8}/\\d|/[a-z]{3,8}~[2-9]?"),
    TEXT("relative-json-pointer", SYNTAX_RELATIVE_POINTER, .typical = "[0-3]" TYPICAL_POINTER,
         .roomy = "\\d(/[a-z]+)*", .certain = "(0|[1-9]\\d*)(#|" POINTER ")",
         .near_miss = "(|-[1-3]|0[1-3])/[a-z]{3,8}"),
    TEXT("regex", SYNTAX_REGEX, .typical = TYPICAL_REGEX, .roomy = "[a-z]*",
         .certain = SIMPLE_REGEX, .possible = "(?!" BROKEN_REGEX "$).*",
         .near_miss = "[(\\[*+][a-z]{3,8}"),
    TEXT("byte", SYNTAX_BASE64, .typical = "(" B64 "{4}){2,10}" BASE64_END,
         .roomy = "(" B64 "{4})*" BASE64_END, .certain = "(" B64 "{4})*(" B64 "{2}==|" B64 "{3}=)?",
         .near_miss = "(" B64 "{4}){2,4}(" B64 "|" B64 "{2}!=|=" B64 "{3})"),
    WHOLE("int8", 8, true),
    WHOLE("int16", 16, true),
    WHOLE("int32", 32, true),
    WHOLE("int64", 64, true),
    WHOLE("uint8", 8, false),
    WHOLE("uint16", 16, false),
    WHOLE("uint32", 32, false),
    WHOLE("uint64", 64, false),
    {"float", JSON_NUMBER, .bits = 0},
    {"double", JSON_NUMBER, .bits = 0},
};

const schema_format *schema_format_named(const char *name)
{
    for (size_t i = 0; i < sizeof known_formats / sizeof *known_formats; i++)
        if (strcmp(known_formats[i].name, name) == 0)
            return &known_formats[i];
    return NULL;
}

bool format_has_ends(const schema_format *format)
{
    return format && format->bits > 0 && (format->bits < 63 || num_can_be_big());
}

num format_end(arena *a, const schema_format *format, bool is_high)
{
    num size = num_power(a, num_of(2), format->bits - format->is_signed);
    if (is_high)
        return num_sub(a, size, NUM_ONE);
    return format->is_signed ? num_neg(a, size) : NUM_ZERO;
}
