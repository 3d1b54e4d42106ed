/* The flat form of each term, operands first. */
#include "smt/flat/flatten.h"
#include "theories/strings/regular.h"

enum {
    DEFAULT_WIDTH = 12, /* for a variable of which nothing is known */
    SPARE_WIDTH = 1,    /* so that a string which is just too long fits as well */
};

flat_encoder flat_encoder_in(pool *p, const flat_plan *plan, bool is_precise)
{
    return (flat_encoder){.pool = p,
                          .terms = plan->terms,
                          .plan = plan,
                          .is_precise = is_precise,
                          .rows = arena_in(p),
                          .sum = linear_in(p, plan->terms)};
}

/* ---- Operands ---- */

static bool is_flat(const flat_encoder *f, term t)
{
    return flat_form_of(f, t)->result == NO_TERM;
}

static bool applies(const term_store *ts, term t, string_op op)
{
    return kind_of(ts, t) == TERM_STRING_OP && term_data(ts, t) == op;
}

static flat_string string_of(flat_encoder *f, term t)
{
    return is_flat(f, t) ? flat_form_of(f, t)->string : flat_literal(f, t);
}

static flat_string usual_string_of(flat_encoder *f, term t)
{
    return flat_narrowed(f, string_of(f, t), f->is_precise ? ANY_RANGE : flat_form_of(f, t)->usual);
}

static flat_number number_of(const flat_encoder *f, term t)
{
    const flat_form *form = flat_form_of(f, t);
    if (term_is_constant(f->terms, form->result))
        return (flat_number){form->result, usual_of_term(f->terms, form->result, NULL)};
    return (flat_number){form->result, f->is_precise ? ANY_RANGE : form->usual};
}

/* ---- Strings ---- */

static flat_string new_variable(flat_encoder *f, term x, usual_range lengths)
{
    vec_push(f->pool, &f->variables, x);
    double most =
        lengths.high < INFINITY ? lengths.high + SPARE_WIDTH : lengths.low + DEFAULT_WIDTH;
    return flat_variable(f, usual_clamp(most, 1, MAX_FLAT_WIDTH + SPARE_WIDTH));
}

static flat_string flatten_string_op(flat_encoder *f, term t, usual_range lengths)
{
    term_store *ts = f->terms;
    const term *args = term_args(ts, t);
    string_op op = term_data(ts, t);
    if (op == STRING_FROM_CODE)
        return flat_from_code(f, number_of(f, args[0]).term);
    if (op == STRING_FROM_INT)
        return flat_from_int(f, number_of(f, args[0]).term,
                             f->is_precise ? (usual_range){1, lengths.high + SPARE_WIDTH}
                                           : lengths);
    if (op == STRING_CONCAT) {
        flat_string joined = usual_string_of(f, args[0]);
        for (uint32_t i = 1; i < term_arity(ts, t); i++)
            joined = flat_concat(f, joined, usual_string_of(f, args[i]));
        return joined;
    }
    flat_string s = string_of(f, args[0]);
    if (op == STRING_REPLACE) {
        flat_string part = string_of(f, args[1]);
        return flat_replace(f, s, part, string_of(f, args[2]));
    }
    flat_number one = {term_int(ts, 1), {1, 1}};
    return flat_substring(f, s, number_of(f, args[1]),
                          op == STRING_AT ? one : number_of(f, args[2]));
}

static flat_string flatten_string(flat_encoder *f, term t, usual_range lengths)
{
    const term *args = term_args(f->terms, t);
    if (kind_of(f->terms, t) == TERM_VAR)
        return new_variable(f, t, lengths);
    if (kind_of(f->terms, t) == TERM_STRING_OP)
        return flatten_string_op(f, t, lengths);
    flat_string then = string_of(f, args[1]);
    return flat_ite(f, flat_form_of(f, args[0])->result, then, string_of(f, args[2]));
}

/* ---- Tests and numbers ---- */

static term flatten_equation(flat_encoder *f, term left, term right)
{
    if (!f->plan->has_many_equations || !is_flat(f, left) || !is_flat(f, right)) {
        flat_string first = string_of(f, left);
        return flat_equal(f, first, string_of(f, right));
    }
    flat_afford(f, 1);
    term variable = term_var(f->terms, SORT_BOOL, NULL);
    vec_push(f->pool, &f->deferred, (deferred_equation){variable, left, right});
    return variable;
}

