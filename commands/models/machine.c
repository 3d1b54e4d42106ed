#include "commands/models/machine_session.h"

#include "formats/sonde/token.h"

#include <ctype.h>

enum { MAX_LISTED_GOALS = 20, MAX_LISTED_STATES = 3, MAX_LISTED_OUTPUTS = 6, ROWS_PER_OUTPUT = 3 };

/* Machines have comments that start with `#`, and no nodes. */
static bool looks_like_lustre(const source *model_text)
{
    for (const char *line = model_text->bytes; line; line = strchr(line, '\n')) {
        line += strspn(line, " \t\r\n\xef\xbb\xbf");
        if (*line == '#' || strncmp(line, "machine ", strlen("machine ")) == 0)
            return false;
        if (strncmp(line, "--", 2) == 0 || strncmp(line, "(*", 2) == 0 ||
            (strncmp(line, "node", strlen("node")) == 0 &&
             isspace((unsigned char)line[strlen("node")])))
            return true;
    }
    return false;
}

bool session_is_lustre(session *s)
{
    static const char *const for_machines[] = {"--purpose",     "--strategy", "--tour",
                                               "--unspecified", "--repeat",   "--range",
                                               "--max-length",  "--epsilon",  NULL};
    static const char *const for_lustre[] = {"--oracle", "--faults", "--mutants", NULL};
    bool is_lustre = operand_has_suffix(s, 0, ".lus") ||
                     (!operand_has_suffix(s, 0, ".sonde") && looks_like_lustre(session_read(s, 0)));
    for (const char *const *name = is_lustre ? for_machines : for_lustre; *name; name++)
        if (flag_given(s, *name))
            env_fail(s->env, FAILURE_INPUT, "%s is only for %s", *name,
                     is_lustre ? "machines" : "Lustre models");
    return is_lustre;
}

machine_file *session_machines(session *s)
{
    const source *model_text = session_read(s, 0);
    return machine_file_read(s->pool, s->terms, model_text->bytes, model_text->length,
                             flag_text(s, "--main"));
}

suite session_suite(session *s, const transition_system *sys)
{
    const source *suite_text = session_read(s, 1);
    suite read = suite_read(s->pool, sys, suite_text->bytes, suite_text->length);
    note_skipped(s, read.skipped);
    vec_each (t, &read.tests)
        if (t->missing_step > 0)
            note(s, "test %s has no step %jd, and is judged without it", t->name,
                 (intmax_t)t->missing_step);
    return read;
}

/* A planned test without steps is for a goal that is met at the start. */
bool is_empty_log(const test *t)
{
    vec_each (next, &t->steps)
        if (next->kind != STEP_HIDDEN)
            return false;
    return t->is_log;
}

static bool is_empty(const suite *tests)
{
    vec_each (t, &tests->tests)
        if (!is_empty_log(t))
            return false;
    return true;
}

exit_status note_if_vacuous(session *s, const transition_system *sys, const suite *tests)
{
    if (!system_has_run(s->pool, sys)) {
        note(s, "%s has no run: no transition can fire in its initial state", sys->name);
        return STATUS_NO_SOLUTION;
    }
    if (tests && is_empty(tests)) {
        note(s, "%s has no steps, so nothing is checked", session_read(s, 1)->name);
        return STATUS_UNDECIDED;
    }
    return STATUS_DONE;
}

exit_status status_with_verdict(exit_status so_far, verdict v)
{
    if (v == VERDICT_NOT_ALLOWED || so_far == STATUS_NO_SOLUTION)
        return STATUS_NO_SOLUTION;
    return v == VERDICT_ALLOWED ? so_far : STATUS_UNDECIDED;
}

static unsigned criterion_bit(session *s, const char *name, size_t length)
{
    static const char *const names[] = {"states", "transitions", "pairs", "mcdc", "boundary"};
    arena words = arena_in(s->pool);
    spelling guess = {.word = arena_string(&words, name, length)};
    for (unsigned i = 0; i < sizeof names / sizeof *names; i++) {
        if (strcmp(names[i], guess.word) == 0)
            return 1U << i;
        spelling_consider(&guess, names[i]);
    }
    env_fail(
        s->env, FAILURE_INPUT,
        "for a machine, --cover takes states, transitions, pairs, mcdc or boundary, not '%s'%s",
        guess.word, spelling_hint(&guess, &words));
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
    unsigned criteria = flag_given(s, "--cover") ? always : always | 1U << COVER_TRANSITIONS;
    const char *list;
    for (uint32_t i = 0; (list = flag_text_at(s, "--cover", i)); i++) {
        do {
            size_t length = strcspn(list, ",");
            criteria |= criterion_bit(s, list, length);
            list += length;
        } while (*list++ == ',');
    }
    if (flag_given(s, "--unspecified"))
        criteria |= 1U << COVER_UNSPECIFIED;
    return goals_new(s->pool, &file->system, criteria, session_order(s, false).epsilon);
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

static void note_early_end(session *s, const replay *r, const test *t)
{
    const char *is = doubt_remains(r->doubt) ? "may be" : "is";
    if (t->steps.count == 0)
        note(s, "test %s has no steps, but an output %s due", t->name, is);
    else
        note_at(s, vec_last(&t->steps).where, "test %s ends while an output %s due", t->name, is);
}

static void note_doubt(session *s, const describer *words, uncertainty d)
{
    text reason = text_in(words->pool);
    doubt_write(&reason, words->sys, d);
    if (d.overflow.variable)
        text_add(&reason, "; widen the type, or write the bound as a guard");
    note_line(s, "  left open: %s", text_string(&reason));
}

void note_verdict(session *s, replay *r, const test *t, verdict v)
{
    pool *p = pool_new(s->pool);
    describer words = describer_in(p, r->tracker.sys, NULL);
    if (v == VERDICT_UNFINISHED)
        note_early_end(s, r, t);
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

void note_each_goal(session *s, const goal_set *goals, const char *const *labels)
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

void note_goals(session *s, const uint32_t counts[GOAL_STATUS_COUNT], uint32_t depth)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < GOAL_STATUS_COUNT; i++)
        total += counts[i];
    text line = text_in(s->pool);
    text_format(&line,
                "%u goal%s: %u covered, %u proved unreachable, %u not reached within depth %u",
                total, plural_ending(total), counts[GOAL_COVERED], counts[GOAL_UNREACHABLE],
                counts[GOAL_NOT_REACHED], depth);
    if (counts[GOAL_OPEN] > 0)
        text_format(&line, ", %u left open by a limit", counts[GOAL_OPEN]);
    note(s, "%s", text_string(&line));
}
