#include "theories/strings/draft.h"

#include "theories/strings/scripts.h"

enum {
    END_ODDS = 20,           /* one count in so many goes to an end of its range */
    TOTAL_FIRST_ODDS = 8,    /* one part in so many gets its length before its members do */
    SMALL_COUNT_ODDS = 4,    /* one count in so many of a wide range gets a magnitude first */
    WIDE_RANGE = 64,         /* of counts */
    SMALLEST_MAGNITUDE = 2,  /* in bits */
    CLOSED_GUIDE_WEIGHT = 8, /* of a member without wildcards, against one that has some */
    BRANCH_TRIES = 16,       /* at random, before all branches are looked at */
    RAREST_SHARE =
        40, /* counts are drawn again if one string would fill more than 1 in so many rows, */
    MAX_RECOUNTS = 8,         /* up to so many times */
    STEPS_PER_CHARACTER = 64, /* nested parts that match nothing must not go on for ever */
};

typedef struct {
    class_table members; /* if its strings are single characters */
    pattern_nodes
        guides; /* of an intersection: the members to follow, each as often as it weighs */
} node_plan;

struct draft_plan {
    const pattern_node *root, *anything;
    node_plan *of; /* by the index of a node */
};

/* ---- The plan ---- */

static void add_range(pool *p, class_table *table, uint32_t first, uint32_t end)
{
    uint64_t width = end - first, pieces = width < MAX_RANGE_WEIGHT ? width : MAX_RANGE_WEIGHT;
    env_charge(p->env, pieces);
    for (uint64_t i = 0; i < pieces; i++)
        vec_push(p, &table->ranges,
                 (char_range){first + (uint32_t)(i * width / pieces),
                              first + (uint32_t)((i + 1) * width / pieces) - 1});
}

static void list_members(pool *p, class_table *table, const index_vec *a, const index_vec *b)
{
    for (uint32_t i = 0, k = 0; i < a->count && k < b->count;) {
        uint32_t first = a->items[i] > b->items[k] ? a->items[i] : b->items[k];
        uint32_t end = a->items[i + 1] < b->items[k + 1] ? a->items[i + 1] : b->items[k + 1];
        if (first < end)
            add_range(p, table, first, end);
        if (end == a->items[i + 1])
            i += 2;
        else
            k += 2;
    }
}

/* The dot beside \p{L} is broad too, by way of the alphabet. */
static bool is_broad_table(const class_table *table)
{
    const char_range *ranges = table->ranges.items;
    uint32_t runs = 1;
    for (uint32_t i = 1; i < table->ranges.count; i++)
        runs += ranges[i].low > ranges[i - 1].high + 1;
    return is_broad_set(2 * runs);
}

/* Adds the ranges of `all` that start within the tier. */
static void add_tier(pool *p, class_table *table, const class_table *all, char_range tier)
{
    env_charge(p->env, all->ranges.count / 8);
    vec_each (range, &all->ranges)
        if (tier.low <= range->low && range->low <= tier.high)
            vec_push(p, &table->ranges, *range);
}

static void sort_into_tiers(pool *p, class_table *table)
{
    class_table all = *table;
    *table = (class_table){0};
    add_tier(p, table, &all, (char_range){0, '~'});
    table->ascii_end = table->ranges.count;
    char_range script;
    for (uint32_t i = 0; familiar_script(i, &script); i++)
        add_tier(p, table, &all, script);
    table->familiar_end = table->ranges.count;
    if (p->env->options.alphabet != REPERTOIRE_ASCII || table->ascii_end == 0)
        add_tier(p, table, &all, (char_range){'~' + 1, MAX_CODE_POINT});
    else
        table->ranges.count = table->familiar_end = table->ascii_end;
    table->broad_end = table->ranges.count;
    vec_free(p, &all.ranges);
}

/* Where a class has the ASCII letters, `mix_in_scripts` adds more of the others. */
char_range class_table_draw(const class_table *table, rng *random)
{
    enum {
        LETTERS = 26,
        LEAST_FAMILIAR = 20,
        BESIDE_LETTERS_ODDS = 100,
        BESIDE_FEW_WEIGHT = 3,
        UNFAMILIAR_ODDS = 4
    };
    uint32_t first = 0, end = table->ranges.count, ascii = table->ascii_end;
    if (table->broad_end > ascii) {
        bool is_ascii = ascii >= LETTERS ? rng_below(random, BESIDE_LETTERS_ODDS) > 0
                                         : rng_below(random, ascii + BESIDE_FEW_WEIGHT) < ascii;
        if (is_ascii) {
            end = ascii;
        } else if (table->familiar_end - ascii >= LEAST_FAMILIAR &&
                   rng_below(random, UNFAMILIAR_ODDS) > 0) {
            first = ascii;
            end = table->familiar_end;
        } else {
            first = table->familiar_end;
        }
    }
    return table->ranges.items[first + rng_below(random, end - first)];
}

