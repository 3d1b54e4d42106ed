/* The evaluator's matcher. It follows the definition of each operator on sets of positions: given
 * where a match may start, where may it end? It knows nothing of derivatives or automata.
 *
 * A set is an ascending array in the arena. Each frame of the explicit stack asks for the ends of
 * one operand at a time, and finds them in `result` when it is resumed.
 */
#include "base/map.h"
#include "base/sort.h"
#include "terms/strings.h"

typedef struct {
    const uint32_t *items;
    uint32_t count;
} positions;

typedef struct {
    term regex;
    positions starts;
    uint32_t step;      /* how many operands or repetitions it has asked for */
    uint32_t id;        /* of a loop, in `reached` */
    uint32_t origin;    /* the start in hand, for operators that take them one at a time */
    positions shared;   /* the ends from that start on which the operands so far agree */
    uint32_t window;    /* the length of the string, before the frame shortened it */
    uint32_t first_end; /* its ends so far are those of `ends` from here on */
    bool only_records;  /* what the frame above it finds */
} frame;

typedef struct {
    term regex;
    positions starts, ends;
    uint32_t window;
} finding;

typedef struct {
    positions ends;
    uint32_t window; /* ends beyond it were not looked for */
} known_ends;

typedef struct {
    arena *arena;
    pool *pool;
    const term_store *terms;
    value string; /* or as much of it as can still matter */
    vec(frame) stack;
    index_vec ends;
    positions result;
    uint32_t loop_count;
    map reached; /* pairs of a loop's id and a position */
    map known;   /* an expression and one start: the index of its ends in `answers` */
    vec(known_ends) answers;
    map found; /* indices in `findings`, by `hash_question` */
    vec(finding) findings;
    uint64_t frames_opened;
} matcher;

static void add_ends(matcher *m, positions more)
{
    vec_append(m->pool, &m->ends, more.items, more.count);
}

static positions take_ends(matcher *m, uint32_t first)
{
    uint32_t count = m->ends.count - first;
    if (count == 0)
        return (positions){0};
    uint32_t *items = arena_copy(m->arena, m->ends.items + first, count * sizeof *items);
    m->ends.count = first;
    for (uint32_t i = 1; i < count; i++) {
        if (items[i - 1] >= items[i])
            return (positions){items, sort_unique(items, count)};
    }
    return (positions){items, count};
}

/* Whether the expression is one character from a range, and which. */
static bool read_range(const term_store *ts, term regex, uint32_t *low, uint32_t *high)
{
    regex_op op = term_data(ts, regex);
    *low = 0;
    *high = MAX_CODE_POINT;
    if (op != REGEX_RANGE && (op != REGEX_OF_STRING || term_data(ts, term_arg(ts, regex, 0)) != 1))
        return op == REGEX_ANY_CHAR;
    *low = term_string_chars(ts, term_arg(ts, regex, 0))[0];
    *high = term_string_chars(ts, term_arg(ts, regex, op == REGEX_RANGE))[0];
    return true;
}

enum { MAX_CLASS_RANGES = 16 }; /* that are copied; a larger class is searched in its terms */

typedef struct {
    uint32_t count;
    uint32_t low[MAX_CLASS_RANGES], high[MAX_CLASS_RANGES];
    bool is_negated;
    const term *members;
} char_class;

/* A large class must have its ranges in ascending order. */
static bool read_class(const term_store *ts, term regex, char_class *c)
{
    c->is_negated = term_is_negated_class(ts, regex);
    if (c->is_negated)
        regex = term_arg(ts, regex, 1);
    bool is_union = term_data(ts, regex) == REGEX_UNION;
    c->members = is_union ? term_args(ts, regex) : NULL;
    c->count = is_union ? term_arity(ts, regex) : 1;
    for (uint32_t i = 0, next = 0, low, high; i < c->count; i++, next = high + 1) {
        if (!read_range(ts, is_union ? c->members[i] : regex, &low, &high) ||
            (c->count > MAX_CLASS_RANGES && low < next))
            return false;
        if (i < MAX_CLASS_RANGES) {
            c->low[i] = low;
            c->high[i] = high;
        }
    }
    return true;
}

