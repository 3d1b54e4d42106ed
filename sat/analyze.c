/* Learning from conflicts: the first unique implication point (Zhang and others, 2001), with
 * recursive minimisation (Sörensson and Biere, 2009). Also the core of a failed assumption.
 */
#include "sat/internal.h"

#include <assert.h>

static literal true_literal_of(const sat *s, bool_var v)
{
    return negate_if(literal_of(v), sat_truth(s, literal_of(v)) == TRUTH_FALSE);
}

/* Not inlined, so that `antecedents` saves no registers for the reasons that are clauses. */
__attribute__((noinline)) static literal_span ask_for_reason(sat *s, bool_var v)
{
    const sat_variable *info = &s->variables.items[v];
    assert(info->cause >= BY_THEORY);
    const theory *t = &s->theories[info->cause - BY_THEORY];
    literal implied = true_literal_of(s, v);
    s->explanation.count = 0;
    t->methods->explain(t->self, implied, info->reason, &s->explanation);
    vec_each (l, &s->explanation) {
        assert(sat_truth(s, *l) == TRUTH_TRUE && var_of(*l) != v);
        *l = negate(*l);
    }
    if (is_observed(s))
        tell_reason(s, info->cause - BY_THEORY, implied);
    return (literal_span){s->explanation.items, s->explanation.count};
}

/* The false literals that made a variable take its value. Valid until the next call. */
literal_span antecedents(sat *s, bool_var v)
{
    const sat_variable *info = &s->variables.items[v];
    if (info->cause == BY_BINARY)
        return (literal_span){&info->partner, 1};
    if (info->cause == BY_CLAUSE) {
        const clause *c = clause_at(s, info->reason);
        return (literal_span){c->literals + 1, c->size - 1};
    }
    return ask_for_reason(s, v);
}

static void set_mark(sat *s, bool_var v, analysis_mark mark)
{
    s->variables.items[v].mark = (uint8_t)mark;
    vec_push(s->pool, &s->marked, v);
}

static void clear_marks(sat *s)
{
    vec_each (v, &s->marked)
        s->variables.items[*v].mark = UNMARKED;
    s->marked.count = 0;
}

/* Stamps the levels of the literals, and returns how many there are: their glue (Audemard and
 * Simon, 2009). */
static uint32_t stamp_levels(sat *s, const literal *literals, uint32_t count)
{
    if (++s->stamp == 0) {
        s->level_stamps.count = 0;
        s->stamp = 1;
    }
    vec_extend(s->pool, &s->level_stamps, (size_t)s->head.level + 1);
    uint32_t glue = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *stamp = &s->level_stamps.items[sat_variable_of(s, literals[i])->level];
        glue += *stamp != s->stamp;
        *stamp = s->stamp;
    }
    return glue;
}

static void note_use(sat *s, clause *c)
{
    const options *o = &s->env->options;
    if (c->glue <= o->sat_keep_glue)
        return;
    uint32_t glue = stamp_levels(s, c->literals, c->size);
    c->glue = (uint16_t)(glue < c->glue ? glue : c->glue);
    c->credit = c->glue <= o->sat_tier_glue ? 2 : 0;
    c->last_used = (uint32_t)s->conflicts;
}

/* ---- The first unique implication point ---- */

/* Returns how many of the newly marked literals are of the current level. */
static uint32_t resolve_with(sat *s, literal_span reason)
{
    uint32_t current = 0;
    for (uint32_t i = 0; i < reason.count; i++) {
        literal l = reason.items[i];
        const sat_variable *v = sat_variable_of(s, l);
        if (v->mark || v->level == 0)
            continue;
        set_mark(s, var_of(l), IN_CLAUSE);
        bump_variable(s, var_of(l));
        if (v->level == s->head.level)
            current++;
        else
            vec_push(s->pool, &s->learned, l);
    }
    s->env->budget.work += 4 * (uint64_t)reason.count;
    return current;
}

static void derive_asserting_clause(sat *s)
{
    s->learned.count = 0;
    vec_push(s->pool, &s->learned, NO_LITERAL);
    uint32_t open = resolve_with(s, (literal_span){s->conflict.items, s->conflict.count});
    for (uint32_t at = s->trail.count;;) {
        literal l = s->trail.items[--at];
        const sat_variable *v = sat_variable_of(s, l);
        if (!v->mark)
            continue;
        if (--open == 0) {
            s->learned.items[0] = negate(l);
            return;
        }
        if (v->cause == BY_CLAUSE)
            note_use(s, clause_at(s, v->reason));
        open += resolve_with(s, antecedents(s, var_of(l)));
    }
}

/* ---- Minimisation ---- */

static bool may_be_removable(const sat *s, const sat_variable *v)
{
    return v->mark != NEEDED && v->cause != BY_DECISION &&
           s->level_stamps.items[v->level] == s->stamp &&
           (v->cause < BY_THEORY || s->env->options.sat_minimize > 1);
}

