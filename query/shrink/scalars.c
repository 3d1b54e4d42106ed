/* Bisection finds a threshold. Strides keep a remainder, so they get past a test that fails only on
 * odd amounts or on Mondays. Deleting ever smaller chunks is ddmin (Zeller and Hildebrandt, 2002).
 */
#include "query/shrink/scalars.h"

enum { FEW_NUMBERS = 12, FEW_LABELS = 64, FIRST_NEIGHBOURS = 3, MOST_PLACES = 9 };

static const char plain_characters[] =
    "abcdefghijklmnopqrstuvwxyz0123456789"
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";
enum { FIRST_DIGIT = 26, FIRST_CAPITAL = 36, FIRST_MARK = 62 };
enum { PLAIN_COUNT = sizeof plain_characters - 1 };

static uint32_t character_rank(uint32_t c)
{
    const char *found = c >= ' ' && c <= '~' ? strchr(plain_characters, (int)c) : NULL;
    return found ? (uint32_t)(found - plain_characters) : PLAIN_COUNT + c;
}

static uint32_t character_of_rank(uint32_t rank)
{
    return rank < PLAIN_COUNT ? (uint32_t)plain_characters[rank] : rank - PLAIN_COUNT;
}

int simplicity_compare(arena *a, value x, value y)
{
    if (x.kind == VALUE_NUMBER) {
        int order = num_compare(num_denominator(a, x.number), num_denominator(a, y.number));
        if (order == 0)
            order = num_compare(num_abs(a, x.number), num_abs(a, y.number));
        return order != 0 ? order : num_compare(y.number, x.number);
    }
    if (x.kind != VALUE_STRING || x.index != y.index)
        return value_compare(a, x, y);
    for (uint32_t i = 0; i < x.index; i++)
        if (x.chars[i] != y.chars[i])
            return character_rank(x.chars[i]) < character_rank(y.chars[i]) ? -1 : 1;
    return 0;
}

/* ---- Numbers ---- */

/* A search between two multiples of a unit. */
typedef struct {
    const number_subject *subject;
    arena *arena;
    num least, now;
    num step; /* the unit, with the sign that leads from `least` to `now` */
} number_search;

static bool lies_between(num x, num one_end, num other_end)
{
    return num_less(num_min(one_end, other_end), x) && num_less(x, num_max(one_end, other_end));
}

static bool move_to(number_search *s, num x)
{
    if (!lies_between(x, s->least, s->now) || !s->subject->fails_at(s->subject->user, x))
        return false;
    s->now = x;
    return true;
}

static bool move_towards(number_search *s, num from, num to)
{
    const number_subject *n = s->subject;
    num x = from;
    return (!n->nearest || n->nearest(n->user, from, to, &x)) && move_to(s, x);
}

static num steps_between(const number_search *s, num from, num to)
{
    return num_floor(s->arena, num_div(s->arena, num_sub(s->arena, to, from), s->step));
}

static num round_down(arena *a, num x, num unit)
{
    return num_mul(a, num_floor(a, num_div(a, x, unit)), unit);
}

/* The number with the most zeros at its end that is near the middle. */
static num round_middle(const number_search *s, num passing)
{
    arena *a = s->arena;
    num steps = steps_between(s, passing, s->now);
    num middle = num_add_product(a, passing, num_int_div(a, steps, num_of(2)), s->step);
    num unit = s->step;
    for (num room = steps; num_less(num_of(40), room); room = num_int_div(a, room, num_of(10)))
        unit = num_mul(a, unit, num_of(10));
    return round_down(a, middle, unit);
}

static void bisect_number(number_search *s, num passing)
{
    while (num_less(NUM_ONE, steps_between(s, passing, s->now))) {
        num middle = round_middle(s, passing);
        if (!move_towards(s, middle, num_add(s->arena, passing, s->step)))
            passing = middle;
    }
}

