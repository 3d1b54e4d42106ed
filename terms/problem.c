/* Adding objectives and phrases to a problem. */
#include "terms/problem.h"

#include "base/files.h"
#include "terms/build.h"
#include "terms/strings.h"

void constraint_write_label(text *out, const constraint *c)
{
    if (c->name) {
        text_add(out, c->name);
        return;
    }
    place_write_line(out, c->where);
    if (c->text)
        text_format(out, ": %s", c->text);
}

void problem_prefer_value(problem *p, term defined, const char *name)
{
    objective has_value = {.kind = OBJECTIVE_PREFERENCES, .name = name, .is_implied = true};
    vec_push(p->pool, &has_value.preferences, (preference){defined, NUM_ONE});
    vec_push(p->pool, &p->objectives, has_value);
}

void problem_add_objective(problem *p, objective added, term defined)
{
    term_store *ts = p->terms;
    vec_reserve(p->pool, &p->objectives, p->objectives.count + 2);
    if (defined != TRUE_TERM) {
        term zero = term_number(ts, sort_of(ts, added.term), NUM_ZERO);
        added.term = term_ite(ts, defined, added.term, zero);
        problem_prefer_value(p, defined, added.name);
    }
    vec_push(p->pool, &p->objectives, added);
}

void problem_add_phrase(problem *p, term formula, phrase words)
{
    if (term_is_constant(p->terms, formula))
        return;
    words.sources |= p->sources;
    if (words.meaning == NO_TERM)
        words.meaning = formula;
    if (kind_of(p->terms, formula) == TERM_NOT) {
        formula = term_arg(p->terms, formula, 0);
        words.negated = !words.negated;
    }
    uint32_t known = map_get(&p->phrase_of, formula);
    if (known != MAP_NONE && p->phrases.items[known].words.text) {
        p->phrases.items[known].words.sources |= words.sources;
        return;
    }
    vec_reserve(p->pool, &p->phrases, p->phrases.count + 1);
    map_add(p->pool, &p->phrase_of, formula, p->phrases.count);
    vec_push(p->pool, &p->phrases, (phrased_formula){formula, words});
}

void problem_keep_phrases(problem *p, uint32_t count)
{
    while (p->phrases.count > count) {
        term formula = vec_pop(&p->phrases).formula;
        map_remove(&p->phrase_of, formula, p->phrases.count);
    }
}

bool constraint_is_rule(const term_store *ts, const constraint *c)
{
    term t = c->formula;
    if (kind_of(ts, t) != TERM_STRING_OP || term_data(ts, t) != STRING_SAME_REGEX)
        return !c->structural;
    return kind_of(ts, term_arg(ts, t, 0)) != TERM_VAR &&
           kind_of(ts, term_arg(ts, t, 1)) != TERM_VAR;
}

term problem_row_formula(const problem *p, const value *row)
{
    term_store *ts = p->terms;
    term_vec equations = {0};
    for (uint32_t i = 0; i < p->slots.count; i++) {
        term variable = p->slots.items[i].variable;
        sort s = sort_of(ts, variable);
        if (kind_of_sort(ts, s) != SORT_KIND_FUNCTION)
            vec_push(p->pool, &equations, term_eq(ts, variable, value_to_term(ts, s, row[i])));
    }
    term formula = term_all(ts, equations.items, equations.count);
    vec_free(p->pool, &equations);
    return formula;
}
