/* Strings as rows of characters, by the solver's flat encoding. Here each row is as long as its
 * string can be, and the characters past the string's end are pinned. So the encoding leaves
 * nothing open, unless it makes variables of its own; then it is not used.
 */
#include "analysis/ranges/ranges.h"
#include "sampler/recoding/restatement.h"
#include "smt/flat/flatten.h"

typedef struct {
    restatement *restatement;
    pool *pool;
    term_store *terms;
    flat_encoder flat;
    term_vec variables, formulas; /* of the result */
    substitution spellings;
} string_speller;

static bool reads_characters(const term_store *ts, term t)
{
    string_op op = term_data(ts, t);
    return kind_of(ts, t) == TERM_STRING_OP &&
           (op == STRING_AT || op == STRING_SUBSTR || op == STRING_TO_CODE || op == STRING_TO_INT);
}

static bool some_term_reads_characters(pool *scratch, const restatement *r)
{
    part whole = restated_part(r);
    term_vec subterms = part_has_string(&whole) ? part_subterms(scratch, &whole) : (term_vec){0};
    vec_each (t, &subterms)
        if (reads_characters(r->terms, *t))
            return true;
    return false;
}

/* What the formulas on this string alone allow. Null unless those strings are short. */
static automaton *own_strings(string_speller *s, term variable, uint32_t max_length,
                              string_purpose why)
{
    term_vec own = {0};
    vec_each (formula, &s->restatement->formulas) {
        term language = regex_of_formula(s->pool, s->terms, *formula, variable);
        if (language != NO_TERM)
            vec_push(s->pool, &own, language);
    }
    if (own.count == 0)
        return NULL;
    term all = own.count == 1 ? own.items[0]
                              : term_regex_op(s->terms, REGEX_INTERSECTION, own.items, own.count);
    automaton *strings = language_automaton(s->pool, s->terms, all, max_length, why);
    bool is_short = strings && !automaton_is_empty(strings) && !automaton_is_cut(strings) &&
                    vec_last(automaton_lengths(strings)) <= MAX_FLAT_WIDTH;
    return is_short ? strings : NULL;
}

static term new_code(string_speller *s, const index_vec *alphabet, term is_present)
{
    term_store *ts = s->terms;
    term code = term_var(ts, SORT_INT, NULL), is_allowed = FALSE_TERM;
    uint32_t last = 0;
    for (uint32_t i = 0; i < alphabet->count; i += 2) {
        last = i + 1 < alphabet->count ? alphabet->items[i + 1] - 1 : MAX_CODE_POINT;
        is_allowed = term_or(ts, is_allowed, code_between(ts, code, alphabet->items[i], last));
    }
    term first = term_int(ts, alphabet->items[0]);
    term rules[] = {term_le(ts, first, code), term_le(ts, code, term_int(ts, last)), is_allowed,
                    term_or(ts, is_present, term_le(ts, code, first))};
    vec_push(s->pool, &s->variables, code);
    vec_push(s->pool, &s->formulas, term_all(ts, rules, sizeof rules / sizeof *rules));
    return code;
}

static term new_length(string_speller *s, uint32_t least, uint32_t most)
{
    if (least == most)
        return term_int(s->terms, most);
    term length = term_var(s->terms, SORT_INT, NULL);
    vec_push(s->pool, &s->variables, length);
    vec_push(s->pool, &s->formulas, term_le(s->terms, term_int(s->terms, least), length));
    vec_push(s->pool, &s->formulas, term_le(s->terms, length, term_int(s->terms, most)));
    return length;
}

static void spell_variable(string_speller *s, term variable, const automaton *strings)
{
    term_store *ts = s->terms;
    uint32_t least = automaton_lengths(strings)->items[0];
    uint32_t most = vec_last(automaton_lengths(strings));
    term *codes, *present, letters[MAX_FLAT_WIDTH + 1], nothing = term_string(ts, NULL, 0);
    flat_string row = flat_blank(&s->flat, most, &codes, &present);
    row.length = new_length(s, least, most);
    for (uint32_t i = 0; i < most; i++) {
        present[i] = i < least ? TRUE_TERM : term_gt(ts, row.length, term_int(ts, i));
        codes[i] = new_code(s, automaton_alphabet(strings), present[i]);
        letters[i] =
            term_ite(ts, present[i], term_string_op(ts, STRING_FROM_CODE, &codes[i], 1), nothing);
    }
    present[most] = FALSE_TERM;
    letters[most] = nothing;
    substitution_bind(&s->spellings, variable,
                      most > 0 ? term_string_op(ts, STRING_CONCAT, letters, most + 1) : nothing);
    scoped_set(s->pool, &s->flat.form_of, variable, s->flat.forms.count);
    vec_push(s->pool, &s->flat.forms, (flat_form){NO_TERM, row, {least, most}});
}

static bool spell_variables(string_speller *s, uint32_t max_length, string_purpose why)
{
    vec_each (variable, &s->restatement->variables) {
        if (sort_of(s->terms, *variable) != SORT_STRING) {
            vec_push(s->pool, &s->variables, *variable);
            continue;
        }
        const automaton *strings = own_strings(s, *variable, max_length, why);
        if (!strings)
            return false;
        spell_variable(s, *variable, strings);
    }
    return true;
}

