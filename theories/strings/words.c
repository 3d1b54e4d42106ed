/* Words, reasons, and the steps that keep the solutions of a system. */
#include "theories/strings/words.h"

#include "base/sort.h"

#include <stdlib.h>

/* Definitions can double a word each, so they are used only until this many symbols are written. */
enum { MAX_WRITTEN_SYMBOLS = 1 << 20 };

word_store word_store_in(pool *p)
{
    word_store store = {.pool = p, .words = arena_in(p)};
    vec_extend(p, &store.reasons, NO_REASON + 1);
    return store;
}

word_symbol new_word_variable(word_store *store)
{
    vec_push(store->pool, &store->balance, 0);
    return FIRST_WORD_VARIABLE + store->balance.count - 1;
}

symbolic_word copy_of_word(word_store *store, const word_symbol *symbols, uint32_t count)
{
    if (count == 0)
        return (symbolic_word){0};
    return (symbolic_word){arena_copy(&store->words, symbols, count * sizeof *symbols), count};
}

symbolic_word word_followed_by(word_store *store, symbolic_word w, word_symbol last)
{
    word_symbol *symbols = arena_array(&store->words, word_symbol, w.count + 1);
    for (uint32_t i = 0; i < w.count; i++)
        symbols[i] = w.symbols[i];
    symbols[w.count] = last;
    return (symbolic_word){symbols, w.count + 1};
}

uint32_t word_find(word_store *store, symbolic_word whole, symbolic_word part)
{
    for (uint32_t start = 0; start + part.count <= whole.count; start++) {
        uint32_t same = 0;
        while (same < part.count && whole.symbols[start + same] == part.symbols[same])
            same++;
        env_charge(store->pool->env, 1 + same / 4);
        if (same == part.count)
            return start;
    }
    return UINT32_MAX;
}

/* ---- Reasons ---- */

word_reason reason_with(word_store *store, word_reason earlier, term premise)
{
    if (premise == TRUE_TERM)
        return earlier;
    vec_push(store->pool, &store->reasons, (reason_node){premise, {earlier, NO_REASON}});
    return store->reasons.count - 1;
}

word_reason reason_of_both(word_store *store, word_reason a, word_reason b)
{
    if (a == NO_REASON || b == NO_REASON)
        return a == NO_REASON ? b : a;
    vec_push(store->pool, &store->reasons, (reason_node){NO_TERM, {a, b}});
    return store->reasons.count - 1;
}

bool *reasons_behind(word_store *store, word_reason conclusion)
{
    bool *is_used = pool_array(store->pool, bool, store->reasons.count);
    is_used[conclusion] = true;
    for (word_reason r = conclusion; r > NO_REASON; r--)
        for (int i = 0; i < 2 && is_used[r]; i++)
            is_used[store->reasons.items[r].parts[i]] = true;
    return is_used;
}

/* ---- Substitution ---- */

static uint32_t count_symbol(symbolic_word w, word_symbol symbol)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < w.count; i++)
        count += w.symbols[i] == symbol;
    return count;
}

/* Says whether the word has changed. */
static bool rewrite_word(word_store *store, symbolic_word *w, word_symbol variable,
                         symbolic_word replacement)
{
    uint64_t uses = count_symbol(*w, variable);
    uint64_t count = w->count - uses + uses * replacement.count;
    env_charge(store->pool->env, 1 + w->count / 4 + (uses ? count / 2 : 0));
    if (uses == 0)
        return false;
    if (count > MAX_STRING_LENGTH)
        env_fail(store->pool->env, FAILURE_LIMIT, "a string would be too long");
    word_symbol *symbols = arena_array(&store->words, word_symbol, count);
    word_symbol *next = symbols;
    for (uint32_t i = 0; i < w->count; i++) {
        if (w->symbols[i] != variable)
            *next++ = w->symbols[i];
        for (uint32_t k = 0; w->symbols[i] == variable && k < replacement.count; k++)
            *next++ = replacement.symbols[k];
    }
    *w = (symbolic_word){symbols, (uint32_t)count};
    return true;
}

