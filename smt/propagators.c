/* Plug-ins inside the search, after IPASIR-UP (Fazekas and others, 2023) and Z3's user propagator.
 *
 * Each watched formula has an atom of this theory that equals its literal. A plug-in hears of their
 * values only just before it is asked something, so it is spared what a conflict undoes first. What
 * it says holds where its own formula does, so that formula is part of each reason and lemma.
 *
 * A plug-in has one state, and engines take turns. So each search starts its history afresh, from
 * the root, and an engine follows only one formula of a plug-in: verdicts.c sees to any other.
 */
#include "analysis/conjuncts.h"
#include "smt/encode/traced.h"
#include "smt/engine.h"
#include "terms/build.h"
#include "terms/plugin.h"

typedef struct {
    term formula;
    literal holds;
    plugin methods;
    uint32_t first_atom; /* its operands follow one another in the list of atoms */
    literal *atoms;      /* by operand; NO_LITERAL if that is no formula */
    uint32_t *positions; /* as in `plugin_call` */
    vec(plugin_literal) trail;
    uint32_t told;    /* how much of the trail the plug-in has heard */
    bool has_stale;   /* it has heard more than that */
    bool has_changed; /* since it last propagated */
} propagator;

typedef struct {
    uint32_t propagator, operand;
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

static literal literal_for(const propagator *p, plugin_literal l)
{
    return negate_if(p->atoms[l.index], !l.truth);
}

/* ---- The trail ---- */

static void record_assignment(const propagators *all, propagator *p, plugin_literal l)
{
    if (p->positions[l.index] > 0)
        return;
    vec_push(all->engine->pool, &p->trail, l);
    p->positions[l.index] = p->trail.count;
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
    if (all->is_searching)
        record_assignment(all, &all->list.items[w.propagator],
                          (plugin_literal){w.operand, !is_negated(l)});
    return true;
}

static void undo_watched(void *self, uint32_t level)
{
    propagators *all = self;
    vec_each (p, &all->list) {
        uint32_t kept = p->trail.count;
        while (kept > 0 && sat_level_of(all->engine->core,
                                        var_of(p->atoms[p->trail.items[kept - 1].index])) > level)
            kept--;
        keep_assignments(p, kept);
    }
}

/* ---- Reasons, lemmas and decisions ---- */

static void append_blamed(pool *memory, const propagator *p, const plugin_reply *reply,
                          literal_vec *reasons)
{
    vec_each (index, &reply->blamed)
        vec_push(memory, reasons, literal_for(p, p->trail.items[p->positions[*index] - 1]));
}

/* Without a function that explains, the reason is all that came before. */
static void append_reasons(propagators *all, propagator *p, plugin_literal implied,
                           uint32_t earlier, literal_vec *reasons)
{
    pool *memory = sat_pool(all->engine->core);
    vec_push(memory, reasons, p->holds);
    if (!plugin_answers(&p->methods, PLUGIN_EXPLAIN)) {
        for (uint32_t i = 0; i < earlier; i++)
            vec_push(memory, reasons, literal_for(p, p->trail.items[i]));
        return;
    }
    plugin_call call = {PLUGIN_EXPLAIN, .subject = implied, .earlier = earlier};
    append_blamed(memory, p, update_and_ask(all, p, call), reasons);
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
    literal l = literal_for(p, implied);
    if (sat_truth(core, l) == TRUTH_UNKNOWN) {
        sat_imply(core, all->id, l, p->first_atom + implied.index);
        record_assignment(all, p, implied);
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
        append_blamed(e->pool, p, reply, &all->clause);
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
            return literal_for(p, reply->literals.items[0]);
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
    engine *e = all->engine;
    for (uint32_t kept = vec_pop(&all->scopes); all->list.count > kept;) {
        propagator *p = &vec_pop(&all->list);
        uint32_t count = all->atoms.count - p->first_atom;
        all->atoms.count = p->first_atom;
        pool_release(e->pool, p->atoms, count * sizeof *p->atoms);
        pool_release(e->pool, p->positions, count * sizeof *p->positions);
        vec_free(e->pool, &p->trail);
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

static void add_propagator(propagators *all, term formula)
{
    engine *e = all->engine;
    const term_store *ts = e->terms;
    vec_each (other, &all->list)
        if (term_data(ts, other->formula) == term_data(ts, formula))
            return;
    uint32_t count = term_arity(ts, formula);
    propagator p = {formula, known_literal(e, formula), *plugin_of(ts, formula),
                    .first_atom = all->atoms.count};
    p.atoms = pool_array(e->pool, literal, count);
    p.positions = pool_array(e->pool, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        vec_push(e->pool, &all->atoms, (watched_atom){all->list.count, i});
        p.atoms[i] = NO_LITERAL;
        if (sort_of(ts, term_arg(ts, formula, i)) != SORT_BOOL)
            continue;
        literal watched = encode_formula(e, term_arg(ts, formula, i));
        p.atoms[i] = literal_of(sat_new_atom(e->core, all->id, p.first_atom + i));
        gates_equate(&e->gates, p.atoms[i], watched);
    }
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
    sat *core = all->engine->core;
    sat_backtrack_to_root(core);
    all->is_searching = true;
    vec_each (p, &all->list) {
        keep_assignments(p, 0);
        p->has_stale = true;
        for (uint32_t i = 0; i < term_arity(all->engine->terms, p->formula); i++) {
            truth now = literal_exists(p->atoms[i]) ? sat_truth(core, p->atoms[i]) : TRUTH_UNKNOWN;
            if (now != TRUTH_UNKNOWN)
                record_assignment(all, p, (plugin_literal){i, now == TRUTH_TRUE});
        }
    }
}

void stop_propagators(propagators *all)
{
    all->is_searching = false;
    vec_each (p, &all->list)
        keep_assignments(p, 0);
}
