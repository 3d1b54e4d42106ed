/* Boundary and invalid rows, each with its reasons in words. */
#include "query/internal.h"

#include "query/boundary/boundary.h"
#include "query/invalid/invalid.h"

/* Notes of one kind on single goals; the summary counts the rest. */
enum { MAX_NOTES = 12 };

typedef struct {
    uint32_t met, unproved, impossible, undecided;
    uint32_t out_of_room; /* no row has been sought beyond the room of bit operators */
} goal_tally;

typedef struct {
    query *query;
    wording words;
    goal_tally goals;
    boundary found;     /* for boundary rows */
    text label, reason; /* for invalid rows */
    map reasons_given;  /* by their hash; for invalid rows, with that of the constraint */
} edge_rows;

static edge_rows *edge_rows_new(query *q)
{
    pool *p = query_pool(q);
    edge_rows *rows = q->state = pool_make(p, edge_rows);
    *rows = (edge_rows){q, wording_for(p, q->problem), .label = text_in(p), .reason = text_in(p)};
    return rows;
}

/* Counts an undecided goal, and says whether it gets a note of its own. */
static bool count_undecided(edge_rows *rows)
{
    return ++rows->goals.undecided <= MAX_NOTES && !limits_reached(rows->query->env);
}

static void note_summary(query *q, goal_tally goals, uint32_t row_count)
{
    text line = text_in(query_pool(q));
    text_format(&line, "%u of %u goals met in %u %s", goals.met,
                goals.met + goals.impossible + goals.undecided + goals.out_of_room, row_count,
                row_count == 1 ? "row" : "rows");
    if (goals.unproved > 0)
        text_format(&line, ", %u of them perhaps not at the very edge", goals.unproved);
    if (goals.impossible > 0)
        text_format(&line, "; %u cannot be met", goals.impossible);
    if (goals.out_of_room > 0)
        text_format(&line, "; %u not met near the declared ranges", goals.out_of_room);
    if (goals.undecided > 0)
        text_format(&line, "; %u not decided", goals.undecided);
    query_note(q, "%s", text_string(&line));
    if (goals.unproved + goals.undecided > 0 && !q->outcome.reason)
        query_note(q,
                   "some goals used up their share of work; the option opt.effort multiplies it");
}

/* ---- Boundary rows ---- */

static const char *goal_in_words(const edge_rows *rows, const boundary_goal *e)
{
    text out = text_in(query_pool(rows->query));
    boundary_goal_write(&out, &rows->words, e);
    return text_string(&out);
}

/* Parts of a rule may have the same words, which are then said once. */
static void give_boundary_row(edge_rows *rows, const value *row, const index_vec *goals)
{
    pool *p = query_pool(rows->query);
    vec(const char *) reasons = {0};
    map said = {0};
    wording_set_row(&rows->words, row);
    vec_each (goal, goals) {
        const char *words = goal_in_words(rows, &rows->found.goals.items[*goal]);
        uint64_t key = hash_bytes(words, strlen(words));
        if (map_get(&said, key) == MAP_NONE)
            vec_push(p, &reasons, words);
        map_put(p, &said, key, 0);
        map_put(p, &rows->reasons_given, key, 0);
    }
    map_free(p, &said);
    if (reasons.count == 0)
        vec_push(p, &reasons, "a valid row");
    query_give(rows->query, (query_row){row, reasons.items, .reason_count = reasons.count});
}

static void start_boundary(query *q)
{
    pool *p = query_pool(q);
    edge_rows *rows = edge_rows_new(q);
    const boundary *found = &rows->found;
    rows->found = boundary_find(p, q->problem, &q->request.order);
    q->outcome = (query_outcome){found->answer, found->reason};
    if (found->answer != ANSWER_SAT)
        return;
    limits_pause(q->env, true);
    index_vec *goals_of_row = pool_array(p, index_vec, found->rows.count + 1);
    for (uint32_t i = 0; i < found->goals.count; i++)
        if (found->goals.items[i].met == ANSWER_SAT)
            vec_push(p, &goals_of_row[found->goals.items[i].row], i);
    for (uint32_t i = 0; i < found->rows.count; i++)
        give_boundary_row(rows, found->rows.items[i], &goals_of_row[i]);
    wording_set_row(&rows->words, NULL);
}

static void note_holes(query *q, const index_vec *slots)
{
    if (slots->count == 0)
        return;
    text names = text_in(query_pool(q));
    for (uint32_t i = 0; i < slots->count && i < MAX_NOTES; i++)
        text_format(&names, "%s%s", i ? ", " : "", q->problem->slots.items[slots->items[i]].name);
    if (slots->count > MAX_NOTES)
        text_format(&names, " and %u others", slots->count - MAX_NOTES);
    query_note(q, "%s %s more holes than the rows touch; see `sonde bounds --domains`",
               text_string(&names), slots->count == 1 ? "has" : "have");
}