void substitute_word(word_store *store, word_system *system, word_symbol variable,
                     symbolic_word replacement, word_reason reason)
{
    vec_each (c, &system->constraints) {
        bool has_changed = rewrite_word(store, &c->sides[0], variable, replacement);
        has_changed |= rewrite_word(store, &c->sides[1], variable, replacement);
        if (!has_changed)
            continue;
        c->reason = reason_of_both(store, c->reason, reason);
        c->is_simplified = false;
        c->is_rewritten = true;
        system->size += (uint64_t)c->sides[0].count + c->sides[1].count;
    }
}

/* ---- Simplification ---- */

/* Drops the symbols with which both sides start or end. */
static void cancel_ends(word_constraint *c)
{
    symbolic_word a = c->sides[0];
    symbolic_word b = c->sides[1];
    uint32_t most = a.count < b.count ? a.count : b.count;
    uint32_t front = 0;
    while (front < most && a.symbols[front] == b.symbols[front])
        front++;
    uint32_t back = 0;
    while (front + back < most && a.symbols[a.count - 1 - back] == b.symbols[b.count - 1 - back])
        back++;
    c->sides[0] = word_part(a, front, a.count - back);
    c->sides[1] = word_part(b, front, b.count - back);
}

static word_symbol symbol_at(symbolic_word w, uint32_t i, bool from_back)
{
    return w.symbols[from_back ? w.count - 1 - i : i];
}

static bool ends_clash(const word_constraint *c, bool from_back)
{
    return c->sides[0].count > 0 && c->sides[1].count > 0 &&
           !is_word_variable(symbol_at(c->sides[0], 0, from_back)) &&
           !is_word_variable(symbol_at(c->sides[1], 0, from_back));
}

/* Counts a variable for its side. Returns the change in how many variables are out of balance. */
static int weigh(word_store *store, word_symbol symbol, int side)
{
    if (!is_word_variable(symbol))
        return 0;
    int32_t *balance = &store->balance.items[symbol - FIRST_WORD_VARIABLE];
    int was_unbalanced = *balance != 0;
    *balance += side ? -1 : 1;
    return (*balance != 0) - was_unbalanced;
}

static void clear_balance(word_store *store, const word_constraint *c)
{
    for (int side = 0; side < 2; side++)
        for (uint32_t i = 0; i < c->sides[side].count; i++)
            if (is_word_variable(c->sides[side].symbols[i]))
                store->balance.items[c->sides[side].symbols[i] - FIRST_WORD_VARIABLE] = 0;
}

/* Ends that have the same variables and as many letters are equally long, and so are equal. Returns
 * the number of symbols in the shortest such pair of ends, or 0 if only the whole sides are one. */
static uint32_t balanced_end(word_store *store, const word_constraint *c, bool from_back)
{
    uint32_t count = 0;
    int unbalanced = 0;
    while (count < c->sides[0].count && count < c->sides[1].count && (unbalanced || count == 0)) {
        for (int side = 0; side < 2; side++)
            unbalanced += weigh(store, symbol_at(c->sides[side], count, from_back), side);
        count++;
    }
    clear_balance(store, c);
    return unbalanced || (count == c->sides[0].count && count == c->sides[1].count) ? 0 : count;
}

/* How much more often the variables stand on the first side than on the second. */
typedef struct {
    int32_t divisor; /* of all those numbers */
    bool has_more[2];
} variable_surplus;

static int32_t common_divisor(int32_t a, int32_t b)
{
    while (b != 0) {
        int32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Also sorts the letters of each side into the store's scratch space. */
static variable_surplus count_symbols(word_store *store, const word_constraint *c)
{
    for (int side = 0; side < 2; side++) {
        index_vec *letters = &store->letters[side];
        letters->count = 0;
        for (uint32_t i = 0; i < c->sides[side].count; i++) {
            weigh(store, c->sides[side].symbols[i], side);
            if (!is_word_variable(c->sides[side].symbols[i]))
                vec_push(store->pool, letters, c->sides[side].symbols[i]);
        }
        sort_indices(letters->items, letters->count);
    }
    variable_surplus surplus = {0};
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < c->sides[side].count; i++) {
            word_symbol symbol = c->sides[side].symbols[i];
            int32_t balance =
                is_word_variable(symbol) ? store->balance.items[symbol - FIRST_WORD_VARIABLE] : 0;
            surplus.divisor = common_divisor(abs(balance), surplus.divisor);
            surplus.has_more[0] |= balance > 0;
            surplus.has_more[1] |= balance < 0;
        }
    }
    clear_balance(store, c);
    return surplus;
}

