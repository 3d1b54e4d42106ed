/* Finds the sites breadth first, so that each node is first reached by a shortest path. */
#include "instances/edges/internal.h"

/* Nodes that are used in several places have their goals in each, up to so many keywords in all. */
enum { MOST_REPEATED_KEYWORDS = 500 };

typedef struct {
    edge_walk *walk;
    uint32_t *uses;   /* by node: how many keywords lead to it */
    bool *is_visited; /* by twice a node, plus one where it holds */
    uint32_t repeated_keywords;
} site_finder;

/* ---- One site ---- */

static schema_site child_of(const schema_site *parent, uint32_t via, const schema_node *node)
{
    return (schema_site){
        .node = node,
        .holds = parent->holds,
        .is_brief = parent->is_brief,
        .parent = parent,
        .via = via,
        .beside = PREDICATE_ANY,
        .preferred = PREDICATE_ANY,
        .owner = parent->owner,
        .scope = parent->has_overlaps ? parent->scope : NULL,
        .has_overlaps = parent->has_overlaps,
        .is_compared = parent->is_compared,
        .name = parent->name,
        .condition = parent->condition,
        .depth = parent->depth,
    };
}

static const char *name_of_part(edge_walk *w, const schema_site *s)
{
    if (s->step == STEP_KEY)
        return edge_words(w, "a key of %s", s->parent->name);
    if (s->step == STEP_ITEM)
        return edge_words(w, "%s[%u]", s->parent->depth ? s->parent->name : "value", s->at);
    const key_spelling *key = &w->claims->keys.items[s->at];
    return member_in_words(w, s->parent, key->text, key->length);
}

static bool is_within_itself(const schema_site *s)
{
    for (const schema_site *up = s->parent; up; up = up->parent)
        if (up->node == s->node)
            return true;
    return false;
}

/* A dead path must not use up the visit of a node that has others. */
static void settle_visit(site_finder *f, schema_site *s)
{
    edge_walk *w = f->walk;
    bool *is_visited = &f->is_visited[2 * s->node->id + s->holds];
    if (!*is_visited) {
        *is_visited = f->uses[s->node->id] < 2 ||
                      edge_exists(w, schema_site_lift(w, s, NULL, PREDICATE_ANY, false));
        if (*is_visited)
            return;
    }
    uint32_t repeated = f->repeated_keywords + s->node->keyword_count;
    if (repeated > MOST_REPEATED_KEYWORDS || is_within_itself(s))
        s->is_brief = true;
    else
        f->repeated_keywords = repeated;
}

/* Whether two of its keywords may be about one part of the value. */
static bool has_overlaps(const schema_node *node)
{
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        const schema_keyword *k = &node->keywords[i];
        bool is_in_place =
            k->kind == KEYWORD_APPLY || k->kind == KEYWORD_NOT || k->kind == KEYWORD_DEPENDENT;
        if (k->branches ||
            (node->keyword_count > 1 &&
             (is_in_place || k->kind == KEYWORD_PATTERN_PROPERTY || k->kind == KEYWORD_CONTAINS)))
            return true;
    }
    return false;
}

static bool compares_values(const schema_node *node)
{
    for (uint32_t i = 0; i < node->keyword_count; i++)
        if (node->keywords[i].kind == KEYWORD_ENUM ||
            node->keywords[i].kind == KEYWORD_UNIQUE_ITEMS)
            return true;
    return false;
}

static void add_site(site_finder *f, schema_site site)
{
    edge_walk *w = f->walk;
    if (site.step != STEP_IN_PLACE && site.depth == DEEPEST_EDGE) {
        w->tally.skipped++;
        return;
    }
    schema_site *s = arena_copy(&w->data, &site, sizeof site);
    if (!s->parent || s->step != STEP_IN_PLACE)
        s->owner = s;
    if (s->step != STEP_IN_PLACE) {
        s->name = name_of_part(w, s);
        s->depth++;
    }
    if (!s->scope)
        s->scope = s;
    s->id = w->sites.count;
    if (!s->is_brief)
        settle_visit(f, s);
    vec_push(w->pool, &w->sites, s);
    env_charge(w->env, s->depth + 1);
}

