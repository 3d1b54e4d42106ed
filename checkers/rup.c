#include "checkers/rup.h"

#include "base/map.h"
#include "base/vec.h"

typedef struct {
    uint32_t start, size; /* in `literals` */
    uint32_t variables;   /* it has none from this one on; that ascends from clause to clause */
    uint8_t lifetime;
    bool is_gone;
} rup_clause;

typedef struct {
    uint32_t clause;
    uint32_t other; /* another of its literals */
} rup_watch;

typedef vec(rup_watch) rup_watch_list;

/* The first `watched` clauses are watched by their first two literals, unless facts have settled
 * them. The watches of a clause that is gone are dropped when they are met. Between calls, only the
 * facts are true. */
struct rup_checker {
    pool *pool;
    index_vec literals;
    vec(rup_clause) clauses;
    uint32_t watched;
    uint32_t variables;
    uint32_t waste;     /* the sizes of the clauses that are gone, and one more for each */
    index_vec premises; /* clauses */
    map deletable;      /* clauses, by `rup_hash` */
    bool is_refuted;

    vec(bool) is_true;           /* by literal */
    vec(rup_watch_list) watches; /* likewise */
    index_vec pending;           /* the literals that the call in hand has made true */
    index_vec kept;              /* scratch: the rests of clauses, each after its size */
};

rup_checker *rup_new(pool *p)
{
    rup_checker *r = pool_make(p, rup_checker);
    r->pool = p;
    return r;
}

static uint32_t *rup_literals(const rup_checker *r, const rup_clause *c)
{
    return r->literals.items + c->start;
}

static bool rup_is_false(const rup_checker *r, uint32_t l)
{
    return r->is_true.items[l ^ 1];
}

/* Any order gives the same. */
static uint64_t rup_hash(const uint32_t *literals, uint32_t count)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += hash_mix(hash_mix(1, literals[i]), 2);
    return sum;
}

static void note_variables(rup_checker *r, const uint32_t *literals, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (literals[i] / 2 >= r->variables)
            r->variables = literals[i] / 2 + 1;
}

/* ---- Propagation ---- */

/* False at a conflict, as are the next two. */
static bool make_true(rup_checker *r, uint32_t l)
{
    if (rup_is_false(r, l))
        return false;
    if (!r->is_true.items[l])
        vec_push(r->pool, &r->pending, l);
    r->is_true.items[l] = true;
    return true;
}

static bool visit_clauses(rup_checker *r, uint32_t falsified)
{
    rup_watch_list *list = &r->watches.items[falsified];
    for (uint32_t at = list->count; at-- > 0;) {
        rup_watch *w = &list->items[at];
        if (r->is_true.items[w->other])
            continue;
        const rup_clause *c = &r->clauses.items[w->clause];
        if (c->is_gone) {
            *w = vec_pop(list);
            continue;
        }
        uint32_t *literals = rup_literals(r, c);
        if (literals[0] == falsified)
            literals[0] = literals[1];
        literals[1] = falsified;
        w->other = literals[0];
        if (r->is_true.items[literals[0]])
            continue;
        uint32_t spare = 2;
        while (spare < c->size && rup_is_false(r, literals[spare]))
            spare++;
        if (spare < c->size) {
            literals[1] = literals[spare];
            literals[spare] = falsified;
            vec_push(r->pool, &r->watches.items[literals[1]], *w);
            *w = vec_pop(list);
        } else if (!make_true(r, literals[0])) {
            return false;
        }
    }
    return true;
}

static bool propagate_pending(rup_checker *r)
{
    for (uint32_t i = 0; i < r->pending.count; i++)
        if (!visit_clauses(r, r->pending.items[i] ^ 1))
            return false;
    return true;
}

/* Removes repeats and what facts make false, and returns whether the clause says anything new. */
static bool strip_clause(rup_checker *r, rup_clause *c)
{
    uint32_t *literals = rup_literals(r, c);
    for (uint32_t i = 0; i < c->size; i++)
        if (r->is_true.items[literals[i]])
            return false;
    uint32_t size = 0;
    for (uint32_t i = 0; i < c->size; i++)
        if (!rup_is_false(r, literals[i]))
            literals[size++] = literals[i];
    r->waste += c->size - size;
    c->size = 0;
    for (uint32_t i = 0; i < size; i++) {
        if (r->is_true.items[literals[i]]) /* as a mark, for the moment */
            continue;
        r->is_true.items[literals[i]] = true;
        literals[c->size++] = literals[i];
    }
    for (uint32_t i = 0; i < c->size; i++)
        r->is_true.items[literals[i]] = false;
    return true;
}

static void discard_clause(rup_checker *r, rup_clause *c)
{
    if (!c->is_gone)
        r->waste += 1 + c->size;
    c->is_gone = true;
}

static void start_watching(rup_checker *r, uint32_t index)
{
    rup_clause *c = &r->clauses.items[index];
    const uint32_t *literals = rup_literals(r, c);
    if (c->is_gone || !strip_clause(r, c)) {
        discard_clause(r, c);
    } else if (c->size < 2) {
        r->is_refuted = c->size == 0 || !make_true(r, literals[0]) || !propagate_pending(r);
        r->pending.count = 0;
        discard_clause(r, c);
    } else {
        vec_push(r->pool, &r->watches.items[literals[0]], (rup_watch){index, literals[1]});
        vec_push(r->pool, &r->watches.items[literals[1]], (rup_watch){index, literals[0]});
    }
}

