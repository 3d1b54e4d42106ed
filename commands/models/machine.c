/* Reads a machine, its goals and its suite, and puts verdicts into words. */
#include "commands/models/models.h"

enum { MAX_LISTED_GOALS = 20, MAX_LISTED_STATES = 3, MAX_LISTED_OUTPUTS = 6, ROWS_PER_OUTPUT = 3 };

machine_file *session_machines(session *s)
{
    const source *model_text = session_read(s, 0);
    machine_file *file = machine_file_read(s->pool, s->terms, model_text->bytes, model_text->length,
                                           flag_text(s, "--main"));
    vec_each (w, &file->warnings)
        note_at(s, w->where, "warning: %s", w->message);
    return file;
}

suite session_machine_suite(session *s, const transition_system *sys)
{
    suite_file *f = open_suite(s);
    suite read = machine_suite_read(s->pool, f, sys);
    close_suite(s, f);
    return read;
}

suite_verdict note_if_vacuous(session *s, const transition_system *sys, const suite *tests)
{
    if (!system_has_run(s->pool, sys)) {
        note(s, "%s has no run: no transition can fire in its initial state", sys->name);
        return SUITE_FAILS;
    }
    if (tests && suite_is_empty_log(tests)) {
        note(s, "%s has no steps, so nothing is checked", session_read(s, 1)->name);
        return SUITE_OPEN;
    }
    return SUITE_PASSES;
}

goal_set *session_goals(session *s, machine_file *file, unsigned always)
{
    if (flag_given(s, "--purpose")) {
        static const char *const others[] = {"--cover", "--unspecified", "--tour"};
        for (size_t i = 0; i < sizeof others / sizeof *others; i++)
            if (flag_given(s, others[i]))
                env_fail(s->env, FAILURE_INPUT,
                         "--purpose asks for one test, so it cannot go with %s", others[i]);
        return goals_of_purpose(s->pool, &file->system,
                                machine_file_purpose(file, flag_text(s, "--purpose")));
    }
    static const char *const names[] = {"states", "transitions", "pairs", "mcdc", "boundary", NULL};
    arena words = arena_in(s->pool);
    unsigned criteria = flag_given(s, "--cover") ? always : always | 1U << COVER_TRANSITIONS;
    const char *list;
    for (uint32_t i = 0; (list = flag_text_at(s, "--cover", i)); i++) {
        do {
            size_t length = strcspn(list, ",");
            criteria |= 1U << choose_word(s, "for a machine, --cover takes",
                                          arena_string(&words, list, length), names);
            list += length;
        } while (*list++ == ',');
    }
    if (flag_given(s, "--unspecified"))
        criteria |= 1U << COVER_UNSPECIFIED;
    return goals_new(s->pool, &file->system, criteria, session_request(s, ASK_ANY).order.epsilon);
}

typedef struct {
    describer *words;
    const char *names[MAX_LISTED_OUTPUTS];
    uint32_t count;
} output_list;

static bool list_output(void *context, const step *output)
{
    output_list *list = context;
    const char *name = describe_step(list->words, output);
    for (uint32_t i = 0; i < list->count; i++)
        if (strcmp(list->names[i], name) == 0)
            return true;
    if (list->count == MAX_LISTED_OUTPUTS)
        return false;
    list->names[list->count++] = name;
    return true;
}

const char *describe_outputs(describer *words, tracker *t, const layer *l)
{
    output_list list = {.words = words};
    bool is_all = each_output(t, l, ROWS_PER_OUTPUT, list_output, &list);
    if (list.count == 0 && is_all)
        return NULL;
    text joined = text_in(words->pool);
    for (uint32_t i = 0; i < list.count; i++)
        text_format(&joined, "%s%s", i > 0 ? " or " : "", list.names[i]);
    text_add(&joined, is_all ? "" : list.count > 0 ? " or ..." : "...");
    const char *kept = arena_string(&words->strings, joined.bytes, joined.length);
    text_free(&joined);
    return kept;
}

