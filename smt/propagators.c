/* Plug-ins inside the search, after IPASIR-UP (Fazekas and others, 2023) and Z3's user propagator.
 *
 * Each watched formula has an atom of this theory that equals its literal, and so has each bit of
 * a watched bit-vector. An operand is assigned once all its atoms are. A plug-in hears of that only
 * just before it is asked something, so it is spared what a conflict undoes first. What it says
 * holds where its own formula does, so that formula is part of each reason and lemma.
 *
 * A plug-in has one state, and engines take turns. So each search starts its history afresh, from
 * the root, and an engine follows only one formula of a plug-in: verdicts.c sees to any other.
 */
#include "analysis/conjuncts.h"
#include "base/num_bits.h"
#include "smt/encode/traced.h"
#include "smt/engine.h"
#include "terms/bitvectors.h"
#include "terms/build.h"
#include "terms/plugin.h"

typedef struct {
    uint32_t first_atom, atom_count; /* none for a number or a string */
    uint32_t open_atom;              /* the one of them that was last seen without a value */
    uint32_t level;                  /* at which the operand was assigned */
    arena digits;                    /* of its value */
} watched_operand;

typedef struct {
    pool *pool;
    term formula;
    literal holds;
    plugin methods;
    uint32_t first_atom;
    watched_operand *operands;
    uint32_t *positions; /* these two as in `plugin_call` */
    value *values;
    vec(plugin_literal) trail;
    uint32_t told;    /* how much of the trail the plug-in has heard */
    bool has_stale;   /* it has heard more than that */
    bool has_changed; /* since it last propagated */
} propagator;

typedef struct {
    uint32_t propagator, operand;
    literal holds;
} watched_atom;

struct propagators {
    engine *engine;
    theory_id id;
    bool is_searching;
    vec(propagator) list;
    vec(watched_atom) atoms;
    index_vec scopes; /* lengths of `list` */
    literal_vec clause;
};

/* ---- Talking to a plug-in ---- */

static const plugin_reply *send_request(const propagators *all, const propagator *p,
                                        plugin_call call)
{
    term_store *ts = all->engine->terms;
    call.terms = ts;
    call.operands = term_args(ts, p->formula);
    call.count = term_arity(ts, p->formula);
    call.values = p->values;
    call.positions = p->positions;
    call.trail = p->trail.items;
    return ts->env->plugins->call(ts->env->plugins, term_data(ts, p->formula), &call);
}

static const plugin_reply *update_and_ask(const propagators *all, propagator *p, plugin_call call)
{
    if (p->has_stale && plugin_answers(&p->methods, PLUGIN_BACKTRACK))
        send_request(all, p, (plugin_call){PLUGIN_BACKTRACK, .earlier = p->told});
    p->has_stale = false;
    for (; p->told < p->trail.count; p->told++)
        if (plugin_answers(&p->methods, PLUGIN_ASSIGN))
            send_request(all, p, (plugin_call){PLUGIN_ASSIGN, .subject = p->trail.items[p->told]});
    return send_request(all, p, call);
}

static bool is_due(const propagators *all, const propagator *p, plugin_request request)
{
    return all->is_searching && plugin_answers(&p->methods, request) &&
           sat_truth(all->engine->core, p->holds) == TRUTH_TRUE;
}

/* For a formula. */
static literal literal_for(const propagators *all, const propagator *p, plugin_literal l)
{
    return negate_if(all->atoms.items[p->operands[l.index].first_atom].holds, !l.truth);
}

/* ---- The trail ---- */

/* The one of an atom and its negation that is true. */
static literal assigned_literal(const propagators *all, uint32_t atom)
{
    literal l = all->atoms.items[atom].holds;
    return negate_if(l, sat_truth(all->engine->core, l) == TRUTH_FALSE);
}

/* The search goes round from where it last ended, so a wide bit-vector is not scanned anew for each
 * of its bits. */
