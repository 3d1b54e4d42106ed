/* Reads the files to tune for, and runs those that are problems. */
#include "commands/tune/tuning.h"

#include "base/files.h"
#include "base/map.h"
#include "commands/models/models.h"
#include "formats/sonde/read.h"
#include "script/dimacs.h"
#include "script/script.h"

static void drop_output(session *s, const char *bytes, size_t length)
{
    (void)s, (void)bytes, (void)length;
}

static void drop_note(session *s, bool continues, place where, const char *message)
{
    (void)s, (void)continues, (void)where, (void)message;
}

session *subject_session(tuning *t, pool *p, tune_subject *subject)
{
    static const session_host silent_host = {.write = drop_output, .note = drop_note};
    session *outer = t->session;
    outer->current = &subject->operand.source;
    outer->env->files = subject->imports;
    session *s = pool_make(p, session);
    *s = (session){.host = &silent_host, .command = outer->command, .operand_count = 1};
    session_open(s, p);
    s->terms = terms_new(p);
    s->given = outer->given;
    s->defaults = outer->defaults;
    s->operands[0] = &subject->operand;
    subject->operand.streamed = 0;
    return s;
}

/* ---- Reading ---- */

/* Rules and machines are read now, so that no run pays for loading what they import. */
static void classify_subject(tuning *t, tune_subject *subject)
{
    const source *file = &subject->operand.source;
    pool *p = pool_new(t->session->pool);
    session *s = subject_session(t, p, subject);
    if (leading_blanks(file->bytes, file->length) == file->length)
        env_fail(s->env, FAILURE_INPUT, "expected a problem or a model, but %s is empty",
                 file->name);
    language of = subject->operand.language = session_language(s);
    if (of == LANGUAGE_SCHEMA)
        env_fail(s->env, FAILURE_INPUT, "'tune' does not take a JSON Schema, such as %s",
                 file->name);
    bool is_machine = of == LANGUAGE_SONDE && spec_has_machine(p, file->bytes, file->length);
    subject->kind = is_machine              ? SUBJECT_MACHINE
                    : of == LANGUAGE_LUSTRE ? SUBJECT_LUSTRE
                                            : SUBJECT_PROBLEM;
    if (is_machine)
        session_machines(s);
    else if (of == LANGUAGE_SONDE)
        session_problem(s);
    pool_free(p);
}

