/* Building regular expressions in normal form. */
#include "terms/strings/regex.h"

#include "base/sort.h"

enum { WORDS_PER_STATE = 32 };

/* Both saturate: REGEX_UNBOUNDED stands for any length from there on. */
static uint32_t add_lengths(uint32_t a, uint32_t b)
{
    return a > REGEX_UNBOUNDED - b ? REGEX_UNBOUNDED : a + b;
}

static uint32_t multiply_lengths(uint32_t a, uint32_t b)
{
    return (uint64_t)a * b > REGEX_UNBOUNDED ? REGEX_UNBOUNDED : a * b;
}

static void measure_members(const regexes *s, regex_node *n)
{
    bool is_union = n->shape == SHAPE_UNION;
    n->nullable = !is_union;
    n->shortest = is_union ? REGEX_UNBOUNDED : 0;
    n->longest = is_union ? 0 : REGEX_UNBOUNDED;
    for (uint32_t i = 0; i < n->part_count; i++) {
        const regex_node *member = regex_at(s, n->parts[i]);
        if (member->nullable == is_union)
            n->nullable = is_union;
        if ((member->shortest < n->shortest) == is_union)
            n->shortest = member->shortest;
        if ((member->longest > n->longest) == is_union)
            n->longest = member->longest;
    }
}

static void measure(const regexes *s, regex_node *n)
{
    switch (n->shape) {
    case SHAPE_NONE:
        n->shortest = REGEX_UNBOUNDED;
        break;
    case SHAPE_EMPTY:
        n->nullable = true;
        break;
    case SHAPE_SET:
        n->shortest = n->longest = 1;
        break;
    case SHAPE_CONCAT: {
        const regex_node *head = regex_at(s, n->parts[0]);
        const regex_node *tail = regex_at(s, n->parts[1]);
        n->nullable = head->nullable && tail->nullable;
        n->shortest = add_lengths(head->shortest, tail->shortest);
        n->longest = add_lengths(head->longest, tail->longest);
        break;
    }
    case SHAPE_NOT:
        n->nullable = !regex_at(s, n->parts[0])->nullable;
        n->shortest = !n->nullable;
        n->longest = REGEX_UNBOUNDED;
        break;
    case SHAPE_LOOP:
        n->nullable = n->parts[1] == 0;
        n->shortest = multiply_lengths(regex_at(s, n->parts[0])->shortest, n->parts[1]);
        n->longest = multiply_lengths(regex_at(s, n->parts[0])->longest, n->parts[2]);
        break;
    default:
        measure_members(s, n);
    }
}

void regexes_grow(regexes *s, uint32_t words)
{
    env *e = s->pool->env;
    s->size += words;
    if (s->size > (uint64_t)e->options.max_regex_states * WORDS_PER_STATE ||
        (s->size_limit > 0 && s->size > s->size_limit))
        env_fail(e, FAILURE_LIMIT, "a regular expression has too many states");
    env_charge(e, words);
}

static regex intern(regexes *s, regex_shape shape, const uint32_t *parts, uint32_t count)
{
    uint64_t hash = shape;
    for (uint32_t i = 0; i < count; i++)
        hash = hash_mix(hash + i, (uint64_t)parts[i] << 8);
    map_cursor cursor = map_find(&s->by_hash, hash);
    for (regex r; (r = map_next(&cursor)) != MAP_NONE;) {
        const regex_node *n = regex_at(s, r);
        if (n->shape == shape && n->part_count == count &&
            (count == 0 || !memcmp(n->parts, parts, count * sizeof *parts)))
            return r;
    }
    regex_node n = {.shape = shape, .part_count = count, .parts = parts};
    measure(s, &n);
    if (shape == SHAPE_INTERSECTION && n.shortest > n.longest)
        return NO_STRING;
    regexes_grow(s, count + sizeof n / sizeof *parts);
    s->has_broad_set |= shape == SHAPE_SET && is_broad_set(count);
    n.parts = count ? arena_copy(&s->data, parts, count * sizeof *parts) : NULL;
    vec_push(s->pool, &s->nodes, n);
    map_add(s->pool, &s->by_hash, hash, s->nodes.count - 1);
    return s->nodes.count - 1;
}