static void list_guides(pool *p, pattern_nodes *guides, const pattern_node *all)
{
    vec_each (member, &all->children) {
        if ((*member)->kind == PATTERN_NONE_OF || pattern_is_length(*member))
            continue;
        for (uint32_t i = (*member)->has_wildcard ? 1 : CLOSED_GUIDE_WEIGHT; i > 0; i--)
            vec_push(p, guides, *member);
    }
}

draft_plan *draft_plan_new(pool *p, regexes *store, term_store *ts, term regex,
                           const index_vec *alphabet)
{
    pattern_tree tree = {.pool = p, .terms = ts, .store = store};
    draft_plan *plan = pool_make(p, draft_plan);
    plan->anything = pattern_tree_read(&tree, term_regex_op(ts, REGEX_ALL, NULL, 0));
    plan->root = pattern_tree_read(&tree, regex);
    plan->of = pool_array(p, node_plan, tree.nodes.count);
    for (uint32_t i = 0; i < tree.nodes.count; i++) {
        list_members(p, &plan->of[i].members, &tree.nodes.items[i]->set, alphabet);
        if (is_broad_table(&plan->of[i].members))
            sort_into_tiers(p, &plan->of[i].members);
        if (tree.nodes.items[i]->kind == PATTERN_ALL_OF)
            list_guides(p, &plan->of[i].guides, tree.nodes.items[i]);
    }
    return plan;
}

uint32_t draft_stated_length(const draft_plan *plan)
{
    return plan->root->stated;
}

/* ---- Lengths and counts ---- */

typedef struct {
    const draft_plan *plan;
    arena *arena;
    rng branches, *counts; /* apart, so that other counts can be tried on the same branches */
    uint64_t steps_left;
    double chance; /* of each string of the draft so far, roughly */
    bool has_branches, has_counts;
} drafter;

/* Wide enough for sums of lengths, with REGEX_UNBOUNDED as just a large one. */
typedef struct {
    int64_t low, high;
} length_window;

static int64_t clamp(int64_t n, int64_t low, int64_t high)
{
    return n < low ? low : n > high ? high : n;
}

/* What the two share, or else the point of `hard` that is nearest to `wanted`. */
static length_window within(length_window wanted, length_window hard)
{
    int64_t low = clamp(wanted.low, hard.low, hard.high);
    return (length_window){low, clamp(wanted.high, low, hard.high)};
}

static length_window lengths_of(const pattern_node *n)
{
    return (length_window){n->shortest, n->longest > n->shortest ? n->longest : n->shortest};
}

static length_window times(length_window w, int64_t count)
{
    uint64_t low = (uint64_t)w.low * (uint64_t)count, high = (uint64_t)w.high * (uint64_t)count;
    return (length_window){low < REGEX_UNBOUNDED ? (int64_t)low : REGEX_UNBOUNDED,
                           high < REGEX_UNBOUNDED ? (int64_t)high : REGEX_UNBOUNDED};
}

/* The lengths of one part with which the whole can have a wanted length. */
static length_window beside(length_window wanted, length_window others)
{
    return (length_window){wanted.low - others.high, wanted.high - others.low};
}

static length_window less_by(length_window w, int64_t length)
{
    return (length_window){w.low - length, w.high - length};
}

static bool one_in(rng *random, uint64_t odds)
{
    return rng_below(random, odds) == 0;
}