/* But for byte-order marks and carriage returns. */
static bool are_same_text(const char *a, const char *b)
{
    static const char mark[] = "\xef\xbb\xbf";
    a += strncmp(a, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
    b += strncmp(b, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
    for (;; a++, b++) {
        a += *a == '\r';
        b += *b == '\r';
        if (*a != *b || *a == 0)
            return *a == *b;
    }
}

/* A copy that is held out would have been tuned on. */
static bool repeats_earlier_subject(tuning *t, const source *file)
{
    vec_each (earlier, &t->subjects) {
        const source *other = &(*earlier)->operand.source;
        if (are_same_text(other->bytes, file->bytes)) {
            note(t->session, "%s is left out, since it is the same as %s", file->name, other->name);
            return true;
        }
    }
    return false;
}

static void add_subject(tuning *t, source file, const char *path)
{
    static const char *const kinds[] = {"a problem", "a machine", "a Lustre model"};
    session *s = t->session;
    if (repeats_earlier_subject(t, &file))
        return;
    tune_subject *subject = pool_make(s->pool, tune_subject);
    *subject = (tune_subject){{path, .source = file, .read = text_in(s->pool), .is_whole = true},
                              .imports = s->env->files};
    text_add_bytes(&subject->operand.read, file.bytes, file.length);
    classify_subject(t, subject);
    vec_push(s->pool, &t->subjects, subject);
    const tune_subject *first = t->subjects.items[0];
    if (subject->kind != first->kind)
        env_fail(s->env, FAILURE_INPUT, "%s is %s, but %s is %s; tune each kind apart",
                 first->operand.source.name, kinds[first->kind], file.name, kinds[subject->kind]);
}

static void load_subject(tuning *t, const char *path)
{
    env *e = t->session->env;
    e->files = files_for_another(t->session->pool, e->files, path);
    const loaded_file *file = files_load(e, path, (place){0});
    add_subject(t, (source){file->name, file->bytes, .length = file->length}, path);
}

void read_subjects(tuning *t)
{
    session *s = t->session;
    source first = *session_read(s, 0);
    add_subject(t, first, s->operands[0]->file_name);
    const char *given;
    for (uint32_t i = 0; (given = flag_text_at(s, FURTHER_FILE, i)); i++)
        load_subject(t, given);
    arena paths = arena_in(s->pool);
    for (uint32_t i = 0; (given = flag_text_at(s, "--files", i)); i++) {
        for (size_t length; *given; given += length + (given[length] == ',')) {
            length = strcspn(given, ",");
            load_subject(t, arena_string(&paths, given, length));
        }
    }
}

/* ---- Problems. Settings may differ in their models, but not in their answers or optima. ---- */

static void record_answer(void *run, answer found, const optimum *optima, uint32_t count)
{
    tune_run *result = run;
    result->answer = hash_mix(result->answer, 1 + (uint64_t)found);
    if (found == ANSWER_UNKNOWN)
        result->end = RUN_UNDECIDED;
    for (const optimum *o = optima; o && o < optima + count; o++) {
        result->answer = hash_mix(result->answer, o->kind);
        if (o->kind != OPTIMUM_UNBOUNDED)
            result->answer = hash_mix(result->answer, num_hash(o->value));
    }
}

static void drop_replies(void *user, const char *bytes, size_t length)
{
    (void)user, (void)bytes, (void)length;
}

static void solve_script_silently(session *s, tune_run *result)
{
    script_request request = {.input = {session_stream, s},
                              .write = drop_replies,
                              .checked = record_answer,
                              .user = result,
                              .unwinds_at_error = true};
    script_run(s->pool, &request);
    if (result->answer == 0 && !limits_reached(s->env))
        env_fail(s->env, FAILURE_INPUT, "%s has no check-sat, so there is nothing to tune",
                 s->operands[0]->source.name);
}

typedef struct {
    tune_run *result;
    uint32_t objective_count;
} row_recorder;

static void record_row(void *user, const query_row *row)
{
    const row_recorder *run = user;
    record_answer(run->result, ANSWER_SAT, row->extreme->optima, run->objective_count);
}

static void solve_rules(session *s, tune_run *result)
{
    const problem *p = session_problem(s);
    query_request request = session_request(s, ASK_ANY);
    query *q = query_new(s->pool, s->terms);
    row_recorder run = {result, p->objectives.count};
    query_start(q, p, &request, (query_listener){.row = record_row, .user = &run});
    query_outcome found = query_result(q);
    record_answer(result, found.reason ? ANSWER_UNKNOWN : found.answer, NULL, 0);
}

static void run_problem(void *user, pool *p, uint32_t instance, tune_run *result)
{
    tuning *t = user;
    session *s = subject_session(t, p, t->instances.items[instance].subject);
    const source *file = &s->operands[0]->source;
    if (s->operands[0]->language == LANGUAGE_SMTLIB)
        solve_script_silently(s, result);
    else if (s->operands[0]->language == LANGUAGE_DIMACS)
        record_answer(result, dimacs_solve(p, file->bytes, file->length, &s->out), NULL, 0);
    else
        solve_rules(s, result);
}

void plan_problems(tuning *t)
{
    pool *p = t->session->pool;
    vec_each (subject, &t->subjects)
        vec_push(p, &t->instances, (tune_instance){.subject = *subject});
    t->request.aim = AIM_LEAST_WORK;
    t->request.knobs = &solver_knobs;
    t->request.run = run_problem;
    t->request.roles = pool_array(p, tune_role, t->instances.count);
}
