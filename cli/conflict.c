#include "cli/conflict.h"

#include "opt/conflict.h"

exit_status report_conflict(session *s, const problem *p)
{
    conflict found = conflict_find(s->pool, p);
    uint32_t count = found.constraints.count;
    if (count == 0) {
        note(s, "no solution exists%s",
             found.answer == ANSWER_UNSAT ? "" : "; the constraints in conflict were not found");
        return STATUS_NO_SOLUTION;
    }
    note(s, "no solution exists: %s%s:",
         count == 1 ? "this constraint cannot hold" : "these constraints cannot hold together",
         found.minimal ? "" : " (a limit ended the search for fewer)");
    vec_each (index, &found.constraints) {
        const constraint *c = &p->constraints.items[*index];
        note_line(s, "  line %u: %s%s%s", c->where.line, c->name ? c->name : "",
                  c->name && c->text ? ": " : "", c->text ? c->text : "");
    }
    return STATUS_NO_SOLUTION;
}

exit_status report_no_row(session *s, const problem *p, answer found, const char *reason)
{
    if (found == ANSWER_UNSAT)
        return report_conflict(s, p);
    note(s, "could not decide whether a solution exists: %s", reason);
    return STATUS_UNDECIDED;
}
