/* Lemmas that rule out a candidate for which no strings could be guessed. */
#include "theories/strings/internal.h"

/* Strings in one counting lemma, whose `distinct` is quadratic in them. */
enum { MAX_PIGEONS = 300 };

/* Beyond these, spelling is likely to be trying one position after the other. */
enum { FEW_LETTER_LEMMAS = 100 };

/* Parts of equal concatenations are equal if they start together and are as long. */
static void align(strings *s, term x, term y)
{
    term_store *ts = s->terms;
    term concats[] = {x, y};
    term starts[] = {term_int(ts, 0), term_int(ts, 0)};
    uint32_t offsets[] = {0, 0};
    uint32_t next[] = {0, 0};
    while (next[0] < term_arity(ts, x) && next[1] < term_arity(ts, y)) {
        term parts[] = {term_arg(ts, x, next[0]), term_arg(ts, y, next[1])};
        uint32_t sizes[] = {size_of_term(s, parts[0]), size_of_term(s, parts[1])};
        if (offsets[0] == offsets[1] && sizes[0] == sizes[1] &&
            string_class_of(s, parts[0]) != string_class_of(s, parts[1])) {
            premise_equal(&s->now.lemma, x, y);
            premise_equal(&s->now.lemma, starts[0], starts[1]);
            premise_equal(&s->now.lemma, term_length(ts, parts[0]), term_length(ts, parts[1]));
            refine_with(s, term_eq(ts, parts[0], parts[1]));
        }
        int side = offsets[1] + sizes[1] < offsets[0] + sizes[0];
        starts[side] =
            term_add(ts, starts[side], term_length(ts, term_arg(ts, concats[side], next[side]++)));
        offsets[side] += sizes[side];
    }
}

static void find_plain_occurrence(strings *s, term atom, term whole, term part)
{
    vec_each (concat, &string_class_of(s, whole)->concats) {
        for (uint32_t i = 0; i < term_arity(s->terms, *concat); i++) {
            term operand = term_arg(s->terms, *concat, i);
            if (string_class_of(s, operand) != string_class_of(s, part))
                continue;
            premise_equal(&s->now.lemma, whole, *concat);
            premise_equal(&s->now.lemma, part, operand);
            refine_with(s, atom);
        }
    }
}

static bool is_alike(const string_class *a, const string_class *b)
{
    return !a->literal && a->language == b->language && has_length(a) == has_length(b) &&
           num_equal(a->length, b->length);
}

static void premise_like(strings *s, const string_class *c)
{
    explain_language(s, c);
    if (!c->measured)
        return;
    premise_equal(&s->now.lemma, c->member, c->measured);
    premise_equal(&s->now.lemma, term_length(s->terms, c->measured),
                  term_number(s->terms, SORT_INT, c->length));
}

/* If classes like this one have used up their language, they cannot all differ from it and from
 * each other. Letters would leave that pigeonhole argument to the search. */
static void count_pigeons(strings *s, const string_class *c)
{
    string_candidate *now = &s->now;
    term_vec pigeons = {0};
    regex_vec holes = {0};
    map seen = {0};
    env_charge(s->terms->env, now->classes.count);
    vec_each (other, &now->classes) {
        if (other == c || !is_alike(other, c) || pigeons.count == MAX_PIGEONS)
            continue;
        regex hole = regex_literal(s->regexes, other->value);
        if (map_get(&seen, hole) == MAP_NONE) {
            map_add(now->pool, &seen, hole, 0);
            vec_push(now->pool, &holes, hole);
            vec_push(now->pool, &pigeons, other->member);
        }
    }
    uint32_t n = (uint32_t)c->length.top;
    regex sized = c->measured ? regex_loop(s->regexes, ANY_CHAR, n, n) : ANY_STRING;
    regex used = regex_union(s->regexes, holes.items, holes.count);
    regex left = regex_intersection(s->regexes,
                                    (regex[]){c->language, sized, regex_not(s->regexes, used)}, 3);
    if (pigeons.count == 0 || regex_search(s->regexes, left).found)
        return;
    vec_push(now->pool, &pigeons, c->member);
    vec_each (pigeon, &pigeons)
        premise_like(s, string_class_of(s, *pigeon));
    refine_with(s, term_not(s->terms, term_distinct(s->terms, pigeons.items, pigeons.count)));
}

static void instantiate(strings *s, term atom)
{
    term closed = with_guessed_leaves(s, atom, &s->now.lemma);
    if (closed == NO_TERM)
        env_fail(s->terms->env, FAILURE_LIMIT, "a RegLan constant has no definition");
    if (refine_with(s, term_eq(s->terms, atom, closed)))
        count_letter_lemmas(s, INSTANCE_COST);
}

/* Containment of a literal is regular at any length. False if the part equals no literal. */
static bool use_known_part(strings *s, term atom)
{
    term_store *ts = s->terms;
    term part = term_arg(ts, atom, 1);
    term known = string_class_of(s, part)->literal;
    if (!known)
        return false;
    premise_equal(&s->now.lemma, part, known);
    term regular = term_string_op(ts, STRING_CONTAINS, (term[]){term_arg(ts, atom, 0), known}, 2);
    return refine_with(s, term_eq(ts, atom, regular));
}

static void blame_operands(strings *s, term t)
{
    term_store *ts = s->terms;
    if (is_string_op(ts, t, STRING_IN_REGEX) || is_string_op(ts, t, STRING_SAME_REGEX)) {
        instantiate(s, t);
        return;
    }
    if (term_is_scanning_replacement(ts, t)) {
        unfold_replacement(s, t);
        return;
    }
    if (kind_of(ts, t) == TERM_EQ)
        count_pigeons(s, string_class_of(s, term_arg(ts, t, 0)));
    if (is_string_op(ts, t, STRING_CONTAINS) && !use_known_part(s, t))
        find_plain_occurrence(s, t, term_arg(ts, t, 0), term_arg(ts, t, 1));
    for (uint32_t i = 0; i < term_arity(ts, t); i++)
        group_of(string_class_of(s, term_arg(ts, t, i)))->failed = true;
}

/* Lemmas that hold at any length go first, since only they can refute an unbounded problem. */
void repair_guess(strings *s)
{
    string_candidate *now = &s->now;
    vec_each (t, &now->broken)
        blame_operands(s, *t);
    vec(string_class *) failed = {0};
    vec_each (c, &now->classes) {
        if (group_of(c)->failed)
            vec_push(now->pool, &failed, c);
    }
    vec_each (c, &failed) {
        if (!has_length(*c))
            refine_with(
                s, term_ge(s->terms, term_length(s->terms, (*c)->member), term_int(s->terms, 0)));
        for (uint32_t i = 0; i < (*c)->concats.count; i++) {
            for (uint32_t k = 0; k < i; k++)
                align(s, (*c)->concats.items[k], (*c)->concats.items[i]);
        }
    }
    refute_equations(s);
    if (s->letter_lemmas > FEW_LETTER_LEMMAS)
        tie_codes_to_ranges(s);
    if (now->refined)
        return;
    vec_each (c, &failed)
        limit_length(s, *c);
    if (now->refined)
        return;
    vec_each (c, &failed)
        spell_class(s, *c);
    vec_each (t, &now->broken)
        spell_constraint(s, *t);
}