static predicate signed_node(claim_store *st, const schema_node *node, bool holds)
{
    predicate p = node ? predicate_of_node(st, node) : PREDICATE_ANY;
    return holds ? p : predicate_not(st, p);
}

static predicate keyword_fails(claim_store *st, const schema_site *s, uint32_t via)
{
    return predicate_not(st, predicate_of_keyword(st, s->node, via));
}

/* ---- Members ---- */

/* The strings that the node's other keywords about members say nothing of. */
static claim keys_of_no_other(edge_walk *w, const schema_node *node, uint32_t via)
{
    claim_store *st = w->claims;
    claim keys = CLAIM_TRUE;
    vec(datum) names = {0};
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        const schema_keyword *k = &node->keywords[i];
        if (k->kind == KEYWORD_PATTERN_PROPERTY && i != via)
            keys = claim_and(st, keys, claim_not(claim_of_pattern(st, k)));
        if (k->kind == KEYWORD_PROPERTY)
            vec_push(w->pool, &names,
                     (datum){.kind = DATUM_STRING, .text = k->name, .length = k->name_length});
    }
    claim named = predicate_claim(st, predicate_among(st, names.items, names.count), JSON_STRING);
    vec_free(w->pool, &names);
    return claim_and(st, keys, claim_not(named));
}

/* A key to which the keyword applies. If it can, it suits `propertyNames` and no other keyword. */
static bool choose_key(edge_walk *w, const schema_site *parent, claim applies, claim alone,
                       json_key *key)
{
    static const datum usual = {
        .kind = DATUM_STRING, .text = EXTRA_KEY, .length = sizeof EXTRA_KEY - 1};
    claim_store *st = w->claims;
    const schema_keyword *names = schema_site_keyword(parent, KEYWORD_PROPERTY_NAMES);
    predicate suits = signed_node(st, names ? names->inner : NULL, true);
    predicate any = predicate_only(st, JSON_STRING, applies);
    predicate best = predicate_and(st, suits, predicate_only(st, JSON_STRING, alone));
    predicate tries[] = {predicate_and(st, best, predicate_among(st, &usual, 1)), best, suits,
                         PREDICATE_ANY};
    for (size_t i = 0; i < sizeof tries / sizeof *tries; i++) {
        datum name;
        if (edge_example(w, predicate_and(st, any, tries[i]), &name)) {
            *key = claims_key(st, name.text, name.length);
            return true;
        }
    }
    return false;
}

static void add_unnamed_member(site_finder *f, schema_site s)
{
    claim_store *st = f->walk->claims;
    const schema_keyword *k = keyword_into(&s);
    claim alone = keys_of_no_other(f->walk, s.parent->node, s.via);
    claim applies = k->kind == KEYWORD_PATTERN_PROPERTY ? claim_of_pattern(st, k) : alone;
    if (!choose_key(f->walk, s.parent, applies, alone, &s.at))
        return;
    s.step = STEP_MEMBER;
    if (!s.holds && k->kind == KEYWORD_UNEVALUATED_PROPERTIES) {
        s.beside = keyword_fails(st, s.parent, s.via);
    } else if (!s.holds) {
        claim_node others = {.kind = CLAIM_MEMBERS, .keys = applies, .parts = &s.at};
        others.part_count = 1;
        others.inner = predicate_of_node(st, s.node);
        s.preferred = predicate_only(st, JSON_OBJECT, claim_atom(st, others));
    }
    add_site(f, s);
}

/* ---- Items ---- */

/* The item at `at`, of those from `first` on. The others stay valid if they can. */
static void add_item(site_finder *f, schema_site s, uint32_t first, uint32_t at)
{
    claim_store *st = f->walk->claims;
    s.step = STEP_ITEM;
    s.at = at;
    if (!s.holds) {
        claim_node atom = {.kind = CLAIM_ITEMS, .count = at + 1};
        atom.inner = predicate_of_node(st, s.node);
        claim others = claim_atom(st, atom);
        atom.kind = CLAIM_ITEM;
        for (atom.count = first; atom.count < at; atom.count++)
            others = claim_and(st, others, claim_atom(st, atom));
        s.preferred = predicate_only(st, JSON_ARRAY, others);
    }
    add_site(f, s);
}