static int64_t draw_count(drafter *d, length_window w, bool favours_few)
{
    uint64_t size = (uint64_t)(w.high - w.low) + 1;
    if (size == 1)
        return w.low;
    d->has_counts = true;
    double chance = 1.0 / (double)size;
    uint64_t offset;
    if (one_in(d->counts, END_ODDS)) {
        offset = rng_flip(d->counts) ? size - 1 : 0;
    } else if (favours_few || (size > WIDE_RANGE && one_in(d->counts, SMALL_COUNT_ODDS))) {
        uint64_t magnitudes = 1;
        while (size > (uint64_t)1 << (SMALLEST_MAGNITUDE + magnitudes - 1))
            magnitudes++;
        uint64_t bound = (uint64_t)1 << (SMALLEST_MAGNITUDE + rng_below(d->counts, magnitudes));
        offset = rng_below(d->counts, bound < size ? bound : size);
    } else {
        offset = rng_below(d->counts, size);
    }
    if (offset == 0 || offset == size - 1)
        chance += 0.5 / END_ODDS;
    d->chance *= chance;
    return w.low + (int64_t)offset;
}

/* Members that draw their own lengths add up to one in the middle, or take all the room there is.
 */
static length_window fix_total(drafter *d, length_window w)
{
    int64_t total = draw_count(d, w, false);
    return (length_window){total, total};
}

/* ---- Parts ---- */

typedef struct {
    draft_run *first, *last;
    int64_t length;
} run_chain;

static run_chain draft_part(drafter *d, const pattern_node *n, length_window wanted);

static void chain_append(run_chain *chain, run_chain more)
{
    if (!more.first)
        return;
    if (chain->first)
        chain->last->next = more.first;
    else
        chain->first = more.first;
    chain->last = more.last;
    chain->length += more.length;
}

static run_chain chain_of(drafter *d, draft_run run)
{
    draft_run *made = arena_array(d->arena, draft_run, 1);
    *made = run;
    return (run_chain){made, made, run.length};
}

static run_chain draft_class(drafter *d, const pattern_node *n, int64_t length)
{
    const class_table *members = &d->plan->of[n->index].members;
    for (int64_t i = 0; i < length && members->ranges.count > 1 && d->chance * RAREST_SHARE > 1;
         i++)
        d->chance /= members->ranges.count;
    return chain_of(d, (draft_run){.members = members, .length = (uint32_t)length});
}

static bool fits(const pattern_node *n, length_window w)
{
    return n->shortest <= w.high && n->longest >= w.low;
}

/* A word gets half the share of a branch with more strings, since it is the same every time. */
static const pattern_node *draw_branch(drafter *d, const pattern_nodes *branches, length_window w)
{
    const pattern_node *chosen = NULL;
    d->has_branches = true;
    d->chance /= branches->count;
    for (uint32_t i = 0; i < BRANCH_TRIES; i++) {
        chosen = branches->items[rng_below(&d->branches, branches->count)];
        if (fits(chosen, w) && (chosen->kind != PATTERN_WORD || rng_flip(&d->branches)))
            return chosen;
    }
    uint64_t fitting = 0;
    vec_each (branch, branches)
        if (fits(*branch, w) && one_in(&d->branches, ++fitting))
            chosen = *branch;
    return chosen;
}

/* Whether it can take up whatever length the others leave, without losing a branch by that. */
static bool is_elastic(const pattern_node *n)
{
    return n->kind == PATTERN_REPEAT && n->most > 1 && n->shortest < n->longest;
}

typedef struct {
    const pattern_nodes *members;
    run_chain *chains;           /* by member */
    length_window wanted, ahead; /* for the members that have no chain yet, and what they allow */
} sequence_draft;

static void draft_members(drafter *d, sequence_draft *s, bool elastic, uint32_t start)
{
    for (uint32_t i = 0, at = start; i < s->members->count; i++, at++) {
        if (at == s->members->count)
            at = 0;
        const pattern_node *member = s->members->items[at];
        if (is_elastic(member) != elastic)
            continue;
        s->ahead.low -= lengths_of(member).low;
        s->ahead.high -= lengths_of(member).high;
        s->chains[at] = draft_part(d, member, beside(s->wanted, s->ahead));
        s->wanted = less_by(s->wanted, s->chains[at].length);
    }
}

static bool binds(length_window wanted, length_window possible)
{
    return wanted.low > possible.low || wanted.high < possible.high;
}

