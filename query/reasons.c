#include "query/reasons.h"

#include "base/sort.h"
#include "terms/datatypes.h"
#include "terms/slot_text.h"

/* A reason names so many slots at most, and looks for them in so many subterms. */
enum { MAX_NAMES = 4, MAX_VISITS = 512 };

wording wording_for(pool *p, const problem *pr)
{
    wording w = {.problem = pr, .sum = linear_in(p, pr->terms)};
    for (uint32_t i = 0; i < pr->slots.count; i++)
        map_put(p, &w.slot_of, pr->slots.items[i].variable, i);
    return w;
}

/* The first few slots that a term reads; of a large term, only near its top. */
static void write_slot_names(text *out, const wording *w, term t)
{
    const problem *p = w->problem;
    pool *scratch = pool_new(out->pool);
    map seen = {0};
    term_vec pending = {0};
    index_vec slots = {0};
    vec_push(scratch, &pending, t);
    for (uint32_t i = 0; i < pending.count && i < MAX_VISITS; i++) {
        term next = pending.items[i];
        if (map_get(&seen, next) != MAP_NONE)
            continue;
        map_put(scratch, &seen, next, 0);
        if (map_get(&w->slot_of, next) != MAP_NONE)
            vec_push(scratch, &slots, map_get(&w->slot_of, next));
        if (kind_of(p->terms, next) == TERM_APPLY)
            vec_push(scratch, &pending, term_data(p->terms, next));
        for (uint32_t k = 0; k < term_arity(p->terms, next) && pending.count <= MAX_VISITS; k++)
            vec_push(scratch, &pending, term_arg(p->terms, next, k));
    }
    uint32_t count = sort_unique(slots.items, slots.count);
    for (uint32_t i = 0; i < count && i < MAX_NAMES; i++)
        text_format(out, "%s%s", i ? ", " : "", p->slots.items[slots.items[i]].name);
    if (count > MAX_NAMES || pending.count > MAX_VISITS)
        text_add(out, count > 0 ? ", ..." : "...");
    pool_free(scratch);
}

/* ---- Edges ---- */

static const char *const slot_phrases[] = {
    [EDGE_LEAST] = "at its least",
    [EDGE_GREATEST] = "at its greatest",
    [EDGE_ABOVE_LEAST] = "just above its least",
    [EDGE_BELOW_GREATEST] = "just below its greatest",
    [EDGE_RANGE_LOW] = "very low (it has no least)",
    [EDGE_RANGE_HIGH] = "very high (it has no greatest)",
    [EDGE_BELOW_HOLE] = "just below a hole",
    [EDGE_ABOVE_HOLE] = "just above a hole",
    [EDGE_ZERO] = "at zero",
    [EDGE_BELOW_ZERO] = "just below zero",
    [EDGE_ABOVE_ZERO] = "just above zero",
    [EDGE_VALUE] = "= ",
    [EDGE_OTHER_STRING] = "is none of the strings named",
    [EDGE_FIRST_STRING] = "first in order",
    [EDGE_LAST_STRING] = "last in order",
    [EDGE_MONTH_START] = "at the start of a month",
    [EDGE_MONTH_END] = "at the end of a month",
    [EDGE_FEBRUARY_END] = "at the end of February in a common year",
    [EDGE_LEAP_DAY] = "on a leap day",
    [EDGE_YEAR_START] = "at the start of a year",
    [EDGE_YEAR_END] = "at the end of a year",
};

static void write_slot_edge(text *out, const wording *w, const boundary_goal *e)
{
    const term_store *ts = w->problem->terms;
    const slot *s = &w->problem->slots.items[e->slot];
    bool of_length = e->kind < EDGE_VALUE && sort_of(ts, s->variable) == SORT_STRING;
    text_format(out, of_length ? "length(%s) %s" : "%s %s", s->name, slot_phrases[e->kind]);
    if (e->kind != EDGE_VALUE)
        return;
    if (kind_of_sort(ts, sort_of(ts, s->variable)) == SORT_KIND_DATATYPE) {
        text_add(out, datatype_of(ts, sort_of(ts, s->variable))->constructors[e->ordinal].name);
    } else {
        write_slot_plain(out, w->problem, e->slot, value_of_constant(ts, e->subject));
    }
}

static void write_constraint_edge(text *out, const wording *w, const boundary_goal *e)
{
    const constraint *c = &w->problem->constraints.items[e->constraint];
    if (c->name)
        text_add(out, c->name);
    else
        text_format(out, "line %u", c->where.line);
    phrase words = problem_phrase(w->problem, e->subject);
    if (words.text) {
        bool is_tight = e->kind == EDGE_TIGHT || e->kind == EDGE_TIGHT_BEYOND;
        text_format(out, ": %s is %s%s", words.text, is_tight ? "barely " : "",
                    words.negated ? "false" : "true");
        return;
    }
    const char *part = e->kind == EDGE_DISJUNCT ? "disjunct"
                       : e->kind == EDGE_BRANCH ? "branch"
                                                : "comparison";
    text_format(out, ": %s %u (", part, e->ordinal);
    write_slot_names(out, w, e->subject);
    text_add(out, e->kind == EDGE_TIGHT          ? ") tight"
                  : e->kind == EDGE_TIGHT_BEYOND ? ") tight from the other side"
                                                 : ") taken");
}

void boundary_goal_write(text *out, const wording *w, const boundary_goal *e)
{
    if (e->kind < EDGE_TIGHT)
        write_slot_edge(out, w, e);
    else
        write_constraint_edge(out, w, e);
}

/* ---- Breaches ---- */

/* Names the last declared of the slots that the excess reads directly, and which way it is off. */
static bool write_direction(text *out, wording *w, term excess)
{
    linear_read(&w->sum, excess, NO_TERM);
    const linear_part *last = NULL;
    vec_each (part, &w->sum.parts)
        if (map_get(&w->slot_of, part->leaf) != MAP_NONE)
            last = part;
    if (last)
        text_format(out, "%s too %s",
                    w->problem->slots.items[map_get(&w->slot_of, last->leaf)].name,
                    num_sign(last->coefficient) > 0 ? "high" : "low");
    return last != NULL;
}

void breach_write(text *out, wording *w, const breach *b)
{
    static const char *const phrases[] = {
        [BREACH_WHOLE] = " wrong",
        [BREACH_ATOM] = " wrong",
        [BREACH_AMOUNT] = " just past a limit",
        [BREACH_TOO_SHORT] = " one character short",
        [BREACH_TOO_LONG] = " one character too long",
        [BREACH_MISSPELT] = " with one wrong character",
    };
    if (b->kind == BREACH_AMOUNT && write_direction(out, w, b->excess))
        return;
    phrase words = b->atom ? problem_phrase(w->problem, b->atom) : (phrase){0};
    if (words.text && b->kind <= BREACH_AMOUNT) {
        text_format(out, "%s is %s%s", words.text, b->kind == BREACH_AMOUNT ? "barely " : "",
                    words.negated ? "true" : "false");
        return;
    }
    term subject = b->kind > BREACH_AMOUNT ? b->excess
                   : b->atom               ? b->atom
                                           : w->problem->constraints.items[b->constraint].formula;
    write_slot_names(out, w, subject);
    const term_store *ts = w->problem->terms;
    bool negated = kind_of(ts, subject) == TERM_NOT;
    if (b->kind == BREACH_ATOM &&
        kind_of(ts, negated ? term_arg(ts, subject, 0) : subject) == TERM_VAR)
        text_add(out, negated ? " is true" : " is false");
    else
        text_add(out, phrases[b->kind]);
}