/* Equal strings need not all be told apart at once: a few lemmas for each scatter them. */
bool define_equations(flat_encoder *f, model *m)
{
    enum { LEMMAS_PER_STRING = 2 };
    term_store *ts = f->terms;
    map uses = {0};
    env_charge(ts->env, 4 * (uint64_t)f->deferred.count);
    vec_each (q, &f->deferred) {
        uint32_t left_uses = map_get(&uses, q->left) + 1; /* MAP_NONE wraps to 0 */
        uint32_t right_uses = map_get(&uses, q->right) + 1;
        if (scoped_has(&f->defined, q->variable) || left_uses >= LEMMAS_PER_STRING ||
            right_uses >= LEMMAS_PER_STRING)
            continue;
        value left = model_eval(m, q->left);
        if (value_equal(&f->rows, left, model_eval(m, q->right)) == model_holds(m, q->variable))
            continue;
        term same = flat_equal(f, string_of(f, q->left), string_of(f, q->right));
        vec_push(f->pool, &f->facts, term_eq(ts, q->variable, same));
        scoped_set(f->pool, &f->defined, q->variable, 0);
        map_put(f->pool, &uses, q->left, left_uses);
        map_put(f->pool, &uses, q->right, right_uses);
    }
    bool any = uses.count > 0;
    map_free(f->pool, &uses);
    return any;
}

static term flatten_distinct(flat_encoder *f, const term *args, uint32_t count)
{
    term_vec pairs = {0};
    for (uint32_t i = 0; i < count && !f->is_too_large; i++)
        for (uint32_t k = 0; k < i; k++)
            vec_push(f->pool, &pairs, term_not(f->terms, flatten_equation(f, args[k], args[i])));
    term all = term_all(f->terms, pairs.items, pairs.count);
    vec_free(f->pool, &pairs);
    return all;
}

static term flatten_predicate(flat_encoder *f, term t)
{
    term_store *ts = f->terms;
    term subject;
    term language = regex_of_predicate(ts, t, &subject);
    if (language != NO_TERM)
        return flat_in_regex(f, string_of(f, subject),
                             regex_of_term(f->plan->regexes, ts, language));
    flat_string a = string_of(f, term_arg(ts, t, 0));
    flat_string b = string_of(f, term_arg(ts, t, 1));
    switch ((string_op)term_data(ts, t)) {
    case STRING_LESS:
        return flat_less(f, a, b);
    case STRING_LESS_EQUAL:
        return term_not(ts, flat_less(f, b, a));
    case STRING_CONTAINS:
        return flat_has_part(f, STRING_CONTAINS, a, b);
    default:
        return flat_has_part(f, term_data(ts, t), b, a);
    }
}

/* For a term that is no string, but has flat operands. */
static term flatten_reading(flat_encoder *f, term t)
{
    term_store *ts = f->terms;
    const term *args = term_args(ts, t);
    if (kind_of(ts, t) == TERM_DISTINCT)
        return flatten_distinct(f, args, term_arity(ts, t));
    if (applies(ts, t, STRING_TO_INT))
        return flat_to_int(f, usual_string_of(f, args[0]), NUM_ZERO);
    if (kind_of(ts, t) == TERM_STRING_OP && sort_of(ts, t) == SORT_BOOL)
        return flatten_predicate(f, t);
    if (kind_of(ts, t) == TERM_EQ)
        return flatten_equation(f, args[0], args[1]);
    flat_string first = string_of(f, args[0]);
    if (applies(ts, t, STRING_LENGTH))
        return flat_if_exact(f, first.exact, first.length);
    if (applies(ts, t, STRING_TO_CODE))
        return flat_to_code(f, first);
    term start = term_arity(ts, t) > 2 ? number_of(f, args[2]).term : term_int(ts, 0);
    return flat_index_of(f, first, string_of(f, args[1]), start);
}

static bool is_flat_numeral(const flat_encoder *f, term t)
{
    return applies(f->terms, t, STRING_TO_INT) && is_flat(f, term_arg(f->terms, t, 0));
}

/* A long numeral has weights too large to branch on, so under a modulus they are reduced first.
 * NO_TERM if the dividend has no numeral. */
static term flatten_remainder(flat_encoder *f, term dividend, term divisor)
{
    term_store *ts = f->terms;
    num modulus = term_number_value(ts, divisor);
    linear_read(&f->sum, dividend, NO_TERM);
    bool has_numeral = false;
    vec_each (part, &f->sum.parts)
        has_numeral |= is_flat_numeral(f, part->leaf);
    if (!has_numeral || num_sign(modulus) <= 0)
        return NO_TERM;
    term sum = term_number(ts, SORT_INT, num_mod(&f->rows, f->sum.constant, modulus));
    vec_each (part, &f->sum.parts) {
        term leaf = flat_form_of(f, part->leaf)->result;
        if (is_flat_numeral(f, part->leaf) &&
            flat_form_of(f, part->leaf)->usual.high >= num_to_double(modulus))
            leaf = flat_to_int(f, usual_string_of(f, term_arg(ts, part->leaf, 0)), modulus);
        num factor = part->coefficient;
        if (num_less(modulus, num_abs(&f->rows, factor)))
            factor = num_mod(&f->rows, factor, modulus);
        sum = term_add(ts, sum, term_scale(ts, factor, leaf));
    }
    return term_divide(ts, TERM_MOD, sum, divisor);
}

