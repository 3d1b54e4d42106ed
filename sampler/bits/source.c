#include "sampler/bits/source.h"

#include "sampler/bits/backbone.h"
#include "sampler/bits/cases.h"
#include "sampler/bits/walk.h"

enum {
    FIRST_EFFORT = 150000,     /* ticks for each way in the first round */
    EFFORT_GROWTH = 8,         /* from one round to the next */
    PATIENT_EFFORT = 5000000,  /* from here on, a dear exact solution is good enough */
    BACKBONE_EFFORT = 1000000, /* after a round with this much, the backbone is sought, */
    BACKBONE_EFFORTS = 3,      /* with so many times the whole effort */
    CHEAP_TICKS = 600,         /* that a solution may waste, besides two simulations */
    MAX_LISTED = 1 << 14,
    ANCHOR_EFFORT = 200000000,
};

/* It has one of the four ways. */
typedef struct {
    logic_piece piece;
    bit_cases *cases;
    vec(bool) listed; /* the inputs of each solution */
    bit_walk *walk;
    bit_source *inner; /* of the piece with its backbone; it has no inner source itself */
    uint64_t *words;   /* for what that draws */
} piece_source;

struct bit_source {
    pool *pool;
    const bit_logic *logic; /* its outputs are the inputs that were asked for */
    vec(piece_source) pieces;
    uint64_t *words;
    bool *drawn; /* room for the inputs of a piece */
    const char *name;
    uint64_t most_work; /* that a piece took to prepare */
    bool is_exact;
};

/* ---- Preparing ---- */

/* Goes on with the list, and says whether it is complete. */
static bool extend_list(bit_source *s, piece_source *to, bit_finder *f, uint64_t effort)
{
    const bit_logic *l = to->piece.logic;
    work_quota quota = quota_of(s->pool->env, effort);
    while (to->listed.count / l->inputs.count < MAX_LISTED) {
        answer found = finder_find_other(f, quota);
        if (found != ANSWER_SAT)
            return found == ANSWER_UNSAT;
        for (uint32_t i = 0; i < l->inputs.count; i++)
            vec_push(s->pool, &to->listed, finder_holds(f, logic_input(i)));
    }
    return false;
}

static void drop_cases(piece_source *p)
{
    if (p->cases)
        bit_cases_free(p->cases);
    p->cases = NULL;
}

/* ANSWER_UNKNOWN leaves the cases of this round, which are too dear, in `to`. */
static answer try_cases(bit_source *s, piece_source *to, const bit_source_request *request,
                        uint64_t effort, rng *random)
{
    const bit_logic *l = to->piece.logic;
    drop_cases(to);
    to->cases = bit_cases_new(s->pool, l, effort, random);
    bool is_patient = effort >= PATIENT_EFFORT || effort == request->effort;
    if (bit_cases_refine(to->cases, CHEAP_TICKS + 2 * (uint64_t)logic_size(l), effort, random) ||
        (is_patient && bit_cases_cost_at_most(to->cases, request->cost, random)))
        return bit_cases_are_empty(to->cases) ? ANSWER_UNSAT : ANSWER_SAT;
    return ANSWER_UNKNOWN;
}

/* Gives the cases and the list ever more effort in turn. It stops early if it finds a backbone,
 * which then lives in `scratch`. */
static answer find_exact_way(bit_source *s, piece_source *to, const bit_source_request *request,
                             pool *scratch, rng *random, const bit_logic **tighter)
{
    const bit_logic *l = to->piece.logic;
    bit_finder *f = NULL;
    bool knows_backbone = request->has_backbone;
    for (uint64_t next = FIRST_EFFORT, effort = 0; effort < request->effort && !*tighter;
         next *= EFFORT_GROWTH) {
        effort = 2 * next < request->effort ? next : request->effort;
        answer found = try_cases(s, to, request, effort, random);
        if (found != ANSWER_UNKNOWN)
            return found;
        f = f ? f : finder_new(scratch, l);
        if (extend_list(s, to, f, effort)) {
            drop_cases(to);
            return to->listed.count > 0 ? ANSWER_SAT : ANSWER_UNSAT;
        }
        if (!knows_backbone && effort >= BACKBONE_EFFORT) {
            knows_backbone = true;
            *tighter = logic_with_backbone(scratch, l, BACKBONE_EFFORTS * request->effort, random);
        }
    }
    return ANSWER_UNKNOWN;
}

/* Dear cases are still taken if the walk is dearer. */
static answer take_walk(bit_source *s, piece_source *to, const bit_source_request *request,
                        rng *random)
{
    bit_walk *w = pool_make(s->pool, bit_walk);
    answer found = bit_walk_prepare(w, s->pool, to->piece.logic, ANCHOR_EFFORT, random);
    w->steps = request->walk_steps;
    if (found == ANSWER_SAT && to->cases &&
        bit_cases_cost_at_most(to->cases, bit_walk_cost(w, random), random))
        return found;
    drop_cases(to);
    to->walk = w;
    return found;
}

