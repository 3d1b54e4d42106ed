#include "sampler/bits/blasted.h"

#include "base/num_bits.h"
#include "sampler/bits/words.h"
#include "terms/build.h"
#include "theories/bitvectors/blast.h"

enum {
    MAX_OPERATOR_GATES = 1000000, /* of one product or division */
    MAX_COLUMN_GATES = 100000,    /* for all the columns that are computed */
    MAX_CONDITIONS = 128,         /* of more comparisons, a selection are goals */
    MAX_THRESHOLDS = 48,          /* likewise */
    LEAST_THRESHOLD_WIDTH = 5,
    MAX_THRESHOLD_WIDTH = 256,
};

typedef struct {
    pool *pool;
    blasted_part *result;
    term_map hidden;
    restatement restated;
    word_translator words;
    term_vec formulas; /* over the codes */
    blaster blaster;
    net_vec outputs; /* in the blaster's netlist */
} part_blaster;

static uint32_t bus_width(const term_store *ts, term t)
{
    return sort_of(ts, t) == SORT_BOOL ? 1 : term_width(ts, t);
}

/* Null if the term is more than gates on the codes, or has more gates than `most`. */
static const net *try_blast(part_blaster *b, term t, uint32_t most)
{
    blaster *gates = &b->blaster;
    blaster_push(gates);
    const net *bus = blast(gates, t);
    if (gates->foreign.count == 0 && gates->postponed.count == 0 && gates->nets.gates.count <= most)
        return bus;
    gates->foreign.count = 0;
    blaster_pop(gates);
    return NULL;
}

static output_run add_outputs(part_blaster *b, const net *bus, uint32_t width)
{
    vec_append(b->pool, &b->outputs, bus, width);
    return (output_run){b->outputs.count - width, width};
}

/* ---- Codes and formulas ---- */

static bool restate_in_bits(part_blaster *b, blast_request request)
{
    const part *of = &b->result->part;
    restatement *r = &b->restated;
    *r = restatement_of(b->pool, of);
    r->hidden = &b->hidden;
    for (uint32_t i = 0; request.wanted && i < of->variable_count; i++)
        if (!request.wanted[i])
            term_map_set(b->pool, &b->hidden, of->variables[i], true);
    restate_without_definitions(r, NO_SORT);
    if (restate_as_cells(r, &b->hidden) != CELLS_EXACT ||
        (request.has_quotients && !restate_as_quotients(r)) ||
        !restate_as_words(r, &b->hidden, &b->words))
        return false;
    vec_each (formula, &r->formulas)
        vec_push(b->pool, &b->formulas, word_translate(&b->words, *formula));
    return true;
}

/* The blaster makes inputs of the codes before it makes any gate, as a logic has them. */
static void add_codes(part_blaster *b, bit_logic *l)
{
    blasted_part *result = b->result;
    vec_each (code, &b->restated.variables) {
        uint32_t width = bus_width(b->restated.terms, *code);
        for (uint32_t bit = 0; bit < width; bit++)
            vec_push(b->pool, &l->inputs,
                     (bit_origin){result->codes.count, bit, is_hidden(&b->restated, *code)});
        vec_push(result->pool, &result->codes, *code);
        vec_push(result->pool, &result->code_bits,
                 add_outputs(b, blast(&b->blaster, *code), width));
    }
    b->blaster.foreign.count = 0;
}

/* ---- Goals ---- */

static void add_columns(part_blaster *b)
{
    blasted_part *result = b->result;
    uint32_t most = b->blaster.nets.gates.count + MAX_COLUMN_GATES;
    vec_each (meaning, &result->meanings) {
        term bits = word_bits_of(&b->words, *meaning);
        const net *bus = bits == NO_TERM ? NULL : try_blast(b, bits, most);
        if (bus)
            vec_push(result->pool, &result->columns,
                     add_outputs(b, bus, bus_width(b->restated.terms, bits)));
    }
}

/* Takes at most so many of the formulas, evenly spaced. */
static output_run add_formulas(part_blaster *b, const term_vec *formulas, uint32_t most)
{
    output_run run = {b->outputs.count, formulas->count < most ? formulas->count : most};
    for (uint64_t i = 0; i < run.width; i++)
        add_outputs(b, blast(&b->blaster, formulas->items[i * formulas->count / run.width]), 1);
    return run;
}