static bool has_open_atom(const propagators *all, watched_operand *w)
{
    for (uint32_t i = 0; i < w->atom_count; i++) {
        literal l = all->atoms.items[w->first_atom + w->open_atom].holds;
        if (sat_truth(all->engine->core, l) == TRUTH_UNKNOWN)
            return true;
        w->open_atom = (w->open_atom + 1) % w->atom_count;
    }
    return false;
}

static num number_of_atoms(const propagators *all, watched_operand *w)
{
    uint32_t count = (w->atom_count + 63) / 64;
    arena_clear(&w->digits);
    uint64_t *words = arena_array(&w->digits, uint64_t, count);
    memset(words, 0, count * sizeof *words);
    for (uint32_t i = 0; i < w->atom_count; i++)
        if (!is_negated(assigned_literal(all, w->first_atom + i)))
            words[i / 64] |= (uint64_t)1 << i % 64;
    return num_from_words(&w->digits, words, count);
}

static void record_if_assigned(const propagators *all, propagator *p, uint32_t index)
{
    const engine *e = all->engine;
    watched_operand *w = &p->operands[index];
    if (p->positions[index] > 0 || w->atom_count == 0 || has_open_atom(all, w))
        return;
    w->level = 0;
    for (uint32_t atom = w->first_atom; atom < w->first_atom + w->atom_count; atom++) {
        uint32_t level = sat_level_of(e->core, var_of(all->atoms.items[atom].holds));
        w->level = level > w->level ? level : w->level;
    }
    bool is_formula = sort_of(e->terms, term_arg(e->terms, p->formula, index)) == SORT_BOOL;
    bool is_true = !is_formula || !is_negated(assigned_literal(all, w->first_atom));
    p->values[index] = is_formula ? value_bool(is_true) : value_number(number_of_atoms(all, w));
    vec_push(p->pool, &p->trail, (plugin_literal){index, is_true});
    p->positions[index] = p->trail.count;
    p->has_changed = true;
}

static void keep_assignments(propagator *p, uint32_t count)
{
    while (p->trail.count > count)
        p->positions[vec_pop(&p->trail).index] = 0;
    if (p->told > count) {
        p->told = count;
        p->has_stale = true;
    }
    p->has_changed = true;
}

static bool assign_watched(void *self, literal l, uint32_t atom)
{
    propagators *all = self;
    watched_atom w = all->atoms.items[atom];
    (void)l;
    if (all->is_searching)
        record_if_assigned(all, &all->list.items[w.propagator], w.operand);
    return true;
}

static void undo_watched(void *self, uint32_t level)
{
    propagators *all = self;
    vec_each (p, &all->list) {
        uint32_t kept = p->trail.count;
        while (kept > 0 && p->operands[p->trail.items[kept - 1].index].level > level)
            kept--;
        keep_assignments(p, kept);
    }
}

/* ---- Reasons, lemmas and decisions ---- */

static void append_assignment(const propagators *all, const watched_operand *w, pool *memory,
                              literal_vec *reasons)
{
    for (uint32_t i = 0; i < w->atom_count; i++)
        vec_push(memory, reasons, assigned_literal(all, w->first_atom + i));
}

static void append_blamed(const propagators *all, const propagator *p, const plugin_reply *reply,
                          pool *memory, literal_vec *reasons)
{
    vec_each (index, &reply->blamed)
        append_assignment(all, &p->operands[*index], memory, reasons);
}

/* Without a function that explains, the reason is all that came before. */
static void append_reasons(propagators *all, propagator *p, plugin_literal implied,
                           uint32_t earlier, literal_vec *reasons)
{
    pool *memory = sat_pool(all->engine->core);
    vec_push(memory, reasons, p->holds);
    if (!plugin_answers(&p->methods, PLUGIN_EXPLAIN)) {
        for (uint32_t i = 0; i < earlier; i++)
            append_assignment(all, &p->operands[p->trail.items[i].index], memory, reasons);
        return;
    }
    plugin_call call = {PLUGIN_EXPLAIN, .subject = implied, .earlier = earlier};
    append_blamed(all, p, update_and_ask(all, p, call), memory, reasons);
}

