/* A regular language for each class of a candidate, and the conflicts that follow from it. */
#include "theories/strings/image.h"
#include "theories/strings/internal.h"

/* A longer length is first looked up among all the possible ones. */
enum { MAX_SEARCHED_LENGTH = 512 };

/* The parts into which a large conflict is cut, to see which of them it needs. */
enum { CORE_BLOCKS = 6 };

string_class *group_of(string_class *c)
{
    for (; c->group != c; c = c->group)
        c->group = c->group->group;
    return c;
}

static void add_member(strings *s, term t)
{
    string_candidate *now = &s->now;
    enode root = candidate_class(s->host, t);
    if (map_get(&now->class_of_root, root) == MAP_NONE) {
        map_add(now->pool, &now->class_of_root, root, now->classes.count);
        vec_push(now->pool, &now->classes, (string_class){.member = t, .language = ANY_STRING});
    }
    string_class *c = string_class_of(s, t);
    if (term_is_constant(s->terms, t)) {
        c->literal = t;
        c->length = num_of(term_data(s->terms, t));
    } else if (term_is_constant(s->terms, c->member)) {
        c->member = t;
    }
}

static void add_fact(strings *s, regex language, term subject, term because)
{
    string_class *c = string_class_of(s, subject);
    fact f = {language, subject, because, s->now.facts.count, c->last_fact, false};
    c->last_fact = s->now.facts.count;
    vec_push(s->now.pool, &s->now.facts, f);
}

static void add_length(strings *s, term length)
{
    term string = term_arg(s->terms, length, 0);
    string_class *c = string_class_of(s, string);
    num n = s->host->value_of(s->host, length).number;
    if (!c->literal) {
        c->measured = string;
        c->length = n;
    } else if (!num_equal(n, c->length)) {
        premise_equal(&s->now.lemma, string, c->literal);
        refine_with(s, term_eq(s->terms, length, term_length(s->terms, c->literal)));
    }
}

static void add_membership(strings *s, term atom)
{
    term_store *ts = s->terms;
    term string = term_arg(ts, atom, 0);
    regex language = regex_of_term(s->regexes, ts, term_arg(ts, atom, 1));
    if (language == NO_REGEX)
        return;
    bool holds = candidate_holds(s->host, atom);
    term known = string_class_of(s, string)->literal;
    if (!known) {
        add_fact(s, holds ? language : regex_not(s->regexes, language), string,
                 holds ? atom : term_not(ts, atom));
    } else if (regex_accepts(s->regexes, language, value_of_constant(ts, known)) != holds) {
        premise_equal(&s->now.lemma, string, known);
        refine_with(s, holds ? term_not(ts, atom) : atom);
    }
}

static void add_concat(strings *s, term t)
{
    string_class *whole = string_class_of(s, t);
    vec_push(s->now.pool, &whole->concats, t);
    for (uint32_t i = 0; i < term_arity(s->terms, t); i++) {
        string_class *part = string_class_of(s, term_arg(s->terms, t, i));
        if (!part->literal)
            group_of(part)->group = group_of(whole);
    }
}

static void add_rival(strings *s, term t, term rival)
{
    term_store *ts = s->terms;
    string_class *c = string_class_of(s, t);
    term known = string_class_of(s, rival)->literal;
    if (c->literal)
        return;
    if (!known) {
        vec_push(s->now.pool, &c->rivals, term_eq(ts, t, rival));
        return;
    }
    if (c->measured && !num_equal(c->length, num_of(term_data(ts, known))))
        return;
    regex other = regex_literal(s->regexes, value_of_constant(ts, known));
    add_fact(s, regex_not(s->regexes, other), t,
             term_and(ts, term_ne(ts, t, rival), term_eq(ts, rival, known)));
}

void gather_classes(strings *s)
{
    term_store *ts = s->terms;
    env_charge(ts->env, 30 * (uint64_t)(s->members.terms.count + s->operators.terms.count));
    vec_extend(s->now.pool, &s->now.facts, 1);
    vec_each (t, &s->members.terms)
        add_member(s, *t);
    vec_each (c, &s->now.classes)
        c->group = c;
    vec_each (t, &s->operators.terms) {
        if (term_data(ts, *t) == STRING_LENGTH)
            add_length(s, *t);
        else if (term_data(ts, *t) == STRING_IN_REGEX)
            add_membership(s, *t);
        else if (term_data(ts, *t) == STRING_CONCAT)
            add_concat(s, *t);
        else if (term_is_scanning_replacement(ts, *t))
            vec_push(s->now.pool, &string_class_of(s, *t)->replacements, *t);
    }
    uint32_t count;
    const enode_pair *pairs = egraph_disequalities(s->host->graph, &count);
    for (uint32_t i = 0; i < count; i++) {
        term x = egraph_term(s->host->graph, pairs[i].a);
        term y = egraph_term(s->host->graph, pairs[i].b);
        if (sort_of(ts, x) == SORT_STRING) {
            add_rival(s, x, y);
            add_rival(s, y, x);
        }
    }
}