regexes *regexes_new(pool *p)
{
    regexes *s = pool_make(p, regexes);
    s->pool = p;
    s->data = arena_in(p);
    intern(s, SHAPE_NONE, NULL, 0);
    intern(s, SHAPE_EMPTY, NULL, 0);
    regex_range(s, 0, MAX_CODE_POINT);
    regex_loop(s, ANY_CHAR, 0, REGEX_UNBOUNDED);
    return s;
}

regex regex_range(regexes *s, uint32_t low, uint32_t high)
{
    return low > high ? NO_STRING : intern(s, SHAPE_SET, (uint32_t[]){low, high + 1}, 2);
}

regex regex_literal(regexes *s, value string)
{
    regex r = EMPTY_STRING;
    for (uint32_t i = string.index; i-- > 0;)
        r = regex_concat(s, regex_range(s, string.chars[i], string.chars[i]), r);
    return r;
}

static bool is_star(const regex_node *n)
{
    return n->shape == SHAPE_LOOP && n->parts[1] == 0 && n->parts[2] == REGEX_UNBOUNDED;
}

/* How often `r` repeats a nullable body, or 0. A derivative looks through every nullable member of
 * a concatenation, so a run of equal ones is better off as a loop. */
static uint32_t count_copies(const regexes *s, regex r, regex body)
{
    const regex_node *n = regex_at(s, r);
    bool is_loop = n->shape == SHAPE_LOOP && n->parts[0] == body && n->parts[2] < MAX_STRING_LENGTH;
    return is_loop ? n->parts[2] : r == body;
}

regex regex_concat(regexes *s, regex head, regex tail)
{
    if (head == NO_STRING || tail == NO_STRING)
        return NO_STRING;
    if (head == EMPTY_STRING || tail == EMPTY_STRING)
        return head == EMPTY_STRING ? tail : head;
    const regex_node *h = regex_at(s, head);
    const regex_node *t = regex_at(s, tail);
    regex next = t->shape == SHAPE_CONCAT ? t->parts[0] : tail;
    if ((next == ANY_STRING && h->nullable) || (next == head && is_star(h)))
        return tail;
    if (head == ANY_STRING && t->nullable)
        return ANY_STRING;
    uint32_t copies = h->nullable ? count_copies(s, next, head) : 0;
    if (copies > 0) {
        regex rest = next == tail ? EMPTY_STRING : t->parts[1];
        head = regex_loop(s, head, 0, copies + 1);
        if (rest == EMPTY_STRING)
            return head;
        tail = rest;
    }
    return intern(s, SHAPE_CONCAT, (regex[]){head, tail}, 2);
}

regex regex_loop(regexes *s, regex body, uint32_t least, uint32_t greatest)
{
    const regex_node *b = regex_at(s, body);
    if (least > greatest || (body == NO_STRING && least > 0))
        return NO_STRING;
    if (greatest == 0 || body == NO_STRING || body == EMPTY_STRING)
        return EMPTY_STRING;
    if (is_star(b) || (greatest == 1 && (least == 1 || b->nullable)))
        return body;
    if (b->nullable)
        least = 0;
    if (b->shape == SHAPE_LOOP && b->parts[1] <= 1 &&
        (greatest == REGEX_UNBOUNDED || b->parts[2] == REGEX_UNBOUNDED))
        return intern(s, SHAPE_LOOP, (uint32_t[]){b->parts[0], least, REGEX_UNBOUNDED}, 3);
    return intern(s, SHAPE_LOOP, (uint32_t[]){body, least, greatest}, 3);
}

static regex negate_plainly(regexes *s, regex r)
{
    if (r == NO_STRING || r == ANY_STRING)
        return r == NO_STRING ? ANY_STRING : NO_STRING;
    const regex_node *n = regex_at(s, r);
    return n->shape == SHAPE_NOT ? n->parts[0] : intern(s, SHAPE_NOT, &r, 1);
}

/* The complement of a union is the intersection of complements, where a member that also occurs
 * plainly shows at once that nothing is left. */
regex regex_not(regexes *s, regex r)
{
    regex_node n = *regex_at(s, r);
    if (n.shape != SHAPE_UNION)
        return negate_plainly(s, r);
    s->pieces.count = 0;
    for (uint32_t i = 0; i < n.part_count; i++) {
        regex member = negate_plainly(s, n.parts[i]);
        vec_push(s->pool, &s->pieces, member);
    }
    return regex_intersection(s, s->pieces.items, s->pieces.count);
}