/* For a term that has no flat operand. `args` has the results of its operands. */
static term flatten_other(flat_encoder *f, term t)
{
    term_store *ts = f->terms;
    const term *args = term_args(ts, t);
    if (kind_of(ts, t) == TERM_LE && args[0] == term_int(ts, 0) && is_flat_numeral(f, args[1]))
        return flat_is_numeral(f, usual_string_of(f, term_arg(ts, args[1], 0)));
    if (kind_of(ts, t) == TERM_MOD && term_is_constant(ts, args[1])) {
        term remainder = flatten_remainder(f, args[0], args[1]);
        if (remainder != NO_TERM)
            return remainder;
    }
    bool changed = false;
    for (uint32_t i = 0; i < term_arity(ts, t); i++)
        changed |= f->args.items[i] != args[i];
    return changed ? term_rebuild(ts, t, f->args.items) : t;
}

/* ---- The walk ---- */

/* Whether the term's strings are flat. A term that came after the plan follows its operands, unless
 * it would have changed the plan. */
static bool takes_flat_strings(flat_encoder *f, term t)
{
    const term_store *ts = f->terms;
    bool has_flat = false, has_word = false;
    for (uint32_t i = 0; i < term_arity(ts, t); i++) {
        term operand = term_arg(ts, t, i);
        has_flat |= is_flat(f, operand);
        has_word |= sort_of(ts, operand) == SORT_STRING && !term_is_constant(ts, operand) &&
                    !is_flat(f, operand);
    }
    const flat_note *note = flat_note_of(f->plan, t);
    if (note)
        return has_flat || note->is_flat;
    if (has_flat ? has_word || !can_flatten(f->plan->regexes, ts, t) : is_positional(ts, t))
        f->is_outdated = true;
    return has_flat;
}

static flat_form form_for(flat_encoder *f, term t)
{
    const term_store *ts = f->terms;
    f->args.count = f->ranges.count = 0;
    for (uint32_t i = 0; i < term_arity(ts, t); i++) {
        const flat_form *operand = flat_form_of(f, term_arg(ts, t, i));
        vec_push(f->pool, &f->args, operand->result);
        vec_push(f->pool, &f->ranges, operand->usual);
    }
    env_charge(ts->env, 8 + term_arity(ts, t));
    const flat_note *note = flat_note_of(f->plan, t);
    flat_form form = {.result = t,
                      .usual = note ? note->usual : usual_of_term(ts, t, f->ranges.items)};
    bool takes_flat = takes_flat_strings(f, t);
    if (f->is_outdated)
        return form;
    if (!takes_flat) {
        form.result = flatten_other(f, t);
    } else if (sort_of(ts, t) != SORT_STRING) {
        form.result = flatten_reading(f, t);
    } else {
        form.result = NO_TERM;
        form.string = flatten_string(f, t, form.usual);
    }
    return form;
}

term flattened(flat_encoder *f, term formula)
{
    f->stack.count = 0;
    vec_push(f->pool, &f->stack, (walk_frame){formula, 0});
    while (f->stack.count > 0 && !f->is_outdated && !f->is_too_large) {
        walk_frame *top = &vec_last(&f->stack);
        term t = top->term;
        if (scoped_has(&f->form_of, t)) {
            f->stack.count--;
        } else if (top->next_arg < term_arity(f->terms, t)) {
            term operand = term_arg(f->terms, t, top->next_arg++);
            vec_push(f->pool, &f->stack, (walk_frame){operand, 0});
        } else {
            flat_form form = form_for(f, t);
            scoped_set(f->pool, &f->form_of, t, f->forms.count);
            vec_push(f->pool, &f->forms, form);
        }
    }
    return f->stack.count > 0 ? TRUE_TERM : flat_form_of(f, formula)->result;
}

void flat_encoder_push(flat_encoder *f)
{
    scoped_map_push(f->pool, &f->form_of);
    scoped_map_push(f->pool, &f->defined);
    vec_push(f->pool, &f->scopes,
             (flat_scope){f->forms.count, f->variables.count, f->deferred.count, f->size,
                          arena_here(&f->rows)});
}

void flat_encoder_pop(flat_encoder *f)
{
    flat_scope scope = vec_pop(&f->scopes);
    scoped_map_pop(&f->form_of);
    scoped_map_pop(&f->defined);
    f->deferred.count = scope.deferred;
    f->forms.count = scope.forms;
    f->variables.count = scope.variables;
    f->size = scope.size;
    arena_rewind(&f->rows, scope.rows);
    map_free(f->plan->regexes->pool, &f->plan->regexes->of_term);
}
