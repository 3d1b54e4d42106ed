/* The inside of a context, for the files of this folder.
 *
 * A handle is a term in its low half and, in its high half, the *stamp* of the scope in which the
 * term was made. Stamps are never reused, and each context starts at a different one, so a handle
 * that is stale or foreign shows itself.
 *
 * Invariants: `scopes` is empty only until the first call has set the context up; its first entry
 * is the outermost. If there is a solver, it has the context's scopes, and the constraints before
 * `handed_over`. While `has_results`, the problem's constraints end with the assumptions of the
 * last search.
 */
#ifndef SONDE_API_CONTEXT_H
#define SONDE_API_CONTEXT_H

#include "analysis/defined.h"
#include "api/stated.h"
#include "query/query.h"
#include "sonde.h"
#include "terms/bitvectors.h"

/* How much there was when the scope was opened. */
typedef struct {
    uint32_t stamp;
    stated_mark stated;
    terms_mark terms;
    uint32_t plugins;
} api_scope;

typedef struct {
    double seconds;
    uint64_t ticks;
    priority priority;       /* among the objectives */
    uint32_t spare_elements; /* by how many an invalid list may be too long */
    bool names_cases;        /* as in `row_style` */
    query_request defaults;  /* the seed and the order of values */
} api_settings;

/* A row of SONDE_BOUNDARY, SONDE_INVALID or SONDE_COVER. */
typedef struct {
    const value *row;      /* by slot of the context's problem */
    const value *restated; /* by slot of the problem in which it was found */
    const char *reasons;
} listed_row;

typedef struct {
    bool is_unsat;
    uint32_t assumption_count;
    pool *pool; /* or null until it is needed */

    /* The solution is a model, a row, both or neither. */
    model *model;
    const value *row;
    const listed_row *listed_row; /* if it is one */
    const optimum *optima;
    uint32_t optimum_count;
    bool is_bound; /* the optimum is that of `sonde_bound`, not of the problem's objectives */

    /* The prepared rows. Listed ones are found at once, in a problem of their own. */
    sonde_choice prepared; /* SONDE_ANY if there are none */
    uint64_t next_row;
    vec(listed_row) listed;
    arena listed_data;
    const problem *restated;        /* or null */
    const uint32_t *restated_slots; /* by slot of the context's problem */

    struct api_run *run;  /* or null */
    const char *conflict; /* that it has found, or null */
    const char *hints;    /* that it has given beside that, or null */
} api_results;

/* Finds slots or fields by name. It is filled when asked, and emptied when what it holds dies. */
typedef struct {
    map indices; /* by the hash of the name */
    uint32_t count;
} name_index;

typedef struct {
    sonde_loader load; /* or null */
    void *user;
    text path;
} api_loader;

/* In the last two states every call is refused. A view is in one of those unless a plug-in runs. */
typedef enum { IN_NO_CALLBACK, IN_VIEW, IN_ALLOCATOR, IN_WATCHER } callback_state;

struct sonde {
    env env;
    env_guard guard;
    sonde_config config;
    int (*go_on)(void *);
    void *watcher;
    api_loader loader;
    callback_state callback;
    bool was_refused;            /* some call, since a plug-in was last called */
    struct api_plugins *plugins; /* null until there is one; see plugins.h */
    struct api_plugins *viewed;  /* null unless this context is their view */
    pool *pool;
    term_store *terms;
    api_settings settings;
    uint64_t sampler_count; /* since the seed was set */

    stated stated;
    term_map slot_of;   /* may have entries for dead terms */
    term_vec assumed;   /* for the next search */
    index_vec selected; /* fields, likewise */
    name_index slot_names, field_names;
    vec(api_scope) scopes;
    uint32_t last_stamp;
    bool has_partial_terms; /* until then `defined` is not set up, and tests cost nothing more */
    definedness defined;

    /* Each is null until it is needed. */
    solver *solver;
    optimizer *optimizer;
    query *query;
    model *row_model;
    pool *machine_pool;
    struct api_machine *machine; /* it lives in that pool, so it counts only if there is one */
    bool machine_needs_seed;
    uint32_t handed_over;
    sonde *unfinished_copy; /* only while `sonde_copy` runs, or after its allocator has thrown */

    bool has_searched, has_results;
    api_results results;
    term_vec operands; /* scratch */
    text returned;

