/* A set of given slots *cuts* the problem into pieces. Cuts and pieces are kept for later rows, and
 * different cuts share the pieces that they have in common. */
#include "sampler/completion/completer.h"

#include "sampler/completion/piece.h"
#include "sampler/sampling_set.h"

/* Past these, what is kept is forgotten. */
enum {
    SPARE_PIECES = 512,     /* besides two for each slot */
    MAX_SPECIALISED = 4096, /* likewise */
    MAX_CUTS = 4096,
    SPECIALISED_BYTES = 4 << 20,
};

#define SEVERAL_VARIABLES UINT32_MAX

typedef vec(cut_piece *) cut_piece_vec;

struct completer {
    pool *pool;
    piece_context shared;
    components rules;
    term_vec *domains;      /* by slot: the conjuncts that have no other variable */
    bool projects;          /* the rules are those of the sampling set */
    completer *unprojected; /* for rows that give an auxiliary variable; null until one does */

    pool *kept;
    row_set cut_numbers, piece_numbers;
    vec(cut_piece_vec) cuts;
    cut_piece_vec pieces;

    /* Scratch */
    components cut, read;
    problem_selection chosen;
    index_vec signature;
};

static void forget_pieces(completer *c)
{
    forget_specialised(&c->shared);
    if (c->kept)
        pool_free(c->kept);
    c->kept = pool_new(c->pool);
    c->cut_numbers = c->piece_numbers = row_set_in(c->kept);
    c->cuts.count = c->pieces.count = 0;
}

static void find_domains(completer *c)
{
    const term_store *ts = c->rules.terms;
    uint32_t slot_count = c->shared.problem->slots.count;
    c->domains = pool_array(c->pool, term_vec, slot_count + 1);
    pool *scratch = pool_new(c->pool);
    walker w = walker_in(scratch, ts);
    term_map sole_variable = {0};
    vec_each (formula, &c->rules.formulas) {
        walker_add(&w, *formula);
        for (term t; (t = walker_next(&w)) != NO_TERM;) {
            term sole = kind_of(ts, t) == TERM_VAR ? t : NO_TERM;
            if (kind_of(ts, t) == TERM_APPLY || kind_of(ts, t) == TERM_FIELD)
                sole = SEVERAL_VARIABLES;
            for (uint32_t i = 0; i < term_arity(ts, t); i++) {
                term other = term_map_get(&sole_variable, term_arg(ts, t, i), NO_TERM);
                if (other != NO_TERM)
                    sole = sole == NO_TERM || sole == other ? other : SEVERAL_VARIABLES;
            }
            term_map_set(scratch, &sole_variable, t, sole);
        }
        term sole = term_map_get(&sole_variable, *formula, NO_TERM);
        uint32_t index = term_map_get(&c->rules.member_in, sole, NO_SLOT);
        if (index < slot_count)
            vec_push(c->pool, &c->domains[index], *formula);
    }
    pool_free(scratch);
}

static void add_rules(completer *c)
{
    const problem *p = c->shared.problem;
    term_vec formulas = {0};
    if (!c->projects) {
        vec_each (next, &p->constraints)
            vec_push(c->pool, &formulas, next->formula);
    } else if (!project_clauses(c->pool, p, &formulas)) {
        text_add(&c->shared.warnings, UNEVEN_PROJECTION);
    }
    vec_each (formula, &formulas)
        components_add_conjuncts(&c->rules, *formula);
    vec_free(c->pool, &formulas);
}

completer *completer_new(pool *parent, const problem *p, const sample_request *request)
{
    pool *own = pool_new(parent);
    completer *c = pool_make(own, completer);
    *c = (completer){own,
                     {p, *request, arena_in(own), .warnings = text_in(own)},
                     components_in(own, p->terms),
                     .projects = request->projects,
                     .cut = components_in(own, p->terms),
                     .read = components_in(own, p->terms)};
    c->shared.request.projects = false;
    vec_each (s, &p->slots)
        components_add_variable(&c->rules, s->variable);
    add_rules(c);
    components_split(&c->rules);
    find_domains(c);
    forget_pieces(c);
    return c;
}

void completer_free(completer *c)
{
    pool_free(c->pool);
}

/* ---- Cutting ---- */

/* NO_SLOT for a variable that is none. */
static uint32_t slot_of_member(const completer *c, const member *m)
{
    uint32_t index = term_map_get(&c->rules.member_in, m->variable, NO_SLOT);
    return index < c->shared.problem->slots.count ? index : NO_SLOT;
}

/* Chooses the free slots, formulas and targets of a group of the cut. */
static void choose_group(completer *c, uint32_t index)
{
    const problem *p = c->shared.problem;
    const group *g = &c->cut.groups.items[index];
    problem_selection *chosen = &c->chosen;
    chosen->slots.count = chosen->formulas.count = chosen->targets.count = 0;
    for (uint32_t i = 0; i < g->member_count; i++) {
        uint32_t free_slot = slot_of_member(c, &c->cut.members.items[g->members[i]]);
        if (free_slot != NO_SLOT)
            vec_push(c->pool, &chosen->slots, free_slot);
    }
    for (uint32_t i = 0; i < g->formula_count; i++)
        vec_push(c->pool, &chosen->formulas, c->cut.formulas.items[g->formulas[i]]);
    for (uint32_t i = 0; i < p->target_frequencies.count; i++)
        if (components_group_of(&c->cut, p->target_frequencies.items[i].formula) == index)
            vec_push(c->pool, &chosen->targets, i);
}