static bool class_has(const term_store *ts, const char_class *c, uint32_t code)
{
    for (uint32_t i = 0; i < c->count && i < MAX_CLASS_RANGES; i++) {
        if (c->low[i] <= code && code <= c->high[i])
            return !c->is_negated;
    }
    for (uint32_t first = MAX_CLASS_RANGES, beyond = c->count, low, high; first < beyond;) {
        uint32_t middle = first + (beyond - first) / 2;
        read_range(ts, c->members[middle], &low, &high);
        if (low <= code && code <= high)
            return !c->is_negated;
        if (high < code)
            first = middle + 1;
        else
            beyond = middle;
    }
    return c->is_negated;
}

/* Between `least` and `greatest` characters of a class, in one pass over the string. */
static void match_run(matcher *m, const char_class *c, uint64_t least, uint64_t greatest,
                      positions starts)
{
    uint64_t run_end = 0;
    uint64_t next = 0;
    for (uint32_t i = 0; i < starts.count; i++) {
        uint64_t start = starts.items[i];
        run_end = run_end > start ? run_end : start;
        while (run_end < m->string.index && run_end < start + greatest &&
               class_has(m->terms, c, m->string.chars[run_end]))
            run_end++;
        for (next = next > start + least ? next : start + least; next <= run_end; next++)
            vec_push(m->pool, &m->ends, (uint32_t)next);
    }
}

static void match_literal(matcher *m, term literal, positions starts)
{
    uint32_t length = term_data(m->terms, literal);
    const uint32_t *chars = term_string_chars(m->terms, literal);
    for (uint32_t i = 0; i < starts.count && length <= m->string.index - starts.items[i]; i++) {
        uint32_t start = starts.items[i];
        if (length == 0 || !memcmp(m->string.chars + start, chars, length * sizeof *chars))
            vec_push(m->pool, &m->ends, start + length);
    }
}

/* Counts past the length of any string act alike. */
static uint32_t read_count(const term_store *ts, term number)
{
    return (uint32_t)num_min(term_number_value(ts, number), num_of(REGEX_UNBOUNDED)).top;
}

static bool read_repetition(const term_store *ts, term regex, uint32_t *least, uint32_t *greatest)
{
    regex_op op = term_data(ts, regex);
    *least = op == REGEX_LOOP ? read_count(ts, term_arg(ts, regex, 1)) : op == REGEX_PLUS;
    *greatest = op == REGEX_OPTION ? 1 : REGEX_UNBOUNDED;
    if (op == REGEX_LOOP && term_arity(ts, regex) == 3)
        *greatest = read_count(ts, term_arg(ts, regex, 2));
    return op == REGEX_LOOP || op == REGEX_STAR || op == REGEX_PLUS || op == REGEX_OPTION;
}

/* Adds the ends of an expression that needs no frame; false for any other. */
static bool match_directly(matcher *m, term regex, positions starts)
{
    const term_store *ts = m->terms;
    regex_op op = term_data(ts, regex);
    char_class c;
    uint32_t least;
    uint32_t greatest;
    if (op == REGEX_NONE || starts.count == 0)
        return true;
    if (op == REGEX_OF_STRING)
        match_literal(m, term_arg(ts, regex, 0), starts);
    else if (op == REGEX_ALL)
        match_run(m, &(char_class){.count = 1, .high = {MAX_CODE_POINT}}, 0, REGEX_UNBOUNDED,
                  starts);
    else if (read_class(ts, regex, &c))
        match_run(m, &c, 1, 1, starts);
    else if (read_repetition(ts, regex, &least, &greatest) &&
             read_class(ts, term_arg(ts, regex, 0), &c))
        match_run(m, &c, least, greatest, starts);
    else
        return false;
    return true;
}

static bool same_positions(positions x, positions y)
{
    return x.count == y.count && (!x.count || !memcmp(x.items, y.items, x.count * sizeof *x.items));
}

static uint64_t hash_question(term regex, positions starts)
{
    return hash_mix(hash_bytes(starts.items, starts.count * sizeof *starts.items), regex);
}

/* An expression that uses a part twice at each level would take exponential time, so once a match
 * has taken unusually long, ends are remembered. False if they must be found. */
