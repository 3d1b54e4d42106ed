/* Simpler values: of one slot, of all the slots that are equal, and of two numbers at once. A
 * repair changes only slots of later ranks, so the row gets simpler whatever it does to them.
 */
#include "query/shrink/internal.h"
#include "query/shrink/scalars.h"

enum { TRADING_PARTNERS = 3 };

/* A slot, and the others that follow it. */
typedef struct {
    row_shrinker *shrinker;
    uint32_t leader;
    index_vec followers;
    int64_t sign; /* for numbers: 1 keeps each difference, and -1 each sum */
} slot_move;

static const slot *slot_at(const row_shrinker *s, uint32_t at)
{
    return &s->problem->slots.items[at];
}

static sort sort_at(const row_shrinker *s, uint32_t at)
{
    return sort_of(s->problem->terms, slot_at(s, at)->variable);
}

bool slot_is_amount(const row_shrinker *s, uint32_t at)
{
    slot_kind kind = slot_at(s, at)->kind;
    return sort_at(s, at) == SORT_INT && (kind == SLOT_PLAIN || kind == SLOT_DECIMAL);
}

/* Whether the best row uses the slot for a value, and not for its shape. */
static bool holds_value(const row_shrinker *s, uint32_t at)
{
    const slot *x = slot_at(s, at);
    return s->slots[at].is_used && x->kind != SLOT_LENGTH && x->kind != SLOT_PRESENCE &&
           !x->is_case;
}

static uint32_t rank_after(const slot_move *m)
{
    return m->shrinker->slots[m->leader].rank + 1;
}

static bool fails_with_value(void *move, value v)
{
    const slot_move *m = move;
    row_shrinker *s = m->shrinker;
    draft_begin(s);
    draft_pin(s, m->leader, v);
    vec_each (at, &m->followers)
        draft_pin(s, *at, v);
    return draft_fails(s, rank_after(m));
}

/* ---- Numbers ---- */

static bool fits_sort(row_shrinker *s, uint32_t at, num x)
{
    const term_store *ts = s->problem->terms;
    if (sort_is_numeric(sort_at(s, at)))
        return sort_at(s, at) == SORT_REAL || num_is_int(x);
    return num_sign(x) >= 0 && num_bits(x) <= sort_describe(ts, sort_at(s, at))->width;
}

static bool fails_with_number(void *move, num x)
{
    const slot_move *m = move;
    row_shrinker *s = m->shrinker;
    if (!fits_sort(s, m->leader, x))
        return false;
    num change = num_sub(&s->scratch, x, s->best[m->leader].number);
    draft_begin(s);
    draft_pin(s, m->leader, value_number(x));
    vec_each (at, &m->followers) {
        num moved = num_add_product(&s->scratch, s->best[*at].number, change, num_of(m->sign));
        if (!fits_sort(s, *at, moved))
            return false;
        draft_pin(s, *at, value_number(moved));
    }
    return draft_fails(s, rank_after(m));
}

bool draft_nearest(row_shrinker *s, uint32_t at, num from, num to, uint32_t first_free_rank,
                   num *found)
{
    arena *a = &s->scratch;
    num step = num_of(num_less(from, to) ? 1 : -1);
    bool has_found = false;
    /* The solver often gives the bound itself, so halving takes turns with asking for the rest. */
    for (uint32_t turn = 0; num_sign(num_sub(a, to, from)) != -num_sign(step); turn++) {
        num half = num_int_div(a, num_abs(a, num_sub(a, to, from)), num_of(2));
        num end = turn == 0                   ? from
                  : turn < 3 || turn % 2 == 0 ? to
                                              : num_add_product(a, from, half, step);
        if (repair_find_value(s, at, num_min(from, end), num_max(from, end), first_free_rank)) {
            *found = s->draft[at].number;
            has_found = true;
            to = num_sub(a, *found, step);
        } else {
            from = num_add(a, end, step);
        }
    }
    return has_found;
}

static bool nearest_for_leader(void *move, num from, num to, num *found)
{
    const slot_move *m = move;
    draft_begin(m->shrinker);
    return draft_nearest(m->shrinker, m->leader, from, to, rank_after(m), found);
}

/* Before every date and instant. Only the finest instants need a big number for that. */
static num earliest_moment(row_shrinker *s, uint32_t at)
{
    bool is_big = slot_at(s, at)->places > 6 && num_can_be_big();
    num early = num_from_int128(&s->scratch, -((int128)1 << (is_big ? 70 : 61)));
    return num_min(early, s->best[at].number);
}

static number_subject subject_of_move(slot_move *m)
{
    row_shrinker *s = m->shrinker;
    slot_kind kind = slot_at(s, m->leader)->kind;
    const shrink_slot *info = &s->slots[m->leader];
    bool is_moment = kind == SLOT_DATE || kind == SLOT_DATETIME;
    return (number_subject){.arena = &s->scratch,
                            .user = m,
                            .fails_at = fails_with_number,
                            .nearest =
                                sort_at(s, m->leader) == SORT_INT ? nearest_for_leader : NULL,
                            .origin = is_moment ? earliest_moment(s, m->leader) : NUM_ZERO,
                            .is_label = kind == SLOT_ENUM,
                            .was_settled = m->followers.count == 0 && info->is_settled &&
                                           info->settled_at == value_hash(s->best[m->leader])};
}

/* ---- Any value ---- */