static void list_thresholds(part_blaster *b, term comparison, term_vec *thresholds)
{
    term_store *ts = b->restated.terms;
    const term *sides = term_args(ts, comparison);
    uint32_t width = term_width(ts, sides[0]);
    if (width < LEAST_THRESHOLD_WIDTH || width > MAX_THRESHOLD_WIDTH)
        return;
    bool steps_first = term_is_constant(ts, sides[0]);
    term stepped = sides[!steps_first], other = sides[steps_first];
    term one = term_bits(ts, width, NUM_ONE);
    term near[] = {stepped, term_bits_op(ts, BITS_ADD, stepped, one),
                   term_bits_op(ts, BITS_SUB, stepped, one)};
    for (int i = 0; i < 3; i++)
        vec_push(b->pool, thresholds, term_eq(ts, other, near[i]));
}

static void add_comparisons(part_blaster *b)
{
    term_store *ts = b->restated.terms;
    part whole = {ts, NULL, b->formulas.items, 0, b->formulas.count};
    term_vec subterms = part_subterms(b->pool, &whole), conditions = {0}, thresholds = {0};
    vec_each (t, &subterms) {
        if (!term_compares_bits(ts, *t) || !is_blasted(&b->blaster, *t))
            continue;
        vec_push(b->pool, &conditions, *t);
        list_thresholds(b, *t, &thresholds);
    }
    b->result->conditions = add_formulas(b, &conditions, MAX_CONDITIONS);
    b->result->thresholds = add_formulas(b, &thresholds, 3 * MAX_THRESHOLDS);
}

/* ---- The part ---- */

static bool make_logic(part_blaster *b, bool has_goals)
{
    blasted_part *result = b->result;
    term_store *ts = result->part.terms;
    vec_append(result->pool, &result->meanings, b->restated.meanings.items,
               b->restated.meanings.count);
    blaster_init(&b->blaster, b->pool, ts, MAX_OPERATOR_GATES);
    bit_logic whole = {.pool = b->pool};
    add_codes(b, &whole);
    const net *all = try_blast(b, term_all(ts, b->formulas.items, b->formulas.count), UINT32_MAX);
    if (!all)
        return false;
    if (has_goals) {
        add_columns(b);
        add_comparisons(b);
    }
    whole.nets = b->blaster.nets;
    whole.outputs = b->outputs;
    result->logic = logic_reduced(result->pool, &whole, *all);
    result->model = model_new(result->pool, ts);
    return true;
}

blasted_part *blast_part(pool *parent, const part *of, blast_request request)
{
    pool *p = pool_new(parent);
    terms_mark mark = terms_here(of->terms);
    blasted_part *result = pool_make(p, blasted_part);
    *result = (blasted_part){.pool = p, .part = part_isolated(p, of)};
    part_blaster b = {.pool = pool_new(p), .result = result};
    if (restate_in_bits(&b, request) && make_logic(&b, request.has_goals)) {
        pool_free(b.pool);
        return result;
    }
    pool_free(p);
    terms_rewind(of->terms, mark);
    return NULL;
}

static value read_code(const blasted_part *b, uint32_t code, const uint64_t *words, arena *a)
{
    output_run run = b->code_bits.items[code];
    const net *bits = output_nets(b, run);
    if (sort_of(b->part.terms, b->codes.items[code]) == SORT_BOOL)
        return value_bool(lane_holds(words, 0, bits[0]));
    uint32_t count = (run.width + 63) / 64;
    uint64_t *digits = memset(arena_array(a, uint64_t, count), 0, count * sizeof *digits);
    for (uint32_t i = 0; i < run.width; i++)
        digits[i / 64] |= (uint64_t)lane_holds(words, 0, bits[i]) << i % 64;
    return value_number(num_from_words(a, digits, count));
}

void blasted_read(blasted_part *b, const uint64_t *words, arena *a, value *values)
{
    model_clear(b->model);
    for (uint32_t i = 0; i < b->codes.count; i++)
        model_set(b->model, b->codes.items[i], read_code(b, i, words, a));
    for (uint32_t i = 0; i < b->meanings.count; i++)
        values[i] = value_copy(a, model_eval(b->model, b->meanings.items[i]));
}