typedef vec(string_class *) string_class_vec;

static void push_unordered_operands(strings *s, const term_vec *members, string_class_vec *stack)
{
    vec_each (member, members) {
        for (uint32_t i = 0; i < term_arity(s->terms, *member); i++) {
            term operand = term_arg(s->terms, *member, i);
            if (sort_of(s->terms, operand) == SORT_STRING &&
                string_class_of(s, operand)->order == UNORDERED)
                vec_push(s->now.pool, stack, string_class_of(s, operand));
        }
    }
}

static void order_from(strings *s, string_class *start)
{
    string_candidate *now = &s->now;
    string_class_vec stack = {0};
    vec_push(now->pool, &stack, start);
    while (stack.count > 0) {
        string_class *c = vec_last(&stack);
        if (c->order != UNORDERED) {
            if (c->order == ORDERING)
                vec_push(now->pool, &now->order, c);
            c->order = ORDERED;
            stack.count--;
            continue;
        }
        c->order = ORDERING;
        push_unordered_operands(s, &c->concats, &stack);
        push_unordered_operands(s, &c->replacements, &stack);
    }
    vec_free(now->pool, &stack);
}

/* States as premises that the facts hold of `subject`, with all that they rest on. */
static void explain(strings *s, term subject, const index_vec *facts)
{
    string_candidate *now = &s->now;
    index_vec used = {0};
    vec_each (i, facts) {
        premise_equal(&now->lemma, subject, now->facts.items[*i].subject);
        vec_push(now->pool, &used, *i);
    }
    for (uint32_t next = 0; next < used.count; next++) {
        fact *f = &now->facts.items[used.items[next]];
        if (f->explained)
            continue;
        f->explained = true;
        if (f->because)
            premise(&now->lemma, f->because);
        for (uint32_t k = 0; !f->because && k < term_arity(s->terms, f->subject); k++) {
            term part = term_arg(s->terms, f->subject, k);
            if (sort_of(s->terms, part) == SORT_REGEX)
                continue;
            const string_class *c = string_class_of(s, part);
            if (c->literal)
                premise_equal(&now->lemma, part, c->literal);
            for (uint32_t i = c->literal ? 0 : c->last_fact; i; i = now->facts.items[i].next) {
                if (i < f->fact_mark) {
                    premise_equal(&now->lemma, part, now->facts.items[i].subject);
                    vec_push(now->pool, &used, i);
                }
            }
        }
    }
    vec_each (i, &used)
        now->facts.items[*i].explained = false;
}

static index_vec facts_of(strings *s, const string_class *c)
{
    index_vec facts = {0};
    for (uint32_t i = c->last_fact; i; i = s->now.facts.items[i].next)
        vec_push(s->now.pool, &facts, i);
    return facts;
}

void explain_language(strings *s, const string_class *c)
{
    index_vec facts = facts_of(s, c);
    explain(s, c->member, &facts);
    vec_free(s->now.pool, &facts);
}

static regex intersect_facts(strings *s, const uint32_t *facts, uint32_t count)
{
    regex_vec languages = {0};
    for (uint32_t i = 0; i < count; i++)
        vec_push(s->now.pool, &languages, s->now.facts.items[facts[i]].language);
    regex all = count ? regex_intersection(s->regexes, languages.items, count) : ANY_STRING;
    vec_free(s->now.pool, &languages);
    return all;
}

static bool overlaps(strings *s, regex a, regex b)
{
    return regex_search(s->regexes, regex_and(s->regexes, a, b)).found;
}

/* Drops the facts from `first` to `end` if the rest still exclude every string of `within`. */
static void try_dropping(strings *s, index_vec *facts, uint32_t first, uint32_t end, regex within)
{
    index_vec rest = {0};
    vec_append(s->now.pool, &rest, facts->items, first);
    vec_append(s->now.pool, &rest, facts->items + end, facts->count - end);
    if (rest.count > 0 && !overlaps(s, intersect_facts(s, rest.items, rest.count), within)) {
        facts->count = 0;
        vec_append(s->now.pool, facts, rest.items, rest.count);
    }
    vec_free(s->now.pool, &rest);
}