static bool push_antecedents(sat *s, bool_var v)
{
    literal_span reason = antecedents(s, v);
    s->env->budget.work += reason.count;
    for (uint32_t i = 0; i < reason.count; i++) {
        const sat_variable *info = sat_variable_of(s, reason.items[i]);
        if (info->level == 0 || info->mark == IN_CLAUSE || info->mark == REMOVABLE)
            continue;
        if (!may_be_removable(s, info))
            return false;
        vec_push(s->pool, &s->pending, literal_of(var_of(reason.items[i])));
    }
    return true;
}

/* Whether the other literals of the learned clause imply this one. On the stack `pending`, a
 * negated literal stands for a variable whose antecedents are above it. */
static bool is_removable(sat *s, literal l)
{
    if (!may_be_removable(s, sat_variable_of(s, l)))
        return false;
    s->pending.count = 0;
    bool removable = push_antecedents(s, var_of(l));
    while (removable && s->pending.count > 0) {
        literal top = vec_pop(&s->pending);
        if (is_negated(top)) {
            set_mark(s, var_of(top), REMOVABLE);
        } else if (!sat_variable_of(s, top)->mark) {
            vec_push(s->pool, &s->pending, negate(top));
            removable = push_antecedents(s, var_of(top));
        }
    }
    vec_each (entry, &s->pending)
        if (is_negated(*entry))
            set_mark(s, var_of(*entry), NEEDED);
    return removable;
}

static void minimize_learned(sat *s)
{
    literal *literals = s->learned.items;
    stamp_levels(s, literals + 1, s->learned.count - 1);
    uint32_t size = 1;
    for (uint32_t i = 1; i < s->learned.count; i++)
        if (!is_removable(s, literals[i]))
            literals[size++] = literals[i];
    s->learned.count = size;
}

/* The variables just behind the learned clause are likely to be in the next conflicts, as in the
 * reason-side bumping of MapleSAT and CaDiCaL. A theory is not asked for reasons only for this. */
static void bump_reasons(sat *s)
{
    vec_each (l, &s->learned) {
        uint8_t why = sat_variable_of(s, *l)->cause;
        if (why != BY_BINARY && why != BY_CLAUSE)
            continue;
        literal_span reason = antecedents(s, var_of(*l));
        s->env->budget.work += reason.count;
        for (uint32_t i = 0; i < reason.count; i++) {
            const sat_variable *v = sat_variable_of(s, reason.items[i]);
            if (v->mark == IN_CLAUSE || v->level == 0)
                continue;
            set_mark(s, var_of(reason.items[i]), IN_CLAUSE);
            bump_variable(s, var_of(reason.items[i]));
        }
    }
}

/* ---- Backjumping ---- */

/* Moves a literal of the highest level first, and returns that level. */
static uint32_t highest_first(const sat *s, literal *literals, uint32_t count)
{
    uint32_t highest = 0;
    for (uint32_t i = 0; i < count; i++) {
        literal l = literals[i];
        if (sat_variable_of(s, l)->level > highest) {
            highest = sat_variable_of(s, l)->level;
            literals[i] = literals[0];
            literals[0] = l;
        }
    }
    return highest;
}

void learn_from_conflict(sat *s)
{
    s->conflicts++;
    s->env->counters.conflicts++;
    budget_count_conflict(&s->env->budget);
    report_event(s, SAT_EVENT_CONFLICT, s->conflict.items, s->conflict.count, 0);
    /* A theory may report a conflict later than it arose. */
    backtrack(s, highest_first(s, s->conflict.items, s->conflict.count));
    if (s->head.level == 0) {
        s->inconsistent = true;
        return;
    }

    derive_asserting_clause(s);
    if (s->env->options.sat_minimize)
        minimize_learned(s);
    if (may_roam(s))
        bump_reasons(s);
    clear_marks(s);
    decay_activities(s);

    literal *literals = s->learned.items;
    uint32_t size = s->learned.count;
    uint32_t glue = stamp_levels(s, literals, size);
    note_glue(s, glue);
    s->env->counters.learned_literals += size;
    report_event(s, SAT_EVENT_LEARNED, literals, size, glue);
    backtrack(s, highest_first(s, literals + 1, size - 1));
    if (size == 1)
        assign(s, literals[0], BY_DECISION, 0);
    else
        imply_by_clause(s, literals, store_clause(s, literals, size, glue));
}

/* Every decision so far is an assumption, so those behind the failed one's value are the core. */
void explain_failed_assumption(sat *s, literal assumption)
{
    vec_push(s->pool, &s->core, assumption);
    if (sat_variable_of(s, assumption)->level > 0)
        set_mark(s, var_of(assumption), IN_CLAUSE);
    for (uint32_t next = 0; next < s->marked.count; next++) {
        bool_var v = s->marked.items[next];
        if (s->variables.items[v].cause == BY_DECISION) {
            vec_push(s->pool, &s->core, true_literal_of(s, v));
            continue;
        }
        literal_span reason = antecedents(s, v);
        for (uint32_t i = 0; i < reason.count; i++) {
            const sat_variable *info = sat_variable_of(s, reason.items[i]);
            if (!info->mark && info->level > 0)
                set_mark(s, var_of(reason.items[i]), IN_CLAUSE);
        }
        s->env->budget.work += reason.count;
    }
    clear_marks(s);
}
