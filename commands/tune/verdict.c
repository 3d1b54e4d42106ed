/* Prints the flags, and says what they gain. */
#include "commands/tune/tuning.h"

#include "commands/models/models.h"

enum { MAX_NAMED_SUBJECTS = 3 };

/* Those that differ from the defaults, and so also those of the start. */
static const char *flags_for(pool *p, options setting)
{
    text flags = text_in(p);
    for (const option_info *o = option_table; o < option_table + option_count; o++)
        if (*option_field(&setting, o) != o->initial)
            text_format(&flags, "%s--option %s=%d", flags.length > 0 ? " " : "", o->name,
                        *option_field(&setting, o));
    return text_string(&flags);
}

static void print_setting(session *s, options setting)
{
    static const char *const columns[] = {"option", "value", NULL};
    if (flag_given(s, "--format")) {
        sheet *table = start_table(s, columns);
        for (const option_info *o = option_table; o < option_table + option_count; o++) {
            int32_t chosen = *option_field(&setting, o);
            if (chosen != o->initial)
                sheet_write(table, &s->out,
                            (cell[]){cell_text(o->name), cell_number(num_of(chosen))});
        }
    } else {
        const char *flags = flags_for(s->pool, setting);
        text_format(&s->out, "%s%s", flags, *flags ? "\n" : "");
    }
    output_end_table(s);
}

static const char *name_of_instance(const tuning *t, uint32_t instance)
{
    return t->instances.items[instance].subject->operand.source.name;
}

static const char *name_of_start(const tuning *t)
{
    return *flags_for(t->session->pool, t->start) ? "the start" : "the defaults";
}

static _Noreturn void fail_contradiction(tuning *t, const tune_outcome *o)
{
    session *s = t->session;
    const char *start = flags_for(s->pool, t->start);
    env_fail(
        s->env, FAILURE_INPUT,
        "WRONG ANSWER, which is a bug in sonde: %s has one answer with %s, and another with %s",
        name_of_instance(t, o->contradicted_instance), *start ? start : "the defaults",
        flags_for(s->pool, o->contradicting));
}

/* ---- What was left out ---- */

static uint32_t count_with_role(const tuning *t, tune_role role)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < t->instances.count; i++)
        count += t->request.roles[i] == role;
    return count;
}

static bool subject_has_role(const tuning *t, uint32_t subject, tune_role role)
{
    for (uint32_t i = subject; i < t->instances.count; i += t->subjects.count)
        if (t->request.roles[i] == role)
            return true;
    return false;
}

static void note_left_out(tuning *t, tune_role role, const char *why)
{
    text names = text_in(t->session->pool);
    uint32_t count = 0;
    for (uint32_t i = 0; i < t->subjects.count; i++)
        if (subject_has_role(t, i, role) && ++count <= MAX_NAMED_SUBJECTS)
            text_format(&names, "%s%s", count > 1 ? ", " : "", name_of_instance(t, i));
    if (count > MAX_NAMED_SUBJECTS)
        text_format(&names, " and %u more", count - MAX_NAMED_SUBJECTS);
    if (count > 0)
        note(t->session, "left out, %s: %s", why, text_string(&names));
}

/* ---- Gains ---- */

static void write_work_gain(text *out, const tune_comparison *c)
{
    double saved =
        100 * (1 - (double)c->after.work / (double)(c->before.work ? c->before.work : 1));
    if (c->after.work == c->before.work)
        text_add(out, "no gain");
    else if (saved > 0)
        text_format(out, "%.1f%% less work", saved);
    else
        text_format(out, "a loss, %.1f%% more work", -saved);
    text_format(out, " (%ju ticks for %ju)", (uintmax_t)c->after.work, (uintmax_t)c->before.work);
}

static void write_fault_gain(text *out, const tune_comparison *c)
{
    double faults = c->before.faults > 0 ? (double)c->before.faults : 1;
    text_add(out, c->after.missed == c->before.missed  ? "no gain, "
                  : c->after.missed > c->before.missed ? "a loss, "
                                                       : "");
    text_format(out, "%.1f%% exposed in place of %.1f%%",
                100 * (double)(c->after.faults - c->after.missed) / faults,
                100 * (double)(c->before.faults - c->before.missed) / faults);
    if (c->after.goals < c->before.goals)
        text_add(out, ", and fewer goals covered");
}