    enum { CALL_PLAIN, CALL_STATEMENT, CALL_SEARCH } call; /* what a failure means */
    pool *call_pool;                                       /* freed if the call fails; or null */
    bool error_is_unread, statement_was_dropped;
    sonde_cause cause;
    place error_place;                         /* without its file */
    char error_file[FAILURE_MESSAGE_SIZE];     /* empty if there is none */
    char error[3 * FAILURE_MESSAGE_SIZE + 64]; /* empty if there is none */
};

/* ---- Failure ---- */

static inline bool api_is_callable(const sonde *s)
{
    return s && s->callback == IN_NO_CALLBACK;
}

static inline bool api_is_callable_or_view(const sonde *s)
{
    return s && s->callback <= IN_VIEW;
}

void api_note_refusal(sonde *s);

/* Public calls never nest, so each simply takes over the context's one guard. */
static inline env_guard *api_arm(sonde *s)
{
    s->env.guard = &s->guard;
    s->call = CALL_PLAIN;
    return &s->guard;
}

/* Records the failure and cleans up after it. Returns SONDE_UNKNOWN or SONDE_ERROR. */
sonde_status api_recover(sonde *s);

void api_set_up(sonde *s);

/* A store for the files of a new text, or null if there is no loader. */
file_store *api_new_files(sonde *s, pool *p);

/* One of these opens each public function that can fail: from here on, a failure returns from it.
 */
#define RETURN_STATUS_ON_FAILURE(s) OPEN_CALL(s, api_is_callable, SONDE_ERROR, api_recover(s))
#define RETURN_ON_FAILURE(s, result) OPEN_CALL(s, api_is_callable, result, (api_recover(s), result))

/* The same for the calls that a plug-in's view takes too. */
#define RETURN_STATUS_ON_FAILURE_IN_VIEW(s)                                                        \
    OPEN_CALL(s, api_is_callable_or_view, SONDE_ERROR, api_recover(s))
#define RETURN_ON_FAILURE_IN_VIEW(s, result)                                                       \
    OPEN_CALL(s, api_is_callable_or_view, result, (api_recover(s), result))

#define OPEN_CALL(s, is_allowed, if_refused, if_failed)                                            \
    if (!is_allowed(s))                                                                            \
        return api_note_refusal(s), if_refused;                                                    \
    if (setjmp(api_arm(s)->jump) != 0)                                                             \
        return if_failed;                                                                          \
    if ((s)->scopes.count == 0)                                                                    \
    api_set_up(s)

#define api_fail(s, ...) env_fail(&(s)->env, FAILURE_INPUT, __VA_ARGS__)

static inline void api_require(sonde *s, const void *pointer, const char *what)
{
    if (!pointer)
        api_fail(s, "expected %s, found a null pointer", what);
}

/* A line for each warning about the machine that is loaded, if one is. Not in the core. */
void api_write_machine_warnings(const sonde *s, text *lines);

/* Returns its length, once it is known to be there and to be UTF-8. */
size_t api_require_text(sonde *s, const char *given, const char *what);

/* For a build of the core alone. */
static inline _Noreturn void api_fail_lacking(sonde *s, const char *what)
{
    env_fail(&s->env, FAILURE_UNSUPPORTED, "this build of sonde has only the core, which lacks %s",
             what);
}

/* Call it before the limits are ended. */
sonde_cause api_cause_of(const sonde *s, failure_kind kind);

void api_record_error(sonde *s, sonde_cause cause, place where, const char *lead,
                      const char *message);

/* Fails with the error that is already recorded. */
_Noreturn void api_fail_again(sonde *s);

void api_free_call_pool(sonde *s);

/* Around work that may take long. A limit within makes the call return SONDE_UNKNOWN. The second
 * fails if a plug-in has. */
void api_start_limits(sonde *s);
void api_end_limits(sonde *s);

/* Records the reason, ends the limits, and returns SONDE_UNKNOWN. */
sonde_status api_give_up(sonde *s, const char *reason);

/* ---- Handles ---- */

uint32_t api_stamp_of_older(const sonde *s, term t);
_Noreturn void api_reject_handle(sonde *s, sonde_term handle);
_Noreturn void api_reject_sort(sonde *s, term t, const char *expected);
_Noreturn void api_reject_unlike(sonde *s, term t, term before);

static inline sonde_term api_handle(const sonde *s, term t)
{
    const api_scope *innermost = &vec_last(&s->scopes);
    bool is_inner = t >= innermost->terms.terms || s->scopes.count == 1;
    return (uint64_t)(is_inner ? innermost->stamp : api_stamp_of_older(s, t)) << 32 | t;
}

static inline term api_term(sonde *s, sonde_term handle)
{
    term t = (term)handle;
    if (t == NO_TERM || t >= terms_count(s->terms) || api_handle(s, t) != handle)
        api_reject_handle(s, handle);
    return t;
}

