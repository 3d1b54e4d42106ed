/* What the commands do alike for machines and for Lustre models. */
#include "commands/models/models.h"

bool session_is_lustre(session *s)
{
    static const char *const for_machines[] = {
        "--purpose", "--strategy",   "--tour",    "--unspecified", "--repeat",
        "--range",   "--max-length", "--epsilon", "--alphabet",    NULL};
    static const char *const for_lustre[] = {"--oracle", "--mutants", NULL};
    session_read(s, 0);
    bool is_lustre = session_language(s) == LANGUAGE_LUSTRE;
    for (const char *const *name = is_lustre ? for_machines : for_lustre; *name; name++)
        if (flag_given(s, *name))
            env_fail(s->env, FAILURE_INPUT, "%s is only for %s", *name,
                     is_lustre ? "machines" : "Lustre models");
    return is_lustre;
}

uint32_t choose_word(session *s, const char *rule, const char *word, const char *const *names)
{
    text expected = text_in(s->pool);
    spelling guess = {.word = word};
    for (uint32_t i = 0; names[i]; i++) {
        if (strcmp(names[i], word) == 0)
            return i;
        text_format(&expected, "%s%s", i == 0 ? "" : names[i + 1] ? ", " : " or ", names[i]);
        spelling_consider(&guess, names[i]);
    }
    arena hint = arena_in(s->pool);
    env_fail(s->env, FAILURE_INPUT, "%s %s, not '%s'%s", rule, text_string(&expected), word,
             spelling_hint(&guess, &hint));
}

suite_file *open_suite(session *s)
{
    const source *file = session_read(s, 1);
    return suite_file_new(s->pool, file->bytes, file->length);
}

void close_suite(session *s, suite_file *f)
{
    vec_each (key, &f->strangers.names)
        note(s, "'%s' is no input or compared output, and is ignored", *key);
    note_skipped(s, record_reader_skipped(f->records, f->pool));
    vec_each (t, &f->tests)
        if (t->missing_step > 0)
            note_at(s, t->after_gap, "test %s has no step %jd, and is judged without it", t->name,
                    (intmax_t)t->missing_step);
    pool_free(f->pool);
}

sheet *start_table(session *s, const char *const *columns)
{
    return suite_sheet(s->pool, session_row_style(s), NULL, columns, NULL, &s->out);
}

void note_suite_totals(session *s, const suite_summary *sum)
{
    note_total(s, "tests", sum->tests);
    note_total(s, "steps", sum->steps);
    note_total(s, "goals", sum->goals);
    note_total(s, "covered", sum->by_status[GOAL_COVERED]);
}

exit_status status_of_verdict(suite_verdict v)
{
    return v == SUITE_PASSES ? STATUS_DONE
           : v == SUITE_OPEN ? STATUS_UNDECIDED
                             : STATUS_NO_SOLUTION;
}

void note_fault_proofs(session *s, fault_score score)
{
    uint32_t rest = score.exposed + score.open;
    note_total(s, "equivalent", score.equivalent);
    note_total(s, "laxer", score.laxer);
    if (score.equivalent + score.laxer > 0)
        note(s,
             "%u proved equivalent, %u proved only to allow more; it exposes %u of the other %u "
             "(%.1f%%)",
             score.equivalent, score.laxer, score.exposed, rest,
             rest > 0 ? 100.0 * score.exposed / rest : 100.0);
}
