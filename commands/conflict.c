#include "commands/conflict.h"

#include "query/conflict.h"
#include "terms/walk.h"

static void note_constraint(session *s, const char *lead, const constraint *c)
{
    const char *words = c->text ? c->text : "";
    bool repeats = c->name && strncmp(words, c->name, strlen(c->name)) == 0 &&
                   strncmp(words + strlen(c->name), " in ", strlen(" in ")) == 0;
    const char *name = c->name && !repeats ? c->name : "";
    note_line(s, "  %sline %u: %s%s%s", lead, c->where.line, name, *name && *words ? ": " : "",
              words);
}

/* A list has only as many slots as its declared size allows, so a conflict over its elements may
 * rest on that size without naming it. The size is declared by the first constraint on the length.
 */
static void note_sizes(session *s, const problem *p, const index_vec *named)
{
    walker w = walker_in(s->pool, p->terms);
    vec_each (index, named)
        for (walker_add(&w, p->constraints.items[*index].formula); walker_next(&w);)
            continue;
    term_map unexplained = {0};
    vec_each (length, &p->slots)
        if (length->kind == SLOT_LENGTH && term_map_has(&w.seen, length->variable))
            term_map_set(s->pool, &unexplained, length->variable, 0);

    walker_forget(&w);
    for (uint32_t i = 0, next = 0; i < p->constraints.count; i++) {
        const constraint *c = &p->constraints.items[i];
        bool is_named = next < named->count && named->items[next] == i;
        bool is_size = false;
        next += is_named;
        if (c->structural)
            continue;
        walker_add(&w, c->formula);
        for (term t; (t = walker_next(&w)) != NO_TERM;)
            is_size |= term_map_has(&unexplained, t);
        if (is_size && !is_named)
            note_constraint(s, "given ", c);
    }
}

exit_status report_conflict(session *s, const problem *p)
{
    conflict found = conflict_find(s->pool, p);
    uint32_t count = found.constraints.count;
    if (found.answer == ANSWER_SAT) {
        note(s, "there are solutions, but none within --range and --max-length");
        return STATUS_NO_SOLUTION;
    }
    if (count == 0) {
        note(s, "no solution exists%s",
             found.answer == ANSWER_UNSAT ? "" : "; the constraints in conflict were not found");
        return STATUS_NO_SOLUTION;
    }
    note(s, "no solution exists: %s%s:",
         count == 1 ? "this constraint cannot hold" : "these constraints cannot hold together",
         found.minimal ? "" : " (a limit ended the search for fewer)");
    vec_each (index, &found.constraints)
        note_constraint(s, "", &p->constraints.items[*index]);
    note_sizes(s, p, &found.constraints);
    return STATUS_NO_SOLUTION;
}

exit_status report_no_row(session *s, const problem *p, answer found, const char *reason)
{
    if (found == ANSWER_UNSAT)
        return report_conflict(s, p);
    note(s, "could not decide whether a solution exists: %s", reason);
    return STATUS_UNDECIDED;
}
