#include "formats/language.h"

#include "formats/dimacs/dimacs.h"
#include "formats/smtlib/problem.h"
#include "formats/sonde/read.h"

#include <strings.h>

/* With the bytes of a byte-order mark and of a no-break space. */
#define BLANKS " \t\r\n\f\xef\xbb\xbf\xc2\xa0"

size_t leading_blanks(const char *bytes, size_t length)
{
    size_t count = 0;
    while (count < length && memchr(BLANKS, bytes[count], sizeof BLANKS - 1))
        count++;
    return count;
}

static bool has_ending(const char *name, size_t length, const char *ending)
{
    return length >= strlen(ending) &&
           strncasecmp(name + length - strlen(ending), ending, strlen(ending)) == 0;
}

static bool starts_with_word(const char *line, const char *word)
{
    return strncmp(line, word, strlen(word)) == 0 && strspn(line + strlen(word), BLANKS) > 0;
}

/* `node [imported] NAME (INPUTS) returns`. A variable of a rule may be called `node` too. */
static bool starts_lustre_node(const char *line)
{
    if (!starts_with_word(line, "node"))
        return false;
    const char *at = line + strlen("node");
    at += strspn(at, BLANKS);
    if (starts_with_word(at, "imported"))
        at += strlen("imported") + strspn(at + strlen("imported"), BLANKS);
    at += strcspn(at, BLANKS "(");
    at += strspn(at, BLANKS);
    const char *results = *at == '(' ? strstr(at, "returns") : NULL;
    return results &&
           results[strlen("returns") + strspn(results + strlen("returns"), BLANKS)] == '(';
}

/* Lustre has neither machines nor comments that start with `#`. */
static bool has_lustre_node(const char *bytes)
{
    for (const char *line = bytes; *line; line += strcspn(line, "\r\n")) {
        line += strspn(line, BLANKS);
        if (*line == '#' || starts_with_word(line, "machine"))
            return false;
        if (starts_lustre_node(line))
            return true;
    }
    return false;
}

static bool language_by_ending(const char *name, size_t length, language *found)
{
    static const struct {
        const char *ending;
        language language;
    } endings[] = {{".sonde", LANGUAGE_SONDE},   {".cnf", LANGUAGE_DIMACS},
                   {".dimacs", LANGUAGE_DIMACS}, {".smt2", LANGUAGE_SMTLIB},
                   {".lus", LANGUAGE_LUSTRE},    {".json", LANGUAGE_SCHEMA},
                   {".yaml", LANGUAGE_SCHEMA},   {".yml", LANGUAGE_SCHEMA}};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        if (has_ending(name, length, endings[i].ending)) {
            *found = endings[i].language;
            return true;
        }
    }
    return false;
}

bool language_of_name(const char *file_name, language *found)
{
    return file_name && language_by_ending(file_name, strlen(file_name), found);
}

size_t length_before_fragment(const char *name)
{
    language of;
    for (const char *mark = name; (mark = strchr(mark, '#')); mark++)
        if (language_by_ending(name, (size_t)(mark - name), &of) && of == LANGUAGE_SCHEMA)
            return (size_t)(mark - name);
    return strlen(name);
}

language language_of(const char *file_name, const char *bytes, size_t length)
{
    language named;
    if (language_of_name(file_name, &named))
        return named;
    const char *first = bytes + leading_blanks(bytes, length);
    if (*first == '{')
        return LANGUAGE_SCHEMA;
    if (strncmp(first, "(*", 2) == 0 || strncmp(first, "--", 2) == 0)
        return LANGUAGE_LUSTRE;
    if (first == bytes + length || *first == '(' || *first == ';')
        return LANGUAGE_SMTLIB;
    if (dimacs_has_header(bytes, length))
        return LANGUAGE_DIMACS;
    return has_lustre_node(first) ? LANGUAGE_LUSTRE : LANGUAGE_SONDE;
}

void read_problem(problem *into, language of, const char *bytes, size_t length,
                  uint32_t spare_elements)
{
    if (of == LANGUAGE_SMTLIB)
        smtlib_read_problem(into, bytes, length);
    else if (of == LANGUAGE_DIMACS)
        dimacs_read_problem(into, bytes, length);
    else
        spec_read_problem(into, bytes, length, spare_elements);
}
