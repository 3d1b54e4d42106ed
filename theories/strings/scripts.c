#include "theories/strings/scripts.h"

#include "analysis/pattern_tree.h"

enum {
    MIXING_ODDS = 5,  /* one string in so many gets other characters */
    SPRINKLE_GAP = 8, /* where a script does not fill the string, it takes one place in so many */
    ASCII_END = 128,
};

typedef struct {
    char_range range;
    uint32_t weight;
    bool fills; /* all but the spaces, in half of its strings */
    repertoire first_in;
} writing_script;

/* Every character of the text is assigned, and stands alone: none combines with its neighbour. */
static const writing_script scripts[] = {
    {{0xe0, 0xf6}, 6, false, REPERTOIRE_TEXT},       /* à to ö */
    {{0xc0, 0xd6}, 1, false, REPERTOIRE_TEXT},       /* À to Ö */
    {{0xf8, 0x17e}, 2, false, REPERTOIRE_TEXT},      /* ø to ž */
    {{0xdf, 0xdf}, 1, false, REPERTOIRE_TEXT},       /* ß, which is longer in upper case */
    {{0x3b1, 0x3c9}, 1, true, REPERTOIRE_TEXT},      /* Greek */
    {{0x410, 0x44f}, 2, true, REPERTOIRE_TEXT},      /* Cyrillic */
    {{0x5d0, 0x5ea}, 1, true, REPERTOIRE_TEXT},      /* Hebrew */
    {{0x627, 0x63a}, 1, true, REPERTOIRE_TEXT},      /* Arabic */
    {{0x905, 0x939}, 1, true, REPERTOIRE_TEXT},      /* Devanagari */
    {{0x2018, 0x201e}, 1, false, REPERTOIRE_TEXT},   /* curly quotes */
    {{0x3041, 0x3093}, 1, true, REPERTOIRE_TEXT},    /* Hiragana */
    {{0x4e00, 0x9fa5}, 2, true, REPERTOIRE_TEXT},    /* Chinese */
    {{0xac00, 0xd7a3}, 1, true, REPERTOIRE_TEXT},    /* Korean */
    {{0x1f600, 0x1f64f}, 5, false, REPERTOIRE_TEXT}, /* emoji */
    {{0, 0}, 2, false, REPERTOIRE_ANY},
    {{'\t', '\t'}, 2, false, REPERTOIRE_ANY},
    {{'\n', '\n'}, 2, false, REPERTOIRE_ANY},
    {{'\r', '\r'}, 2, false, REPERTOIRE_ANY},
    {{0x01, 0x08}, 1, false, REPERTOIRE_ANY},
    {{0x0e, 0x1f}, 1, false, REPERTOIRE_ANY},
    {{0x7f, 0x9f}, 1, false, REPERTOIRE_ANY},
    {{0x2028, 0x202e}, 1, false, REPERTOIRE_ANY}, /* line separators, and marks that reorder text */
    {{0xfeff, 0xfeff}, 1, false, REPERTOIRE_ANY}, /* the byte-order mark */
};

enum { SCRIPT_COUNT = sizeof scripts / sizeof *scripts };

struct script_twins {
    uint128 of[SCRIPT_COUNT]; /* a bit for each ASCII character */
    uint32_t total_weight;    /* of the scripts that have any */
};

bool familiar_script(uint32_t index, char_range *range)
{
    if (index >= SCRIPT_COUNT || scripts[index].first_in != REPERTOIRE_TEXT)
        return false;
    *range = scripts[index].range;
    return true;
}

static uint128 bits_below(uint32_t end)
{
    return end < ASCII_END ? ((uint128)1 << end) - 1 : ~(uint128)0;
}

static void keep_those_alike(script_twins *twins, const regex_node *set)
{
    uint128 members = 0;
    for (uint32_t i = 0; i < set->part_count; i++)
        members ^= bits_below(set->parts[i]);
    for (uint32_t k = 0; k < SCRIPT_COUNT; k++) {
        char_range range = scripts[k].range;
        bool is_inside = character_set_has(set->parts, set->part_count, range.low);
        twins->of[k] &= is_inside ? members : ~members;
        for (uint32_t i = 0; i < set->part_count; i++)
            if (range.low < set->parts[i] && set->parts[i] <= range.high)
                twins->of[k] = 0;
    }
}

static void visit_sets(script_twins *twins, regexes *s, regex root)
{
    bool *seen = pool_array(s->pool, bool, s->nodes.count);
    regex_vec stack = {0};
    vec_push(s->pool, &stack, root);
    while (stack.count > 0) {
        regex r = vec_pop(&stack);
        if (seen[r])
            continue;
        seen[r] = true;
        const regex_node *n = regex_at(s, r);
        env_charge(s->pool->env, 1 + n->part_count);
        if (n->shape == SHAPE_SET)
            keep_those_alike(twins, n);
        else
            vec_append(s->pool, &stack, n->parts, n->shape == SHAPE_LOOP ? 1 : n->part_count);
    }
}

script_twins *twins_find(pool *p, regexes *store, regex r, repertoire allowed)
{
    script_twins twins = {0};
    for (uint32_t k = 0; k < SCRIPT_COUNT; k++)
        if (scripts[k].first_in <= allowed)
            twins.of[k] = bits_below('~' + 1) & ~bits_below(' ');
    visit_sets(&twins, store, r);
    for (uint32_t k = 0; k < SCRIPT_COUNT; k++)
        twins.total_weight += twins.of[k] ? scripts[k].weight : 0;
    if (twins.total_weight == 0)
        return NULL;
    script_twins *kept = pool_make(p, script_twins);
    *kept = twins;
    return kept;
}

static uint32_t draw_script(const script_twins *twins, rng *random)
{
    uint64_t pick = rng_below(random, twins->total_weight);
    for (uint32_t k = 0;; k++) {
        uint32_t weight = twins->of[k] ? scripts[k].weight : 0;
        if (pick < weight)
            return k;
        pick -= weight;
    }
}

void mix_in_scripts(const script_twins *twins, uint32_t *chars, uint32_t length, rng *random)
{
    if (length == 0 || rng_below(random, MIXING_ODDS) != 0)
        return;
    uint32_t k = draw_script(twins, random);
    char_range range = scripts[k].range;
    bool fills = scripts[k].fills && rng_flip(random), is_first = true;
    for (uint32_t i = 0, start = (uint32_t)rng_below(random, length); i < length; i++) {
        uint32_t *c = &chars[(start + i) % length];
        if (*c >= ASCII_END || !(twins->of[k] >> *c & 1))
            continue;
        if (fills ? *c != ' ' : is_first || rng_below(random, SPRINKLE_GAP) == 0)
            *c = range.low + (uint32_t)rng_below(random, range.high - range.low + 1);
        is_first = false;
    }
}
