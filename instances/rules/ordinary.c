/* What is typical of a type gives way wherever a rule ties it to another variable. But `end >
 * start` says nothing about the century, so these targets hold under any rule. To keep out no case
 * of the rules, they are widened to the constants that the rules name.
 */
#include "instances/rules/lowering.h"

#include "terms/calendar.h"

enum { FIRST_YEAR = 1970, LAST_YEAR = 2037, YEARS_AROUND = 20, GREATEST_YEAR = 9999 };

/* So many digits survive in a double, as which most programs read a JSON number. */
enum { EXACT_DIGITS = 15 };

typedef struct {
    int32_t first, last;
} year_span;

/* Zero unless the token is a date, or may be a year. */
static int32_t year_of_token(arena *a, const lexeme *t, bool reads_years)
{
    int64_t n;
    if (t->kind == LEXEME_NUMBER)
        return reads_years && num_to_int64(t->number, &n) && n >= 1000 && n <= GREATEST_YEAR
                   ? (int32_t)n
                   : 0;
    if (t->kind != LEXEME_DATE && t->kind != LEXEME_DATETIME)
        return 0;
    num days = t->kind == LEXEME_DATE ? t->number : num_div(a, t->number, num_of(SECONDS_PER_DAY));
    return calendar_date(num_floor(a, days).top).year;
}

static year_span ordinary_years(arena *a, const lexeme *tokens)
{
    year_span years = {FIRST_YEAR, LAST_YEAR};
    bool reads_years = false;
    for (const lexeme *t = tokens; t->kind != LEXEME_END; t++)
        reads_years |= lexeme_is(t, "year") && lexeme_is(t + 1, "(");
    for (const lexeme *t = tokens; t->kind != LEXEME_END; t++) {
        int32_t year = year_of_token(a, t, reads_years);
        if (year > 0 && year <= years.first)
            years.first = year > YEARS_AROUND ? year - YEARS_AROUND : 1;
        if (year >= years.last)
            years.last = year < GREATEST_YEAR - YEARS_AROUND ? year + YEARS_AROUND : GREATEST_YEAR;
    }
    return years;
}

static void aim_within(lowered_rules *l, const slot *s, num low, num high, const char *words)
{
    term_store *ts = l->problem.terms;
    term within = term_le(ts, term_number(ts, SORT_INT, low), s->variable);
    within = term_and(ts, within, term_le(ts, s->variable, term_number(ts, SORT_INT, high)));
    vec_push(l->pool, &l->problem.target_frequencies,
             (target_frequency){within, 1, words, .is_declared = true});
}

static void aim_at_years(lowered_rules *l, const slot *s, year_span years)
{
    problem_builder *pb = l->builder;
    arena *a = &pb->memory;
    num day = s->kind == SLOT_DATE
                  ? NUM_ONE
                  : num_mul(a, num_of(SECONDS_PER_DAY), power_of_ten(pb, s->places));
    num low = num_mul(a, day, num_of(calendar_days((civil_date){years.first, 1, 1})));
    num end = num_mul(a, day, num_of(calendar_days((civil_date){years.last, 12, 31}) + 1));
    aim_within(l, s, low, num_sub(a, end, NUM_ONE),
               builder_format(pb, "%s is in %d..%d", s->name, years.first, years.last));
}

static bool names_long_number(problem_builder *pb, const lexeme *tokens, uint32_t places)
{
    for (const lexeme *t = tokens; t->kind != LEXEME_END; t++)
        if (t->kind == LEXEME_NUMBER &&
            !num_less(t->number, power_of_ten(pb, EXACT_DIGITS - 1 - places)))
            return true;
    return false;
}

void aim_at_ordinary_values(lowered_rules *l, const lexeme *tokens)
{
    problem_builder *pb = l->builder;
    year_span years = ordinary_years(&pb->memory, tokens);
    num most = num_sub(&pb->memory, power_of_ten(pb, EXACT_DIGITS), NUM_ONE);
    vec_each (s, &l->problem.slots) {
        bool is_number = (s->kind == SLOT_PLAIN || s->kind == SLOT_DECIMAL) &&
                         sort_of(pb->terms, s->variable) == SORT_INT;
        if (s->kind == SLOT_DATE || s->kind == SLOT_DATETIME)
            aim_at_years(l, s, years);
        else if (is_number && !l->source->has_range && s->places < EXACT_DIGITS / 2 &&
                 !builder_extent(pb, s->variable, false).is_bounded &&
                 !names_long_number(pb, tokens, s->places))
            aim_within(l, s, num_neg(&pb->memory, most), most,
                       builder_format(pb, "%s has at most %d digits", s->name, EXACT_DIGITS));
    }
}

/* ---- Room ---- */

static void make_room_on_line(mention *m, const lexeme *tokens, const lexeme *named)
{
    enum { MOST_NAMED_ITEMS = 100 };
    mention_room *room = &m->room[FOR_MAKING];
    const lexeme *t = named;
    while (t > tokens && !t->starts_line)
        t--;
    bool asks_length = false;
    uint32_t longest = 0;
    do {
        int64_t n;
        asks_length |= lexeme_is(t, "length") && lexeme_is(named + 1, ")");
        if (t->kind != LEXEME_NUMBER)
            continue;
        if (t->places > room->places && t->places < EXACT_DIGITS)
            room->places = t->places;
        if (num_to_int64(t->number, &n) && n > longest && n <= MOST_NAMED_ITEMS)
            longest = (uint32_t)n;
    } while ((++t)->kind != LEXEME_END && !t->starts_line);
    if (asks_length && longest + 2 > room->items)
        room->items = longest + 2;
    int64_t index;
    if (lexeme_is(named + 1, "[") && named[2].kind == LEXEME_NUMBER &&
        num_to_int64(named[2].number, &index) && index >= room->items && index <= MOST_NAMED_ITEMS)
        room->items = (uint32_t)index + 2;
}

void make_room_for_constants(mention *m, const lexeme *tokens)
{
    for (const lexeme *t = tokens; t->kind != LEXEME_END; t++)
        if (t->kind == LEXEME_NAME && strcmp(t->text, m->name ? m->name : m->path) == 0)
            make_room_on_line(m, tokens, t);
    if (m->item)
        make_room_for_constants(m->item, tokens);
    vec_each (member, &m->members)
        make_room_for_constants(*member, tokens);
}
