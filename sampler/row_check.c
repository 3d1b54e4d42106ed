#include "sampler/row_check.h"

#include "sampler/span.h"
#include "terms/strings.h"

#define UNCOMPILED (UINT32_MAX - 1)

/* A truth value or a number is `top / bottom`, not in lowest terms. Anything else is `other`, and
 * has 0 for `bottom`. */
typedef struct {
    union {
        wide top;
        const value *other;
    };
    wide bottom;
} check_cell;

typedef struct {
    term_kind kind;
    uint32_t result; /* an index into `cells` */
    uint32_t arity, first_operand;
    uint32_t data; /* a variable's member, or a membership's regular expression */
} check_instruction;

struct row_check {
    const components *components;
    term_store *terms;
    vec(check_cell) cells;
    vec(check_instruction) program;
    index_vec operands, verdicts; /* cells */
    term_vec left_over;           /* the formulas that are not in the program */
    model *model;
    map seen; /* scratch: cells by the hashes of their values */
    bool overflowed;
};

/* ---- Running ---- */

static inline wide times(row_check *c, wide a, wide b)
{
    if (a == (int64_t)a && b == (int64_t)b)
        return (wide)(int64_t)a * (int64_t)b;
    bool fits = wide_bits(a) + wide_bits(b) < 127;
    c->overflowed |= !fits;
    return fits ? a * b : 1;
}

static check_cell integer(wide n)
{
    return (check_cell){.top = n, 1};
}

static check_cell load(row_check *c, const value *v, arena *a)
{
    if (v->kind == VALUE_BOOL)
        return integer(v->index);
    if (v->kind != VALUE_NUMBER)
        return (check_cell){.other = v};
    if (!num_is_big(v->number))
        return (check_cell){.top = v->number.top, (wide)v->number.extra + 1};
    check_cell loaded = num_is_int(v->number)
                            ? integer(wide_of_num(v->number))
                            : (check_cell){.top = wide_of_num(num_numerator(a, v->number)),
                                           wide_of_num(num_denominator(a, v->number))};
    c->overflowed |= wide_is_endless(loaded.top) || wide_is_endless(loaded.bottom);
    return loaded;
}

static inline void add_to(row_check *c, check_cell *sum, const check_cell *x)
{
    wide top = x->top;
    if (x->bottom != sum->bottom) {
        wide common = wide_gcd(x->bottom, sum->bottom), more = wide_floor(x->bottom, common);
        top = times(c, top, wide_floor(sum->bottom, common));
        *sum = (check_cell){.top = times(c, sum->top, more), times(c, sum->bottom, more)};
    }
    c->overflowed |= __builtin_add_overflow(sum->top, top, &sum->top);
    c->overflowed |= sum->top >> 126 != 0 && sum->top >> 126 != -1; /* it needs the top bit */
    if (c->overflowed)
        *sum = integer(0);
}

static inline bool at_most(row_check *c, const check_cell *x, const check_cell *y)
{
    if (x->bottom == y->bottom)
        return x->top <= y->top;
    return times(c, x->top, y->bottom) <= times(c, y->top, x->bottom);
}

static bool same(row_check *c, const check_cell *x, const check_cell *y, arena *a)
{
    if (x->bottom == 0)
        return value_equal(a, *x->other, *y->other);
    if (x->bottom == y->bottom)
        return x->top == y->top;
    return times(c, x->top, y->bottom) == times(c, y->top, x->bottom);
}

static bool all_differ_by_hash(row_check *c, const uint32_t *operands, uint32_t count, arena *a)
{
    map_clear(&c->seen);
    for (uint32_t i = 0; i < count; i++) {
        const check_cell *x = &c->cells.items[operands[i]];
        uint64_t hash = x->bottom == 0 ? value_hash(*x->other) : (uint64_t)x->top;
        map_cursor earlier = map_find(&c->seen, hash);
        for (uint32_t cell; (cell = map_next(&earlier)) != MAP_NONE;)
            if (same(c, x, &c->cells.items[cell], a))
                return false;
        map_add(c->components->pool, &c->seen, hash, operands[i]);
    }
    return true;
}