num shrink_by_stride(const number_subject *n, num now, num least, num stride)
{
    arena *a = n->arena;
    num step = num_less(least, now) ? num_neg(a, stride) : stride;
    num most = num_floor(a, num_div(a, num_sub(a, least, now), step));
    if (num_is_zero(most) || !n->fails_at(n->user, num_add(a, now, step)))
        return now;
    num good = NUM_ONE;
    for (num tried = most; num_less(good, most);) {
        if (n->fails_at(n->user, num_add_product(a, now, tried, step)))
            good = tried;
        else
            most = num_sub(a, tried, NUM_ONE);
        tried = num_sub(a, most, num_int_div(a, num_sub(a, most, good), num_of(2)));
    }
    return num_add_product(a, now, good, step);
}

static void try_strides(number_search *s)
{
    static const int64_t strides[] = {1000, 100, 10, 7, 3, 2};
    arena *a = s->arena;
    for (size_t i = 0; i < sizeof strides / sizeof *strides; i++) {
        num stride = num_mul(a, num_abs(a, s->step), num_of(strides[i]));
        s->now = shrink_by_stride(s->subject, s->now, s->least, stride);
    }
}

static bool try_first_numbers(number_search *s, int64_t count)
{
    for (int64_t i = 1; i <= count; i++)
        if (move_to(s, num_add_product(s->arena, s->least, num_of(i), s->step)))
            return true;
    return false;
}

/* Tries 10, 100 and so on, and the last digits alone. Returns the last power that passed. */
static num try_magnitudes(number_search *s)
{
    arena *a = s->arena;
    num passing = s->least;
    for (num power = s->step;
         num_less(num_abs(a, power), num_abs(a, num_div(a, s->now, num_of(10))));) {
        power = num_mul(a, power, num_of(10));
        if (move_to(s, num_sub(a, s->now, round_down(a, s->now, power))))
            return s->least;
        if (move_to(s, power))
            break;
        if (lies_between(power, s->least, s->now))
            passing = power;
    }
    return passing;
}

static void descend_number(number_search *s)
{
    const number_subject *n = s->subject;
    num steps = steps_between(s, s->least, s->now);
    if (!num_less(num_of(n->is_label ? FEW_LABELS : FEW_NUMBERS), steps)) {
        try_first_numbers(s, steps.top);
        return;
    }
    if (try_first_numbers(s, FIRST_NEIGHBOURS))
        return;
    if (!n->was_settled || move_towards(s, num_sub(s->arena, s->now, s->step), s->least))
        bisect_number(s, num_is_zero(n->origin) ? try_magnitudes(s) : s->least);
    try_strides(s);
}

/* The first number with fewer places, on either side, that fails; or else `now`. */
static num drop_places(const number_subject *n, num now)
{
    arena *a = n->arena;
    num scale = NUM_ONE;
    for (int i = 0; i <= MOST_PLACES && num_less(scale, num_denominator(a, now)); i++) {
        num unit = num_div(a, num_of(num_sign(now)), scale);
        num inner = round_down(a, now, unit), outer = num_add(a, inner, unit);
        if (n->fails_at(n->user, inner))
            return inner;
        if (n->fails_at(n->user, outer))
            return outer;
        scale = num_mul(a, scale, num_of(10));
    }
    return now;
}

/* The simplest number beyond zero, or the mirror image, may be simpler than `now`. */
static void try_other_sign(const number_subject *n, num now)
{
    num mirrored = num_neg(n->arena, now), first = num_of(-num_sign(now));
    if (num_is_zero(now) || (n->nearest && !n->nearest(n->user, first, mirrored, &first)))
        return;
    if (!n->fails_at(n->user, first))
        n->fails_at(n->user, mirrored);
}

