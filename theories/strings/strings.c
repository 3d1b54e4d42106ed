/* The string extension's dealings with the solver. */
#include "theories/strings/internal.h"

enum {
    FIRST_LENGTH_BOUND = 4,     /* a larger one saves rounds, and spells out more letters */
    KEPT_REGEX_WORDS = 1 << 18, /* a larger store of expressions is dropped at a pop */
};

static void renew_regexes(strings *s)
{
    s->retired_states += s->regexes ? s->regexes->nodes.count : 0;
    memset(&s->known_lengths, 0, sizeof s->known_lengths);
    s->lengths_of = (map){0};
    s->regex_pool = candidate_renew(s->host, s->regex_pool);
    s->regexes = regexes_new(s->regex_pool);
}

static void begin_check(void *self)
{
    strings *s = self;
    s->length_bound = FIRST_LENGTH_BOUND;
    s->letter_lemmas = s->word_lemmas = 0;
    s->next_search = s->search_ticks = 0;
}

static void *create(theory_host *host)
{
    strings *s = pool_make(host->pool, strings);
    s->host = host;
    s->terms = host->terms;
    renew_regexes(s);
    begin_check(s);
    return s;
}

static void register_term(void *self, term t)
{
    strings *s = self;
    if (sort_of(s->terms, t) == SORT_STRING)
        vec_push(s->host->pool, &s->members.terms, t);
    if (kind_of(s->terms, t) == TERM_STRING_OP && !reduce_string_op(s, t))
        vec_push(s->host->pool, &s->operators.terms, t);
}

static void check_classes(void *self)
{
    strings *s = self;
    pool *p = candidate_renew(s->host, s->now.pool);
    s->now = (string_candidate){.pool = p, .lemma = {.pool = p, .host = s->host}};
    s->now.valued_letters = s->letters.terms.count;
    gather_classes(s);
    check_languages(s);
    if (s->now.refined || try_printable_letters(s) || guess_strings(s))
        return;
    if (!s->now.refined)
        repair_guess(s);
    if (!s->now.refined)
        s->host->give_up(s->host, "the string constraints are beyond the bounded search");
}

static value class_value(void *self, enode root)
{
    strings *s = self;
    return string_class_of(s, egraph_term(s->host->graph, root))->value;
}

static term assumed_bound(void *self)
{
    return within_length_bound(self);
}

static const char *widen(void *self)
{
    strings *s = self;
    s->length_bound *= 2;
    return s->length_bound > MAX_STRING_LENGTH ? "a string would be too long" : NULL;
}

static void push(void *self)
{
    strings *s = self;
    scoped_push(s->host->pool, &s->members);
    scoped_push(s->host->pool, &s->operators);
    scoped_push(s->host->pool, &s->letters);
}

static void pop(void *self)
{
    strings *s = self;
    scoped_pop(&s->members);
    scoped_pop(&s->operators);
    scoped_pop(&s->letters);
    if (s->regexes->size > KEPT_REGEX_WORDS)
        renew_regexes(s);
    map_free(s->regex_pool, &s->regexes->of_term);
}

const extension string_extension = {
    .create = create,
    .register_term = register_term,
    .check_classes = check_classes,
    .class_value = class_value,
    .begin_check = begin_check,
    .bound = assumed_bound,
    .widen = widen,
    .push = push,
    .pop = pop,
};
