/* Adding clauses, at the root or in the middle of a search. */
#include "sat/internal.h"

static void add_watch(sat *s, literal watched, literal blocker, clause_ref ref)
{
    vec_push(s->pool, &s->watches.items[watched.code], (watch){blocker, ref});
}

void watch_clause(sat *s, clause_ref ref)
{
    const literal *literals = clause_at(s, ref)->literals;
    add_watch(s, literals[0], literals[1], ref);
    add_watch(s, literals[1], literals[0], ref);
}

clause_ref store_clause(sat *s, const literal *literals, uint32_t count, uint32_t glue)
{
    if (count == 2) {
        add_watch(s, literals[0], literals[1], BINARY_CLAUSE);
        add_watch(s, literals[1], literals[0], BINARY_CLAUSE);
        return BINARY_CLAUSE;
    }
    clause_ref ref = s->clauses.count;
    vec_reserve(s->pool, &s->clauses, (size_t)ref + CLAUSE_HEADER_WORDS + count);
    s->clauses.count += CLAUSE_HEADER_WORDS + count;
    clause *c = clause_at(s, ref);
    *c = (clause){.size = count,
                  .glue = (uint16_t)(glue < MAX_GLUE ? glue : MAX_GLUE),
                  .credit = glue <= (uint32_t)s->env->options.sat_tier_glue,
                  .last_used = (uint32_t)s->conflicts};
    memcpy(c->literals, literals, count * sizeof(literal));
    watch_clause(s, ref);
    return ref;
}

void imply_by_clause(sat *s, const literal *literals, clause_ref ref)
{
    if (ref == BINARY_CLAUSE)
        assign(s, literals[0], BY_BINARY, literals[1].code);
    else
        assign(s, literals[0], BY_CLAUSE, ref);
}

/* Copies the clause to `learned` without repeats and without literals that are false at the root.
 * Returns false if it always holds. */
static bool normalize(sat *s, const literal *literals, uint32_t count)
{
    vec_reserve(s->pool, &s->learned, count);
    literal *kept = s->learned.items;
    uint32_t size = 0;
    bool needed = true;
    for (uint32_t i = 0; needed && i < count; i++) {
        literal l = literals[i];
        sat_variable *v = sat_variable_of(s, l);
        if (sat_truth(s, l) != TRUTH_UNKNOWN && v->level == 0) {
            needed = sat_truth(s, l) == TRUTH_FALSE;
        } else if (v->mark) {
            needed = v->mark == 1 + is_negated(l);
        } else {
            v->mark = 1 + is_negated(l);
            kept[size++] = l;
        }
    }
    for (uint32_t i = 0; i < size; i++)
        sat_variable_of(s, kept[i])->mark = UNMARKED;
    s->learned.count = size;
    s->env->budget.work += 2 + count;
    return needed;
}

/* The best literal to watch is one that is not false, or else the one that is undone first. */
static uint32_t watch_rank(const sat *s, literal l)
{
    return sat_truth(s, l) == TRUTH_FALSE ? sat_variable_of(s, l)->level : UINT32_MAX;
}

static void move_best_watch_first(const sat *s, literal *literals, uint32_t count)
{
    uint32_t best = 0;
    for (uint32_t i = 1; i < count; i++)
        if (watch_rank(s, literals[i]) > watch_rank(s, literals[best]))
            best = i;
    literal chosen = literals[best];
    literals[best] = literals[0];
    literals[0] = chosen;
}

/* A clause that is unit implies its literal at the current level, though it may have been unit
 * earlier. After a backjump the implication can then be missed, but never a conflict. */
static bool insert_clause(sat *s, const literal *given, uint32_t count)
{
    if (!normalize(s, given, count))
        return true;
    literal *literals = s->learned.items;
    count = s->learned.count;
    if (count == 0) {
        s->inconsistent = true;
        return set_conflict(s, literals, 0);
    }
    if (count == 1) {
        backtrack(s, 0);
        assign(s, literals[0], BY_DECISION, 0);
        return true;
    }
    if (s->head.level > 0) {
        move_best_watch_first(s, literals, count);
        move_best_watch_first(s, literals + 1, count - 1);
    }
    clause_ref ref = store_clause(s, literals, count, 0);
    if (sat_truth(s, literals[0]) == TRUTH_FALSE)
        return set_conflict(s, literals, count);
    if (sat_truth(s, literals[0]) == TRUTH_UNKNOWN && sat_truth(s, literals[1]) == TRUTH_FALSE)
        imply_by_clause(s, literals, ref);
    return true;
}

bool add_waiting_clauses(sat *s)
{
    while (s->waiting_done < s->waiting.count) {
        const uint32_t *entry = s->waiting.items + s->waiting_done;
        s->waiting_done += 1 + entry[0];
        if (!insert_clause(s, (const literal *)(entry + 1), entry[0]))
            return false;
    }
    s->waiting.count = s->waiting_done = 0;
    return true;
}

static void add_now_or_later(sat *s, const literal *literals, uint32_t count)
{
    s->env->counters.clauses++;
    if (s->head.level == 0 && !s->searching) {
        insert_clause(s, literals, count);
        return;
    }
    vec_push(s->pool, &s->waiting, count);
    vec_append(s->pool, &s->waiting, literals, count);
}

void sat_add_clause(sat *s, const literal *literals, uint32_t count)
{
    report_event(s, SAT_EVENT_GIVEN, literals, count, 0);
    add_now_or_later(s, literals, count);
}

void sat_add_lemma(sat *s, theory_id by, const literal *literals, uint32_t count)
{
    report_theory(s, SAT_EVENT_LEMMA, by, literals, count, 0);
    add_now_or_later(s, literals, count);
}