/* A validator may look at the first item only, so the second fails too. */
static void add_items(site_finder *f, schema_site s, uint32_t first)
{
    add_item(f, s, first, first);
    s.is_brief = true;
    if (!s.holds)
        add_item(f, s, first, first + 1);
}

static uint32_t prefix_length(const schema_node *node, uint32_t levels)
{
    uint32_t length = 0;
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        const schema_keyword *k = &node->keywords[i];
        uint32_t own = k->kind == KEYWORD_PREFIX_ITEM ? k->count + 1 : 0;
        if (k->kind == KEYWORD_APPLY && levels > 0)
            own = prefix_length(k->inner, levels - 1);
        length = own > length ? own : length;
    }
    return length;
}

static void add_unevaluated_item(site_finder *f, schema_site s)
{
    enum { LEVELS_OF_PREFIXES = 3 };
    uint32_t first = prefix_length(s.parent->node, LEVELS_OF_PREFIXES);
    if (!s.holds)
        s.beside = keyword_fails(f->walk->claims, s.parent, s.via);
    add_item(f, s, first, first);
}

/* The item that tips the count. */
static void add_contained_item(site_finder *f, schema_site s)
{
    const schema_keyword *k = keyword_into(&s);
    if (k->count == 0 || k->count > LARGEST_EDGE_COLLECTION)
        return;
    goal_draft m = {.walk = f->walk, .keyword = k};
    s.step = STEP_ITEM;
    s.condition = k->pointer;
    if (s.holds)
        s.preferred = containing_exactly(&m, k->count);
    else
        s.beside = containing_exactly(&m, k->count - 1);
    add_site(f, s);
}

/* ---- Branches ---- */

/* Where a branch of `oneOf` overlaps another, it decides the verdict the other way round too. */
static void add_overlap(site_finder *f, schema_site s, predicate others_fail)
{
    claim_store *st = f->walk->claims;
    s.beside = predicate_not(st, others_fail);
    if (s.condition ||
        !edge_exists(f->walk, predicate_and(st, s.beside, predicate_of_node(st, s.node))))
        return;
    s.holds = !s.holds;
    s.condition = s.node->pointer;
    add_site(f, s);
}

static void add_branches(site_finder *f, const schema_site *parent, uint32_t via)
{
    edge_walk *w = f->walk;
    claim_store *st = w->claims;
    const schema_keyword *k = &parent->node->keywords[via];
    predicate *failures = pool_array(w->pool, predicate, k->count + 1);
    for (uint32_t i = 0; i < k->count; i++)
        failures[i] = signed_node(st, k->branches[i], false);
    for (uint32_t i = 0; i < k->count; i++) {
        schema_site s = child_of(parent, via, k->branches[i]);
        predicate own = failures[i];
        failures[i] = PREDICATE_ANY;
        predicate others_fail = edge_all(w, failures, k->count);
        failures[i] = own;
        if (!parent->holds)
            s.beside = others_fail;
        else if (k->kind == KEYWORD_ANY_OF)
            s.preferred = others_fail;
        add_site(f, s);
        if (k->kind == KEYWORD_ONE_OF)
            add_overlap(f, s, others_fail);
    }
    pool_release(w->pool, failures, sizeof(predicate) * (k->count + 1));
}

