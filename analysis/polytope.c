/* All numbers are machine words. An overflow, like too much work, makes the group not suit, and the
 * caller turns to a solver. The steps also limit the depth of the recursion over terms. */
#include "analysis/polytope.h"

enum {
    STEPS = 1500,   /* terms read, conditions made and values tried; a solver's start costs more */
    MAX_DEPTH = 64, /* of a term */
    MAX_CASES = 32,
};

static void give_up(polytope *p)
{
    p->steps_left = -1;
}

static bool take_step(polytope *p)
{
    p->steps_left -= polytope_suits(p);
    return polytope_suits(p);
}

/* sum + x * y. The extreme words are left to mean open ends, so every result can be negated. */
static int64_t add_times(polytope *p, int64_t sum, int64_t x, int64_t y)
{
    int128 exact = sum + (int128)x * y;
    if (exact > -INT64_MAX && exact < INT64_MAX)
        return (int64_t)exact;
    give_up(p);
    return 0;
}

static int64_t quotient_rounded_down(int64_t x, int64_t positive)
{
    return positive == 1 ? x : x / positive - (x % positive < 0);
}

/* ---- Conditions ---- */

static linear_condition *new_condition(polytope *p, uint32_t count)
{
    size_t size = sizeof(linear_condition) + count * sizeof(int64_t);
    return memset(arena_alloc(p->data, size), 0, size);
}

static void divide_by_common_factor(polytope *p, linear_condition *c, uint32_t count)
{
    int64_t common = 0;
    for (uint32_t i = count; i-- > 0 && common != 1;) {
        int64_t n = c->coefficients[i] < 0 ? -c->coefficients[i] : c->coefficients[i];
        common = n == 1 || common == 0 ? n : num_gcd(p->data, num_of(common), num_of(n)).top;
    }
    if (common == 1)
        return;
    p->is_empty |= c->is_equation && c->constant % common != 0;
    c->constant = -quotient_rounded_down(-c->constant, common);
    for (uint32_t i = 0; i < count; i++)
        c->coefficients[i] /= common;
}

static bool are_parallel(const linear_condition *a, const linear_condition *b, uint32_t count)
{
    while (count > 0 && a->coefficients[count - 1] == b->coefficients[count - 1])
        count--;
    return count == 0 && !a->is_equation && !b->is_equation;
}

/* It has `count` coefficients. An equation goes to the front of its list. */
static void file_condition(polytope *p, linear_condition *c, uint32_t count)
{
    while (count > 0 && c->coefficients[count - 1] == 0)
        count--;
    if (count == 0) {
        p->is_empty |= c->constant > 0 || (c->is_equation && c->constant < 0);
        return;
    }
    divide_by_common_factor(p, c, count);
    linear_condition **place = &p->conditions[count - 1];
    for (; *place && !c->is_equation; place = &(*place)->next) {
        if (are_parallel(*place, c, count)) {
            if (c->constant > (*place)->constant)
                (*place)->constant = c->constant;
            return;
        }
    }
    c->next = *place;
    *place = c;
}

/* ---- Reading a case ---- */

static uint32_t choose_way(polytope *p, uint32_t ways)
{
    if (p->choices_met < p->choice_count)
        return p->choices[p->choices_met++].taken;
    uint64_t cases = ways;
    for (uint32_t i = 0; i < p->choice_count; i++)
        cases *= p->choices[i].ways;
    if (cases > MAX_CASES) {
        give_up(p);
        return 0;
    }
    p->choices[p->choice_count].taken = 0;
    p->choices[p->choice_count].ways = ways;
    p->choices_met = ++p->choice_count;
    return 0;
}

bool polytope_next_case(polytope *p)
{
    for (; p->choice_count > 0; p->choice_count--)
        if (++p->choices[p->choice_count - 1].taken < p->choices[p->choice_count - 1].ways)
            return true;
    return false;
}

static void require(polytope *p, term formula, bool wanted, uint32_t depth);

/* Makes a case of each value of the condition. */
static bool split_on(polytope *p, term condition, uint32_t depth)
{
    bool holds = choose_way(p, 2);
    require(p, condition, holds, depth);
    return holds;
}

static bool is_word(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_NUMBER && num_is_small_int(term_number_value(ts, t));
}

static void add_multiple(polytope *p, linear_condition *c, int64_t factor, term t, uint32_t depth)
{
    const term_store *ts = p->components->terms;
    const term *args = term_args(ts, t);
    term_kind kind = kind_of(ts, t);
    if (!take_step(p) || depth++ == MAX_DEPTH) {
        give_up(p);
    } else if (kind == TERM_VAR) {
        uint32_t i = 0;
        while (p->variables[i] != t)
            i++;
        c->coefficients[i] = add_times(p, c->coefficients[i], factor, 1);
    } else if (is_word(ts, t)) {
        c->constant = add_times(p, c->constant, factor, term_number_value(ts, t).top);
    } else if (kind == TERM_ADD || kind == TERM_TO_REAL) {
        for (uint32_t i = 0; i < term_arity(ts, t); i++)
            add_multiple(p, c, factor, args[i], depth);
    } else if (kind == TERM_MUL && is_word(ts, args[0])) {
        add_multiple(p, c, add_times(p, 0, factor, term_number_value(ts, args[0]).top), args[1],
                     depth);
    } else if (kind == TERM_ITE) {
        add_multiple(p, c, factor, args[split_on(p, args[0], depth) ? 1 : 2], depth);
    } else {
        give_up(p);
    }
}

