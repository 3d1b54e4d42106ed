/* The slips of a .sonde file are edits of its text, so that they can be told in its words. Other
 * problems have only terms, and get the faults that the guards of a machine do.
 */
#include "commands/slips.h"

#include "base/files.h"
#include "commands/given_rows.h"
#include "commands/host.h"
#include "formats/rows/sheet.h"
#include "formats/sonde/read.h"
#include "formats/sonde/slips.h"
#include "mbt/faults.h"
#include "query/slips.h"
#include "terms/print.h"
#include "terms/strings.h"

#include <inttypes.h>

enum {
    /* Each slip costs about as much as reading the problem. Unless --mutants says otherwise, there
     * are only as many as take this many terms to make, but at least FEWEST_DRAWN. */
    TERMS_FOR_SLIPS = 1500000,
    FEWEST_DRAWN = 50,
    LONGEST_TERM = 80, /* in a description */
    MOST_LISTED = 20,  /* of the undecided slips */
};

typedef struct {
    place where;
    const char *kind, *words;
} slip_label;

typedef struct {
    session *session;
    const problem *problem;
    slip_judge *judge;
    vec(slip_label) labels;
    term_map counts; /* numbers that count the repetitions of a pattern, and so must stay valid */
} slip_survey;

static uint32_t add_label(slip_survey *v, slip_label label)
{
    vec_push(v->session->pool, &v->labels, label);
    return v->labels.count - 1;
}

/* Which of so many candidates to use, in ascending order. */
static index_vec draw_slips(slip_survey *v, uint32_t count)
{
    session *s = v->session;
    uint64_t affordable = TERMS_FOR_SLIPS / terms_count(v->problem->terms);
    uint64_t limit = flag_count(s, "--mutants", 1, UINT32_MAX,
                                affordable > FEWEST_DRAWN ? affordable : FEWEST_DRAWN);
    rng random = rng_seeded(limit < count ? session_seed(s) : 0, 1);
    index_vec drawn = {0};
    for (uint32_t i = 0; i < count; i++)
        if (rng_below(&random, count - i) < limit - drawn.count)
            vec_push(s->pool, &drawn, i);
    if (drawn.count < count)
        note(s, "%u of %u edits are drawn at random; --mutants sets how many", drawn.count, count);
    return drawn;
}

/* ---- Slips in a text ---- */

typedef struct {
    problem problem;
    loaded_file main;
} faulty_reading;

static void read_faulty(void *argument)
{
    faulty_reading *r = argument;
    spec_read_variant(&r->problem, r->main.bytes, r->main.length, SPARE_ELEMENTS_FOR_INVALID);
}

/* False if the reader refuses the slip. */
static bool read_with_slip(faulty_reading *r, const text_slip *slip)
{
    pool *p = r->problem.pool;
    text source = text_in(p);
    slip_write_text(&source, slip);
    loaded_file *edited = slip->where.file ? pool_make(p, loaded_file) : &r->main;
    *edited = (loaded_file){slip->where.file ? slip->where.file->name : NULL, text_string(&source),
                            source.length};
    files_stand_in(p->env, slip->where.file ? edited : NULL);
    bool is_read = env_protect(p->env, read_faulty, r);
    files_stand_in(p->env, NULL);
    return is_read;
}

static slip_label label_of_slip(pool *p, const text_slip *slip)
{
    if (!slip->where.file)
        return (slip_label){slip->where, slip->kind, slip->words};
    text words = text_in(p);
    text_format(&words, "in %s: %s", slip->where.file->name, slip->words);
    return (slip_label){slip->where, slip->kind, text_string(&words)};
}

static void add_text_slips(slip_survey *v)
{
    session *s = v->session;
    const source *file = &s->operands[0]->source;
    slip_catalog catalog = slips_of_text(s->pool, file->bytes, file->length);
    index_vec drawn = draw_slips(v, catalog.slips.count);
    vec_each (index, &drawn) {
        const text_slip *slip = &catalog.slips.items[*index];
        pool *p = pool_new(s->pool);
        faulty_reading r = {problem_in(p, terms_new(p)), {NULL, file->bytes, file->length}};
        if (read_with_slip(&r, slip))
            slip_judge_add_problem(v->judge, &r.problem,
                                   add_label(v, label_of_slip(s->pool, slip)));
        else if (s->env->failure.kind == FAILURE_MEMORY || limits_reached(s->env))
            env_fail_again(s->env);
        pool_free(p);
    }
}

/* ---- Slips in terms ---- */

