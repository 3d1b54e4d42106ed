/* What the goals of sites that hold and of sites that fail have in common. */
#include "instances/edges/internal.h"

#include "base/escape.h"
#include "theories/strings/regular.h"

enum {
    EDGES_OF_REPEATED_PATTERN = 2,
    PATTERN_RESERVE = 40000000, /* ticks for finding the edges of all patterns */
    MOST_BRANCH_PAIRS = 28,
};

predicate schema_goal_base(edge_walk *w, const schema_site *s, uint32_t keyword)
{
    predicate rest = schema_site_rest(w, s, keyword, s);
    if (s->holds)
        return rest;
    predicate met = predicate_of_keyword(w->claims, s->node, keyword);
    return predicate_and(w->claims, rest, predicate_not(w->claims, met));
}

schema_goal *goal_add(const goal_draft *m, aim_rank rank, predicate p, const char *words)
{
    schema_goal g = {m->site, m->index, rank, p, NO_PREDICATE, .is_unproved = false};
    g.words = edge_words(m->walk, "%s %s", m->site->name, words);
    if (m->site->condition)
        g.rank = AIM_EXTRA;
    vec_push(m->walk->pool, m->goals, g);
    return &vec_last(m->goals);
}

void schema_goals_make(edge_walk *w, const schema_site *s, uint32_t keyword, schema_goal_vec *out)
{
    goal_draft m = {w, s, &s->node->keywords[keyword], keyword, out};
    if (!s->holds)
        failing_goals(&m);
    else if (!s->is_brief)
        holding_goals(&m);
}

/* ---- Patterns ---- */

/* Dialects disagree on controls and line ends, and beyond ASCII on what \d, \w, \s and \b mean. */
static term strings_of_every_dialect(term_store *ts, const schema_keyword *k)
{
    term characters = term_regex_range(ts, ' ', '~');
    bool has_named_class = false;
    for (uint32_t i = 0; i + 1 < k->name_length; i++)
        if (k->name[i] == '\\' && k->name[++i] != 0 && strchr("dDwWsSbB", k->name[i]))
            has_named_class = true;
    if (!has_named_class) {
        term beyond[] = {characters, term_regex_range(ts, 0xa1, 0x2027),
                         term_regex_range(ts, 0x2030, 0xd7ff)};
        characters = term_regex_op(ts, REGEX_UNION, beyond, 3);
    }
    return term_regex_unary(ts, REGEX_STAR, characters);
}

static predicate strings_matching(claim_store *st, term regex)
{
    claim c = claim_atom(st, (claim_node){.kind = CLAIM_MATCHES, .regex = regex});
    return predicate_only(st, JSON_STRING, c);
}

static void add_pattern_goal(const goal_draft *m, const pattern_edge *edge, term portable)
{
    edge_walk *w = m->walk;
    term_store *ts = w->claims->terms;
    term strings = term_regex_binary(ts, REGEX_INTERSECTION, edge->strings, portable);
    schema_goal *g = goal_add(m, AIM_EXTRA, strings_matching(w->claims, strings), edge->words);
    if (edge->example == NO_TERM)
        return;
    value example = value_of_constant(ts, edge->example);
    if (regex_matches(&w->data, ts, portable, example)) {
        datum d = json_of_scalar(&w->data, example);
        g->wide = g->narrow;
        g->narrow = predicate_among(w->claims, &d, 1);
    }
}

static pattern_edge_vec edges_of_pattern(edge_walk *w, term regex, bool matches)
{
    uint64_t key = 2 * (uint64_t)regex + matches, started = w->env->budget.work;
    bool is_repeated = map_get(&w->pattern_uses, key) != MAP_NONE;
    if (!is_repeated && w->pattern_work > PATTERN_RESERVE * (uint64_t)w->env->options.opt_effort) {
        w->tally.undecided++;
        return (pattern_edge_vec){0};
    }
    pattern_edge_vec edges = pattern_edges_of_regex(&w->patterns, regex, matches);
    w->pattern_work += w->env->budget.work - started;
    map_put(w->pool, &w->pattern_uses, key, 0);
    if (is_repeated && edges.count > EDGES_OF_REPEATED_PATTERN)
        edges.count = EDGES_OF_REPEATED_PATTERN;
    return edges;
}

void goals_of_pattern(const goal_draft *m)
{
    edge_walk *w = m->walk;
    const schema_keyword *k = m->keyword;
    const char *words = m->site->holds ? "matches its pattern" : "does not match its pattern";
    if (k->regex == NO_TERM) {
        if (!m->site->holds)
            goal_add(m, AIM_FALLBACK, PREDICATE_ANY, words);
        return;
    }
    term portable = strings_of_every_dialect(w->claims->terms, k);
    pattern_edge_vec edges = edges_of_pattern(w, k->regex, m->site->holds);
    vec_each (edge, &edges)
        add_pattern_goal(m, edge, portable);
    if (!m->site->holds)
        goal_add(m, AIM_FALLBACK, strings_matching(w->claims, portable), words);
}

/* ---- Branches and counts ---- */

void goals_of_branch_pairs(const goal_draft *m)
{
    edge_walk *w = m->walk;
    const schema_keyword *k = m->keyword;
    uint32_t tried = 0;
    for (uint32_t gap = 1; gap < k->count && tried < MOST_BRANCH_PAIRS; gap++) {
        for (uint32_t i = 0; i + gap < k->count && tried < MOST_BRANCH_PAIRS; i++, tried++) {
            predicate both = predicate_and(w->claims, predicate_of_node(w->claims, k->branches[i]),
                                           predicate_of_node(w->claims, k->branches[i + gap]));
            if (edge_exists(w, both))
                goal_add(m, AIM_EXTRA, both,
                         edge_words(w, "meets both %s and %s", k->branches[i]->pointer,
                                    k->branches[i + gap]->pointer));
        }
    }
}

predicate containing_exactly(const goal_draft *m, uint32_t count)
{
    claim_store *st = m->walk->claims;
    claim_node atom = {.kind = CLAIM_CONTAINS, .count = count};
    atom.inner = predicate_of_node(st, m->keyword->inner);
    claim enough = count > 0 ? claim_atom(st, atom) : CLAIM_TRUE;
    atom.count++;
    return predicate_only(st, JSON_ARRAY, claim_and(st, enough, claim_not(claim_atom(st, atom))));
}

/* ---- Words ---- */

const char *json_type_in_words(json_type type)
{
    static const char *const words[JSON_TYPE_COUNT] = {"null",     "a Boolean", "a number",
                                                       "a string", "an array",  "an object"};
    return words[type];
}

const char *value_in_words(edge_walk *w, const datum *d)
{
    if (d->kind == DATUM_BOOL || d->kind == DATUM_NUMBER)
        return d->text;
    if (d->kind != DATUM_STRING)
        return json_type_in_words(json_type_of(d));
    w->line.length = 0;
    add_excerpt(&w->line, d->text, d->length);
    return arena_string(&w->data, text_string(&w->line), w->line.length);
}

const char *member_in_words(edge_walk *w, const schema_site *s, const char *key, uint32_t length)
{
    bool is_plain = length > 0;
    for (uint32_t i = 0; i < length; i++)
        if ((unsigned char)key[i] <= ' ' || strchr(".[];\x7f", key[i]))
            is_plain = false;
    if (is_plain)
        return edge_words(w, "%s%s%s", s->depth ? s->name : "", s->depth ? "." : "", key);
    const char *quoted =
        value_in_words(w, &(datum){.kind = DATUM_STRING, .text = key, .length = length});
    return s->depth ? edge_words(w, "%s[%s]", s->name, quoted) : quoted;
}
