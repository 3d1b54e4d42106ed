#include "instances/listing/inspector.h"

#include "base/sort.h"
#include "formats/schema/exact.h"
#include "formats/schema/known_formats.h"
#include "instances/json_values.h"

static const char opaque_doubt[] = "the schema has a keyword that sonde cannot honour";

inspector *inspector_new(const instance_question *q)
{
    inspector *in = pool_make(q->pool, inspector);
    *in = (inspector){q->pool, q->pool->env, q, instances_claims(q->search),
                      .data = arena_in(q->pool)};
    in->scalars = scalars_new(q->pool, in->claims, &q->request);
    return in;
}

void inspector_note_lines(const inspector *in, text *lines)
{
    text_string(lines);
    for (char *line = lines->bytes, *end; lines->length > 0 && (end = strchr(line, '\n'));
         line = end + 1) {
        *end = 0;
        question_give_note(in->question, line);
    }
}

bool inspect_exists(inspector *in, predicate p)
{
    answer found = instances_exist(in->question->search, p);
    if (found == ANSWER_UNKNOWN)
        in->doubt = instances_reason(in->question->search);
    return found == ANSWER_SAT;
}

const datum *inspect_witness(inspector *in, predicate p)
{
    if (!inspect_exists(in, p))
        return NULL;
    answer more;
    const datum *found = instances_nth(in->question->search, p, 0, &more);
    if (!found)
        in->doubt = "no instance was found in time";
    return found;
}

/* ---- Evaluating ---- */

static truth string_meets(inspector *in, claim c, value string)
{
    truth found = scalars_string_meets(in->scalars, c, string);
    if (found == TRUTH_UNKNOWN)
        in->doubt = opaque_doubt;
    return found;
}

bool inspect_applies_to_key(inspector *in, const claim_node *members, json_key key)
{
    env_charge(in->env, 1 + members->part_count / 8);
    return !claim_excepts_key(members, key) &&
           (members->keys == CLAIM_TRUE ||
            string_meets(in, members->keys, in->claims->keys.items[key].string) != TRUTH_FALSE);
}

const datum *member_with_key(const inspector *in, const datum *given, json_key key)
{
    const key_spelling *name = &in->claims->keys.items[key];
    return exact_member(given, name->text, name->length);
}

static bool scalar_meets(inspector *in, const claim_node *atom, const datum *given)
{
    if (atom->kind == CLAIM_FORMAT)
        return schema_format_accepts(&in->data, atom->format, given);
    value v = json_to_scalar(&in->data, given);
    if (atom->kind == CLAIM_AT_MOST)
        return !num_less(atom->values[0].number, v.number);
    if (atom->kind == CLAIM_BELOW)
        return num_less(v.number, atom->values[0].number);
    if (atom->kind == CLAIM_MULTIPLE)
        return num_is_int(num_div(&in->data, v.number, atom->values[0].number));
    return claim_find_value(&in->data, atom, v) != NOT_AMONG;
}

static bool items_meet(inspector *in, const claim_node *atom, const datum *given)
{
    predicate test = test_of_atom(in->claims, atom);
    uint32_t end = atom->kind == CLAIM_ITEM ? atom->count + 1 : given->count;
    for (uint32_t i = atom->count; i < end && i < given->count; i++)
        if (!inspect_predicate(in, test, &given->items[i]))
            return false;
    return true;
}

static bool has_enough_items(inspector *in, const claim_node *atom, const datum *given)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < given->count && found < atom->count; i++)
        found += inspect_predicate(in, atom->inner, &given->items[i]);
    return found >= atom->count;
}

static bool items_differ(inspector *in, const datum *given)
{
    map seen = {0};
    bool differ = true;
    for (uint32_t i = 0; i < given->count && differ; i++) {
        map_cursor cursor = map_find(&seen, exact_hash(&in->data, &given->items[i]));
        for (uint32_t earlier; differ && (earlier = map_next(&cursor)) != MAP_NONE;)
            differ = !exact_equal(&in->data, &given->items[earlier], &given->items[i]);
        map_add(in->pool, &seen, cursor.key, i);
    }
    env_charge(in->env, given->count);
    map_free(in->pool, &seen);
    return differ;
}

static bool members_meet(inspector *in, const claim_node *atom, const datum *given)
{
    for (const datum *member = given->items; member != given->items + given->count; member++)
        if (inspect_applies_to_key(in, atom,
                                   claims_key(in->claims, member->name, member->name_length)) &&
            !inspect_predicate(in, atom->inner, member))
            return false;
    return true;
}

static bool node_holds(inspector *in, const claim_node *node, const datum *given)
{
    switch (node->kind) {
    case CLAIM_ALL:
    case CLAIM_ANY:
    case CLAIM_IF:
        for (uint32_t i = 0; i < node->part_count; i++)
            if (inspect_claim(in, node->parts[i], given) != (node->kind == CLAIM_ALL))
                return node->kind != CLAIM_ALL;
        return node->kind == CLAIM_ALL;
    case CLAIM_HINT:
        return true;
    case CLAIM_OPAQUE:
        in->doubt = opaque_doubt;
        return false;
    case CLAIM_SIZE:
        return given->count <= node->count;
    case CLAIM_ITEM:
    case CLAIM_ITEMS:
        return items_meet(in, node, given);
    case CLAIM_CONTAINS:
        return has_enough_items(in, node, given);
    case CLAIM_UNIQUE:
        return items_differ(in, given);
    case CLAIM_HAS:
        return member_with_key(in, given, node->key) != NULL;
    case CLAIM_MEMBER: {
        const datum *member = member_with_key(in, given, node->key);
        return !member || inspect_predicate(in, node->inner, member);
    }
    case CLAIM_MEMBERS:
        return given->count == 0 || members_meet(in, node, given);
    default:
        return scalar_meets(in, node, given);
    }
}

