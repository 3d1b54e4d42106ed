/* What the declarations say of each slot, and what the watched rows have in it. */
#include "query/watch/review.h"

#include "terms/bitvectors.h"
#include "terms/strings.h"

enum {
    MOST_CASES = 64,    /* of labels, lengths, listed values and branches */
    MOST_INTEGERS = 16, /* a range with no more values is a choice too */
    MOST_BRANCHES = 48, /* in a pattern, at any depth */
};

/* What the conjuncts allow of one slot. */
typedef struct {
    term low, high; /* constants, or NO_TERM */
    term set;       /* a disjunction of equations with constants, or NO_TERM */
} declared_values;

typedef struct {
    review *review;
    declared_values *declared; /* by slot */
    term_map slot_of;
    walker walk;
} column_reader;

/* ---- Branches of patterns ---- */

static bool is_regex_op(const term_store *ts, term t, regex_op op)
{
    return kind_of(ts, t) == TERM_REGEX_OP && term_data(ts, t) == op;
}

/* A class of characters is a union too, but no choice. */
static bool is_alternation(const term_store *ts, term t)
{
    for (uint32_t i = 0; is_regex_op(ts, t, REGEX_UNION) && i < term_arity(ts, t); i++) {
        term branch = term_arg(ts, t, i);
        if (!is_regex_op(ts, branch, REGEX_RANGE) && !term_is_negated_class(ts, branch))
            return true;
    }
    return false;
}

static term empty_word(term_store *ts)
{
    term empty = term_string(ts, &(uint32_t){0}, 0);
    return term_regex_op(ts, REGEX_OF_STRING, &empty, 1);
}

/* The alternations and the optional parts of a pattern. */
static term_vec forks_of(pool *p, walker *walk, term pattern)
{
    term_vec forks = {0};
    walker_forget(walk);
    walker_add(walk, pattern);
    for (term t; (t = walker_next(walk)) != NO_TERM;)
        if (is_alternation(walk->terms, t) || is_regex_op(walk->terms, t, REGEX_OPTION))
            vec_push(p, &forks, t);
    return forks;
}

void column_hold_branches(review *r, uint32_t index, value v, term_vec *held)
{
    term_store *ts = r->terms;
    if (r->columns[index].is_opaque || r->columns[index].patterns.count == 0)
        return;
    pool *p = pool_new(r->pool);
    walker walk = walker_in(p, ts);
    substitution taken = substitution_in(p, ts);
    vec_each (pattern, &r->columns[index].patterns) {
        term_vec forks = forks_of(p, &walk, *pattern);
        vec_each (fork, &forks) {
            uint32_t arity = term_arity(ts, *fork);
            for (uint32_t i = 0; i < arity + is_regex_op(ts, *fork, REGEX_OPTION); i++) {
                substitution_clear(&taken);
                substitution_bind(&taken, *fork,
                                  i < arity ? term_arg(ts, *fork, i) : empty_word(ts));
                term narrower = substitute(&taken, *pattern);
                if (regex_matches(&r->scratch, ts, narrower, v))
                    vec_push(r->pool, held, term_in_regex(ts, column_variable(r, index), narrower));
            }
        }
    }
    pool_free(p);
}

static void add_pattern(column_reader *c, uint32_t index, term pattern)
{
    review *r = c->review;
    watched_column *column = &r->columns[index];
    vec_push(r->pool, &column->patterns, pattern);
    term_vec forks = forks_of(r->pool, &c->walk, pattern);
    uint32_t branches = 0;
    vec_each (fork, &forks)
        branches += term_arity(r->terms, *fork);
    vec_free(r->pool, &forks);
    column->is_opaque |= branches > MOST_BRANCHES;
    if (column->is_opaque || column->cases.count > 0 || !is_alternation(r->terms, pattern))
        return;
    for (uint32_t i = 0; i < term_arity(r->terms, pattern); i++) {
        term branch = term_arg(r->terms, pattern, i);
        term formula = term_in_regex(r->terms, column_variable(r, index), branch);
        vec_push(r->pool, &column->cases, (column_case){formula, .branch = branch});
    }
}

/* ---- Declarations ---- */

static uint32_t slot_of(const column_reader *c, term t)
{
    return term_map_get(&c->slot_of, t, NO_SLOT);
}

/* For `slot == constant`, in either order: the slot, or else NO_SLOT. */
static uint32_t equated_slot(const column_reader *c, term t, term *constant)
{
    const term_store *ts = c->review->terms;
    for (uint32_t side = 0; kind_of(ts, t) == TERM_EQ && side < 2; side++) {
        *constant = term_arg(ts, t, side);
        if (term_is_constant(ts, *constant))
            return slot_of(c, term_arg(ts, t, 1 - side));
    }
    return NO_SLOT;
}

/* The slot whose values a disjunction lists, or NO_SLOT. */
static uint32_t listed_slot(const column_reader *c, term t)
{
    const term_store *ts = c->review->terms;
    if (kind_of(ts, t) != TERM_OR)
        return NO_SLOT;
    term constant;
    uint32_t index = equated_slot(c, term_arg(ts, t, 0), &constant);
    for (uint32_t i = 1; i < term_arity(ts, t) && index != NO_SLOT; i++)
        if (equated_slot(c, term_arg(ts, t, i), &constant) != index)
            return NO_SLOT;
    return index;
}