static void explain_watched(void *self, literal l, uint32_t atom, literal_vec *reasons)
{
    propagators *all = self;
    watched_atom w = all->atoms.items[atom];
    propagator *p = &all->list.items[w.propagator];
    append_reasons(all, p, (plugin_literal){w.operand, !is_negated(l)}, p->positions[w.operand] - 1,
                   reasons);
}

/* False if it is no clause of formulas that have literals. */
static bool read_clause(propagators *all, term lemma)
{
    engine *e = all->engine;
    gather_conjuncts(e->pool, e->terms, with_sign(e->terms, lemma, true), UINT32_MAX, &e->literals,
                     &e->conjuncts);
    all->clause.count = 0;
    vec_each (part, &e->conjuncts) {
        literal l = known_literal(e, *part >> 1);
        if (!literal_exists(l))
            return false;
        vec_push(e->pool, &all->clause, negate_if(l, !(*part & 1)));
    }
    return true;
}

/* New atoms are encoded at the root, so for those the core is made to pause. */
static void add_lemma_in_search(propagators *all, term lemma)
{
    engine *e = all->engine;
    if (!request_lemma(e, lemma))
        return;
    if (read_clause(all, lemma)) {
        e->pending_lemmas.count--;
        sat_add_lemma(e->core, all->id, all->clause.items, all->clause.count);
    } else {
        trace_lemma(e, "plug-ins", lemma);
        sat_limit_work(e->core, (work_quota){.end = e->env->budget.work});
    }
}

static bool imply_watched(propagators *all, propagator *p, plugin_literal implied)
{
    sat *core = all->engine->core;
    literal l = literal_for(all, p, implied);
    if (sat_truth(core, l) == TRUTH_UNKNOWN) {
        sat_imply(core, all->id, l, p->operands[implied.index].first_atom);
        record_if_assigned(all, p, implied.index);
    }
    if (sat_truth(core, l) == TRUTH_TRUE)
        return true;
    all->clause.count = 0;
    append_reasons(all, p, implied, p->trail.count, &all->clause);
    vec_push(all->engine->pool, &all->clause, negate(l));
    return sat_conflict(core, all->clause.items, all->clause.count);
}

static bool run_propagator(propagators *all, propagator *p)
{
    engine *e = all->engine;
    p->has_changed = false;
    plugin_call call = {PLUGIN_PROPAGATE, .earlier = p->trail.count, .takes_lemmas = true};
    const plugin_reply *reply = update_and_ask(all, p, call);
    vec_each (lemma, &reply->lemmas)
        add_lemma_in_search(all, term_implies(e->terms, p->formula, *lemma));
    if (reply->has_blamed) {
        all->clause.count = 0;
        vec_push(e->pool, &all->clause, p->holds);
        append_blamed(all, p, reply, e->pool, &all->clause);
        return sat_conflict(e->core, all->clause.items, all->clause.count);
    }
    vec_each (implied, &reply->literals)
        if (!imply_watched(all, p, *implied))
            return false;
    return true;
}

/* The clauses go first again once something is implied. */
static bool propagate_plugins(void *self)
{
    propagators *all = self;
    vec_each (p, &all->list) {
        if (!p->has_changed || !is_due(all, p, PLUGIN_PROPAGATE))
            continue;
        if (!run_propagator(all, p))
            return false;
        if (p->has_changed)
            break;
    }
    return true;
}

static literal decide_by_plugins(void *self)
{
    propagators *all = self;
    vec_each (p, &all->list) {
        if (!is_due(all, p, PLUGIN_DECIDE))
            continue;
        const plugin_reply *reply = update_and_ask(all, p, (plugin_call){.request = PLUGIN_DECIDE});
        if (reply->literals.count > 0)
            return literal_for(all, p, reply->literals.items[0]);
    }
    return NO_LITERAL;
}

/* ---- The theory ---- */