/* Replaces the set in `flips` by its union or intersection with another. */
static void merge_set(regexes *s, const regex_node *set, bool is_union)
{
    const uint32_t *a = s->flips.items;
    const uint32_t *b = set->parts;
    if (is_union && s->flips.count > 0 && vec_last(&s->flips) < b[0]) { /* as a class lists them */
        vec_append(s->pool, &s->flips, b, set->part_count);
        return;
    }
    s->merged.count = 0;
    for (uint32_t i = 0, k = 0; i < s->flips.count || k < set->part_count;) {
        uint32_t at = k == set->part_count || (i < s->flips.count && a[i] < b[k]) ? a[i] : b[k];
        i += i < s->flips.count && a[i] == at;
        k += k < set->part_count && b[k] == at;
        bool inside = (is_union ? i | k : i & k) & 1;
        if (inside != (s->merged.count & 1))
            vec_push(s->pool, &s->merged, at);
    }
    index_vec old = s->flips;
    s->flips = s->merged;
    s->merged = old;
}

/* Fills `members` with the operands, flat and sorted, and all their sets of characters as one. */
static void gather_members(regexes *s, regex_shape shape, const regex *members, uint32_t count)
{
    regex neutral = shape == SHAPE_UNION ? NO_STRING : ANY_STRING;
    uint32_t sets = 0;
    s->members.count = s->flips.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const regex_node *n = regex_at(s, members[i]);
        const regex *flat = n->shape == shape ? n->parts : &members[i];
        for (uint32_t k = n->shape == shape ? n->part_count : 1; k-- > 0;) {
            if (regex_at(s, flat[k])->shape == SHAPE_SET)
                merge_set(s, regex_at(s, flat[k]), sets++ == 0 || shape == SHAPE_UNION);
            else if (flat[k] != neutral)
                vec_push(s->pool, &s->members, flat[k]);
        }
    }
    if (sets > 0) {
        regex set =
            s->flips.count ? intern(s, SHAPE_SET, s->flips.items, s->flips.count) : NO_STRING;
        vec_push(s->pool, &s->members, set);
    }
    env_charge(s->pool->env, 4 + 2 * (uint64_t)s->members.count);
    if (s->members.count > 1)
        s->members.count = sort_unique(s->members.items, s->members.count);
}

static bool has_member(const regexes *s, regex r)
{
    uint32_t low = 0;
    for (uint32_t high = s->members.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (s->members.items[middle] < r)
            low = middle + 1;
        else
            high = middle;
    }
    return low < s->members.count && s->members.items[low] == r;
}

static regex combine(regexes *s, regex_shape shape, const regex *members, uint32_t count)
{
    regex absorbing = shape == SHAPE_UNION ? ANY_STRING : NO_STRING;
    gather_members(s, shape, members, count);
    if (s->members.count == 0)
        return shape == SHAPE_UNION ? NO_STRING : ANY_STRING;
    if (s->members.count == 1)
        return s->members.items[0];
    bool all_nullable = true;
    vec_each (member, &s->members) {
        const regex_node *n = regex_at(s, *member);
        if (*member == absorbing || (n->shape == SHAPE_NOT && has_member(s, n->parts[0])))
            return absorbing;
        all_nullable &= n->nullable;
    }
    if (shape == SHAPE_INTERSECTION && s->members.items[0] == EMPTY_STRING)
        return all_nullable ? EMPTY_STRING : NO_STRING;
    return intern(s, shape, s->members.items, s->members.count);
}

regex regex_union(regexes *s, const regex *members, uint32_t count)
{
    return combine(s, SHAPE_UNION, members, count);
}

regex regex_intersection(regexes *s, const regex *members, uint32_t count)
{
    return combine(s, SHAPE_INTERSECTION, members, count);
}

regex regex_or(regexes *s, regex a, regex b)
{
    if (a == NO_STRING || b == NO_STRING || a == b)
        return a == NO_STRING ? b : a;
    return regex_union(s, (regex[]){a, b}, 2);
}

regex regex_and(regexes *s, regex a, regex b)
{
    if (a == ANY_STRING || b == ANY_STRING || a == b)
        return a == ANY_STRING ? b : a;
    return regex_intersection(s, (regex[]){a, b}, 2);
}

regex regex_mismatch(regexes *s, regex a, regex b)
{
    if (a == b)
        return NO_STRING;
    regex only_a = regex_and(s, a, regex_not(s, b));
    return regex_or(s, only_a, regex_and(s, b, regex_not(s, a)));
}