static bool is_less(const term_store *ts, term a, term b)
{
    return num_less(term_number_value(ts, a), term_number_value(ts, b));
}

static void read_bound(column_reader *c, term below, term above)
{
    const term_store *ts = c->review->terms;
    if (term_is_constant(ts, below) && slot_of(c, above) != NO_SLOT) {
        term *low = &c->declared[slot_of(c, above)].low;
        if (*low == NO_TERM || is_less(ts, *low, below))
            *low = below;
    } else if (term_is_constant(ts, above) && slot_of(c, below) != NO_SLOT) {
        term *high = &c->declared[slot_of(c, below)].high;
        if (*high == NO_TERM || is_less(ts, above, *high))
            *high = above;
    }
}

/* For `(not (bvule above below))`. One that no value meets may wrap round, but has no rows. */
static void read_strict_bound(column_reader *c, const term sides[2])
{
    term_store *ts = c->review->terms;
    term above = sides[0], below = sides[1];
    term one = term_bits(ts, term_width(ts, above), NUM_ONE);
    if (term_is_constant(ts, below))
        read_bound(c, term_bits_op(ts, BITS_ADD, below, one), above);
    else if (term_is_constant(ts, above))
        read_bound(c, below, term_bits_op(ts, BITS_SUB, above, one));
}

static void read_conjunct(column_reader *c, term t)
{
    const term_store *ts = c->review->terms;
    uint32_t listed = listed_slot(c, t);
    if (listed != NO_SLOT)
        c->declared[listed].set = t;
    else if (kind_of(ts, t) == TERM_LE || term_is_bits_op(ts, t, BITS_ULE))
        read_bound(c, term_arg(ts, t, 0), term_arg(ts, t, 1));
    else if (kind_of(ts, t) == TERM_NOT && term_is_bits_op(ts, term_arg(ts, t, 0), BITS_ULE))
        read_strict_bound(c, term_args(ts, term_arg(ts, t, 0)));
}

/* A set of values is no branching of the rules, so its equations are left out. */
static void read_conditions(column_reader *c, walker *walk, term formula)
{
    review *r = c->review;
    const term_store *ts = r->terms;
    walker_add(walk, formula);
    for (term t, constant; (t = walker_next(walk)) != NO_TERM;) {
        if (sort_of(ts, t) != SORT_BOOL || term_is_leaf(ts, t) ||
            operator_of(ts, t)->role == OPERATOR_CONNECTIVE)
            continue;
        uint32_t equated = equated_slot(c, t, &constant);
        term set = equated == NO_SLOT ? NO_TERM : c->declared[equated].set;
        if (set == NO_TERM || term_arity(ts, set) < AMPLE_ROOM)
            vec_push(r->pool, &r->conditions, t);
        if (kind_of(ts, t) == TERM_STRING_OP && term_data(ts, t) == STRING_IN_REGEX &&
            slot_of(c, term_arg(ts, t, 0)) != NO_SLOT)
            add_pattern(c, slot_of(c, term_arg(ts, t, 0)), term_arg(ts, t, 1));
    }
}

static void add_value_case(review *r, uint32_t index, term constant)
{
    term formula = term_eq(r->terms, column_variable(r, index), constant);
    vec_push(r->pool, &r->columns[index].cases, (column_case){formula, .constant = constant});
}

static void list_range(review *r, uint32_t index, num low, num high)
{
    slot_kind kind = r->problem->slots.items[index].kind;
    num count = num_add(&r->scratch, num_sub(&r->scratch, high, low), NUM_ONE);
    r->columns[index].is_narrow |= num_less(count, num_of(AMPLE_ROOM));
    int64_t most = kind == SLOT_ENUM || kind == SLOT_LENGTH ? MOST_CASES : MOST_INTEGERS;
    if (!num_is_int(low) || !num_is_int(high) || num_less(num_of(most), count))
        return;
    for (num n = low; !num_less(high, n); n = num_add(&r->scratch, n, NUM_ONE))
        add_value_case(r, index,
                       term_number(r->terms, sort_of(r->terms, column_variable(r, index)), n));
}