/* A slip in the condition shows where the other branch would give the other verdict. */
static void add_conditional(site_finder *f, const schema_site *parent, uint32_t via, bool is_met)
{
    claim_store *st = f->walk->claims;
    const schema_node *const *branches = parent->node->keywords[via].branches;
    const schema_node *taken = branches[is_met ? 1 : 2], *other = branches[is_met ? 2 : 1];
    if (taken) {
        schema_site s = child_of(parent, via, taken);
        s.beside = signed_node(st, branches[0], is_met);
        add_site(f, s);
    }
    if (!taken && !parent->holds)
        return;
    schema_site s = child_of(parent, via, branches[0]);
    s.holds = is_met;
    s.condition = branches[0]->pointer;
    s.beside = signed_node(st, taken, parent->holds);
    if (other)
        s.preferred = signed_node(st, other, !parent->holds);
    add_site(f, s);
}

static void add_children(site_finder *f, const schema_site *parent, uint32_t via)
{
    claim_store *st = f->walk->claims;
    const schema_keyword *k = &parent->node->keywords[via];
    schema_site s = child_of(parent, via, k->inner);
    switch (k->kind) {
    case KEYWORD_PREFIX_ITEM:
        s.step = STEP_ITEM;
        s.at = k->count;
        break;
    case KEYWORD_PROPERTY:
        s.step = STEP_MEMBER;
        s.at = claims_key(st, k->name, k->name_length);
        break;
    case KEYWORD_PROPERTY_NAMES:
        s.step = STEP_KEY;
        break;
    case KEYWORD_DEPENDENT:
        s.beside = predicate_only(st, JSON_OBJECT, claim_has_key(st, k->name, k->name_length));
        break;
    case KEYWORD_NOT:
        s.holds = !parent->holds;
        s.condition = k->pointer;
        break;
    case KEYWORD_APPLY:
        break;
    case KEYWORD_ITEMS:
        add_items(f, s, k->count);
        return;
    case KEYWORD_UNEVALUATED_ITEMS:
        add_unevaluated_item(f, s);
        return;
    case KEYWORD_CONTAINS:
        add_contained_item(f, s);
        return;
    case KEYWORD_PATTERN_PROPERTY:
    case KEYWORD_ADDITIONAL_PROPERTIES:
    case KEYWORD_UNEVALUATED_PROPERTIES:
        add_unnamed_member(f, s);
        return;
    case KEYWORD_ANY_OF:
    case KEYWORD_ONE_OF:
        add_branches(f, parent, via);
        return;
    case KEYWORD_IF:
        add_conditional(f, parent, via, true);
        add_conditional(f, parent, via, false);
        return;
    default:
        return;
    }
    add_site(f, s);
}

/* ---- All sites ---- */

static void count_uses(site_finder *f, const schema_keyword *k)
{
    if (k->inner)
        f->uses[k->inner->id]++;
    for (uint32_t i = 0; k->branches && i < k->count; i++)
        if (k->branches[i])
            f->uses[k->branches[i]->id]++;
}

void schema_sites_find(edge_walk *w, bool root_holds)
{
    const json_schema *schema = w->question->schema;
    site_finder f = {
        .walk = w,
        .uses = pool_array(w->pool, uint32_t, schema->node_count),
        .is_visited = pool_array(w->pool, bool, 2 * (size_t)schema->node_count),
    };
    for (uint32_t n = 0; n < schema->node_count; n++)
        for (uint32_t i = 0; i < schema->nodes[n]->keyword_count; i++)
            count_uses(&f, &schema->nodes[n]->keywords[i]);

    add_site(&f, (schema_site){.node = schema->root, .holds = root_holds, .name = "the value"});
    for (uint32_t next = 0; next < w->sites.count; next++) {
        schema_site *s = w->sites.items[next];
        s->has_overlaps = s->has_overlaps || has_overlaps(s->node);
        s->is_compared = s->is_compared || compares_values(s->node);
        s->first_child = w->sites.count;
        for (uint32_t i = 0; i < s->node->keyword_count; i++) {
            /* A brief site follows only a lone reference, so its paths do not multiply. */
            bool is_reference =
                s->node->keyword_count == 1 && s->node->keywords[i].kind == KEYWORD_APPLY;
            if (!s->is_brief || (is_reference && !s->holds))
                add_children(&f, s, i);
        }
        s->child_count = w->sites.count - s->first_child;
    }
}
