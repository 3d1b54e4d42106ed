/* Drawing strings. A case has a row of *sources*, from the best looking to the surest. Each
 * proposes a few strings, and the first that the case accepts is taken. A source is opened only
 * when those before it have failed, so the automaton of a whole case is seldom built. */
#include "instances/scalars/internal.h"
#include "sampler/request.h"
#include "theories/strings/scripts.h"

enum {
    MOST_TRIES = 8,          /* of one source */
    PROBES = 8,              /* draws that show whether a guide has few strings */
    LONGEST_DRAWN = 1 << 16, /* a greater `maxLength` is a way to say that there is none */
    NARROW_LENGTHS = 256,    /* a wider range has most of its strings in so many lengths */
    ROOM_PAST_LEAST = 16,
    END_ODDS = 20,   /* one length in so many goes to an end of its range */
    EMPTY_ODDS = 25, /* at most one string in so many is empty */
    LEAST_PLAIN = 5,
    MOST_PLAIN = 10,
    MOST_PADDING = 8,
};

typedef enum {
    FROM_NEAR_MISS,      /* of a format that the strings must lack */
    FROM_TYPICAL,        /* values of the format, whatever else the case asks */
    FROM_TYPICAL_WITHIN, /* those of them that the case allows */
    FROM_ROOMY_WITHIN,
    FROM_SIMPLE_WITHIN,
    FROM_FORMAT_WITHIN,
    FROM_UNIFORM,
    FROM_TEXT,
    FROM_PLAIN_GUIDE,
    FROM_GUIDE,
    FROM_LANGUAGE,
    FROM_REST, /* the language without the excluded values */
    SOURCE_COUNT
} source_kind;

typedef struct {
    bool is_open;
    automaton *strings; /* both are null if it has no strings, and for free text */
    const pattern_node *template;
    string_guide guide;
    bool has_few;
    bool is_sure; /* its strings are in the case's language */
} string_source;

typedef struct string_plan {
    term language; /* see `agreed_language` */
    regex_path path;
    uint32_t most; /* the greatest length to draw */
    bool has_most; /* it is the schema's */
    const script_twins *twins;
    bool has_sought_twins;
    string_source sources[SOURCE_COUNT];
} string_plan;

typedef struct {
    scalar_store *store;
    scalar_case *of;
    string_plan *plan;
    bool is_plain;
    rng *random;
    arena *out;
} string_drawer;

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static string_plan *plan_of(scalar_store *s, scalar_case *c)
{
    string_case *t = &c->strings;
    if (t->plan)
        return t->plan;
    string_plan *plan = pool_make(s->pool, string_plan);
    plan->path = t->path;
    if (t->language != NO_TERM)
        plan->language = agreed_language(s, c, &plan->path);
    plan->has_most = t->most <= LONGEST_DRAWN;
    plan->most = s->has_max_length ? larger(s->order.max_length, t->least)
                                   : larger(DEFAULT_STRING_LENGTH, t->least + ROOM_PAST_LEAST);
    plan->most = plan->has_most ? t->most : smaller(plan->most, t->most);
    t->plan = plan;
    return plan;
}

/* For the strings of a language from a least length to the case's greatest. */
static automaton *automaton_from(const string_drawer *d, term language, uint32_t least,
                                 string_purpose why)
{
    scalar_store *s = d->store;
    const string_case *t = &d->of->strings;
    regex_path some;
    if (language_search(s, language, least, t->most, &some) != ANSWER_SAT)
        return NULL;
    uint32_t length = d->plan->most;
    if (!d->plan->has_most && !s->has_max_length)
        length = larger(length, some.length + ROOM_PAST_LEAST);
    term lengths = language_of_lengths(s, least, d->plan->has_most ? t->most : NO_SIZE_LIMIT);
    return automaton_of_language(s, language_and(s, language, lengths), length, why);
}

static automaton *automaton_within(const string_drawer *d, term language, string_purpose why)
{
    return automaton_from(d, language, d->of->strings.least, why);
}

/* ---- Opening sources ---- */

static automaton *format_within(const string_drawer *d, const char *pattern)
{
    if (!pattern)
        return NULL;
    term format = language_of_format(d->store, d->of->format, pattern);
    return automaton_within(d, language_and(d->store, format, d->plan->language), FOR_SPREAD);
}

