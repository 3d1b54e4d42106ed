/* Lists the goals of the operators within an atom: roundings, and those on bit-vectors. */
#include "query/boundary/scan.h"

#include "query/bit_edges.h"
#include "terms/build.h"

/* So many operators on bit-vectors have goals: the outer ones of an atom, and the first of all. */
enum { OPERATIONS_PER_ATOM = 8, MAX_OPERATIONS = 64 };

/* ---- Roundings ---- */

static void add_rounding(constraint_scan *sc, const inner_term *floor, boundary_goal_kind kind,
                         term formula, term slack)
{
    term in_use = term_and(sc->terms, sc->parts.at.premise, floor->path);
    boundary_goal e = {kind, term_and(sc->terms, in_use, formula), .subject = floor->term,
                       .optional = true};
    goal_candidate s = deciding_goal(e, &sc->parts.at);
    s.telling = sc->parts.tells_divisors;
    s.slack = slack;
    s.side = formula;
    s.family = floor->is_else; /* `round` has a floor for each sign */
    s.in_use = in_use;
    s.enough = 1;
    scan_add_candidate(sc, s, floor->term);
}

/* A floor drops `rest` out of a `whole`. `round` has added a half before, so a tie leaves none. */
static void scan_rounding(constraint_scan *sc, const inner_term *floor)
{
    term_store *ts = sc->terms;
    term exact = term_arg(ts, floor->term, 0);
    bool is_real = kind_of(ts, floor->term) == TERM_TO_INT;
    term whole = is_real ? term_int(ts, 1) : term_arg(ts, floor->term, 1);
    if (num_sign(term_number_value(ts, whole)) <= 0)
        return;
    term rest = term_sub(ts, exact, term_mul(ts, whole, floor->term));
    term zero = term_int(ts, 0);
    term none = term_eq(ts, rest, zero), some = term_lt(ts, zero, rest);
    if (problem_phrase(sc->planner->parts.problem, floor->term).kind == PHRASE_FLOOR) {
        add_rounding(sc, floor, EDGE_NOT_ROUNDED, none, NO_TERM);
        add_rounding(sc, floor, EDGE_BARELY_ROUNDED, some, rest);
        add_rounding(sc, floor, EDGE_ROUNDED_MOST, term_lt(ts, rest, whole),
                     term_sub(ts, whole, rest));
        return;
    }
    term is_even = term_eq(ts, term_divide(ts, TERM_MOD, floor->term, term_int(ts, 2)), zero);
    term doubled = term_scale(ts, num_of(2), rest);
    add_rounding(sc, floor, EDGE_ODD_TIE, term_and(ts, none, term_not(ts, is_even)), NO_TERM);
    add_rounding(sc, floor, EDGE_EVEN_TIE, term_and(ts, none, is_even), NO_TERM);
    add_rounding(sc, floor, EDGE_ROUNDED_OUTWARDS, term_and(ts, some, term_lt(ts, doubled, whole)),
                 NO_TERM);
    add_rounding(sc, floor, EDGE_ROUNDED_INWARDS, term_lt(ts, whole, doubled), NO_TERM);
}

/* ---- Operators on bit-vectors ---- */

/* Returns whether it has any edges. */
static bool scan_operation(constraint_scan *sc, const inner_term *operation)
{
    term_store *ts = sc->terms;
    operation_edge edges[MAX_OPERATION_EDGES];
    uint32_t count = operation_edges(ts, operation->term, edges);
    term is_reached = term_and(ts, sc->parts.at.premise, operation->path);
    for (uint32_t i = 0; i < count; i++) {
        boundary_goal e = {EDGE_OF_OPERATION, term_and(ts, is_reached, edges[i].formula),
                           .subject = operation->term, .optional = true, .words = edges[i].words};
        goal_candidate s = deciding_goal(e, &sc->parts.at);
        s.slack = edges[i].slack;
        s.side = TRUE_TERM;
        s.in_use = e.formula;
        s.family = i;
        scan_add_candidate(sc, s, operation->term);
    }
    return count > 0;
}

static void scan_operations(constraint_scan *sc)
{
    uint32_t before = sc->operation_count;
    vec_each (operation, &sc->parts.operations) {
        if (sc->operation_count == MAX_OPERATIONS ||
            sc->operation_count == before + OPERATIONS_PER_ATOM)
            return;
        if (map_get(&sc->operations, operation->term) != MAP_NONE)
            continue;
        map_put(sc->pool, &sc->operations, operation->term, 0);
        sc->operation_count += scan_operation(sc, operation);
    }
}

void scan_operators(constraint_scan *sc)
{
    vec_each (floor, &sc->parts.roundings)
        scan_rounding(sc, floor);
    scan_operations(sc);
}