typedef struct {
    uint32_t constraint;
    term part, faulty;
} term_slip;

typedef vec(term_slip) term_slip_vec;

/* A row does not record what a division by zero gives, so such a rule is only left out. */
static void list_term_slips(slip_survey *v, walker *walk, uint32_t index, term_slip_vec *found)
{
    pool *p = v->session->pool;
    term_store *ts = v->problem->terms;
    term formula = v->problem->constraints.items[index].formula;
    vec_push(p, found, (term_slip){index, formula, TRUE_TERM});
    uint32_t omissions = found->count;
    bool has_open_result = false;
    term_vec faulty = {0};
    walker_forget(walk);
    walker_add(walk, formula);
    for (term t; (t = walker_next(walk)) != NO_TERM; faulty.count = 0) {
        term symbol = kind_of(ts, t) == TERM_APPLY ? term_data(ts, t) : t;
        has_open_result |= kind_of(ts, symbol) == TERM_VAR && !term_var_name(ts, symbol);
        if (kind_of(ts, t) == TERM_REGEX_OP && term_data(ts, t) == REGEX_LOOP)
            for (uint32_t i = 1; i < term_arity(ts, t); i++)
                term_map_set(p, &v->counts, term_arg(ts, t, i), true);
        term_faults(p, ts, t, &faulty);
        vec_each (other, &faulty)
            vec_push(p, found, (term_slip){index, t, *other});
    }
    if (has_open_result)
        found->count = omissions;
    vec_free(p, &faulty);
}

static const char *describe_term_slip(const slip_survey *v, const term_slip *slip)
{
    const term_store *ts = v->problem->terms;
    const constraint *c = &v->problem->constraints.items[slip->constraint];
    text words = text_in(v->session->pool);
    bool is_omission = slip->part == c->formula && slip->faulty == TRUE_TERM;
    if (!is_omission) {
        text_add(&words, "`");
        smtlib_write_term(&words, ts, slip->faulty, LONGEST_TERM);
        text_add(&words, "` for `");
        smtlib_write_term(&words, ts, slip->part, LONGEST_TERM);
        text_add(&words, "` in ");
    }
    text_add(&words, "the rule `");
    if (c->name || c->text)
        text_add(&words, c->name ? c->name : c->text);
    else
        smtlib_write_term(&words, ts, c->formula, LONGEST_TERM);
    text_add(&words, is_omission ? "` is left out" : "`");
    return text_string(&words);
}

static const char *kind_of_term_slip(const term_store *ts, const term_slip *slip)
{
    term_kind kind = kind_of(ts, slip->part);
    if (slip->faulty == TRUE_TERM || kind == TERM_ITE)
        return "omission";
    if (kind == TERM_NUMBER || kind == TERM_BITS || kind == TERM_EXTRACT)
        return "constant";
    if (kind == TERM_BITS_OP)
        return sort_of(ts, slip->part) == SORT_BOOL ? "comparison" : "operator";
    if (kind == TERM_ADD)
        return "sign";
    return kind == TERM_LE || kind == TERM_EQ ? "comparison" : "connective";
}

static void add_term_slips(slip_survey *v)
{
    pool *p = v->session->pool;
    term_store *ts = v->problem->terms;
    walker walk = walker_in(p, ts);
    term_slip_vec found = {0};
    for (uint32_t i = 0; i < v->problem->constraints.count; i++)
        if (constraint_is_rule(ts, &v->problem->constraints.items[i]))
            list_term_slips(v, &walk, i, &found);
    substitution edit = substitution_in(p, ts);
    index_vec drawn = draw_slips(v, found.count);
    vec_each (index, &drawn) {
        const term_slip *slip = &found.items[*index];
        const constraint *c = &v->problem->constraints.items[slip->constraint];
        if (term_map_has(&v->counts, slip->part))
            continue;
        substitution_clear(&edit);
        substitution_bind(&edit, slip->part, slip->faulty);
        term replacement = substitute(&edit, c->formula);
        slip_label label = {c->where, kind_of_term_slip(ts, slip), describe_term_slip(v, slip)};
        slip_judge_add(v->judge, slip->constraint, replacement, add_label(v, label));
    }
}

/* ---- Rows, and the report ---- */