/* Fractions are not in lowest terms, so they have no hash. */
static bool all_differ(row_check *c, const uint32_t *operands, uint32_t count, arena *a)
{
    enum { MOST_IN_PAIRS = 16 };
    bool hashes = count > MOST_IN_PAIRS;
    for (uint32_t i = 0; hashes && i < count; i++)
        hashes = c->cells.items[operands[i]].bottom <= 1;
    if (hashes)
        return all_differ_by_hash(c, operands, count, a);
    for (uint32_t i = 1; i < count; i++)
        for (uint32_t j = 0; j < i; j++)
            if (same(c, &c->cells.items[operands[i]], &c->cells.items[operands[j]], a))
                return false;
    return true;
}

static check_cell divide(term_kind kind, wide x, wide y)
{
    wide quotient = wide_int_div(x, y);
    return integer(kind == TERM_INT_DIV ? quotient : x - quotient * y);
}

static check_cell compute(row_check *c, const check_instruction *in, const value *values, arena *a)
{
    if (in->kind == TERM_VAR)
        return load(c, &values[in->data], a);
    const uint32_t *operands = c->operands.items + in->first_operand;
    const check_cell *cells = c->cells.items, *x = &cells[operands[0]];
    const check_cell *y = in->arity > 1 ? &cells[operands[1]] : x;
    check_cell result = *x;
    switch (in->kind) {
    case TERM_ITE:
        return x->top ? *y : cells[operands[2]];
    case TERM_DISTINCT:
        return integer(all_differ(c, operands, in->arity, a));
    case TERM_ADD:
        for (uint32_t i = 1; i < in->arity; i++)
            add_to(c, &result, &cells[operands[i]]);
        return result;
    case TERM_MUL:
        return (check_cell){.top = times(c, x->top, y->top), times(c, x->bottom, y->bottom)};
    case TERM_INT_DIV:
    case TERM_MOD:
        return divide(in->kind, x->top, y->top);
    case TERM_TO_INT:
        return integer(wide_floor(x->top, x->bottom));
    case TERM_STRING_OP:
        return integer(in->data ? regex_matches(a, c->terms, in->data, *x->other)
                                : x->other->index);
    default:
        return result;
    }
}

/* The commonest instructions come first. They give truth values, and so write only `top`. */
static void run_program(row_check *c, const value *values, arena *a)
{
    check_cell *cells = c->cells.items;
    vec_each (in, &c->program) {
        const uint32_t *operands = c->operands.items + in->first_operand;
        check_cell *result = &cells[in->result];
        uint32_t holding = 0;
        if (in->kind == TERM_LE) {
            result->top = at_most(c, &cells[operands[0]], &cells[operands[1]]);
        } else if (in->kind == TERM_NOT) {
            result->top = !(uint32_t)cells[operands[0]].top;
        } else if (in->kind == TERM_AND || in->kind == TERM_OR) {
            for (uint32_t i = 0; i < in->arity; i++)
                holding += (uint32_t)cells[operands[i]].top;
            result->top = in->kind == TERM_AND ? holding == in->arity : holding > 0;
        } else if (in->kind == TERM_EQ) {
            result->top = same(c, &cells[operands[0]], &cells[operands[1]], a);
        } else {
            *result = compute(c, in, values, a);
        }
    }
}

static bool model_confirms(row_check *c, const term_vec *formulas, const value *values)
{
    const components *st = c->components;
    if (!c->model)
        c->model = model_new(st->pool, c->terms);
    terms_mark mark = terms_here(c->terms);
    for (uint32_t i = 0; i < st->members.count; i++)
        if (!term_definition(c->terms, st->members.items[i].variable))
            model_set(c->model, st->members.items[i].variable, values[i]);
    bool holds = true;
    for (uint32_t i = 0; holds && i < formulas->count; i++)
        holds = model_holds(c->model, formulas->items[i]);
    model_clear(c->model);
    terms_rewind(c->terms, mark);
    return holds;
}

