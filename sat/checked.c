/* Hands the core's events to checkers/rup.h. What the theories say is taken as given here. */
#include "checkers/rup.h"
#include "sat/internal.h"
#include "sat/observers.h"

#include <assert.h>

typedef struct {
    rup_checker *rup;
    uint32_t confirmed; /* how much of the trail; all of that is at the root */
} search_checks;

static void confirm_root_literals(search_checks *c, const sat *s)
{
    uint32_t end = s->head.level > 0 ? s->level_starts.items[0] : s->trail.count;
    for (; c->confirmed < end; c->confirmed++)
        assert(rup_implies(c->rup, &s->trail.items[c->confirmed].code, 1) &&
               "a root literal must follow by unit propagation");
}

/* The pop has closed up the trail, on which the scope began at `propagated`. */
static void check_pop(search_checks *c, const sat *s, bool_var first)
{
    if (c->confirmed > s->propagated)
        c->confirmed = s->propagated;
    confirm_root_literals(c, s);
    assert((!s->inconsistent || rup_implies(c->rup, NULL, 0)) &&
           "a conflict at the root must follow by unit propagation");
    rup_forget_variables(c->rup, first);
}

static void check_sat_event(void *self, const sat *s, const sat_event *event)
{
    search_checks *c = self;
    const uint32_t *codes = (const uint32_t *)event->literals;
    switch (event->kind) {
    case SAT_EVENT_GIVEN:
    case SAT_EVENT_LEMMA:
        rup_add(c->rup, codes, event->count, RUP_LASTING);
        break;
    case SAT_EVENT_IMPLIED:
        if (s->head.level == 0)
            rup_add(c->rup, codes, 1, RUP_LASTING);
        break;
    case SAT_EVENT_OBJECTION:
    case SAT_EVENT_REASON:
        rup_add(c->rup, codes, event->count, RUP_PREMISE);
        break;
    case SAT_EVENT_LEARNED:
        confirm_root_literals(c, s);
        assert(rup_implies(c->rup, codes, event->count) &&
               "a learned clause must follow by unit propagation");
        rup_drop_premises(c->rup);
        rup_add(c->rup, codes, event->count, RUP_DELETABLE);
        break;
    case SAT_EVENT_DELETED:
        rup_delete(c->rup, codes, event->count);
        break;
    case SAT_EVENT_REFUTED:
        confirm_root_literals(c, s);
        assert(rup_refutes(c->rup, codes, event->count) && "a core must fail by unit propagation");
        rup_drop_premises(c->rup);
        break;
    case SAT_EVENT_POPPED:
        check_pop(c, s, event->number);
        break;
    default:
        break;
    }
}

void sat_start_checks(sat *s)
{
    pool *p = pool_annex(s->pool);
    search_checks *c = pool_make(p, search_checks);
    c->rup = rup_new(p);
    rup_add(c->rup, &LITERAL_TRUE.code, 1, RUP_LASTING);
    sat_observe(s, check_sat_event, c);
}