static bool has_few_strings(scalar_store *s, const automaton *strings)
{
    rng random = rng_seeded(0, 0);
    arena_mark mark = arena_here(&s->scratch);
    uint64_t seen[PROBES];
    uint32_t repeats = 0;
    for (uint32_t i = 0; i < PROBES; i++) {
        seen[i] = value_hash(automaton_draw_spread(strings, &s->scratch, &random));
        for (uint32_t k = 0; k < i; k++)
            repeats += seen[k] == seen[i];
    }
    arena_rewind(&s->scratch, mark);
    return repeats > 0;
}

static void open_guide(const string_drawer *d, string_source *source, bool is_plain)
{
    string_guide *all = &source->guide;
    vec_each (pattern, &d->of->strings.wanted) {
        string_guide one = guide_of_pattern(d->store, *pattern, is_plain);
        bool is_first = all->language == NO_TERM;
        all->language = language_and(d->store, all->language, one.language);
        all->is_open_before = one.is_open_before && (is_first || all->is_open_before);
        all->is_open_after = one.is_open_after && (is_first || all->is_open_after);
    }
    source->strings = automaton_within(d, all->language, FOR_SPREAD);
    bool can_pad = all->is_open_before || all->is_open_after;
    if (!source->strings && can_pad)
        source->strings = automaton_from(d, all->language, 0, FOR_SPREAD);
    if (!source->strings)
        return;
    if (can_pad) {
        source->has_few = has_few_strings(d->store, source->strings);
        return;
    }
    const index_vec *alphabet = automaton_alphabet(source->strings);
    bool is_printable =
        alphabet->count == 2 && alphabet->items[0] == ' ' && alphabet->items[1] == '~' + 1;
    source->is_sure = is_printable && all->language == d->of->strings.language;
}

static void open_source(const string_drawer *d, source_kind kind, string_source *source)
{
    const schema_format *format = d->of->format;
    term language = d->plan->language;
    switch (kind) {
    case FROM_NEAR_MISS:
        source->template = template_of_text(d->store, d->of->strings.lacked->near_miss);
        break;
    case FROM_TYPICAL:
        source->template = template_of_text(d->store, format->typical);
        break;
    case FROM_TYPICAL_WITHIN:
        source->strings = format_within(d, format->typical);
        break;
    case FROM_ROOMY_WITHIN:
        source->strings = format_within(d, format->roomy);
        break;
    case FROM_SIMPLE_WITHIN:
        source->strings = format_within(d, format->simple);
        break;
    case FROM_FORMAT_WITHIN:
        source->strings = format_within(d, format->certain);
        break;
    case FROM_PLAIN_GUIDE:
    case FROM_GUIDE:
        open_guide(d, source, kind == FROM_PLAIN_GUIDE);
        break;
    case FROM_REST:
        language = language_and(d->store, language, language_not_excluded(d->store, d->of));
        source->strings = automaton_within(d, language, FOR_SPREAD);
        break;
    case FROM_UNIFORM:
    case FROM_LANGUAGE:
        source->strings =
            automaton_within(d, language, kind == FROM_UNIFORM ? FOR_UNIFORM : FOR_SPREAD);
        break;
    default:
        break;
    }
    source->is_open = true;
    source->is_sure |= kind > FROM_GUIDE || (kind > FROM_TYPICAL && kind < FROM_TEXT);
}

static bool source_applies(const string_drawer *d, source_kind kind)
{
    const string_case *t = &d->of->strings;
    switch (kind) {
    case FROM_NEAR_MISS:
        return t->lacked;
    case FROM_UNIFORM:
        return d->store->mode == SAMPLE_UNIFORM && !d->is_plain;
    case FROM_TEXT:
        return !t->has_format && (t->wanted.count == 0 || d->is_plain);
    case FROM_PLAIN_GUIDE:
        return t->wanted.count > 0 && d->is_plain;
    case FROM_GUIDE:
        return t->wanted.count > 0;
    case FROM_LANGUAGE:
        return true;
    case FROM_REST:
        return d->of->exclusions.count > 0;
    default:
        return d->of->format;
    }
}

/* ---- Proposals ---- */

static uint32_t draw_from(rng *random, uint32_t least, uint32_t most)
{
    return least + (uint32_t)rng_below(random, (uint64_t)most - least + 1);
}