static bool flattens_every_string(const flat_plan *plan)
{
    vec_each (note, &plan->notes)
        if (sort_of(plan->terms, note->term) == SORT_STRING &&
            !term_is_constant(plan->terms, note->term) && !note->is_flat)
            return false;
    return true;
}

static bool flatten_formulas(string_speller *s)
{
    vec_each (formula, &s->restatement->formulas) {
        term flat = flattened(&s->flat, *formula);
        vec_push(s->pool, &s->formulas, flat);
    }
    return !s->flat.is_too_large && !s->flat.is_outdated && s->flat.facts.count == 0;
}

static bool has_only_own_variables(pool *scratch, const restatement *r)
{
    part whole = restated_part(r);
    term_vec subterms = part_subterms(scratch, &whole);
    term_map is_own = {0};
    vec_each (variable, &r->variables)
        term_map_set(scratch, &is_own, *variable, true);
    vec_each (t, &subterms)
        if (kind_of(r->terms, *t) == TERM_VAR && !term_map_has(&is_own, *t))
            return false;
    return true;
}

/* The numeral of a number up to `greatest`, as a choice among rows of digits. */
static term numeral_of(term_store *ts, term n, int64_t greatest)
{
    term digits = NO_TERM, numeral = NO_TERM;
    for (int64_t unit = 1; unit == 1 || unit <= greatest; unit *= 10) {
        term leading = term_divide(ts, TERM_INT_DIV, n, term_int(ts, unit));
        term code =
            term_add(ts, term_divide(ts, TERM_MOD, leading, term_int(ts, 10)), term_int(ts, '0'));
        term digit = term_string_op(ts, STRING_FROM_CODE, &code, 1);
        digits = digits ? term_string_op(ts, STRING_CONCAT, (term[]){digit, digits}, 2) : digit;
        numeral =
            numeral ? term_ite(ts, term_lt(ts, n, term_int(ts, unit)), numeral, digits) : digits;
    }
    return term_ite(ts, term_lt(ts, n, term_int(ts, 0)), term_string(ts, NULL, 0), numeral);
}

/* The encoding would make variables for the digits of a number, so they are computed instead. */
static void compute_numerals(restatement *r)
{
    enum { MAX_NUMERAL_BITS = 56 };
    term_store *ts = r->terms;
    ranges known = ranges_in(r->pool, ts);
    vec_each (formula, &r->formulas)
        ranges_assume(&known, *formula);
    part whole = restated_part(r);
    term_vec subterms = part_subterms(r->pool, &whole);
    substitution numerals = substitution_in(r->pool, ts);
    vec_each (t, &subterms) {
        if (kind_of(ts, *t) != TERM_STRING_OP || term_data(ts, *t) != STRING_FROM_INT)
            continue;
        term n = term_arg(ts, *t, 0);
        uint32_t node = ranges_node(&known, n);
        ranges_sweep(&known);
        range_end high = range_node_at(&known, node)->ends[HIGH];
        if (high.kind != RANGE_CLOSED || num_bits(high.at) > MAX_NUMERAL_BITS)
            continue;
        substitution_bind(&numerals, *t, numeral_of(ts, substitute(&numerals, n), high.at.top));
        vec_push(r->pool, &r->formulas, term_le(ts, n, term_int(ts, high.at.top)));
    }
    restate_by(r, &numerals);
}

/* Works on a copy, which may be left half done. */
static bool spell_out(restatement *r, uint32_t max_length, string_purpose why)
{
    restate_without_definitions(r, SORT_STRING);
    compute_numerals(r);
    const flat_plan *plan = flat_plan_new(r->pool, r->terms, &r->formulas);
    string_speller s = {r, r->pool, r->terms, flat_encoder_in(r->pool, plan, true),
                        .spellings = substitution_in(r->pool, r->terms)};
    if (!flattens_every_string(plan) || !spell_variables(&s, max_length, why) ||
        !flatten_formulas(&s))
        return false;
    r->variables = s.variables;
    r->formulas = s.formulas;
    restate_by(r, &s.spellings);
    restate_with_bounds(r);
    return has_only_own_variables(r->pool, r);
}

bool restate_as_characters(restatement *r, uint32_t max_length, string_purpose why)
{
    pool *scratch = pool_new(r->pool);
    bool is_spelt = some_term_reads_characters(scratch, r);
    if (is_spelt) {
        part whole = restated_part(r);
        restatement copy = restatement_of(scratch, &whole);
        copy.hidden = r->hidden;
        copy.meanings.count = 0;
        vec_append(scratch, &copy.meanings, r->meanings.items, r->meanings.count);
        is_spelt = spell_out(&copy, max_length, why);
        if (is_spelt) {
            r->variables.count = r->formulas.count = r->meanings.count = 0;
            vec_append(r->pool, &r->variables, copy.variables.items, copy.variables.count);
            vec_append(r->pool, &r->formulas, copy.formulas.items, copy.formulas.count);
            vec_append(r->pool, &r->meanings, copy.meanings.items, copy.meanings.count);
        }
    }
    pool_free(scratch);
    return is_spelt;
}