static void note_step(session *s, replay *r, describer *words, const test *t, verdict v)
{
    const step *missed = &t->steps.items[r->stopped_at];
    const char *what = missed->kind == STEP_SILENCE       ? ""
                       : missed->kind == STEP_UNSPECIFIED ? "input"
                                                          : step_direction(words->sys, missed);
    const char *why = v == VERDICT_UNDECIDED ? "cannot tell if the model allows"
                      : missed->kind == STEP_UNSPECIFIED
                          ? "the model has a transition for the supposedly unspecified"
                          : "the model does not allow";
    note_at(s, missed->where, "test %s, step %u: %s %s%s%s", t->name, r->layer_count, why, what,
            *what ? " " : "", describe_step(words, missed));
}

static void note_doubt(session *s, const describer *words, uncertainty d)
{
    text reason = text_in(words->pool);
    doubt_write(&reason, words->sys, d);
    if (d.overflow.variable)
        text_add(&reason, "; widen the type, or write the bound as a guard");
    note_line(s, "  left open: %s", text_string(&reason));
}

/* Says where a replayed test failed or was left open, and what the model allows there. */
static void note_verdict(session *s, replay *r, const test *t, verdict v)
{
    pool *p = pool_new(s->pool);
    describer words = describer_in(p, r->tracker.sys, NULL);
    if (v == VERDICT_UNFINISHED)
        note_at(s, vec_last(&t->steps).where, "test %s ends while an output %s due", t->name,
                doubt_remains(r->doubt) ? "may be" : "is");
    else
        note_step(s, r, &words, t, v);
    if (doubt_remains(r->doubt))
        note_doubt(s, &words, r->doubt);
    const layer *before = &r->layers.items[r->layer_count - 1];
    const char *outputs = describe_outputs(&words, &r->tracker, before);
    if (outputs || !doubt_remains(r->doubt))
        note_line(s, "  expected output: %s", outputs ? outputs : "none");
    for (uint32_t i = 0; i < before->count && i < MAX_LISTED_STATES; i++)
        note_line(s, "  %s %s", i == 0 ? "state:" : "   or:",
                  describe_state(&words, layer_state(&r->tracker, before, before->count - 1 - i)));
    if (before->count > MAX_LISTED_STATES)
        note_line(s, "     or one of %u more", before->count - MAX_LISTED_STATES);
    pool_free(p);
}

suite_verdict replay_machine_suite(session *s, const suite *tests, goal_set *goals,
                                   replay_visitor show, void *context)
{
    replay r = replay_in(s->pool, tests->sys);
    r.tracker.merges_dead_values = true;
    /* A purpose may ask about any variable, and about the order of hidden steps. */
    if (goals && goals->purpose)
        r.tracker.exact_states = ALL_STATES;
    suite_verdict so_far = SUITE_PASSES;
    vec_each (t, &tests->tests) {
        if (test_is_empty_log(t)) {
            note(s, "test %s has no steps, so nothing is checked", t->name);
            so_far = suite_verdict_with(so_far, VERDICT_UNFINISHED);
            continue;
        }
        verdict v = goals ? replay_judge(&r, t) : replay_run(&r, t);
        if (goals)
            replay_cover(&r, goals);
        if (show)
            show(context, &r, t, v);
        if (v != VERDICT_ALLOWED) {
            output_flush(s);
            note_verdict(s, &r, t, v);
        }
        so_far = suite_verdict_with(so_far, v);
    }
    return so_far;
}

void note_machine_goals(session *s, const goal_set *goals, const char *const *labels)
{
    describer words = describer_in(s->pool, goals->sys, NULL);
    bool wants_all = flag_given(s, "--goals");
    uint32_t listed = 0;
    for (uint32_t i = 0; i < goals->goals.count; i++) {
        goal_status status = goals->goals.items[i].status;
        if (wants_all || (status != GOAL_COVERED && ++listed <= MAX_LISTED_GOALS))
            note_line(s, "  %s: %s", labels[status], describe_goal(&words, goals, i));
    }
    if (listed > MAX_LISTED_GOALS)
        note_line(s, "  and %u more; --goals lists all", listed - MAX_LISTED_GOALS);
}
