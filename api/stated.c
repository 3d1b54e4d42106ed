#include "api/stated.h"

stated_mark stated_here(const stated *st)
{
    const problem *p = &st->problem;
    return (stated_mark){p->slots.count,
                         p->fields.count,
                         p->constraints.count,
                         p->objectives.count,
                         p->target_frequencies.count,
                         p->phrases.count,
                         st->log.count,
                         st->preferred.count,
                         p->room_limits.count,
                         p->goals.count};
}

void stated_rewind(stated *st, const stated_mark *mark)
{
    problem *p = &st->problem;
    while (st->preferred.count > mark->preferred)
        p->objectives.items[vec_pop(&st->preferred)].preferences.count--;
    while (p->objectives.count > mark->objectives) {
        objective *o = &vec_pop(&p->objectives);
        vec_free(p->pool, &o->preferences);
    }
    for (; st->log.count > mark->log; st->log.count--)
        if (vec_last(&st->log).kind == STATED_TEXT)
            pool_free(vec_last(&st->log).memory);
    problem_keep_phrases(p, mark->phrases);
    p->room_limits.count = mark->room_limits;
    p->goals.count = mark->goals;
    p->slots.count = mark->slots;
    p->fields.count = mark->fields;
    p->constraints.count = mark->constraints;
    p->target_frequencies.count = mark->target_frequencies;
}

static bool is_group(const objective *o, const char *name)
{
    return o->kind == OBJECTIVE_PREFERENCES && !o->is_implied &&
           strcmp(o->name ? o->name : "", name) == 0;
}

/* The name must last as long as the objective. */
static void add_preference(stated *st, preference wanted, const char *group)
{
    problem *p = &st->problem;
    uint32_t index = 0;
    while (index < p->objectives.count && !is_group(&p->objectives.items[index], group))
        index++;
    bool is_new = index == p->objectives.count;
    vec_reserve(p->pool, &st->preferred, st->preferred.count + 1);
    vec_reserve(p->pool, &p->objectives, index + 1);
    objective *o = &p->objectives.items[index];
    if (is_new)
        *o = (objective){.kind = OBJECTIVE_PREFERENCES, .name = group};
    vec_push(p->pool, &o->preferences, wanted);
    if (is_new)
        p->objectives.count++;
    vec_push(p->pool, &st->preferred, index);
}

void stated_add(stated *st, api_statement said)
{
    problem *p = &st->problem;
    vec_reserve(p->pool, &st->log, st->log.count + 1);
    if (said.words)
        said.words = arena_string(&p->terms->data, said.words, strlen(said.words));
    if (said.kind == STATED_VARIABLE) {
        vec_reserve(p->pool, &p->slots, p->slots.count + 1); /* so that no field lacks its slot */
        problem_add_variable(p, said.term);
    } else if (said.kind == STATED_CONSTRAINT) {
        vec_push(p->pool, &p->constraints, (constraint){.formula = said.term, .name = said.words});
    } else if (said.kind == STATED_ROOM) {
        vec_push(p->pool, &p->room_limits, said.limit);
    } else if (said.kind == STATED_PREFERENCE) {
        add_preference(st, (preference){said.term, num_of(said.weight)}, said.words);
    } else {
        objective_kind kind = said.kind == STATED_MINIMUM ? OBJECTIVE_MINIMIZE : OBJECTIVE_MAXIMIZE;
        problem_add_objective(p, (objective){.kind = kind, .term = said.term}, said.defined);
    }
    st->log.items[st->log.count++] = said;
}

void stated_adopt(stated *st, problem *read, const char *source, const file_store *files)
{
    problem *p = &st->problem;
    uint32_t added = read->slots.count - p->slots.count;
    vec_append(p->pool, &p->slots, read->slots.items + p->slots.count, added);
    vec_free(read->pool, &read->slots);
    vec_append(p->pool, &p->fields, read->fields.items, read->fields.count);
    vec_append(p->pool, &p->constraints, read->constraints.items, read->constraints.count);
    vec_append(p->pool, &p->target_frequencies, read->target_frequencies.items,
               read->target_frequencies.count);
    vec_append(p->pool, &p->room_limits, read->room_limits.items, read->room_limits.count);
    vec_append(p->pool, &p->goals, read->goals.items, read->goals.count);
    vec_each (said, &read->phrases)
        problem_add_phrase(p, said->formula, said->words);
    vec_each (o, &read->objectives) {
        if (o->is_implied) {
            problem_prefer_value(p, o->preferences.items[0].formula, o->name);
        } else if (o->kind == OBJECTIVE_PREFERENCES) {
            vec_each (wanted, &o->preferences)
                add_preference(st, *wanted, o->name ? o->name : "");
        } else {
            vec_push(p->pool, &p->objectives, *o);
        }
    }
    vec_push(p->pool, &st->log,
             (api_statement){STATED_TEXT, .words = source, .memory = read->pool, .files = files,
                             .slot_count = added});
}

/* ---- Saying it again ---- */

static void repeat_statement(stated *to, api_statement said, term_copier *copier)
{
    said.term = term_copy(copier, said.term);
    if (said.kind == STATED_MINIMUM || said.kind == STATED_MAXIMUM)
        said.defined = term_copy(copier, said.defined);
    if (said.kind == STATED_ROOM) {
        said.limit.holds = said.term;
        said.limit.number = term_copy(copier, said.limit.number);
    }
    stated_add(to, said);
}

static void repeat_text(stated *to, const api_statement *said, uint32_t spare_elements)
{
#ifdef SONDE_CORE
    (void)to, (void)said, (void)spare_elements; /* it has no reader, so its logs have no text */
#else
    problem read;
    pool *own = pool_new(to->problem.pool);
    file_store *files = own->env->files = files_copy(own, said->files);
    const char *source = stated_read(to, &read, own, said->words, spare_elements);
    stated_adopt(to, &read, source, files);
#endif
}

void stated_repeat(stated *to, const stated *from, uint32_t spare_elements, term_copier *copier,
                   uint32_t *slots)
{
    const problem *p = &to->problem;
    uint32_t old_slot = 0;
    vec_each (said, &from->log) {
        uint32_t new_slot = p->slots.count;
        uint32_t old_end = said->kind == STATED_VARIABLE ? old_slot + 1 : old_slot;
        if (said->kind == STATED_TEXT) {
            repeat_text(to, said, spare_elements);
            old_end += said->slot_count;
        } else {
            repeat_statement(to, *said, copier);
        }
        /* The new slots are the old ones in their order, with those of spare elements between. */
        for (; old_slot < old_end; old_slot++, new_slot++) {
            const slot *old = &from->problem.slots.items[old_slot];
            while (strcmp(p->slots.items[new_slot].name, old->name) != 0)
                new_slot++;
            slots[old_slot] = new_slot;
            term_copier_bind(copier, old->variable, p->slots.items[new_slot].variable);
        }
    }
}