/* Deleting characters may break a pattern that much shorter strings match. */
static void ask_for_shorter_string(slot_move *m)
{
    row_shrinker *s = m->shrinker;
    uint32_t low = 0;
    while (low < s->best[m->leader].index) {
        uint32_t high = low + (s->best[m->leader].index - 1 - low) / 2;
        draft_begin(s);
        if (!repair_find_value(s, m->leader, num_of(low), num_of(high), rank_after(m)) ||
            !fails_with_value(m, s->draft[m->leader]))
            low = high + 1;
    }
}

static void shrink_move(slot_move *m)
{
    row_shrinker *s = m->shrinker;
    value now = s->best[m->leader];
    arena_clear(&s->scratch);
    if (now.kind == VALUE_NUMBER) {
        number_subject subject = subject_of_move(m);
        shrink_number(&subject, now.number);
    } else if (now.kind == VALUE_STRING) {
        shrink_string(&(string_subject){&s->scratch, m, fails_with_value, &s->trials.has_ended},
                      now);
        const shrink_slot *info = &s->slots[m->leader];
        if (!info->is_settled || info->settled_at != value_hash(s->best[m->leader]))
            ask_for_shorter_string(m);
    } else if (now.kind != VALUE_REGEX) {
        fails_with_value(m, value_default(&s->scratch, s->problem->terms, sort_at(s, m->leader)));
    }
}

void shrink_each_value(row_shrinker *s)
{
    vec_each (at, &s->ranked) {
        if (!holds_value(s, *at) || s->trials.has_ended)
            continue;
        shrink_move(&(slot_move){.shrinker = s, .leader = *at});
        s->slots[*at].is_settled = true;
        s->slots[*at].settled_at = value_hash(s->best[*at]);
    }
}

/* ---- Several values ---- */

static bool are_comparable(const row_shrinker *s, uint32_t x, uint32_t y)
{
    return holds_value(s, y) && !s->slots[y].is_defined && sort_at(s, x) == sort_at(s, y) &&
           slot_at(s, x)->kind == slot_at(s, y)->kind;
}

static void shrink_equals(row_shrinker *s, uint32_t leader)
{
    slot_move m = {.shrinker = s, .leader = leader, .sign = 1};
    for (uint32_t at = leader + 1; at < s->slot_count; at++)
        if (are_comparable(s, leader, at) && value_equal(&s->scratch, s->best[leader], s->best[at]))
            vec_push(s->pool, &m.followers, at);
    if (m.followers.count > 0)
        shrink_move(&m);
    /* Some of them may be equal by chance. */
    for (uint32_t i = 0; m.followers.count > 1 && i < m.followers.count; i++)
        if (s->best[leader].kind != VALUE_NUMBER && holds_value(s, leader))
            shrink_move(&(slot_move){s, leader, {m.followers.items + i, 1, 1}, 1});
    vec_free(s->pool, &m.followers);
}

/* Takes a number or label to its least, and multiplies one of the next amounts to make up for that:
 * 4 pieces at 30 become 1 at 120. A greater factor would cost more digits than the step saves. */
static void trade_for_later_amounts(row_shrinker *s, uint32_t leader, num least)
{
    num fall = num_abs(&s->scratch, num_sub(&s->scratch, s->best[leader].number, least));
    num factors[] = {num_of(2), num_add(&s->scratch, num_ceil(&s->scratch, fall), NUM_ONE)};
    uint32_t partners = 0, first_free_rank = s->slots[leader].rank + 1;
    for (uint32_t at = leader + 1; at < s->slot_count && partners < TRADING_PARTNERS; at++) {
        if (!holds_value(s, at) || !slot_is_amount(s, at) || s->slots[at].is_defined)
            continue;
        partners++;
        for (size_t i = 0; i < sizeof factors / sizeof *factors; i++) {
            num had = s->best[at].number, raised = num_mul(&s->scratch, had, factors[i]);
            draft_begin(s);
            draft_pin(s, leader, value_number(least));
            if (!draft_nearest(s, at, raised, had, first_free_rank, &raised))
                break;
            draft_pin(s, at, value_number(raised));
            if (draft_fails(s, first_free_rank))
                return;
        }
    }
}

static void shrink_pairs(row_shrinker *s, uint32_t leader)
{
    arena_clear(&s->scratch);
    uint32_t other = leader;
    slot_move m = {s, leader, {&other, 1, 1}, 1};
    number_subject subject = subject_of_move(&m);
    num least = subject.origin;
    if (subject.nearest && !subject.nearest(&m, least, s->best[leader].number, &least))
        return;
    while (++other < s->slot_count && !num_equal(s->best[leader].number, least)) {
        if (!are_comparable(s, leader, other))
            continue;
        m.sign = 1;
        shrink_by_stride(&subject, s->best[leader].number, least, NUM_ONE);
        m.sign = -1;
        if (slot_is_amount(s, leader))
            shrink_by_stride(&subject, s->best[leader].number, least, NUM_ONE);
    }
    if (!num_equal(s->best[leader].number, least))
        trade_for_later_amounts(s, leader, least);
}

void shrink_values_together(row_shrinker *s)
{
    for (uint32_t at = 0; at < s->slot_count && shrink_may_go_on(&s->trials, s->slot_count); at++) {
        if (!holds_value(s, at) || s->slots[at].is_defined)
            continue;
        shrink_equals(s, at);
        if (s->best[at].kind == VALUE_NUMBER)
            shrink_pairs(s, at);
    }
}