/* A rule over a list has the same words for each element, and a note must not deny a row. */
static void note_impossible_goal(edge_rows *rows, const boundary_goal *e)
{
    const char *words = goal_in_words(rows, e);
    uint64_t key = hash_bytes(words, strlen(words));
    if (map_get(&rows->reasons_given, key) != MAP_NONE)
        return;
    map_put(query_pool(rows->query), &rows->reasons_given, key, 0);
    rows->goals.impossible++;
    query_note(rows->query, "cannot be met: %s", words);
}

static void finish_boundary(query *q)
{
    edge_rows *rows = q->state;
    const boundary *found = &rows->found;
    vec_each (e, &found->goals) {
        if (e->met == ANSWER_SAT) {
            rows->goals.met++;
            rows->goals.unproved += e->is_unproved;
        } else if (e->met == ANSWER_UNSAT) {
            note_impossible_goal(rows, e);
        } else if (count_undecided(rows)) {
            query_note(q, "not decided: %s", goal_in_words(rows, e));
        }
    }
    note_holes(q, &found->many_holes);
    note_summary(q, rows->goals, found->rows.count);
    if (found->reason)
        query_note(q, "%s: some goals may be missing", found->reason);
}

const question_methods boundary_methods = {.start = start_boundary, .finish = finish_boundary};

/* ---- Invalid rows ---- */

static void note_missing_row(edge_rows *rows, const breach *b, const char *reason)
{
    query *q = rows->query;
    const char *label = text_string(&rows->label);
    if (b->is_confined && !b->is_undecided) {
        rows->goals.out_of_room++;
        query_note(q,
                   "found no row that breaks only %s%s%s; under bit operators, the search ends %u "
                   "bits, or a shift of %u, past a declared range",
                   label, b->kind == BREACH_WHOLE ? "" : " in this way: ",
                   b->kind == BREACH_WHOLE ? "" : reason, q->problem->room, q->problem->room);
        return;
    }
    rows->goals.impossible += !b->is_undecided;
    if (b->is_undecided && !count_undecided(rows))
        return;
    if (b->is_undecided && b->kind == BREACH_WHOLE)
        query_note(q, "not decided whether a row can break only %s", label);
    else if (b->is_undecided)
        query_note(q, "not decided whether a row can break only %s in this way: %s", label, reason);
    else if (b->kind == BREACH_WHOLE)
        query_note(q, "implied by the others: %s", label);
    else
        query_note(q, "no row breaks only %s in this way: %s", label, reason);
}

static void give_violation(void *context, const breach *b)
{
    edge_rows *rows = context;
    query *q = rows->query;
    const constraint *broken = &q->problem->constraints.items[b->constraint];
    rows->label.length = rows->reason.length = 0;
    constraint_write_label(&rows->label, broken);
    wording_set_row(&rows->words, b->row);
    breach_write(&rows->reason, &rows->words, b);
    const char *reason = text_string(&rows->reason);
    uint64_t key = hash_mix(hash_bytes(reason, strlen(reason)), b->constraint);
    if (!b->row) {
        /* Two cases may have the same words, and a note must not deny a row. */
        if (map_get(&rows->reasons_given, key) == MAP_NONE)
            note_missing_row(rows, b, reason);
        return;
    }
    map_put(query_pool(q), &rows->reasons_given, key, 0);
    rows->goals.met++;
    if (b->is_unproved && ++rows->goals.unproved <= MAX_NOTES)
        query_note(q, "another row may break %s more narrowly: %s", text_string(&rows->label),
                   reason);
    query_give(q, (query_row){b->row, &reason, 1, .constraint = broken});
}

static void start_invalid(query *q)
{
    q->outcome.answer = invalid_find(query_pool(q), q->problem, &q->request.order, give_violation,
                                     edge_rows_new(q), &q->outcome.reason);
}

static void finish_invalid(query *q)
{
    const edge_rows *rows = q->state;
    if (rows->goals.met + rows->goals.undecided + rows->goals.out_of_room == 0 &&
        !q->outcome.reason)
        query_note(q, "no constraint can be broken alone");
    else
        note_summary(q, rows->goals, rows->goals.met);
    if (q->outcome.reason)
        query_note(q, "%s: some rows may be missing, or not the narrowest", q->outcome.reason);
}

const question_methods invalid_methods = {.start = start_invalid, .finish = finish_invalid};