typedef enum { AT_MOST, BELOW, EQUAL } linear_relation;

static void require_relation(polytope *p, term a, linear_relation relation, term b, uint32_t depth)
{
    linear_condition *c = new_condition(p, p->count);
    c->is_equation = relation == EQUAL;
    c->constant = relation == BELOW;
    add_multiple(p, c, 1, a, depth);
    add_multiple(p, c, -1, b, depth);
    file_condition(p, c, p->count);
}

static void require_truth(polytope *p, term variable, bool wanted)
{
    linear_condition *c = new_condition(p, p->count);
    c->is_equation = true;
    c->constant = -wanted;
    add_multiple(p, c, 1, variable, 0);
    file_condition(p, c, p->count);
}

static void require_equation(polytope *p, const term *sides, bool wanted, uint32_t depth)
{
    if (sort_of(p->components->terms, sides[0]) == SORT_BOOL) {
        require(p, sides[1], split_on(p, sides[0], depth) == wanted, depth);
    } else if (wanted) {
        require_relation(p, sides[0], EQUAL, sides[1], depth);
    } else {
        uint32_t lesser = choose_way(p, 2);
        require_relation(p, sides[lesser], BELOW, sides[1 - lesser], depth);
    }
}

static void require(polytope *p, term formula, bool wanted, uint32_t depth)
{
    const term_store *ts = p->components->terms;
    const term *args = term_args(ts, formula);
    term_kind kind = kind_of(ts, formula);
    if (!take_step(p) || depth++ == MAX_DEPTH) {
        give_up(p);
    } else if (kind == TERM_LE) {
        require_relation(p, args[!wanted], wanted ? AT_MOST : BELOW, args[wanted], depth);
    } else if (kind == TERM_NOT) {
        require(p, args[0], !wanted, depth);
    } else if (kind == (wanted ? TERM_AND : TERM_OR)) {
        for (uint32_t i = 0; i < term_arity(ts, formula); i++)
            require(p, args[i], wanted, depth);
    } else if (kind == TERM_AND || kind == TERM_OR) {
        require(p, args[choose_way(p, term_arity(ts, formula))], wanted, depth);
    } else if (kind == TERM_EQ) {
        require_equation(p, args, wanted, depth);
    } else if (kind == TERM_ITE) {
        require(p, args[split_on(p, args[0], depth) ? 1 : 2], wanted, depth);
    } else if (kind == TERM_VAR) {
        require_truth(p, formula, wanted);
    } else {
        give_up(p);
    }
}

static void confine_truth(polytope *p, uint32_t variable)
{
    for (int64_t sign = -1; sign <= 1; sign += 2) {
        linear_condition *c = new_condition(p, variable + 1);
        c->coefficients[variable] = sign;
        c->constant = sign > 0 ? -1 : 0;
        file_condition(p, c, variable + 1);
    }
}

/* ---- Elimination ---- */

/* Files the combination of the two that lacks their last variable. Unless `other` is an equation,
 * they bound it from opposite sides. */
static void cancel_last(polytope *p, uint32_t last, const linear_condition *c,
                        const linear_condition *other)
{
    int64_t own_factor = other->coefficients[last], other_factor = -c->coefficients[last];
    if (own_factor < 0) {
        own_factor = -own_factor;
        other_factor = -other_factor;
    }
    linear_condition *sum = arena_alloc(p->data, sizeof *sum + last * sizeof(int64_t));
    sum->is_equation = c->is_equation;
    sum->constant =
        add_times(p, add_times(p, 0, own_factor, c->constant), other_factor, other->constant);
    for (uint32_t i = 0; i < last; i++) {
        int64_t own = c->coefficients[i], its = other->coefficients[i];
        sum->coefficients[i] =
            (own | its) == 0 ? 0
                             : add_times(p, add_times(p, 0, own_factor, own), other_factor, its);
    }
    if (take_step(p))
        file_condition(p, sum, last);
}

static void eliminate_variable(polytope *p, uint32_t last)
{
    linear_condition *first = p->conditions[last];
    if (first && first->is_equation) {
        for (const linear_condition *c = first->next; c; c = c->next)
            cancel_last(p, last, c, first);
        first->next = NULL;
        return;
    }
    for (const linear_condition *lower = first; lower && polytope_suits(p); lower = lower->next)
        for (const linear_condition *c = first; c && lower->coefficients[last] < 0; c = c->next)
            if (c->coefficients[last] > 0)
                cancel_last(p, last, lower, c);
}

