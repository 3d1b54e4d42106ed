/* The budgets, the rows and the summary that `boundary` and `invalid` share. */
#include "instances/edges/internal.h"

#include "instances/rules/rules.h"

/* In ticks, and each multiplied by opt.effort. Once the checks that decide nothing have used up the
 * reserve, none is repeated, and the later ones get the least budget. */
enum {
    LEAST_CHECK = 100000,
    FIRST_CHECK = 1000000,
    HARDER_CHECK = 10000000,
    CHECK_RESERVE = 60000000,
    CHECK_PER_KEYWORD = 1000, /* is added to each budget */
};

/* What the search has found is dropped after so many ticks, which keeps its memory flat. `boundary`
 * asks many questions twice, so it waits longer. */
enum { INVALID_FORGETS_AFTER = 10000000, BOUNDARY_FORGETS_AFTER = 100000000 };

/* Notes of one kind on single goals; the summary counts the rest. */
enum { MOST_GOAL_NOTES = 12 };

static uint64_t with_effort(const edge_walk *w, uint64_t ticks)
{
    return ticks * (uint64_t)w->env->options.opt_effort;
}

static bool has_reserve(const edge_walk *w)
{
    return w->wasted < with_effort(w, CHECK_RESERVE);
}

static answer check_with_ticks(edge_walk *w, predicate p, uint64_t ticks)
{
    if (predicate_is_none(w->claims, p))
        return ANSWER_UNSAT;
    instance_search *search = w->question->search;
    uint64_t started = w->env->budget.work;
    ticks += (uint64_t)CHECK_PER_KEYWORD * w->question->schema->keyword_count;
    instances_limit_work(search, with_effort(w, ticks));
    answer found = instances_exist(search, p);
    instances_limit_work(search, 0);
    if (found == ANSWER_UNKNOWN)
        w->wasted += w->env->budget.work - started;
    env_charge(w->env, 1);
    return found;
}

answer edge_check(edge_walk *w, predicate p)
{
    return check_with_ticks(w, p, has_reserve(w) ? FIRST_CHECK : LEAST_CHECK);
}

answer edge_check_harder(edge_walk *w, predicate p)
{
    return check_with_ticks(w, p, has_reserve(w) ? HARDER_CHECK : LEAST_CHECK);
}

void edge_make_room(edge_walk *w)
{
    uint64_t now = w->env->budget.work;
    uint64_t period = w->sites.items[0]->holds ? BOUNDARY_FORGETS_AFTER : INVALID_FORGETS_AFTER;
    if (now - w->forgot_at < period || w->question->rules)
        return; /* rules hold on to instances */
    instances_forget(w->question->search);
    w->forgot_at = now;
}

answer edge_row_value(edge_walk *w, predicate whole, bool is_valid, datum *found)
{
    schema_rules *rules = w->question->rules;
    *found = instances_draw(w->question->search, whole, INSTANCE_LEAN, &w->scratch);
    answer kept = rules ? schema_rules_mend(rules, whole, &w->scratch, found) : ANSWER_SAT;
    return is_valid ? kept : ANSWER_SAT;
}

bool edge_example(edge_walk *w, predicate p, datum *found)
{
    if (!edge_exists(w, p))
        return false;
    *found = instances_draw(w->question->search, p, INSTANCE_LEAN, &w->data);
    return true;
}

predicate edge_all(edge_walk *w, const predicate *parts, uint32_t count)
{
    claim claims[JSON_TYPE_COUNT];
    claim *of_type = pool_array(w->pool, claim, count + 1);
    for (json_type type = 0; type < JSON_TYPE_COUNT; type++) {
        for (uint32_t i = 0; i < count; i++)
            of_type[i] = predicate_claim(w->claims, parts[i], type);
        claims[type] = claim_all(w->claims, of_type, count);
    }
    pool_release(w->pool, of_type, sizeof(claim) * (count + 1));
    return predicate_of_claims(w->claims, claims);
}

/* ---- Words ---- */

const char *edge_words(edge_walk *w, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    w->line.length = 0;
    text_format_list(&w->line, format, arguments);
    va_end(arguments);
    return arena_string(&w->data, text_string(&w->line), w->line.length);
}

void edge_note(edge_walk *w, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    w->line.length = 0;
    text_format_list(&w->line, format, arguments);
    va_end(arguments);
    question_give_note(w->question, text_string(&w->line));
}

const char *schema_goal_reason(edge_walk *w, const schema_goal *g)
{
    if (g->site->condition)
        return edge_words(w, "%s: %s", g->site->condition, g->words);
    return g->words;
}

bool edge_count_unmet(edge_walk *w, const schema_goal *g, answer why)
{
    if (why == ANSWER_UNKNOWN)
        return ++w->tally.undecided <= MOST_GOAL_NOTES;
    return g->rank != AIM_EXTRA && ++w->tally.impossible <= MOST_GOAL_NOTES;
}

static void note_tally(edge_walk *w)
{
    schema_tally t = w->tally;
    text line = text_in(w->pool);
    text_format(&line, "%u of %u goals met in %u %s", t.met,
                t.met + t.impossible + t.undecided + t.skipped, t.rows,
                t.rows == 1 ? "row" : "rows");
    if (t.unproved > 0)
        text_format(&line, ", %u of them perhaps not at the very edge", t.unproved);
    if (t.impossible > 0)
        text_format(&line, "; %u cannot be met", t.impossible);
    if (t.skipped > 0)
        text_format(&line, "; %u skipped as too large", t.skipped);
    if (t.undecided > 0)
        text_format(&line, "; %u %s", t.undecided, edge_undecided_words(w));
    question_give_note(w->question, text_string(&line));
}

static void note_ending(edge_walk *w, const char *stopped_by)
{
    if (w->skips_formats)
        edge_note(w, "no row breaks a `format`, since this schema's formats are only annotations; "
                     "--assert-formats makes them rules");
    if (w->tally.skipped > 0)
        edge_note(w, "goals are skipped past %d characters, %d items or members, or %d levels",
                  LONGEST_EDGE_STRING, LARGEST_EDGE_COLLECTION, DEEPEST_EDGE);
    note_tally(w);
    if (stopped_by)
        edge_note(w, "%s: some goals may be missing", stopped_by);
    else if (w->tally.undecided > 0 && w->wasted >= with_effort(w, FIRST_CHECK))
        edge_note(w, "some goals used up their share of work; the option opt.effort multiplies it");
}

query_outcome edge_walk_run(const instance_question *q, void (*work)(void *))
{
    pool *p = pool_new(q->pool);
    edge_walk *w = pool_make(p, edge_walk);
    *w = (edge_walk){
        .question = q,
        .pool = p,
        .env = p->env,
        .claims = instances_claims(q->search),
        .data = arena_in(p),
        .scratch = arena_in(p),
        .line = text_in(p),
        .forgot_at = p->env->budget.work,
        .patterns = {.pool = p, .terms = q->schema->terms},
    };
    query_outcome outcome = {.answer = ANSWER_SAT};
    if (!env_protect(w->env, work, w) &&
        (w->env->failure.kind != FAILURE_LIMIT || !limits_reached(w->env)))
        env_fail_again(w->env);
    if (limits_reached(w->env)) {
        outcome.reason = limits_reason(w->env);
        limits_pause(w->env, true);
    }
    note_ending(w, outcome.reason);
    return outcome;
}