static void note_gain(tuning *t, const char *part, const char *mutants, const tune_comparison *c)
{
    bool is_work = t->request.aim == AIM_LEAST_WORK;
    text gain = text_in(t->session->pool);
    (is_work ? write_work_gain : write_fault_gain)(&gain, c);
    note(t->session, "%s %u %s%s%s: %s; better on %u, worse on %u", part, c->count,
         is_work ? "file" : "suite", plural_ending(c->count), is_work ? "" : mutants,
         text_string(&gain), c->wins, c->losses);
}

static void note_held_out_totals(session *s, const tune_comparison *c, bool is_work)
{
    note_total(s, "held_out", c->count);
    note_total(s, is_work ? "work_before" : "exposed_before",
               is_work ? c->before.work : c->before.faults - c->before.missed);
    note_total(s, is_work ? "work_after" : "exposed_after",
               is_work ? c->after.work : c->after.faults - c->after.missed);
    if (!is_work)
        note_total(s, "faults", c->before.faults);
}

static void note_held_out(tuning *t, const tune_outcome *o)
{
    session *s = t->session;
    const tune_comparison *c = &o->held_out;
    bool is_work = t->request.aim == AIM_LEAST_WORK;
    if (count_with_role(t, ROLE_HELD_OUT) == 0) {
        note(s, "too little to hold out%s, so the gain elsewhere is not known",
             is_work ? " (that takes 3 files)" : "");
    } else if (o->verdict == HELD_OUT_UNDECIDED) {
        note(s, "held out: a loss, %s is left undecided", name_of_instance(t, c->last_instance));
    } else if (o->verdict == HELD_OUT_UNMEASURED) {
        note(s, "held out: not measured, so the gain elsewhere is not known");
    } else if (o->verdict == HELD_OUT_TOO_DEAR) {
        note(s, "held out: a loss, too much work; stopped at %s",
             name_of_instance(t, c->last_instance));
    } else {
        note_gain(t, "held out", " and the other half of the mutants", c);
        note_held_out_totals(s, c, is_work);
        if (o->verdict == HELD_OUT_SLIGHT)
            note(s,
                 "that gain is too small or too uneven to mean anything; "
                 "the flags may be no better than %s",
                 name_of_start(t));
    }
}

static void note_best(tuning *t, const tune_outcome *o)
{
    const char *flags = flags_for(t->session->pool, o->best);
    note_gain(t, "tuned on", " and half of the mutants", &o->training);
    note_held_out(t, o);
    if (tune_is_refuted(o))
        note(t->session, "withheld for that loss: %s", *flags ? flags : "the defaults");
}

exit_status report_tuning(tuning *t, const tune_outcome *o)
{
    session *s = t->session;
    limits_pause(s->env, true);
    if (o->is_contradicted)
        fail_contradiction(t, o);
    bool is_stopped = limits_reached(s->env);
    bool is_work = t->request.aim == AIM_LEAST_WORK;
    note_left_out(t, ROLE_UNDECIDED, is_work ? "for an unknown answer" : "for lack of a suite");
    if (!is_stopped)
        note_left_out(t, ROLE_TOO_HARD, "as too hard for this --work");
    if (count_with_role(t, ROLE_TRAINING) == 0 && !is_stopped) {
        note(s, "nothing is left to tune on");
        return STATUS_UNDECIDED;
    }
    print_setting(s, tune_is_refuted(o) ? t->start : o->best);
    note(s, "tried %u setting%s in %u run%s%s", o->settings, plural_ending(o->settings), o->runs,
         plural_ending(o->runs), o->wants_more ? "; more --work would try more" : "");
    note_total(s, "settings", o->settings);
    note_total(s, "runs", o->runs);
    if (o->training.count > 0) {
        note_best(t, o);
    } else {
        note(s, "no gain: none %s %s", is_stopped ? "has yet beaten" : "beats", name_of_start(t));
    }
    for (uint32_t i = 0; i < t->instances.count && s->wants_stats && is_work; i++)
        if (t->request.roles[i] == ROLE_HELD_OUT)
            note(s, "not tuned on: %s", name_of_instance(t, i));
    if (is_stopped)
        note(s, "%s: the search ended early", limits_reason(s->env));
    return is_stopped ? STATUS_UNDECIDED : STATUS_DONE;
}