/* Many facts are dropped in blocks, for as long as that makes headway, and few one by one. */
static void minimize(strings *s, index_vec *facts, regex within)
{
    uint32_t few = (uint32_t)s->terms->env->options.string_core_size;
    for (uint32_t before = UINT32_MAX; few > 0 && facts->count < before;) {
        before = facts->count;
        uint32_t block = before <= few ? 1 : (before + CORE_BLOCKS - 1) / CORE_BLOCKS;
        for (uint32_t end = before; end > 0; end -= end < block ? end : block)
            try_dropping(s, facts, end < block ? 0 : end - block, end, within);
        if (block == 1)
            return;
    }
}

static regex language_for(strings *s, const string_class *c)
{
    if (c->literal)
        return regex_literal(s->regexes, value_of_constant(s->terms, c->literal));
    return c->language;
}

static void add_concat_fact(strings *s, term concat)
{
    regex language = EMPTY_STRING;
    for (uint32_t i = term_arity(s->terms, concat); i-- > 0;) {
        const string_class *part = string_class_of(s, term_arg(s->terms, concat, i));
        language = regex_concat(s->regexes, language_for(s, part), language);
    }
    if (language != ANY_STRING)
        add_fact(s, language, concat, NO_TERM);
}

static void add_replacement_fact(strings *s, term t)
{
    term_store *ts = s->terms;
    const term *args = term_args(ts, t);
    regex pattern = NO_REGEX;
    if (sort_of(ts, args[1]) == SORT_REGEX)
        pattern = regex_of_term(s->regexes, ts, args[1]);
    else if (string_class_of(s, args[1])->literal)
        pattern = language_for(s, string_class_of(s, args[1]));
    if (pattern == NO_REGEX)
        return;
    regex subject = language_for(s, string_class_of(s, args[0]));
    regex image = replacement_image(s->regexes, subject, pattern,
                                    language_for(s, string_class_of(s, args[2])),
                                    term_data(ts, t) != STRING_REPLACE_REGEX);
    if (image != ANY_STRING)
        add_fact(s, image, t, NO_TERM);
}

static void check_length(strings *s, const string_class *c, index_vec *facts)
{
    term_store *ts = s->terms;
    term length = term_length(ts, c->measured);
    regex_node bounds = *regex_at(s->regexes, c->language);
    bool too_short = num_less(c->length, num_of(bounds.shortest));
    if (too_short ||
        (bounds.longest != REGEX_UNBOUNDED && num_less(num_of(bounds.longest), c->length))) {
        explain(s, c->measured, facts);
        refine_with(s, too_short ? term_ge(ts, length, term_int(ts, bounds.shortest))
                                 : term_le(ts, length, term_int(ts, bounds.longest)));
        return;
    }
    if (num_less(c->length, num_of(MAX_SEARCHED_LENGTH))) {
        uint32_t n = (uint32_t)c->length.top;
        regex sized = regex_loop(s->regexes, ANY_CHAR, n, n);
        if (overlaps(s, c->language, sized))
            return;
        minimize(s, facts, sized);
    }
    bool has_length = true;
    regex language = intersect_facts(s, facts->items, facts->count);
    term possible = possible_lengths(s, language, length, c->length, &has_length);
    if (!has_length) {
        explain(s, c->measured, facts);
        refine_with(s, possible);
    }
}

static void check_class(strings *s, string_class *c)
{
    vec_each (concat, &c->concats)
        add_concat_fact(s, *concat);
    vec_each (replacement, &c->replacements)
        add_replacement_fact(s, *replacement);
    if (!c->last_fact)
        return;
    index_vec facts = facts_of(s, c);
    c->language = intersect_facts(s, facts.items, facts.count);
    regex within = c->literal ? language_for(s, c) : ANY_STRING;
    bool too_short =
        c->measured && num_less(c->length, num_of(regex_at(s->regexes, c->language)->shortest));
    if (c->language != NO_STRING && too_short) {
        check_length(s, c, &facts);
    } else if (!overlaps(s, c->language, within)) {
        minimize(s, &facts, within);
        explain(s, c->literal ? c->literal : s->now.facts.items[facts.items[0]].subject, &facts);
        refine_with(s, FALSE_TERM);
        c->language = ANY_STRING;
    } else if (c->measured) {
        check_length(s, c, &facts);
    }
}

void check_languages(strings *s)
{
    vec_each (c, &s->now.classes)
        order_from(s, c);
    vec_each (c, &s->now.order)
        check_class(s, *c);
    vec_each (t, &s->operators.terms) {
        if (term_data(s->terms, *t) == STRING_TO_INT || term_data(s->terms, *t) == STRING_FROM_INT)
            check_digit_count(s, *t);
    }
}