bool polytope_start(polytope *p, components *st, const group *g, const uint32_t *order)
{
    if (g->member_count == 0 || g->member_count > MAX_POLYTOPE_VARIABLES)
        return false;
    for (uint32_t i = 0; i < g->member_count; i++) {
        p->variables[i] = st->members.items[order[i]].variable;
        sort s = sort_of(st->terms, p->variables[i]);
        if (s != SORT_INT && s != SORT_BOOL)
            return false;
    }
    p->components = st;
    p->group = g;
    p->data = &st->data;
    p->count = g->member_count;
    p->choice_count = 0;
    p->steps_left = STEPS;
    return true;
}

bool polytope_solve_case(polytope *p)
{
    const components *st = p->components;
    int32_t steps = p->steps_left;
    p->is_empty = false;
    p->choices_met = 0;
    memset(p->conditions, 0, p->count * sizeof(linear_condition *));
    for (uint32_t i = 0; i < p->count; i++)
        if (sort_of(st->terms, p->variables[i]) == SORT_BOOL)
            confine_truth(p, i);
    for (uint32_t i = 0; i < p->group->formula_count && polytope_suits(p); i++)
        require(p, st->formulas.items[p->group->formulas[i]], true, 0);
    for (uint32_t i = p->count; i-- > 0 && polytope_suits(p) && !p->is_empty;)
        eliminate_variable(p, i);
    env_charge(st->terms->env, (uint64_t)(steps - p->steps_left));
    return polytope_suits(p);
}

/* ---- Points ---- */

/* By coefficient * x + rest <= 0. */
static void narrow_by(whole_range *r, int64_t coefficient, int64_t rest)
{
    if (coefficient > 0) {
        int64_t high = quotient_rounded_down(-rest, coefficient);
        r->high = high < r->high ? high : r->high;
    } else {
        int64_t low = -quotient_rounded_down(-rest, -coefficient);
        r->low = low > r->low ? low : r->low;
    }
}

whole_range polytope_range(polytope *p, uint32_t variable, const int64_t *point)
{
    whole_range r = {INT64_MIN, INT64_MAX};
    for (const linear_condition *c = p->conditions[variable]; c; c = c->next) {
        int64_t rest = c->constant;
        for (uint32_t i = 0; i < variable; i++)
            if (c->coefficients[i] != 0)
                rest = add_times(p, rest, c->coefficients[i], point[i]);
        narrow_by(&r, c->coefficients[variable], rest);
        if (c->is_equation)
            narrow_by(&r, -c->coefficients[variable], -rest);
    }
    return r;
}

/* It finds both ends of each sum, so that no point of the box can overflow later. */
whole_range polytope_hull(polytope *p, uint32_t variable, const whole_range *box)
{
    whole_range r = {INT64_MIN, INT64_MAX};
    for (const linear_condition *c = p->conditions[variable]; c; c = c->next) {
        int64_t least = c->constant, greatest = c->constant;
        for (uint32_t i = 0; i < variable; i++) {
            int64_t n = c->coefficients[i];
            least = add_times(p, least, n, n > 0 ? box[i].low : box[i].high);
            greatest = add_times(p, greatest, n, n > 0 ? box[i].high : box[i].low);
        }
        narrow_by(&r, c->coefficients[variable], least);
        if (c->is_equation)
            narrow_by(&r, -c->coefficients[variable], -greatest);
    }
    return r;
}

/* Completes the point from a variable on. Only a gap between integers makes it go back. */
static bool descend(polytope *p, uint32_t variable, bool greatest, int64_t *point)
{
    if (variable == p->count)
        return true;
    whole_range r = polytope_range(p, variable, point);
    if (greatest ? r.high == INT64_MAX : r.low == INT64_MIN)
        give_up(p);
    int64_t step = greatest ? -1 : 1;
    for (int64_t n = greatest ? r.high : r.low; r.low <= n && n <= r.high && take_step(p);
         n = add_times(p, n, step, 1)) {
        point[variable] = n;
        if (descend(p, variable + 1, greatest, point))
            return true;
    }
    return false;
}

static bool comes_before(const polytope *p, bool greatest, const int64_t *a, const int64_t *b)
{
    for (uint32_t i = 0; i < p->count; i++)
        if (a[i] != b[i])
            return (a[i] > b[i]) == greatest;
    return false;
}

bool polytope_find_extreme(polytope *p, bool greatest, int64_t *best)
{
    int64_t point[MAX_POLYTOPE_VARIABLES];
    bool has_best = false;
    do {
        if (polytope_solve_case(p) && !p->is_empty && descend(p, 0, greatest, point) &&
            (!has_best || comes_before(p, greatest, point, best))) {
            memcpy(best, point, p->count * sizeof *point);
            has_best = true;
        }
    } while (polytope_suits(p) && polytope_next_case(p));
    return has_best && polytope_suits(p);
}