void shrink_number(const number_subject *n, num now)
{
    arena *a = n->arena;
    number_search s = {.subject = n, .arena = a, .least = n->origin};
    if (num_equal(now, n->origin))
        return;
    if (n->nearest && !n->nearest(n->user, n->origin, now, &s.least))
        s.least = now;
    if (num_equal(s.least, now) || n->fails_at(n->user, s.least)) {
        s.now = s.least;
    } else {
        s.now = drop_places(n, now);
        s.step = num_div(a, num_of(num_less(s.least, now) ? 1 : -1), num_denominator(a, s.now));
        descend_number(&s);
    }
    if (num_is_zero(n->origin) && !n->is_label)
        try_other_sign(n, s.now);
}

/* ---- Strings ---- */

typedef struct {
    const string_subject *subject;
    uint32_t *now, *tried;
    uint32_t length;
} character_search;

static bool adopt_if_failing(character_search *s, uint32_t length)
{
    if (!s->subject->fails_at(s->subject->user, value_string(s->tried, length)))
        return false;
    memcpy(s->now, s->tried, length * sizeof *s->now);
    s->length = length;
    return true;
}

static void delete_characters(character_search *s)
{
    for (uint32_t size = s->length; size > 0; size /= 2)
        for (uint32_t end = s->length; end >= size && !*s->subject->has_ended;) {
            memcpy(s->tried, s->now, (end - size) * sizeof *s->now);
            memcpy(s->tried + end - size, s->now + end, (s->length - end) * sizeof *s->now);
            bool is_deleted = adopt_if_failing(s, s->length - size);
            end -= is_deleted || size > 2 ? size : 1;
        }
}

/* Lowers to `rank` the characters from `start` on whose ranks are above it and below `limit`. */
static bool lower_characters(character_search *s, uint32_t start, uint32_t count, uint32_t rank,
                             uint32_t limit)
{
    bool differs = false;
    memcpy(s->tried, s->now, s->length * sizeof *s->now);
    for (uint32_t i = start; i < start + count; i++) {
        uint32_t had = character_rank(s->now[i]);
        if (had > rank && had < limit) {
            s->tried[i] = character_of_rank(rank);
            differs = true;
        }
    }
    return differs && adopt_if_failing(s, s->length);
}

static void lower_character(character_search *s, uint32_t at)
{
    /* The first of each class. Those beyond ASCII are letters, where that will do. */
    static const uint32_t firsts[] = {0,
                                      FIRST_DIGIT,
                                      FIRST_CAPITAL,
                                      FIRST_MARK,
                                      PLAIN_COUNT + 0xe0,
                                      PLAIN_COUNT + 0x100,
                                      PLAIN_COUNT + 0x4e00,
                                      PLAIN_COUNT + 0x1f600};
    uint32_t passing = 0;
    for (size_t i = 0; i < sizeof firsts / sizeof *firsts; i++) {
        if (firsts[i] > character_rank(s->now[at]))
            break;
        passing = firsts[i];
        if (lower_characters(s, at, 1, passing, UINT32_MAX))
            return;
    }
    for (uint32_t rank; (rank = character_rank(s->now[at])) > passing + 1 && rank < PLAIN_COUNT;) {
        uint32_t middle = passing + (rank - passing) / 2;
        if (!lower_characters(s, at, 1, middle, UINT32_MAX))
            passing = middle;
    }
}

void shrink_string(const string_subject *t, value now)
{
    if (now.index == 0)
        return;
    size_t size = now.index * sizeof *now.chars;
    character_search s = {t, arena_copy(t->arena, now.chars, size), arena_alloc(t->arena, size),
                          now.index};
    delete_characters(&s);
    if (!lower_characters(&s, 0, s.length, 0, UINT32_MAX)) {
        lower_characters(&s, 0, s.length, 0, FIRST_DIGIT);
        lower_characters(&s, 0, s.length, FIRST_DIGIT, FIRST_CAPITAL);
        lower_characters(&s, 0, s.length, FIRST_CAPITAL, FIRST_MARK);
    }
    for (uint32_t at = 0; at < s.length && !*t->has_ended; at++)
        lower_character(&s, at);
}
