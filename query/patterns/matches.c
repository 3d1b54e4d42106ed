/* Matches at the edges of a pattern: each needs a branch, an end of a count or an end of a class.
 */
#include "query/patterns/finder.h"

/* The strings that have `part` in the place, and would not match if it held only `rest`. That
 * takes a complement, which is left out where it would be large and is seldom needed. */
static void add_needing(edge_finder *f, const pattern_place *at, term part, term rest,
                        bool in_last_round)
{
    term_store *ts = f->terms;
    term through = pattern_through(ts, at, part, in_last_round);
    if (f->has_many_states && !at->in_look_ahead)
        add_pattern_edge(f, through);
    else
        add_pattern_edge(
            f, term_regex_binary(ts, REGEX_DIFFERENCE, through, pattern_with(ts, at, rest)));
}

static void add_branch(edge_finder *f, const pattern_place *at)
{
    if (at->is_negated || !at->parent || at->parent->node->kind != PATTERN_CHOICE)
        return;
    const pattern_node *n = at->node;
    text_add(&f->words, n->longest == 0 ? "takes the empty branch" : "takes the branch ");
    write_pattern(&f->words, n);
    if (f->places.count_of[at->parent->node->index] > 1) {
        text_add(&f->words, " of ");
        say_place(f, at->parent);
    }
    bool in_last_round = at->position % 2 == 1;
    if (n->kind == PATTERN_WORD)
        add_pattern_edge(f, pattern_through(f->terms, at, n->source, in_last_round));
    else
        add_needing(f, at, n->source, term_regex_constant(f->terms, REGEX_NONE), in_last_round);
}

static void say_count(edge_finder *f, const pattern_place *at, uint32_t count)
{
    const pattern_node *body = at->node->children.items[0];
    if (count == 0 || at->node->most == 1) {
        text_add(&f->words, count == 0 ? "leaves out " : "has ");
    } else {
        const char *noun = class_noun(body)  ? class_noun(body)
                           : body->set.count ? "character"
                                             : "repetition";
        text_format(&f->words, "has %u %s%s in ", count, noun, count == 1 ? "" : "s");
    }
    say_place(f, at);
}

/* Without a greatest count, the slip is to allow a single round or no more than the least. */
static void add_count_ends(edge_finder *f, const pattern_place *at)
{
    term_store *ts = f->terms;
    const pattern_node *n = at->node;
    if (n->kind != PATTERN_REPEAT || at->is_negated || n->least == n->most ||
        (at->in_look_ahead && is_any_run(n)))
        return;
    term body = n->children.items[0]->source;
    say_count(f, at, n->least);
    add_needing(f, at, term_regex_loop(ts, body, n->least, n->least),
                term_regex_loop(ts, body, n->least + 1, n->most), false);
    uint32_t many = n->most != REGEX_UNBOUNDED ? n->most : n->least > 1 ? n->least + 1 : 2;
    say_count(f, at, many);
    add_needing(f, at, term_regex_loop(ts, body, many, many),
                term_regex_loop(ts, body, n->least, many - 1), true);
}

static void add_member(edge_finder *f, const pattern_place *at, uint32_t c, bool in_last_round)
{
    term_store *ts = f->terms;
    if (is_surrogate(c))
        return;
    text_add(&f->words, "has ");
    write_quoted_characters(&f->words, &c, 1);
    text_add(&f->words, " in ");
    say_place(f, with_its_count(at));
    term member = term_regex_range(ts, c, c);
    add_needing(f, at, member, term_regex_binary(ts, REGEX_DIFFERENCE, at->node->source, member),
                in_last_round);
}

/* The ends take turns in the first and the last round of a repeat, so that a row can have two. */
static void add_class_ends(edge_finder *f, const pattern_place *at)
{
    const pattern_node *n = at->node;
    if (!is_class_with_edges(at) || n->has_wildcard)
        return;
    uint32_t added = 0;
    for (uint32_t i = 0; i < parts_with_edges(n); i += 2) {
        uint32_t first = n->set.items[i], last = n->set.items[i + 1] - 1;
        if (is_rare_case_variant(n, i))
            continue;
        add_member(f, at, first, added++ % 2 == 1);
        if (last > first)
            add_member(f, at, last, added++ % 2 == 1);
    }
    if (is_broad_set(n->set.count))
        add_member(f, at, vec_last(&n->set) - 1, true);
}

void find_matches(edge_finder *f)
{
    at_each_place(f, add_branch);
    at_each_place(f, add_count_ends);
    at_each_place(f, add_class_ends);
}