static uint32_t draw_spread_length(rng *random, uint32_t least, uint32_t most)
{
    enum { RAREST_LONG = 50 };
    uint32_t width = most - least;
    if (width > NARROW_LENGTHS) {
        if (scalar_one_in(random, smaller(2 + width / NARROW_LENGTHS, RAREST_LONG)))
            return scalar_one_in(random, 4) ? most : draw_from(random, least, most);
        width = NARROW_LENGTHS;
    } else if (scalar_one_in(random, END_ODDS)) {
        return rng_flip(random) ? least : most;
    }
    if (width > DEFAULT_STRING_LENGTH && rng_flip(random))
        width = smaller(width, 8U << rng_below(random, 4));
    return draw_from(random, least, least + width);
}

static uint32_t draw_length(const string_drawer *d, uint32_t least, uint32_t most)
{
    if (d->is_plain)
        return smaller(larger(draw_from(d->random, LEAST_PLAIN, MOST_PLAIN), least), most);
    if (least == 0 && most > 0) {
        if (scalar_one_in(d->random, EMPTY_ODDS))
            return 0;
        least = 1;
    }
    if (d->store->mode == SAMPLE_EVEN && most - least <= NARROW_LENGTHS)
        return draw_from(d->random, least, most);
    return draw_spread_length(d->random, least, most);
}

/* One random word gives several characters, as the digits of a fraction in the base `count`. */
static void fill_from_range(uint32_t *chars, uint32_t length, uint32_t first, uint32_t count,
                            rng *random)
{
    enum { PER_WORD = 6 };
    for (uint32_t i = 0; i < length;) {
        uint64_t bits = rng_bits(random);
        for (uint32_t end = smaller(i + PER_WORD, length); i < end; i++) {
            uint128 scaled = (uint128)bits * count;
            chars[i] = first + (uint32_t)(scaled >> 64);
            bits = (uint64_t)scaled;
        }
    }
}

static void fill_with_syllables(uint32_t *chars, uint32_t length, rng *random)
{
    static const char consonants[] = "bcdfghklmnprstvz", vowels[] = "aeiou";
    for (uint32_t i = 0; i < length; i++)
        chars[i] = i % 2 ? (uint32_t)vowels[rng_below(random, sizeof vowels - 1)]
                         : (uint32_t)consonants[rng_below(random, sizeof consonants - 1)];
}

static value propose_text(const string_drawer *d)
{
    uint32_t length = draw_length(d, d->of->strings.least, d->plan->most);
    uint32_t *chars = arena_array(d->out, uint32_t, length);
    if (d->is_plain)
        fill_with_syllables(chars, length, d->random);
    else
        fill_from_range(chars, length, ' ', '~' - ' ' + 1, d->random);
    return value_string(chars, length);
}