/* A row with a value that is missing or not of its type is refused by any validator. */
static uint64_t show_rows(slip_survey *v, given_rows *g)
{
    uint64_t unusable = 0;
    while (given_rows_next(g)) {
        bool is_whole = g->faults->undecided.count == 0 && g->faults->out_of_room.count == 0;
        for (uint32_t i = 0; i < v->problem->fields.count; i++)
            is_whole &= g->known[i];
        if (is_whole)
            slip_judge_row(v->judge, g->layout.row, &g->faults->broken);
        else if (unusable++ < PLACES_SHOWN)
            note_at(v->session, g->record->where, "warning: this row exposes nothing%s%s",
                    g->unreadable.length > 0 ? ": " : ", since it cannot be judged in full",
                    text_string(&g->unreadable));
    }
    given_rows_close(g);
    return g->count - g->ambiguous_count - unusable;
}

static cell cell_position(uint32_t position)
{
    return position > 0 ? cell_number(num_of(position)) : cell_absent();
}

static void write_missed(slip_survey *v, row_style style)
{
    static const char *const notes[] = {"valid", "line", "column", "kind", "fault"};
    session *s = v->session;
    sheet *table = sheet_new(s->pool, style);
    sheet_add_fields(table, v->problem, NULL);
    for (size_t i = 0; i < sizeof notes / sizeof *notes; i++)
        sheet_add_note(table, notes[i]);
    bool has_header = style.format != FORMAT_TABLE;
    if (has_header)
        sheet_write_header(table, &s->out);
    vec_each (slip, slip_judge_slips(v->judge)) {
        if (slip->status != SLIP_MISSED)
            continue;
        if (!has_header)
            sheet_write_header(table, &s->out);
        has_header = true;
        slip_label label = v->labels.items[slip->label];
        sheet_write_row(table, &s->out, slip->row,
                        (cell[]){cell_bool(slip->row_is_valid), cell_position(label.where.line),
                                 cell_position(label.where.column), cell_text(label.kind),
                                 cell_text(label.words)});
        output_ready(s);
    }
    output_end_table(s);
}

static exit_status report(slip_survey *v)
{
    session *s = v->session;
    uint32_t counts[SLIP_HARMLESS + 1] = {0};
    vec_each (slip, slip_judge_slips(v->judge)) {
        slip_label label = v->labels.items[slip->label];
        if (++counts[slip->status] <= MOST_LISTED && slip->status == SLIP_OPEN)
            note(s, "missed, but perhaps harmless: line %u: %s", label.where.line, label.words);
    }
    uint32_t exposed = counts[SLIP_EXPOSED], open = counts[SLIP_OPEN];
    uint32_t faults = exposed + counts[SLIP_MISSED] + open, harmless = counts[SLIP_HARMLESS];
    note(s, "the rows expose %u of %u fault%s (%.1f%%)", exposed, faults, faults == 1 ? "" : "s",
         faults > 0 ? 100.0 * exposed / faults : 100.0);
    if (open > 0)
        note(s, "for %u of the others, it is undecided whether any row could: %s", open,
             limits_reached(s->env) ? limits_reason(s->env) : "the search took too long");
    if (harmless > 0)
        note(s, "%u more %s harmless: no row could expose %s", harmless,
             harmless == 1 ? "is" : "are", harmless == 1 ? "it" : "them");
    note_total(s, "faults", faults);
    note_total(s, "exposed", exposed);
    note_total(s, "undecided", open);
    note_total(s, "harmless", harmless);
    return open > 0 ? STATUS_UNDECIDED : STATUS_DONE;
}

exit_status mutate_rules(session *s)
{
    s->spare_elements = SPARE_ELEMENTS_FOR_INVALID;
    slip_survey v = {s, .problem = session_problem(s)};
    row_style style = session_row_style(s);
    v.judge = slip_judge_new(s->pool, v.problem);
    if (s->operands[0] && s->operands[0]->language == LANGUAGE_SONDE)
        add_text_slips(&v);
    else
        add_term_slips(&v);

    given_rows *g = given_rows_open(s, v.problem, false);
    uint64_t usable = show_rows(&v, g);
    if (g->ambiguous_count > 0) {
        note(s, "%" PRIu64 " left out for an ambiguous value", g->ambiguous_count);
        return STATUS_BAD_INPUT;
    }
    if (slip_judge_finds_conflict(v.judge)) {
        note(s, "no solution exists, so rows have no score; 'sonde solve' names the conflict");
        return STATUS_NO_SOLUTION;
    }
    if (usable == 0) {
        note(s, "the file has no rows that can be judged, so nothing is exposed");
        return STATUS_UNDECIDED;
    }
    slip_judge_settle(v.judge);
    limits_pause(s->env, true);
    write_missed(&v, style);
    return report(&v);
}