static bool recall(matcher *m, term regex, positions starts)
{
    enum { USUAL_FRAMES = 1024, FRAMES_PER_CHARACTER = 8 };
    if (m->frames_opened++ < USUAL_FRAMES + (uint64_t)FRAMES_PER_CHARACTER * m->string.index)
        return false;
    map_cursor cursor = map_find(&m->found, hash_question(regex, starts));
    for (uint32_t i; (i = map_next(&cursor)) != MAP_NONE;) {
        const finding *earlier = &m->findings.items[i];
        if (earlier->regex == regex && earlier->window == m->string.index &&
            same_positions(earlier->starts, starts)) {
            m->result = earlier->ends;
            return true;
        }
    }
    vec_push(m->pool, &m->stack, (frame){.regex = regex, .starts = starts, .only_records = true});
    return false;
}

static void record_result(matcher *m)
{
    frame f = vec_pop(&m->stack);
    map_add(m->pool, &m->found, hash_question(f.regex, f.starts), m->findings.count);
    vec_push(m->pool, &m->findings, (finding){f.regex, f.starts, m->result, m->string.index});
}

/* Invalidates pointers to frames. */
static void ask(matcher *m, term regex, positions starts)
{
    uint32_t first = m->ends.count;
    if (match_directly(m, regex, starts))
        m->result = take_ends(m, first);
    else if (!recall(m, regex, starts))
        vec_push(m->pool, &m->stack, (frame){.regex = regex, .starts = starts, .first_end = first});
}

static void finish(matcher *m)
{
    m->result = take_ends(m, vec_pop(&m->stack).first_end);
}

static void resume_concat(matcher *m, frame *f)
{
    if (f->step == term_arity(m->terms, f->regex)) {
        m->stack.count--;
        return;
    }
    positions starts = f->step ? m->result : f->starts;
    ask(m, term_arg(m->terms, f->regex, f->step++), starts);
}

static void resume_union(matcher *m, frame *f)
{
    if (f->step > 0)
        add_ends(m, m->result);
    if (f->step == term_arity(m->terms, f->regex))
        finish(m);
    else
        ask(m, term_arg(m->terms, f->regex, f->step++), f->starts);
}

/* Records the ends that the loop reaches for the first time, and returns them. */
static positions keep_new_ends(matcher *m, const frame *f, positions found)
{
    uint32_t first = m->ends.count;
    for (uint32_t i = 0; i < found.count; i++) {
        uint64_t key = map_pair(f->id, found.items[i]);
        if (map_get(&m->reached, key) == MAP_NONE) {
            map_add(m->pool, &m->reached, key, 0);
            vec_push(m->pool, &m->ends, found.items[i]);
        }
    }
    positions fresh = take_ends(m, first);
    add_ends(m, fresh);
    return fresh;
}

static void resume_loop(matcher *m, frame *f)
{
    uint32_t least;
    uint32_t greatest;
    read_repetition(m->terms, f->regex, &least, &greatest);
    if (f->step == 0) {
        f->id = m->loop_count++;
    } else {
        if (f->step < least && same_positions(f->starts, m->result))
            f->step = least;
        f->starts = m->result;
    }
    if (f->step >= least)
        f->starts = keep_new_ends(m, f, f->starts);
    if (f->step == greatest || f->starts.count == 0) {
        finish(m);
        return;
    }
    f->step++;
    ask(m, term_arg(m->terms, f->regex, 0), f->starts);
}

/* The members of `x` that are in `y`, or those that are not. */
static positions filter(matcher *m, positions x, positions y, bool inside)
{
    uint32_t first = m->ends.count;
    for (uint32_t i = 0, k = 0; i < x.count; i++) {
        while (k < y.count && y.items[k] < x.items[i])
            k++;
        if ((k < y.count && y.items[k] == x.items[i]) == inside)
            vec_push(m->pool, &m->ends, x.items[i]);
    }
    return take_ends(m, first);
}

/* Takes in the ends of the last operand, and asks for those of the next. False if there is none.
 *
 * No operand need be followed past the ends that are left. So an intersection starts with its last
 * operand: the others are often look-aheads, which run on to the end of the string. */