bool row_check_passes(row_check *c, const value *values, arena *a)
{
    c->overflowed = false;
    run_program(c, values, a);
    env_charge(c->terms->env, 1 + c->program.count);
    if (c->overflowed)
        return model_confirms(c, &c->components->formulas, values);
    vec_each (verdict, &c->verdicts)
        if (!c->cells.items[*verdict].top)
            return false;
    return c->left_over.count == 0 || model_confirms(c, &c->left_over, values);
}

/* ---- Compiling ---- */

static uint32_t add_cell(row_check *c, check_cell contents)
{
    vec_push(c->components->pool, &c->cells, contents);
    return c->cells.count - 1;
}

static uint32_t compile_constant(row_check *c, term t, arena *a)
{
    value v = value_of_constant(c->terms, t), *kept = &v;
    if (v.kind != VALUE_NUMBER && v.kind != VALUE_BOOL)
        kept = memcpy(pool_make(c->components->pool, value), &v, sizeof v);
    c->overflowed = false;
    check_cell loaded = load(c, kept, a);
    return c->overflowed ? UNCOMPILED : add_cell(c, loaded);
}

static uint32_t compile(row_check *c, const term_map *cell_of, term t)
{
    const term_store *ts = c->terms;
    const components *st = c->components;
    check_instruction in = {kind_of(ts, t), c->cells.count, term_arity(ts, t), c->operands.count,
                            0};
    if (in.kind == TERM_VAR) {
        in.data = (uint32_t)(components_member(st, t) - st->members.items);
    } else if (in.kind == TERM_STRING_OP && term_data(ts, t) == STRING_IN_REGEX &&
               components_group_of(st, term_arg(ts, t, 1)) == NO_GROUP) {
        in.data = term_arg(ts, t, 1);
        in.arity = 1;
    } else if (in.kind == TERM_DIV ||
               (!term_is_basic(ts, t) &&
                !(in.kind == TERM_STRING_OP && term_data(ts, t) == STRING_LENGTH))) {
        return UNCOMPILED;
    }
    for (uint32_t i = 0; i < in.arity; i++) {
        uint32_t operand = term_map_get(cell_of, term_arg(ts, t, i), UNCOMPILED);
        if (operand == UNCOMPILED)
            return UNCOMPILED;
        vec_push(st->pool, &c->operands, operand);
    }
    vec_push(st->pool, &c->program, in);
    return add_cell(c, integer(0));
}

row_check *row_check_new(const components *st)
{
    term_store *ts = st->terms;
    row_check *c = pool_make(st->pool, row_check);
    c->components = st;
    c->terms = ts;
    arena a = arena_in(st->pool);
    walker w = walker_in(st->pool, ts);
    term_map cell_of = {0};
    /* For a tiny problem, growing these step by step would cost more than filling them. */
    enum { FIRST_ROOM = 24 };
    vec_reserve(st->pool, &c->cells, FIRST_ROOM);
    vec_reserve(st->pool, &c->program, FIRST_ROOM);
    vec_reserve(st->pool, &c->operands, 2 * FIRST_ROOM);
    vec_extend(st->pool, &cell_of.cells, FIRST_ROOM);
    vec_extend(st->pool, &w.seen.cells, FIRST_ROOM);
    vec_each (formula, &st->formulas) {
        walker_add(&w, *formula);
        for (term t; (t = walker_next(&w)) != NO_TERM;)
            term_map_set(st->pool, &cell_of, t,
                         term_is_constant(ts, t) ? compile_constant(c, t, &a)
                                                 : compile(c, &cell_of, t));
        uint32_t verdict = term_map_get(&cell_of, *formula, UNCOMPILED);
        if (verdict == UNCOMPILED)
            vec_push(st->pool, &c->left_over, *formula);
        else
            vec_push(st->pool, &c->verdicts, verdict);
    }
    return c;
}