/* Adds the given slots that those read. Their domains tell a search what values to expect. */
static void choose_given_slots(completer *c, const bool *is_given, bool adds_domains)
{
    problem_selection *chosen = &c->chosen;
    components_clear(&c->read);
    vec_each (formula, &chosen->formulas)
        components_add_formula(&c->read, *formula);
    vec_each (index, &chosen->targets)
        components_add_formula(&c->read,
                               c->shared.problem->target_frequencies.items[*index].formula);
    components_split(&c->read);
    vec_each (m, &c->read.members) {
        uint32_t index = slot_of_member(c, m);
        if (index == NO_SLOT || !is_given[index])
            continue;
        vec_push(c->pool, &chosen->slots, index);
        if (adds_domains)
            vec_append(c->pool, &chosen->formulas, c->domains[index].items,
                       c->domains[index].count);
    }
}

static cut_piece *piece_of_group(completer *c, uint32_t index, const bool *is_given)
{
    const problem_selection *chosen = &c->chosen;
    choose_group(c, index);
    uint32_t free_count = chosen->slots.count;
    choose_given_slots(c, is_given, c->cut.groups.items[index].member_count > 0);

    index_vec *signature = &c->signature;
    signature->count = 0;
    vec_push(c->pool, signature, free_count);
    vec_push(c->pool, signature, chosen->slots.count);
    vec_append(c->pool, signature, chosen->slots.items, chosen->slots.count);
    vec_append(c->pool, signature, chosen->formulas.items, chosen->formulas.count);
    uint32_t id = row_set_number_bytes(&c->piece_numbers, signature->items,
                                       signature->count * sizeof *signature->items);
    if (id == c->pieces.count) {
        cut_piece *made = piece_new(c->kept, &c->shared, chosen, free_count, id);
        vec_push(c->pool, &c->pieces, made);
    }
    return c->pieces.items[id];
}

static cut_piece_vec cut_into_pieces(completer *c, const bool *is_given)
{
    const problem *p = c->shared.problem;
    components *st = &c->cut;
    components_clear(st);
    for (uint32_t i = 0; i < p->slots.count; i++) {
        if (is_given[i]) /* like a constant, it has no member */
            term_map_set(c->pool, &st->member_in, p->slots.items[i].variable, NO_GROUP);
        else
            components_add_variable(st, p->slots.items[i].variable);
    }
    vec_each (formula, &c->rules.formulas)
        components_add_formula(st, *formula);
    vec_each (target, &p->target_frequencies)
        components_link(st, target->formula, target->formula);
    components_split(st);
    /* Backwards, so that the formulas on given slots alone are checked first. */
    cut_piece_vec pieces = {0};
    for (uint32_t i = st->groups.count; i-- > 0;) {
        cut_piece *next = piece_of_group(c, i, is_given);
        vec_push(c->kept, &pieces, next);
    }
    return pieces;
}

/* ---- Drawing ---- */

static void bound_memory(completer *c)
{
    const piece_context *shared = &c->shared;
    uint64_t of_two_cuts = 2 * (uint64_t)shared->problem->slots.count;
    if (c->cuts.count > MAX_CUTS || c->pieces.count > SPARE_PIECES + of_two_cuts)
        forget_pieces(c);
    if (shared->specialised.count > MAX_SPECIALISED + of_two_cuts ||
        (shared->specialised_bytes > SPECIALISED_BYTES &&
         shared->specialised.count > 2 * c->pieces.count))
        forget_specialised(&c->shared);
}

/* The projected rules know nothing of an auxiliary variable, and so would not heed its value. */
static answer draw_unprojected(completer *c, const bool *is_given, uint64_t number, value *row)
{
    if (!c->unprojected) {
        c->unprojected = completer_new(c->pool, c->shared.problem, &c->shared.request);
        text_add(
            &c->shared.warnings,
            "rows that give a variable outside the sampling set may be far from uniform over it\n");
    }
    answer found = completer_draw(c->unprojected, is_given, number, row);
    c->shared.reason = completer_reason(c->unprojected);
    return found;
}

answer completer_draw(completer *c, const bool *is_given, uint64_t number, value *row)
{
    if (c->projects && !hides_auxiliaries(c->shared.problem, is_given))
        return draw_unprojected(c, is_given, number, row);
    bound_memory(c);
    arena_clear(&c->shared.row_data);
    uint32_t index =
        row_set_number_bytes(&c->cut_numbers, is_given, c->shared.problem->slots.count);
    if (index == c->cuts.count) {
        cut_piece_vec pieces = cut_into_pieces(c, is_given);
        vec_push(c->pool, &c->cuts, pieces);
    }
    answer overall = ANSWER_SAT;
    vec_each (next, &c->cuts.items[index]) {
        answer found = piece_draw(*next, number, row);
        if (found == ANSWER_UNSAT)
            return found;
        if (found == ANSWER_UNKNOWN)
            overall = found;
    }
    return overall;
}

const char *completer_reason(const completer *c)
{
    return c->shared.reason;
}

const char *completer_warnings(completer *c)
{
    return text_string(&c->shared.warnings);
}

const components *completer_rules(const completer *c)
{
    return &c->rules;
}
