#include "formats/dimacs/dimacs.h"

#include "formats/text/scanner.h"
#include "terms/build.h"

#include <stdlib.h>

/* Each variable costs memory and is printed, though the file may never mention it. */
enum { MAX_DIMACS_VARIABLES = 1 << 26, MAX_UNUSED_VARIABLES = 1 << 20 };

static place here(const dimacs_reader *r)
{
    return (place){.line = r->line, .column = (uint32_t)(r->at - r->line_start) + 1};
}

static bool looking_at(const dimacs_reader *r, const char *word)
{
    return (size_t)(r->end - r->at) >= strlen(word) && memcmp(r->at, word, strlen(word)) == 0;
}

static bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* And comments. SATLIB's files end at a percent sign. */
static void skip_blanks(dimacs_reader *r)
{
    for (bool in_comment = false; r->at < r->end; r->at++) {
        char c = *r->at;
        if (c == '\n' || (c == '\r' && !looking_at(r, "\r\n"))) {
            r->line++;
            r->line_start = r->at + 1;
        }
        in_comment = c != '\n' && c != '\r' && (in_comment || c == 'c');
        if (in_comment || is_blank(c))
            continue;
        if (c == '%')
            r->end = r->at;
        return;
    }
}

static _Noreturn void fail_expecting(const dimacs_reader *r, const char *what)
{
    int length = 0;
    while (r->at + length < r->end && length < 20 && !is_blank(r->at[length]))
        length++;
    if (r->at == r->end)
        env_fail_at(r->env, FAILURE_INPUT, here(r), "expected %s, found the end of the input",
                    what);
    env_fail_at(r->env, FAILURE_INPUT, here(r), "expected %s, found '%.*s'", what, length, r->at);
}

/* Stays at the number if it fails. */
static uint32_t read_magnitude(dimacs_reader *r, bool is_signed, uint32_t greatest,
                               const char *what)
{
    const char *first = r->at + is_signed;
    const char *at = first;
    uint64_t n = 0;
    for (; at < r->end && is_ascii_digit(*at) && n <= greatest; at++)
        n = 10 * n + (uint64_t)(*at - '0');
    if (at == first || n > greatest || (at < r->end && !is_blank(*at)))
        fail_expecting(r, what);
    r->at = at;
    return (uint32_t)n;
}

static dimacs_reader open_reader(env *e, const char *bytes, size_t length)
{
    dimacs_reader r = {
        .env = e, .at = bytes, .end = bytes + length, .line_start = bytes, .line = 1};
    if (looking_at(&r, "\xef\xbb\xbf"))
        r.line_start = r.at += 3;
    return r;
}

static bool skip_header_words(dimacs_reader *r)
{
    skip_blanks(r);
    if (!looking_at(r, "p"))
        return false;
    for (r->at++; looking_at(r, " ") || looking_at(r, "\t");)
        r->at++;
    if (!looking_at(r, "cnf"))
        return false;
    r->at += 3;
    return true;
}

bool dimacs_has_header(const char *bytes, size_t length)
{
    dimacs_reader r = open_reader(NULL, bytes, length);
    return skip_header_words(&r);
}

dimacs_reader dimacs_open(env *e, const char *bytes, size_t length)
{
    dimacs_reader r = open_reader(e, bytes, length);
    if (!skip_header_words(&r))
        fail_expecting(&r, "the header 'p cnf VARIABLES CLAUSES'");
    skip_blanks(&r);
    place where = here(&r);
    r.variable_count =
        read_magnitude(&r, false, MAX_DIMACS_VARIABLES, "a number of variables up to 2^26");
    if (r.variable_count > MAX_UNUSED_VARIABLES + length)
        env_fail_at(e, FAILURE_LIMIT, where,
                    "a file may declare 2^20 variables, and one more for each of its bytes");
    skip_blanks(&r);
    r.clause_count = read_magnitude(&r, false, UINT32_MAX, "the number of clauses");
    return r;
}

