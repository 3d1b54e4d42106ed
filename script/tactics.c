/* The tactic of `check-sat-using`. sonde has one way to search, so only the limits count.
 *
 * A tactic that searches may do so without limit, and one that only rewrites needs no time. A
 * combination may take as long as its parts together, so `(or-else (try-for smt 100) smt)` has no
 * limit, and `(then simplify (try-for smt 100))` has that of its second part.
 */
#include "formats/text/common.h"
#include "script/interpreter.h"

typedef struct {
    bool is_try_for;
    bool searches;      /* some part so far does */
    check_limits parts; /* the sum over those that do */
    check_limits own;
} tactic_frame;

static bool names_a_search(const smtlib_lexer *l)
{
    static const char *const names[] = {"default", "psat", "psmt", "nlsat", "nlqsat", "qsat", "lia",
                                        "lra",     "lira", "nra",  "bv",    "sat",    "smt"};
    static const char *const prefixes[] = {"qf", "uf", "auf", "pqf", "sls-"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        found |= lex_is(l, names[i]);
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        found |= lex_starts_with(l, prefixes[i]);
    return found;
}

static uint64_t limit_sum(uint64_t a, uint64_t b)
{
    return a == 0 || b == 0 ? 0 : a + b;
}

static void add_search(tactic_frame *f, check_limits part)
{
    if (f->searches)
        part = (check_limits){limit_sum(f->parts.milliseconds, part.milliseconds),
                              limit_sum(f->parts.ticks, part.ticks),
                              limit_sum(f->parts.conflicts, part.conflicts)};
    f->searches = true;
    f->parts = part;
}

/* As in `(using-params smt :max_conflicts 100)`. The value of another parameter is passed over. */
static void read_parameter(smtlib_lexer *l, check_limits *own)
{
    bool is_time = lex_is(l, ":timeout");
    bool is_work = lex_is(l, ":rlimit");
    bool is_conflicts = lex_is(l, ":max_conflicts") || lex_is(l, ":max-conflicts");
    if (lex_next(l) == LEX_OPEN || l->token.kind == LEX_CLOSE)
        lex_unexpected(l, "the value of the parameter");
    if (is_time)
        own->milliseconds = lex_numeral(l, Z3_NO_LIMIT);
    else if (is_work)
        own->ticks = lex_numeral(l, Z3_NO_LIMIT);
    else if (is_conflicts)
        own->conflicts = conflict_limit_allowing(lex_numeral(l, Z3_NO_LIMIT));
}

check_limits read_tactic(script *s)
{
    enum { MAX_TACTIC_DEPTH = 100 };
    smtlib_lexer *l = &s->reader->lexer;
    tactic_frame *outermost = arena_array(&s->reader->temporary, tactic_frame, MAX_TACTIC_DEPTH);
    tactic_frame *f = outermost;
    *f = (tactic_frame){0};
    while (lex_next(l) != LEX_CLOSE || f != outermost) {
        reader_refuse_assertion(s->reader);
        if (l->token.kind == LEX_OPEN) {
            if (++f == outermost + MAX_TACTIC_DEPTH)
                env_fail_at(s->env, FAILURE_LIMIT, l->token.where, "tactics nest too deeply");
            *f = (tactic_frame){0};
        } else if (l->token.kind == LEX_CLOSE) {
            const tactic_frame *part = f--;
            if (part->searches)
                add_search(f, tighter_limits(part->parts, part->own));
        } else if (l->token.kind == LEX_KEYWORD) {
            read_parameter(l, &f->own);
        } else if (l->token.kind == LEX_NUMBER) {
            if (f->is_try_for)
                f->own.milliseconds = lex_numeral(l, Z3_NO_LIMIT);
        } else if (l->token.kind != LEX_STRING) {
            lex_require(l, LEX_SYMBOL, "a tactic");
            f->is_try_for |= lex_is(l, "try-for");
            if (names_a_search(l))
                add_search(f, (check_limits){0});
        }
    }
    return tighter_limits(f->parts, f->own);
}