bool inspect_claim(inspector *in, claim c, const datum *given)
{
    if (c == CLAIM_TRUE || c == CLAIM_FALSE)
        return c == CLAIM_TRUE;
    env_charge(in->env, 1);
    arena_mark mark = arena_here(&in->data);
    bool holds = given->kind == DATUM_STRING
                     ? string_meets(in, c, json_to_scalar(&in->data, given)) == TRUTH_TRUE
                     : node_holds(in, claim_at(in->claims, c), given) != claim_is_negated(c);
    arena_rewind(&in->data, mark);
    return holds;
}

bool inspect_predicate(inspector *in, predicate p, const datum *given)
{
    return inspect_claim(in, predicate_claim(in->claims, p, json_type_of(given)), given);
}

uint32_t height_of_datum(const datum *given)
{
    uint32_t height = 0;
    for (uint32_t i = 0; given->kind >= DATUM_LIST && i < given->count; i++) {
        uint32_t below = height_of_datum(&given->items[i]);
        if (below >= height)
            height = below + 1;
    }
    return height;
}

/* ---- Taking claims apart ---- */

static void collect(inspector *in, claim c, bool wants_atoms, map *seen, index_vec *found)
{
    if (wants_atoms && claim_is_negated(c))
        c = claim_not(c);
    if (c == CLAIM_TRUE || map_get(seen, c) != MAP_NONE)
        return;
    map_put(in->pool, seen, c, 0);
    env_charge(in->env, 1);
    const claim_node *node = claim_at(in->claims, c);
    bool is_conjunction = (node->kind == CLAIM_ALL) != claim_is_negated(c);
    if (claim_is_atom(in->claims, c) || !(wants_atoms || is_conjunction)) {
        vec_push(in->pool, found, c);
        return;
    }
    for (uint32_t i = 0; i < node->part_count; i++)
        collect(in, claim_is_negated(c) ? claim_not(node->parts[i]) : node->parts[i], wants_atoms,
                seen, found);
}

void claim_collect_atoms(inspector *in, claim c, index_vec *atoms)
{
    map seen = {0};
    collect(in, c, true, &seen, atoms);
    map_free(in->pool, &seen);
}

void claim_collect_conjuncts(inspector *in, claim c, index_vec *conjuncts)
{
    map seen = {0};
    collect(in, c, false, &seen, conjuncts);
    map_free(in->pool, &seen);
}

typedef struct {
    inspector *inspector;
    atom_replacer replace;
    void *user;
    map done;
    index_vec parts; /* a stack */
} claim_rewriter;

static claim rewrite(claim_rewriter *r, claim c)
{
    inspector *in = r->inspector;
    if (claim_is_negated(c))
        return claim_not(rewrite(r, claim_not(c)));
    if (c == CLAIM_TRUE)
        return c;
    if (claim_is_atom(in->claims, c))
        return r->replace(r->user, c);
    claim result = map_get(&r->done, c);
    if (result != MAP_NONE)
        return result;
    const claim_node *node = claim_at(in->claims, c);
    env_charge(in->env, node->part_count);
    uint32_t first = r->parts.count;
    for (uint32_t i = 0; i < node->part_count; i++) {
        claim part = rewrite(r, node->parts[i]);
        vec_push(in->pool, &r->parts, part);
    }
    const claim *parts = r->parts.items + first;
    if (memcmp(parts, node->parts, node->part_count * sizeof *parts) == 0)
        result = c;
    else if (node->kind == CLAIM_ALL)
        result = claim_all(in->claims, parts, node->part_count);
    else
        result = claim_any(in->claims, parts, node->part_count);
    r->parts.count = first;
    map_put(in->pool, &r->done, c, result);
    return result;
}

claim claim_rewrite(inspector *in, claim c, atom_replacer replace, void *user)
{
    claim_rewriter r = {in, replace, .user = user};
    claim result = rewrite(&r, c);
    map_free(in->pool, &r.done);
    vec_free(in->pool, &r.parts);
    return result;
}

claim claim_has_member(inspector *in, json_key key, predicate p)
{
    claim has = claim_atom(in->claims, (claim_node){CLAIM_HAS, .key = key});
    if (p == PREDICATE_ANY)
        return has;
    return claim_and(in->claims, has,
                     claim_atom(in->claims, (claim_node){CLAIM_MEMBER, .key = key, .inner = p}));
}

claim claim_only_keys(inspector *in, const index_vec *keys)
{
    index_vec sorted = {0};
    vec_append(in->pool, &sorted, keys->items, keys->count);
    sorted.count = sort_unique(sorted.items, sorted.count);
    claim only = claim_atom(in->claims,
                            (claim_node){CLAIM_MEMBERS, .keys = CLAIM_TRUE, .inner = PREDICATE_NONE,
                                         .parts = sorted.items, .part_count = sorted.count});
    vec_free(in->pool, &sorted);
    return only;
}