/* Each letter occurs equally often in equal strings, so the variables must make up for any that one
 * side has more of. */
static bool counts_differ(word_store *store, const word_constraint *c)
{
    variable_surplus surplus = count_symbols(store, c);
    const index_vec *letters = store->letters;
    for (uint32_t next[2] = {0, 0}; next[0] < letters[0].count || next[1] < letters[1].count;) {
        word_symbol least = FIRST_WORD_VARIABLE;
        for (int side = 0; side < 2; side++)
            if (next[side] < letters[side].count && letters[side].items[next[side]] < least)
                least = letters[side].items[next[side]];
        int32_t excess = 0;
        for (int side = 0; side < 2; side++)
            for (; next[side] < letters[side].count && letters[side].items[next[side]] == least;
                 next[side]++)
                excess += side ? -1 : 1;
        if (excess != 0 && (!surplus.has_more[excess > 0] || excess % surplus.divisor != 0))
            return true;
    }
    return false;
}

static void refute_system(word_system *system, const word_constraint *c)
{
    system->is_refuted = true;
    system->conflict = c->reason;
}

static bool split_equation(word_store *store, word_system *system, word_constraint *c,
                           bool from_back)
{
    uint32_t count = balanced_end(store, c, from_back);
    if (count == 0)
        return false;
    word_constraint rest = *c;
    for (int side = 0; side < 2; side++) {
        symbolic_word whole = c->sides[side];
        uint32_t cut = from_back ? whole.count - count : count;
        c->sides[side] = word_part(whole, 0, cut);
        rest.sides[side] = word_part(whole, cut, whole.count);
    }
    vec_push(store->pool, &system->constraints, rest);
    return true;
}

/* Beside an empty side there are only variables by now, since the letters have been counted. */
static bool use_definition(word_store *store, word_system *system, const word_constraint *c)
{
    for (int side = 0; side < 2; side++) {
        symbolic_word defined = c->sides[side];
        symbolic_word other = c->sides[!side];
        if (defined.count == 0 || !is_word_variable(defined.symbols[0]))
            continue;
        if (other.count == 0 || (defined.count == 1 && system->size < MAX_WRITTEN_SYMBOLS &&
                                 count_symbol(other, defined.symbols[0]) == 0)) {
            substitute_word(store, system, defined.symbols[0], other, c->reason);
            return true;
        }
    }
    return false;
}

/* Takes one step with a constraint, which may move it or others. */
static void simplify_constraint(word_store *store, word_system *system, word_constraint *c)
{
    env_charge(store->pool->env, 4 + 2 * ((uint64_t)c->sides[0].count + c->sides[1].count));
    if (c->relation == WORDS_EQUAL || c->relation == WORDS_DIFFER)
        cancel_ends(c);
    bool is_trivial = c->sides[0].count == 0 && c->sides[1].count == 0;
    if (c->relation != WORDS_EQUAL) {
        c->is_simplified = true;
        if ((c->relation == WORDS_DIFFER && is_trivial) ||
            (c->relation == WORD_LACKS_PART &&
             word_find(store, c->sides[0], c->sides[1]) != UINT32_MAX))
            refute_system(system, c);
    } else if (is_trivial) {
        *c = vec_pop(&system->constraints);
    } else if (ends_clash(c, false) || ends_clash(c, true) || counts_differ(store, c)) {
        refute_system(system, c);
    } else if (!use_definition(store, system, c) && !split_equation(store, system, c, false) &&
               !split_equation(store, system, c, true)) {
        c->is_simplified = true;
    }
}

word_constraint *simplify_words(word_store *store, word_system *system)
{
    for (bool has_stepped = true; has_stepped;) {
        has_stepped = false;
        for (uint32_t i = 0; i < system->constraints.count; i++) {
            if (system->is_refuted)
                return NULL;
            if (system->constraints.items[i].is_simplified)
                continue;
            simplify_constraint(store, system, &system->constraints.items[i]);
            has_stepped = true;
        }
        env_charge(store->pool->env, system->constraints.count);
    }
    vec_each (c, &system->constraints)
        if (c->relation == WORDS_EQUAL && !system->is_refuted)
            return c;
    return NULL;
}