static void list_cases(column_reader *c, uint32_t index)
{
    review *r = c->review;
    term_store *ts = r->terms;
    watched_column *column = &r->columns[index];
    declared_values d = c->declared[index];
    slot_kind kind = r->problem->slots.items[index].kind;
    sort of = sort_of(ts, column_variable(r, index));
    column->is_narrow = of == SORT_BOOL || kind == SLOT_ENUM || kind == SLOT_LENGTH;
    column->is_opaque |= of > SORT_STRING && !sort_is_bits(ts, of);
    if (of == SORT_BOOL) {
        add_value_case(r, index, FALSE_TERM);
        add_value_case(r, index, TRUE_TERM);
    } else if (d.set != NO_TERM) {
        uint32_t count = term_arity(ts, d.set);
        column->is_narrow |= count < AMPLE_ROOM;
        column->cases.count = 0;
        for (uint32_t i = 0; i < count && count <= MOST_CASES; i++) {
            term constant = NO_TERM;
            equated_slot(c, term_arg(ts, d.set, i), &constant);
            add_value_case(r, index, constant);
        }
    } else if (of == SORT_INT && d.low != NO_TERM && d.high != NO_TERM) {
        list_range(r, index, term_number_value(ts, d.low), term_number_value(ts, d.high));
    } else if (sort_is_bits(ts, of) && (d.high != NO_TERM || sort_size(ts, of) != MANY_VALUES)) {
        list_range(r, index, d.low ? term_number_value(ts, d.low) : NUM_ZERO,
                   d.high ? term_number_value(ts, d.high) : num_of(sort_size(ts, of) - 1));
    }
}

static void read_rules(review *r)
{
    const problem *p = r->problem;
    column_reader c = {r, pool_array(r->pool, declared_values, p->slots.count + 1),
                       .walk = walker_in(r->pool, r->terms)};
    r->groups = components_in(r->pool, r->terms);
    components_clear(&r->groups);
    for (uint32_t i = 0; i < p->slots.count; i++) {
        components_add_variable(&r->groups, column_variable(r, i));
        term_map_set(r->pool, &c.slot_of, column_variable(r, i), i);
    }
    vec_each (rule, &p->constraints)
        components_add_conjuncts(&r->groups, rule->formula);
    vec_each (target, &p->target_frequencies)
        components_link(&r->groups, target->formula, target->formula);
    components_split(&r->groups);

    vec_each (conjunct, &r->groups.formulas)
        read_conjunct(&c, *conjunct);
    walker atoms = walker_in(r->pool, r->terms);
    vec_each (rule, &p->constraints)
        if (!rule->structural)
            read_conditions(&c, &atoms, rule->formula);
    vec_each (target, &p->target_frequencies)
        read_conditions(&c, &atoms, target->formula);
    for (uint32_t i = 0; i < p->slots.count; i++)
        list_cases(&c, i);
}

/* ---- Rows ---- */

/* Fields nest no deeper than the reader allows types to. */
static void mark_in_use(review *r, const field *f, uint32_t row)
{
    child_range used = field_children_in_use(f, r->rows[row]);
    if (f->kind != FIELD_RECORD)
        r->columns[f->slot].in_use[row] = !r->given || !r->given[row][f->slot];
    for (uint32_t i = used.first; i < used.end; i++) {
        if (f->kind == FIELD_MAP && i % 2 == 0)
            r->columns[f->children[i].slot].is_key = true;
        mark_in_use(r, &f->children[i], row);
    }
}

static uint32_t count_branch(review *r, uint32_t index, term branch)
{
    const watched_column *column = &r->columns[index];
    uint32_t count = 0;
    for (uint32_t row = 0; row < r->row_count && count * column->cases.count < column->uses; row++)
        if (column->in_use[row] &&
            regex_matches(&r->scratch, r->terms, branch, r->rows[row][index]))
            count++;
    return count;
}

/* Values are told apart by their hashes. `first_row` is scratch, and so is `counts`, by row. */
static void count_values(review *r, uint32_t index, map *first_row, uint32_t *counts)
{
    watched_column *column = &r->columns[index];
    map_clear(first_row);
    for (uint32_t row = 0; row < r->row_count; row++) {
        if (!column->in_use[row])
            continue;
        uint64_t hash = value_hash(r->rows[row][index]);
        uint32_t first = map_get(first_row, hash);
        if (first == MAP_NONE) {
            map_add(r->pool, first_row, hash, first = row);
            counts[row] = 0;
            column->distinct++;
        }
        column->uses++;
        if (++counts[first] > column->top_count) {
            column->top_count = counts[first];
            column->top_row = first;
        }
    }
    vec_each (c, &column->cases) {
        if (c->branch != NO_TERM) {
            c->count = count_branch(r, index, c->branch);
        } else {
            uint32_t first =
                map_get(first_row, value_hash(value_of_constant(r->terms, c->constant)));
            c->count = first == MAP_NONE ? 0 : counts[first];
        }
        c->is_possible = c->count > 0;
    }
}

void review_read_columns(review *r, const bool *shown)
{
    const problem *p = r->problem;
    r->columns = pool_array(r->pool, watched_column, p->slots.count + 1);
    for (uint32_t i = 0; i < p->slots.count; i++) {
        r->columns[i].is_shown = !shown || shown[i];
        r->columns[i].in_use = pool_array(r->pool, bool, r->row_count);
    }
    read_rules(r);
    for (uint32_t row = 0; row < r->row_count; row++)
        vec_each (f, &p->fields)
            mark_in_use(r, f, row);
    map first_row = {0};
    uint32_t *counts = pool_array(r->pool, uint32_t, r->row_count);
    for (uint32_t i = 0; i < p->slots.count; i++)
        count_values(r, i, &first_row, counts);
}