static bool ask_next_operand(matcher *m, frame *f, positions start)
{
    regex_op op = term_data(m->terms, f->regex);
    uint32_t arity = term_arity(m->terms, f->regex);
    if (f->step == 0)
        f->window = m->string.index;
    if (f->step == 0 && op == REGEX_COMPLEMENT) {
        uint32_t first = m->ends.count;
        for (uint32_t end = start.items[0]; end <= m->string.index; end++)
            vec_push(m->pool, &m->ends, end);
        f->shared = take_ends(m, first);
    } else if (f->step == 1 && op != REGEX_COMPLEMENT) {
        f->shared = m->result;
    } else if (f->step > 0) {
        f->shared = filter(m, f->shared, m->result, op == REGEX_INTERSECTION);
    }
    if (f->step == arity || (f->step > 0 && f->shared.count == 0)) {
        m->string.index = f->window;
        return false;
    }
    if (f->step > 0)
        m->string.index = f->shared.items[f->shared.count - 1];
    uint32_t index = op == REGEX_INTERSECTION ? arity - 1 - f->step : f->step;
    f->step++;
    ask(m, term_arg(m->terms, f->regex, index), start);
    return true;
}

/* Intersection, difference and complement do not distribute over a set of starts. */
static void resume_boolean(matcher *m, frame *f)
{
    positions start = {&f->starts.items[f->origin], 1};
    uint64_t key = map_pair(f->regex, start.items[0]);
    uint32_t known = map_get(&m->known, key);
    if (f->step > 0 || known == MAP_NONE || m->answers.items[known].window < m->string.index) {
        if (ask_next_operand(m, f, start))
            return;
        known = m->answers.count;
        vec_push(m->pool, &m->answers, (known_ends){f->shared, m->string.index});
        map_put(m->pool, &m->known, key, known);
    }
    positions ends = m->answers.items[known].ends;
    while (ends.count > 0 && ends.items[ends.count - 1] > m->string.index)
        ends.count--;
    add_ends(m, ends);
    f->step = 0;
    if (++f->origin == f->starts.count)
        finish(m);
}

static void resume(matcher *m, frame *f)
{
    switch (term_data(m->terms, f->regex)) {
    case REGEX_CONCAT:
        resume_concat(m, f);
        break;
    case REGEX_UNION:
        resume_union(m, f);
        break;
    case REGEX_INTERSECTION:
    case REGEX_DIFFERENCE:
    case REGEX_COMPLEMENT:
        resume_boolean(m, f);
        break;
    default:
        resume_loop(m, f);
    }
}

#define NO_MATCH UINT32_MAX

/* The length of the shortest prefix that matches and has at least `least` characters. */
static uint32_t shortest_match(arena *a, const term_store *ts, term regex, value string,
                               uint32_t least)
{
    matcher m = {.arena = a, .pool = a->pool, .terms = ts, .string = string};
    arena_alloc(a, 1); /* so that the rewind keeps a block for the next match */
    arena_mark mark = arena_here(a);
    ask(&m, regex, (positions){(const uint32_t[]){0}, 1});
    while (m.stack.count > 0) {
        env_charge(ts->env, 4 + m.result.count);
        if (vec_last(&m.stack).only_records)
            record_result(&m);
        else
            resume(&m, &vec_last(&m.stack));
    }
    uint32_t length = NO_MATCH;
    for (uint32_t i = m.result.count; i-- > 0 && m.result.items[i] >= least;)
        length = m.result.items[i];
    arena_rewind(a, mark);
    vec_free(m.pool, &m.stack);
    vec_free(m.pool, &m.ends);
    vec_free(m.pool, &m.answers);
    map_free(m.pool, &m.reached);
    map_free(m.pool, &m.known);
    vec_free(m.pool, &m.findings);
    map_free(m.pool, &m.found);
    return length;
}

bool regex_matches(arena *a, const term_store *ts, term regex, value string)
{
    return shortest_match(a, ts, regex, string, string.index) != NO_MATCH;
}

/* Each start is tried on ever longer windows, so that a short match costs little however long the
 * longest one is. */
first_match regex_find(arena *a, const term_store *ts, term regex, value string, uint32_t least)
{
    enum { FIRST_WINDOW = 16, WINDOW_GROWTH = 16, TICKS_PER_TRY = 20 };
    for (uint32_t start = 0; start + least <= string.index; start++) {
        uint32_t left = string.index - start;
        for (uint64_t window = FIRST_WINDOW;; window *= WINDOW_GROWTH) {
            uint32_t width = window < left ? (uint32_t)window : left;
            value part = value_string(width ? string.chars + start : NULL, width);
            env_charge(ts->env, TICKS_PER_TRY);
            uint32_t length = shortest_match(a, ts, regex, part, least);
            if (length != NO_MATCH)
                return (first_match){true, start, length};
            if (width == left)
                break;
        }
    }
    return (first_match){0};
}