static inline term api_formula(sonde *s, sonde_term handle)
{
    term t = api_term(s, handle);
    if (sort_of(s->terms, t) != SORT_BOOL)
        api_reject_sort(s, t, "Bool");
    return t;
}

static inline term api_number(sonde *s, sonde_term handle)
{
    term t = api_term(s, handle);
    if (!sort_is_numeric(sort_of(s->terms, t)))
        api_reject_sort(s, t, "Int or Real");
    return t;
}

/* A number, or the unsigned one that a bit-vector spells. */
static inline term api_measure(sonde *s, sonde_term handle)
{
    term t = api_term(s, handle);
    if (sort_is_numeric(sort_of(s->terms, t)))
        return t;
    if (term_width(s->terms, t) == 0)
        api_reject_sort(s, t, "Int, Real or BitVec");
    return term_bits_to_int(s->terms, t);
}

static inline uint32_t api_slot_of(const sonde *s, term t)
{
    uint32_t index = term_map_get(&s->slot_of, t, INT32_MAX);
    bool is_alive =
        index < s->stated.problem.slots.count && s->stated.problem.slots.items[index].variable == t;
    return is_alive ? index : NO_SLOT;
}

/* ---- Terms that may have no value ---- */

/* Call before such a term is handed out. */
void api_note_partial(sonde *s);

term api_defined_when(sonde *s, term t);

/* What an operator other than a connective has made, given that its operands may have no value. */
term api_require_operands(sonde *s, term result, const term *operands, uint32_t count);

/* `t` where `defined` holds, and otherwise no value. It is a number or a bit-vector. */
term api_only_where(sonde *s, term defined, term t);

/* ---- Building ---- */

term api_add_variable(sonde *s, sort of, const char *name);

/* A bit operator of the .sonde language on the one or two Ints that it takes. */
term api_lower_bitwise(sonde *s, const char *name, const term *operands, uint32_t count);

/* ---- Plug-ins ---- */

uint32_t api_plugin_count(const sonde *s);
void api_keep_plugins(sonde *s, uint32_t count);
void api_copy_plugins(sonde *to, const sonde *from);
void api_free_view(sonde *s);

/* Whether a plug-in has failed since this was last asked. That is then the environment's failure.
 */
bool api_take_plugin_failure(sonde *s);

/* ---- State ---- */

void api_forget_results(sonde *s);

/* Call before the problem changes. */
static inline void api_change(sonde *s)
{
    if (s->has_results)
        api_forget_results(s);
    if (s->optimizer)
        optimizer_forget_front(s->optimizer);
}

api_scope api_scope_here(sonde *s);

/* Forgets all that has been stated since the scope was opened. */
void api_rewind(sonde *s, const api_scope *scope);

/* The incremental solver, brought up to date. */
solver *api_solver(sonde *s);

/* The pool that lasts as long as the results. */
pool *api_results_pool(sonde *s);

/* Those of the last search; valid until `operands` is next used. */
const term *api_last_assumptions(sonde *s);

/* Uses the assumptions and the selection up, even if it fails, and starts the limits. Returns the
 * selected fields. */
index_vec api_begin_search(sonde *s);

/* States the context's problem and assumptions again in an empty problem over another store, with a
 * name for each constraint. Returns the slot there of each of the context's slots. */
const uint32_t *api_restate(const sonde *s, problem *into, uint32_t spare_elements);

/* Makes `api_slot_of` know a problem's slots from this one on. */
void api_index_slots(sonde *s, const problem *p, uint32_t first);

void api_require_unsat(sonde *s);

/* The newest of that name. Without one, the first two return null and the third fails. */
const slot *api_slot_named(sonde *s, const char *name);
const field *api_field_named(sonde *s, const char *name);
const field *api_require_field(sonde *s, const char *name);

/* Whether a newer variable has the name of this field. */
bool api_is_hidden(sonde *s, uint32_t index);

/* Its variable; but for a decimal, the Real that it stands for and not its count of units. */
term api_term_of_slot(sonde *s, const slot *found);

/* As a JSON object. */
void api_write_row(const sonde *s, text *out, const problem *p, const value *row);

/* As a JSON object with the type of each variable. */
void api_write_types(text *out, const problem *p);

/* Starts a member of the JSON object that is being written. */
void api_write_key(text *out, const char *name);

/* The text to return, emptied. */
static inline text *api_start_text(sonde *s)
{
    s->returned.length = 0;
    return &s->returned;
}

#endif