static run_chain draft_sequence(drafter *d, const pattern_node *n, length_window wanted)
{
    uint32_t count = n->children.count, varying = 0, elastic = 0;
    sequence_draft s = {&n->children, arena_array(d->arena, run_chain, count), .wanted = wanted};
    vec_each (member, &n->children) {
        s.ahead.low += lengths_of(*member).low;
        s.ahead.high += lengths_of(*member).high;
        varying += (*member)->shortest < (*member)->longest;
        elastic += is_elastic(*member);
    }
    if (varying > 1 && one_in(&d->branches, TOTAL_FIRST_ODDS))
        s.wanted = fix_total(d, s.wanted);
    draft_members(d, &s, false, 0);
    if (elastic > 1 && binds(s.wanted, s.ahead))
        s.wanted = fix_total(d, within(s.wanted, s.ahead));
    draft_members(d, &s, true, elastic > 1 ? (uint32_t)rng_below(d->counts, count) : 0);
    run_chain whole = {0};
    for (uint32_t i = 0; i < count; i++)
        chain_append(&whole, s.chains[i]);
    return whole;
}

static int64_t draw_repetitions(drafter *d, const pattern_node *n, length_window wanted)
{
    length_window each = lengths_of(n->children.items[0]);
    if (each.high == 0)
        return 0;
    length_window fitting = {(wanted.low + each.high - 1) / each.high,
                             wanted.high / (each.low > 0 ? each.low : 1)};
    length_window counts = {each.low > 0 ? n->least : 0, n->most};
    bool favours_few = n->most == REGEX_UNBOUNDED && each.low < each.high;
    return draw_count(d, within(fitting, counts), favours_few);
}

static run_chain draft_repeat(drafter *d, const pattern_node *n, length_window wanted)
{
    const pattern_node *body = n->children.items[0];
    length_window each = lengths_of(body);
    bool varies = each.low < each.high && n->most > 1;
    if (varies && one_in(&d->branches, TOTAL_FIRST_ODDS))
        wanted = fix_total(d, wanted);
    int64_t count = draw_repetitions(d, n, wanted);
    if (body->set.count > 0)
        return draft_class(d, body, count);
    if (varies && count > 1 && binds(wanted, times(each, count)))
        wanted = fix_total(d, within(wanted, times(each, count)));
    run_chain whole = {0};
    for (; count > 0 && d->steps_left > 0; count--) {
        length_window own = beside(less_by(wanted, whole.length), times(each, count - 1));
        int64_t twice_the_mean = 2 * (wanted.high - whole.length) / count - each.low;
        if (own.high > twice_the_mean)
            own.high = twice_the_mean;
        chain_append(&whole, draft_part(d, body, own));
    }
    return whole;
}

static const pattern_node *draw_guide(drafter *d, const pattern_node *all)
{
    const pattern_nodes *guides = &d->plan->of[all->index].guides;
    if (guides->count == 0)
        return d->plan->anything;
    return guides->items[rng_below(&d->branches, guides->count)];
}

static run_chain draft_part(drafter *d, const pattern_node *n, length_window wanted)
{
    wanted = within(wanted, lengths_of(n));
    if (wanted.high == 0 || d->steps_left == 0)
        return (run_chain){0};
    d->steps_left--;
    switch (n->kind) {
    case PATTERN_CLASS:
        return draft_class(d, n, 1);
    case PATTERN_WORD:
        return chain_of(d, (draft_run){.word = n->word.items, .length = n->word.count});
    case PATTERN_SEQUENCE:
        return draft_sequence(d, n, wanted);
    case PATTERN_CHOICE:
        return draft_part(d, draw_branch(d, &n->children, wanted), wanted);
    case PATTERN_REPEAT:
        return draft_repeat(d, n, wanted);
    case PATTERN_ALL_OF:
        return draft_part(d, draw_guide(d, n), wanted);
    default:
        return draft_part(d, d->plan->anything, wanted);
    }
}

string_draft draft_string(const draft_plan *plan, length_range lengths, arena *a, rng *random)
{
    rng branches = rng_seeded(rng_bits(random), 0);
    arena_mark mark = arena_here(a);
    for (uint32_t recounts = 0;; recounts++) {
        drafter d = {plan, a, branches, random, .chance = 1};
        d.steps_left = STEPS_PER_CHARACTER * ((uint64_t)lengths.most + 1);
        run_chain whole = draft_part(&d, plan->root, (length_window){lengths.least, lengths.most});
        double excess = d.chance * RAREST_SHARE;
        if (!d.has_counts || excess <= 1 || recounts == MAX_RECOUNTS ||
            rng_unit(random) * excess < 1)
            return (string_draft){whole.first, (uint64_t)whole.length, d.has_branches};
        arena_rewind(a, mark);
    }
}
