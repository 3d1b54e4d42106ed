#include "instances/listing/lister.h"

#include "instances/json_values.h"
#include "instances/listing/value_sets.h"

enum { MOST_BARREN_ROUNDS = 8, WIDEST_WINDOW = 1 << 28 };

struct instance_lister {
    inspector *inspector;
    set_builder builder;
    const place_outline *outline;
    const value_set *set;
    uint64_t next, row_count;
    arena row;

    bool is_endless, has_run_out;
    map given;             /* the hashes of the values so far */
    uint64_t earlier_rows; /* from the rounds before this one */
    uint32_t least_depth, barren_rounds;
    set_window window;
};

static uint32_t doubled(uint32_t n)
{
    return n < WIDEST_WINDOW ? 2 * n : n;
}

/* A round goes through the earlier values again. Where those are most of it, the window doubles in
 * every direction, which keeps the work close to linear. */
static void widen_window(instance_lister *l)
{
    set_window *w = &l->window;
    if (w->scalars <= l->row_count + MOST_BARREN_ROUNDS || l->barren_rounds > 0)
        w->scalars = doubled(w->scalars);
    w->items = l->row_count < 2 * l->earlier_rows || l->barren_rounds > 0 ? doubled(w->items)
                                                                          : w->items + 1;
    w->depth =
        w->items < DEEPEST_INSTANCE - l->least_depth ? l->least_depth + w->items : DEEPEST_INSTANCE;
}

static void start_round(instance_lister *l)
{
    l->set = value_sets_build(&l->builder, l->inspector->question->root, l->outline, l->window);
    l->earlier_rows = l->row_count;
    l->next = 0;
}

static bool start_next_round(instance_lister *l)
{
    if (!l->is_endless || !l->builder.is_cut)
        return false;
    l->barren_rounds = l->row_count > l->earlier_rows ? 0 : l->barren_rounds + 1;
    if (l->barren_rounds == MOST_BARREN_ROUNDS) {
        l->inspector->doubt = "the others are too large, or nest too deeply";
        return false;
    }
    widen_window(l);
    start_round(l);
    return true;
}

instance_lister *instance_lister_new(const instance_question *q, bool counts)
{
    instance_lister *l = pool_make(q->pool, instance_lister);
    inspector *in = l->inspector = inspector_new(q);
    l->row = arena_in(q->pool);
    l->builder = (set_builder){in, outlines_new(in), .counts = counts};
    l->outline = outline_of_node(l->builder.outlines, q->schema->root);
    start_round(l);
    l->is_endless = l->set->total.is_endless;
    if (!l->is_endless)
        return l;
    if (q->request.count == ALL_ROWS)
        env_fail(in->env, FAILURE_INPUT,
                 "the schema has infinitely many instances, or too many to count: bound its "
                 "numbers, strings and arrays%s",
                 q->request.advises_flags
                     ? " (or give --range and --max-length), or cap the rows with -n"
                     : "");
    const datum *some = inspect_witness(in, q->root);
    l->least_depth = some ? height_of_datum(some) : 0;
    if (l->least_depth >= DEEPEST_INSTANCE)
        l->least_depth = DEEPEST_INSTANCE - 1;
    l->builder.counts = false;
    l->window = (set_window){.scalars = 2, .items = 1, .depth = l->least_depth + 1};
    start_round(l);
    return l;
}

static bool find_next(instance_lister *l, datum *found)
{
    while (l->row_count < l->inspector->question->request.count && !l->has_run_out) {
        if (l->next == l->set->total.size) {
            l->has_run_out = !start_next_round(l);
            continue;
        }
        arena_clear(&l->row);
        env_charge(l->inspector->env, 4);
        *found = value_set_at(&l->builder, l->set, l->next++, &l->row);
        if (l->is_endless) {
            uint64_t hash = json_hash(found);
            if (map_get(&l->given, hash) != MAP_NONE)
                continue;
            map_put(l->inspector->pool, &l->given, hash, 0);
        }
        l->row_count++;
        return true;
    }
    return false;
}

bool instance_lister_step(instance_lister *l)
{
    datum found;
    if (!find_next(l, &found))
        return false;
    question_give_row(l->inspector->question, (instance_row){.value = &found});
    return true;
}

num instance_lister_count(instance_lister *l)
{
    uint64_t most = l->inspector->question->request.count;
    if (!l->is_endless) {
        num total = l->set->total.exact;
        l->has_run_out = most == ALL_ROWS || !num_less(num_of((int64_t)most), total);
        return l->has_run_out ? total : num_of((int64_t)most);
    }
    for (datum found; find_next(l, &found);)
        continue;
    return num_of((int64_t)l->row_count);
}

query_outcome instance_lister_finish(instance_lister *l)
{
    inspector *in = l->inspector;
    text lines = text_in(in->pool);
    if (l->is_endless && !l->has_run_out)
        text_add(&lines, "there are infinitely many instances, or too many to count; small ones "
                         "come first\n");
    if (l->builder.omits_members)
        text_add(&lines, "instances are left out: those with members that the schema allows but "
                         "does not name\n");
    if (l->builder.omits_characters && l->has_run_out)
        text_add(&lines, "instances are left out: those in which a string has other characters "
                         "than sonde chooses; to include some, name them in a pattern\n");
    const char *reason = l->has_run_out ? in->doubt : NULL;
    if (reason)
        text_format(&lines, "instances may be missing: %s\n", reason);
    inspector_note_lines(in, &lines);
    return (query_outcome){ANSWER_SAT, reason};
}