bool dimacs_next_clause(pool *p, dimacs_reader *r)
{
    r->clause.count = 0;
    skip_blanks(r);
    r->clause_place = here(r);
    if (r->at == r->end) {
        if (r->clauses_read < r->clause_count)
            fail_expecting(r, "as many clauses as the header announces");
        return false;
    }
    /* The last clause may lack its zero. */
    for (; r->at < r->end; skip_blanks(r)) {
        bool negative = *r->at == '-';
        uint32_t v = read_magnitude(r, negative, r->variable_count,
                                    "a literal within the header's variables");
        if (v == 0)
            break;
        vec_push(p, &r->clause, negative ? -(int32_t)v : (int32_t)v);
    }
    env_charge(r->env, 4 * (uint64_t)r->clause.count + 1);
    r->clauses_read++;
    return true;
}

/* ---- Sampling sets ---- */

static bool at_line_end(const dimacs_reader *r)
{
    return r->at == r->end || *r->at == '\n' || *r->at == '\r';
}

static void skip_within_line(dimacs_reader *r)
{
    while (!at_line_end(r) && is_blank(*r->at))
        r->at++;
}

static bool skip_word(dimacs_reader *r, const char *word)
{
    size_t length = strlen(word);
    if (!looking_at(r, word) || (r->at + length < r->end && !is_blank(r->at[length])))
        return false;
    r->at += length;
    skip_within_line(r);
    return true;
}

/* `c ind` and `c p show`, before a number: other comments may start with the same words. */
static bool skip_sampling_words(dimacs_reader *r)
{
    skip_within_line(r);
    if (!skip_word(r, "c") || !(skip_word(r, "ind") || (skip_word(r, "p") && skip_word(r, "show"))))
        return false;
    return !at_line_end(r) && (is_ascii_digit(*r->at) || *r->at == '-');
}

static void skip_line(dimacs_reader *r)
{
    while (!at_line_end(r))
        r->at++;
    r->at += looking_at(r, "\r\n");
    r->at += r->at < r->end;
    r->line++;
    r->line_start = r->at;
}

/* Its lines may stand anywhere, also before the header, and add up. */
static void read_sampling_set(dimacs_reader r, field *variables)
{
    bool has_set = false;
    for (; r.at < r.end; skip_line(&r)) {
        if (!skip_sampling_words(&r))
            continue;
        for (uint32_t i = 0; !has_set && i < r.variable_count; i++)
            variables[i].is_auxiliary = true;
        has_set = true;
        for (; !at_line_end(&r); skip_within_line(&r)) {
            uint32_t v = read_magnitude(&r, false, r.variable_count,
                                        "one of the header's variables in the sampling set");
            if (v == 0)
                break;
            variables[v - 1].is_auxiliary = false;
        }
    }
}

/* ---- As a problem ---- */

void dimacs_read_problem(problem *into, const char *bytes, size_t length)
{
    term_store *ts = into->terms;
    dimacs_reader r = dimacs_open(ts->env, bytes, length);
    uint32_t first_slot = into->slots.count;
    text name = text_in(into->pool);
    for (uint32_t i = 1; i <= r.variable_count; i++) {
        env_charge(ts->env, 32);
        name.length = 0;
        text_format(&name, "x%u", i);
        problem_add_variable(into, term_var(ts, SORT_BOOL, text_string(&name)));
    }
    if (r.variable_count > 0) {
        dimacs_reader from_start = open_reader(ts->env, bytes, length);
        from_start.variable_count = r.variable_count;
        read_sampling_set(from_start, into->fields.items + into->fields.count - r.variable_count);
    }
    term_vec disjuncts = {0};
    while (dimacs_next_clause(into->pool, &r)) {
        disjuncts.count = 0;
        vec_each (l, &r.clause) {
            term variable = into->slots.items[first_slot + (uint32_t)abs(*l) - 1].variable;
            vec_push(into->pool, &disjuncts, *l < 0 ? term_not(ts, variable) : variable);
        }
        constraint c = {.formula = term_any(ts, disjuncts.items, disjuncts.count),
                        .where = r.clause_place};
        vec_push(into->pool, &into->constraints, c);
    }
}