/* Watches the new clauses, and finds the facts that they bring. */
static void catch_up_with_clauses(rup_checker *r)
{
    vec_extend(r->pool, &r->is_true, 2 * (size_t)r->variables);
    vec_extend(r->pool, &r->watches, 2 * (size_t)r->variables);
    for (; r->watched < r->clauses.count && !r->is_refuted; r->watched++)
        start_watching(r, r->watched);
}

static bool meets_conflict(rup_checker *r, const uint32_t *literals, uint32_t count, bool negated)
{
    note_variables(r, literals, count);
    catch_up_with_clauses(r);
    bool is_consistent = !r->is_refuted;
    for (uint32_t i = 0; is_consistent && i < count; i++)
        is_consistent = make_true(r, literals[i] ^ negated);
    is_consistent = is_consistent && propagate_pending(r);
    while (r->pending.count > 0)
        r->is_true.items[vec_pop(&r->pending)] = false;
    return !is_consistent;
}

bool rup_implies(rup_checker *r, const uint32_t *literals, uint32_t count)
{
    return meets_conflict(r, literals, count, true);
}

bool rup_refutes(rup_checker *r, const uint32_t *literals, uint32_t count)
{
    return meets_conflict(r, literals, count, false);
}

/* ---- Adding and removing ---- */

void rup_add(rup_checker *r, const uint32_t *literals, uint32_t count, rup_lifetime lifetime)
{
    r->is_refuted |= count == 0;
    if (r->is_refuted)
        return;
    note_variables(r, literals, count);
    if (lifetime == RUP_DELETABLE)
        map_add(r->pool, &r->deletable, rup_hash(literals, count), r->clauses.count);
    if (lifetime == RUP_PREMISE)
        vec_push(r->pool, &r->premises, r->clauses.count);
    vec_push(r->pool, &r->clauses,
             (rup_clause){r->literals.count, count, r->variables, (uint8_t)lifetime, false});
    vec_append(r->pool, &r->literals, literals, count);
}

/* Once most of the memory is waste, it starts again with the clauses that are left. */
static void compact_if_due(rup_checker *r)
{
    enum { LEAST_WASTE = 1000 };
    if (r->waste < LEAST_WASTE + (r->literals.count + r->clauses.count) / 2 + r->watches.count)
        return;
    uint32_t *moved_to = pool_array(r->pool, uint32_t, r->clauses.count);
    uint32_t before = r->clauses.count;
    r->literals.count = r->clauses.count = r->premises.count = r->watched = r->waste = 0;
    for (uint32_t i = 0; i < before; i++) {
        rup_clause c = r->clauses.items[i];
        moved_to[i] = c.is_gone ? MAP_NONE : r->clauses.count;
        if (c.is_gone)
            continue;
        memmove(r->literals.items + r->literals.count, rup_literals(r, &c),
                c.size * sizeof(uint32_t));
        c.start = r->literals.count;
        r->literals.count += c.size;
        if (c.lifetime == RUP_PREMISE)
            vec_push(r->pool, &r->premises, r->clauses.count);
        r->clauses.items[r->clauses.count++] = c;
    }
    map old = r->deletable;
    r->deletable = (map){0};
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.cells[i].stored && moved_to[old.cells[i].stored - 1] != MAP_NONE)
            map_add(r->pool, &r->deletable, old.cells[i].key, moved_to[old.cells[i].stored - 1]);
    map_free(r->pool, &old);
    pool_release(r->pool, moved_to, before * sizeof *moved_to);
    vec_each (list, &r->watches)
        list->count = 0;
}

void rup_delete(rup_checker *r, const uint32_t *literals, uint32_t count)
{
    catch_up_with_clauses(r);
    map_cursor same = map_find(&r->deletable, rup_hash(literals, count));
    uint32_t index = map_next(&same);
    if (index == MAP_NONE)
        return;
    map_remove(&r->deletable, same.key, index);
    discard_clause(r, &r->clauses.items[index]);
    compact_if_due(r);
}

void rup_drop_premises(rup_checker *r)
{
    while (r->premises.count > 0)
        discard_clause(r, &r->clauses.items[vec_pop(&r->premises)]);
    compact_if_due(r);
}

static void forget_in_clause(rup_checker *r, rup_clause *c, uint32_t first)
{
    uint32_t start = r->kept.count;
    vec_push(r->pool, &r->kept, 0);
    bool has_rest = true;
    for (uint32_t i = 0; i < c->size; i++) {
        uint32_t l = rup_literals(r, c)[i];
        if (l / 2 < first)
            vec_push(r->pool, &r->kept, l);
        else if (!rup_is_false(r, l))
            has_rest = false;
    }
    uint32_t size = r->kept.items[start] = r->kept.count - start - 1;
    if (size == c->size || !has_rest)
        r->kept.count = start;
    if (size < c->size)
        discard_clause(r, c);
}

void rup_forget_variables(rup_checker *r, uint32_t first)
{
    catch_up_with_clauses(r);
    if (r->is_refuted || first >= r->variables)
        return;
    r->kept.count = 0;
    for (uint32_t i = r->clauses.count; i-- > 0 && r->clauses.items[i].variables > first;) {
        r->clauses.items[i].variables = first;
        if (!r->clauses.items[i].is_gone)
            forget_in_clause(r, &r->clauses.items[i], first);
    }
    for (uint32_t l = 2 * first; l < 2 * r->variables; l++) {
        r->is_true.items[l] = false;
        r->watches.items[l].count = 0;
    }
    r->variables = first;
    for (uint32_t at = 0; at < r->kept.count; at += 1 + r->kept.items[at])
        rup_add(r, r->kept.items + at + 1, r->kept.items[at], RUP_LASTING);
    compact_if_due(r);
}