/* The verdict needs values, which come later. */
static final_result leave_to_verdicts(void *self)
{
    (void)self;
    return FINAL_DONE;
}

static void ignore_level(void *self)
{
    (void)self;
}

static void push_propagators(void *self)
{
    propagators *all = self;
    vec_push(all->engine->pool, &all->scopes, all->list.count);
}

static void pop_propagators(void *self)
{
    propagators *all = self;
    for (uint32_t kept = vec_pop(&all->scopes); all->list.count > kept;) {
        propagator *p = &vec_pop(&all->list);
        all->atoms.count = p->first_atom;
        pool_free(p->pool);
    }
}

static const theory_methods propagator_methods = {
    .name = "plug-ins",
    .assign = assign_watched,
    .propagate = propagate_plugins,
    .explain = explain_watched,
    .final_check = leave_to_verdicts,
    .decide = decide_by_plugins,
    .open_level = ignore_level,
    .backtrack = undo_watched,
    .push = push_propagators,
    .pop = pop_propagators,
};

static propagators *propagators_of(engine *e)
{
    if (!e->propagators) {
        e->propagators = pool_make(e->pool, propagators);
        e->propagators->engine = e;
        e->propagators->id = sat_add_theory(e->core, &propagator_methods, e->propagators);
    }
    return e->propagators;
}

/* For the propagator that is added next. */
static watched_operand watch_operand(propagators *all, pool *memory, term formula, uint32_t index)
{
    engine *e = all->engine;
    term t = term_arg(e->terms, formula, index);
    bool is_formula = sort_of(e->terms, t) == SORT_BOOL;
    watched_operand w = {all->atoms.count, is_formula ? 1 : term_width(e->terms, t),
                         .digits = arena_in(memory)};
    for (uint32_t i = 0; i < w.atom_count; i++) {
        literal watched = encode_formula(e, is_formula ? t : term_bit_is_set(e->terms, t, i));
        literal atom = literal_of(sat_new_atom(e->core, all->id, all->atoms.count));
        vec_push(e->pool, &all->atoms, (watched_atom){all->list.count, index, atom});
        gates_equate(&e->gates, atom, watched);
    }
    return w;
}

static void add_propagator(propagators *all, term formula)
{
    engine *e = all->engine;
    const term_store *ts = e->terms;
    vec_each (other, &all->list)
        if (term_data(ts, other->formula) == term_data(ts, formula))
            return;
    uint32_t count = term_arity(ts, formula);
    propagator p = {pool_new(e->pool), formula, known_literal(e, formula), *plugin_of(ts, formula),
                    .first_atom = all->atoms.count};
    p.operands = pool_array(p.pool, watched_operand, count);
    p.positions = pool_array(p.pool, uint32_t, count);
    p.values = pool_array(p.pool, value, count);
    for (uint32_t i = 0; i < count; i++)
        p.operands[i] = watch_operand(all, p.pool, formula, i);
    vec_push(e->pool, &all->list, p);
}

void define_plugged(engine *e, term formula)
{
    const plugin *methods = plugin_of(e->terms, formula);
    literal holds = known_literal(e, formula);
    if (!plugin_answers(methods, PLUGIN_ACCEPTS))
        sat_add_clause(e->core, &holds, 1);
    if (plugin_answers(methods, PLUGIN_PROPAGATE) || plugin_answers(methods, PLUGIN_DECIDE))
        add_propagator(propagators_of(e), formula);
}

void start_propagators(propagators *all)
{
    sat_backtrack_to_root(all->engine->core);
    all->is_searching = true;
    vec_each (p, &all->list) {
        keep_assignments(p, 0);
        p->has_stale = true;
        for (uint32_t i = 0; i < term_arity(all->engine->terms, p->formula); i++)
            record_if_assigned(all, p, i);
    }
}

void stop_propagators(propagators *all)
{
    all->is_searching = false;
    vec_each (p, &all->list)
        keep_assignments(p, 0);
}
