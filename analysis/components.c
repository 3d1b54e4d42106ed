/* Splitting into groups. Lines are solved in line.c. */
#include "analysis/components.h"

#include "terms/datatypes.h"

#define NO_MEMBER UINT32_MAX

void components_clear(components *st)
{
    arena_clear(&st->data);
    term_map_clear(&st->member_in);
    term_map_clear(&st->splitter.seen);
    st->members.count = 0;
    st->formulas.count = 0;
    st->groups.count = 0;
    st->links.count = 0;
    st->stack.count = 0;
}

void components_add_variable(components *st, term variable)
{
    term_map_set(st->pool, &st->member_in, variable, st->members.count);
    vec_push(st->pool, &st->members, (member){.variable = variable, .group = st->members.count});
}

void components_add_formula(components *st, term formula)
{
    if (formula != TRUE_TERM)
        vec_push(st->pool, &st->formulas, formula);
}

void components_link(components *st, term a, term b)
{
    vec_push(st->pool, &st->links, a);
    vec_push(st->pool, &st->links, b);
}

static uint32_t find_root(member *members, uint32_t m)
{
    while (members[m].group != m) {
        members[m].group = members[members[m].group].group;
        m = members[m].group;
    }
    return m;
}

/* The earlier member becomes the root, so a parent always comes before its children. */
static inline uint32_t join(components *st, uint32_t a, uint32_t b)
{
    if (a == b || a == NO_MEMBER || b == NO_MEMBER)
        return a == NO_MEMBER ? b : a;
    a = find_root(st->members.items, a);
    b = find_root(st->members.items, b);
    uint32_t root = a < b ? a : b;
    st->members.items[a].group = root;
    st->members.items[b].group = root;
    return root;
}

static uint32_t member_in(const components *st, term t)
{
    return term_map_get(&st->member_in, t, NO_MEMBER);
}

static bool is_pending(const components *st, term t)
{
    return !term_is_constant(st->terms, t) && !term_map_has(&st->member_in, t);
}

/* The function symbol on which a term's value depends, beside its operands; or NO_TERM. */
static term function_of(term_store *ts, term t)
{
    if (kind_of(ts, t) != TERM_FIELD)
        return kind_of(ts, t) == TERM_APPLY ? term_data(ts, t) : NO_TERM;
    sort s = sort_of(ts, term_arg(ts, t, 0));
    return datatype_of(ts, s)->constructor_count > 1 ? wrong_field_function(ts, s, term_data(ts, t))
                                                     : NO_TERM;
}

static uint32_t function_member(components *st, term function)
{
    if (is_pending(st, function)) {
        components_add_variable(st, function);
        const definition *defined = term_definition(st->terms, function);
        if (defined)
            components_link(st, function, defined->body);
    }
    return member_in(st, function);
}

/* Records a term whose operands are done, and returns one of its members. */
static uint32_t finish_term(components *st, const join_frame *done)
{
    if (kind_of(st->terms, done->term) == TERM_VAR) {
        components_add_variable(st, done->term);
        return st->members.count - 1;
    }
    term function = function_of(st->terms, done->term);
    uint32_t m = function ? join(st, done->member, function_member(st, function)) : done->member;
    term_map_set(st->pool, &st->member_in, done->term, m);
    env_charge(st->terms->env, 1 + done->next_arg);
    return m;
}

/* Joins all the variables of a term, and returns one of them. */
static uint32_t join_within(components *st, term root)
{
    const term_store *ts = st->terms;
    if (!is_pending(st, root))
        return member_in(st, root);
    for (join_frame now = {root, 0, NO_MEMBER};;) {
        if (now.next_arg == term_arity(ts, now.term)) {
            uint32_t m = finish_term(st, &now);
            if (st->stack.count == 0)
                return m;
            now = vec_pop(&st->stack);
            now.member = join(st, now.member, m);
            continue;
        }
        term operand = term_arg(ts, now.term, now.next_arg++);
        if (term_is_constant(ts, operand))
            continue;
        if (is_pending(st, operand)) {
            vec_push(st->pool, &st->stack, now);
            now = (join_frame){operand, 0, NO_MEMBER};
        } else {
            now.member = join(st, now.member, member_in(st, operand));
        }
    }
}

uint32_t components_group_of(const components *st, term t)
{
    uint32_t m = member_in(st, t);
    return m == NO_MEMBER ? NO_GROUP : st->members.items[m].group;
}

/* Replaces each member's parent by the number of its group. */
static void number_groups(components *st)
{
    member *members = st->members.items;
    for (uint32_t m = 0; m < st->members.count; m++) {
        if (members[m].group == m) {
            members[m].group = st->groups.count;
            vec_push(st->pool, &st->groups, (group){.member_count = 0});
        } else {
            members[m].group = members[members[m].group].group;
        }
        st->groups.items[members[m].group].member_count++;
    }
}

static inline group *group_for(components *st, term formula)
{
    uint32_t g = components_group_of(st, formula);
    if (g != NO_GROUP)
        return &st->groups.items[g];
    if (st->groups.count == 0 || vec_last(&st->groups).member_count > 0)
        vec_push(st->pool, &st->groups, (group){.member_count = 0});
    return &vec_last(&st->groups);
}

/* A counting sort: each group's lists are filled from their ends. */
static void list_groups(components *st)
{
    vec_each (formula, &st->formulas)
        group_for(st, *formula)->formula_count++;
    uint32_t *lists = arena_array(&st->data, uint32_t, st->members.count + st->formulas.count);
    uint32_t *end = lists;
    vec_each (g, &st->groups) {
        g->members = end += g->member_count;
        g->formulas = end += g->formula_count;
    }
    for (uint32_t m = st->members.count; m-- > 0;)
        lists[--st->groups.items[st->members.items[m].group].members - lists] = m;
    for (uint32_t f = st->formulas.count; f-- > 0;)
        lists[--group_for(st, st->formulas.items[f])->formulas - lists] = f;
}

void components_split(components *st)
{
    vec_each (formula, &st->formulas)
        join_within(st, *formula);
    for (uint32_t i = 0; i < st->links.count; i += 2) {
        uint32_t first = join_within(st, st->links.items[i]);
        join(st, first, join_within(st, st->links.items[i + 1]));
    }
    number_groups(st);
    list_groups(st);
}