static uint32_t length_from(const index_vec *lengths, uint32_t wanted)
{
    uint32_t low = 0;
    for (uint32_t high = lengths->count - 1; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (lengths->items[middle] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return lengths->items[low];
}

static value propose_from_automaton(const string_drawer *d, const automaton *strings, bool is_short)
{
    const index_vec *lengths = automaton_lengths(strings);
    uint32_t least = lengths->items[0], most = vec_last(lengths);
    if (most - least <= (is_short ? MOST_PLAIN : NARROW_LENGTHS))
        return automaton_draw_spread(strings, d->out, d->random);
    uint32_t wanted = draw_length(d, least, most);
    if (d->is_plain && wanted == least)
        wanted += (uint32_t)rng_below(d->random, LEAST_PLAIN);
    return automaton_draw_spread_of_length(strings, d->out, d->random,
                                           length_from(lengths, wanted));
}

/* How many letters to put beside a match. Mostly none, unless the rows would then be alike. */
static uint32_t draw_padding(const string_drawer *d, const string_source *source, uint32_t room)
{
    enum { BARE_ODDS = 20, PADDED_ODDS = 4 };
    bool is_bare = source->has_few ? !d->is_plain && scalar_one_in(d->random, BARE_ODDS)
                                   : d->is_plain || !scalar_one_in(d->random, PADDED_ODDS);
    if (is_bare || room == 0)
        return 0;
    if (d->plan->has_most && !d->is_plain && scalar_one_in(d->random, PADDED_ODDS))
        return draw_spread_length(d->random, 1, room);
    return draw_from(d->random, smaller(room, 2), smaller(room, MOST_PADDING));
}

static value pad_match(const string_drawer *d, const string_source *source, value match)
{
    bool is_before = source->guide.is_open_before, is_after = source->guide.is_open_after;
    if (!is_before && !is_after)
        return match;
    uint32_t length = larger(match.index, d->of->strings.least);
    length += draw_padding(d, source, larger(d->plan->most, length) - length);
    uint32_t added = length - match.index;
    uint32_t before = is_before && is_after ? draw_from(d->random, 0, added)
                      : is_before           ? added
                                            : 0;
    uint32_t *chars = arena_array(d->out, uint32_t, match.index + added);
    fill_from_range(chars, match.index + added, 'a', 'z' - 'a' + 1, d->random);
    if (match.index > 0)
        memcpy(chars + before, match.chars, match.index * sizeof *chars);
    return value_string(chars, match.index + added);
}

static void find_twins(void *argument)
{
    const string_drawer *d = argument;
    scalar_store *s = d->store;
    term language = d->of->strings.language;
    regex r = language == NO_TERM ? ANY_STRING : regex_of_term(s->regexes, s->terms, language);
    repertoire allowed = spread_repertoire(&s->pool->env->options);
    if (s->mode == SAMPLE_UNIFORM && s->pool->env->options.alphabet == REPERTOIRE_BY_MODE)
        allowed = REPERTOIRE_ASCII;
    d->plan->twins = twins_find(s->pool, s->regexes, r, allowed);
}

/* For a string that was just made. It stays in the case's language. */
static void add_other_scripts(string_drawer *d, value string)
{
    if (!d->plan->has_sought_twins && !dialects_may_differ(d->store, &d->of->strings))
        with_regexes(d->store, find_twins, d);
    d->plan->has_sought_twins = true;
    if (d->plan->twins)
        mix_in_scripts(d->plan->twins, (uint32_t *)(uintptr_t)string.chars, string.index,
                       d->random);
}

static value propose(const string_drawer *d, source_kind kind, const string_source *source)
{
    if (kind == FROM_TEXT)
        return propose_text(d);
    if (source->template)
        return template_draw(source->template, d->random, d->out);
    if (kind == FROM_UNIFORM)
        return automaton_draw_uniform(source->strings, d->out, d->random);
    bool is_short = d->is_plain && kind > FROM_TYPICAL_WITHIN;
    return pad_match(d, source, propose_from_automaton(d, source->strings, is_short));
}

/* ---- Draws ---- */

static bool try_source(string_drawer *d, source_kind kind, value *drawn)
{
    scalar_store *s = d->store;
    const string_case *t = &d->of->strings;
    string_source *source = &d->plan->sources[kind];
    if (!source->is_open)
        open_source(d, kind, source);
    if (!source->strings && !source->template && kind != FROM_TEXT)
        return false;
    arena_mark mark = arena_here(d->out);
    for (uint32_t tries = 0; tries < MOST_TRIES; tries++) {
        *drawn = propose(d, kind, source);
        env_charge(s->pool->env, 20 + drawn->index);
        /* Where most text is refused, the empty string would be much of what is left. */
        uint32_t least = kind == FROM_TEXT && tries > 0 ? larger(t->least, 1) : t->least;
        if (drawn->index >= least && drawn->index <= t->most &&
            (source->is_sure || language_has(s, d->plan->language, *drawn) == TRUTH_TRUE)) {
            if (kind >= FROM_UNIFORM && !d->is_plain)
                add_other_scripts(d, *drawn);
            if (!scalar_is_excluded(s, d->of, *drawn))
                return true;
        }
        arena_rewind(d->out, mark);
    }
    return false;
}

/* The last resort, where no automaton fits. */
static value draw_from_path(const string_drawer *d)
{
    regex_path path = d->plan->path;
    uint32_t *chars = arena_array(d->out, uint32_t, path.length);
    for (uint32_t i = 0; i < path.length; i++)
        chars[i] = draw_from(d->random, path.ranges[i].low, path.ranges[i].high);
    value drawn = value_string(chars, path.length);
    return scalar_is_excluded(d->store, d->of, drawn) ? string_of_path(path, d->out) : drawn;
}

value strings_draw(scalar_store *s, scalar_case *c, scalar_style style, rng *random, arena *out)
{
    string_drawer d = {s, c, plan_of(s, c), style != SCALAR_VARIED, random, out};
    value drawn;
    for (source_kind kind = 0; kind < SOURCE_COUNT; kind++)
        if (source_applies(&d, kind) && try_source(&d, kind, &drawn))
            return drawn;
    return draw_from_path(&d);
}