static answer find_way(bit_source *s, piece_source *to, const bit_source_request *request,
                       rng *random)
{
    pool *scratch = pool_new(s->pool);
    const bit_logic *tighter = NULL;
    answer found = find_exact_way(s, to, request, scratch, random, &tighter);
    if (found == ANSWER_UNKNOWN || to->cases)
        vec_free(s->pool, &to->listed);
    if (tighter) {
        bit_source_request within = *request;
        within.has_backbone = true;
        drop_cases(to);
        to->words = logic_words(s->pool, to->piece.logic);
        found = bit_source_prepare(s->pool, tighter, NET_TRUE, &within, &to->inner);
    } else if (found == ANSWER_UNKNOWN && !request->needs_exact) {
        found = take_walk(s, to, request, random);
    }
    pool_free(scratch);
    return found;
}

static const char *name_of_way(const piece_source *p)
{
    if (p->inner)
        return p->inner->name;
    if (p->walk)
        return "walk over bits";
    return p->cases ? bit_cases_name(p->cases) : "list of solutions";
}

/* Each piece that has to walk halves the effort for the later ones, which bounds the whole. */
static answer add_piece(bit_source *s, logic_piece piece, bit_source_request *request, rng *random)
{
    const env *e = s->pool->env;
    uint64_t start = e->budget.work;
    piece_source fresh = {.piece = piece};
    answer found = find_way(s, &fresh, request, random);
    if (found != ANSWER_SAT)
        return found;
    bool walks = fresh.walk || (fresh.inner && !fresh.inner->is_exact);
    if (walks && request->effort / 2 >= FIRST_EFFORT)
        request->effort /= 2;
    if (walks || (s->is_exact && e->budget.work - start > s->most_work)) {
        s->name = name_of_way(&fresh);
        s->most_work = e->budget.work - start;
    }
    s->is_exact &= !walks;
    vec_push(s->pool, &s->pieces, fresh);
    return found;
}

answer bit_source_prepare(pool *parent, const bit_logic *whole, net assumed,
                          const bit_source_request *request, bit_source **result)
{
    pool *p = pool_new(parent);
    bit_logic *stated = logic_over_inputs(p, whole, assumed);
    const bit_logic *l = logic_reduced(p, stated, NET_TRUE);
    pool_free(stated->pool);
    bit_source *s = pool_make(p, bit_source);
    *s = (bit_source){.pool = p,
                      .logic = l,
                      .words = logic_words(p, l),
                      .drawn = pool_array(p, bool, l->inputs.count + 1),
                      .name = "free bits",
                      .is_exact = true};
    answer found = logic_is_false(l) ? ANSWER_UNSAT : ANSWER_SAT;
    logic_piece_vec pieces = found == ANSWER_SAT ? logic_pieces(p, l) : (logic_piece_vec){0};
    bit_source_request left = *request;
    rng random = rng_seeded(request->seed, UINT64_MAX);
    for (uint32_t i = 0; i < pieces.count && found == ANSWER_SAT; i++)
        found = add_piece(s, pieces.items[i], &left, &random);
    if (found != ANSWER_SAT)
        pool_free(p);
    *result = found == ANSWER_SAT ? s : NULL;
    return found;
}

bool bit_source_is_exact(const bit_source *s)
{
    return s->is_exact;
}

const char *bit_source_name(const bit_source *s)
{
    return s->name;
}

/* ---- Drawing ---- */

void bit_source_restart(bit_source *s)
{
    vec_each (p, &s->pieces) {
        if (p->cases)
            bit_cases_restart(p->cases);
        if (p->walk)
            bit_walk_restart(p->walk);
        if (p->inner)
            bit_source_restart(p->inner);
    }
}

static void draw_inner(const piece_source *p, rng *random, bool *inputs)
{
    bit_source_draw(p->inner, random, p->words);
    for (uint32_t i = 0; i < p->piece.members.count; i++)
        inputs[i] = lane_holds(p->words, 0, logic_input(i));
}

static const bool *draw_piece(const piece_source *p, rng *random, bool *room)
{
    uint32_t width = p->piece.members.count;
    if (p->cases)
        bit_cases_draw(p->cases, random, room);
    else if (p->walk)
        bit_walk_draw(p->walk, random, room);
    else if (p->inner)
        draw_inner(p, random, room);
    else
        return p->listed.items + width * rng_below(random, p->listed.count / width);
    return room;
}

void bit_source_draw(bit_source *s, rng *random, uint64_t *words)
{
    logic_draw_inputs(s->logic, random, s->words);
    vec_each (p, &s->pieces) {
        const bool *inputs = draw_piece(p, random, s->drawn);
        for (uint32_t i = 0; i < p->piece.members.count; i++)
            s->words[p->piece.members.items[i] + 1] = inputs[i];
    }
    logic_simulate(s->logic, s->words);
    for (uint32_t i = 0; i < s->logic->outputs.count; i++)
        words[i + 1] = net_word(s->words, s->logic->outputs.items[i]);
}
