/* sonde finds test data that satisfies constraints. The manual is docs/api.md.
 *
 *     sonde *s = sonde_new(NULL);
 *     sonde_term x = sonde_int_var(s, "x");
 *     sonde_assert(s, sonde_gt(s, x, sonde_int(s, 10)));
 *     int64_t value;
 *     if (sonde_solve(s, SONDE_MIN) == SONDE_SAT && sonde_get_int64(s, x, &value) == SONDE_OK)
 *         use(value);
 *     else if (sonde_error(s))
 *         complain(sonde_error(s));
 *     sonde_free(s);
 *
 * A context owns everything that it hands out, and one thread uses it at a time. No call prints,
 * exits or aborts: a wrong one fails, and leaves the context as it was. Texts are UTF-8. One that
 * is returned lasts until the next call that returns a text. Every call that a callback makes on
 * its own context is refused, except `sonde_interrupt`. A watcher must return. An allocator may
 * instead throw a C++ exception, after which the context can only be freed; so `sonde_free` cannot
 * be refused to it, and it must not call that.
 */
#ifndef SONDE_H
#define SONDE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef struct sonde sonde;

/* A builder that fails returns SONDE_NO_TERM, and so does any builder that is given it. A term dies
 * at the pop that matches the last push before it was made, or at a reset. */
typedef uint64_t sonde_term;
#define SONDE_NO_TERM ((sonde_term)0)

typedef enum {
    SONDE_OK,
    SONDE_SAT,      /* there is a solution, and its values can be read */
    SONDE_UNSAT,    /* there is none */
    SONDE_UNKNOWN,  /* a limit came first, or the problem is too hard: see `sonde_error` */
    SONDE_END,      /* no rows are left */
    SONDE_REJECTED, /* the machine does not allow the step, or rows or tests break the rules */
    SONDE_ERROR     /* a wrong call, bad input, or no memory: see `sonde_error` */
} sonde_status;

/* Which values are wanted. */
typedef enum {
    SONDE_ANY,
    SONDE_MIN, /* the least, with variables taken in the order in which they were made */
    SONDE_MAX,
    SONDE_RANDOM,   /* each solution is equally likely */
    SONDE_SPREAD,   /* random, with every case, edge and magnitude early */
    SONDE_BOUNDARY, /* on the edges */
    SONDE_INVALID,  /* just beyond them, breaking one constraint each */
    SONDE_EVERY,    /* each solution once */
    SONDE_EVEN,     /* random, with each case of a choice equally likely, and then each value */
    SONDE_COVER     /* few rows with every feasible combination of so many columns: "strength" */
} sonde_choice;

/* ---- Contexts ---- */

/* All zeros stands for the C library's allocator and no limits. It will never gain a member. */
typedef struct {
    /* Resizes as `realloc` does: a null block allocates, and a new size of 0 frees. */
    void *(*allocate)(void *user, void *block, size_t old_size, size_t new_size);
    void *user;
    size_t memory_limit; /* in bytes */
    double time_limit;   /* in seconds, for each call */
    uint64_t work_limit; /* in ticks, for each call; unlike time, it is the same on every run */
} sonde_config;

const char *sonde_version(void);

/* `config` may be null. Returns null if there is no memory; every call accepts that, and fails. */
sonde *sonde_new(const sonde_config *config);
void sonde_free(sonde *s);

/* A new context with the same variables, constraints, objectives and options, all in its outermost
 * scope. The two share nothing, so rows that are prepared in one outlast any change to the other.
 * Its terms are its own: get them with `sonde_find`. Null on failure, which `s` then explains. */
sonde *sonde_copy(sonde *s);

/* Empties the context, but keeps its memory and options. */
void sonde_reset(sonde *s);

/* Why the last call failed or gave SONDE_UNKNOWN; null after a reset or a search that did neither.
 * If a statement has failed and nobody has asked why, the next search fails in its place, so it is
 * enough to check that. */
const char *sonde_error(sonde *s);

typedef enum {
    SONDE_NO_CAUSE,
    SONDE_BAD_INPUT,   /* a wrong call or text */
    SONDE_UNSUPPORTED, /* the text is fine, but sonde lacks something that it uses */
    SONDE_TOO_HARD,    /* sonde cannot decide it, or it is past a limit on size */
    SONDE_LIMIT,       /* the time or work that was allowed is used up */
    SONDE_INTERRUPTED,
    SONDE_NO_MEMORY /* the memory limit was reached, or the allocator refused */
} sonde_cause;

/* What kind of reason `sonde_error` gives, and its place in a text: both count from 1, or are 0.
 * Either pointer may be null. */
sonde_cause sonde_error_cause(sonde *s, size_t *line, size_t *column);

/* The name of the imported file that this place is in, or null. */
const char *sonde_error_file(sonde *s);

/* seed, timeout (seconds), work (ticks), memory (MB), priority (lex, box or pareto), epsilon,
 * range (LOW..HIGH), max-length, alphabet (ascii, text or any), spare-elements, name-cases,
 * strength (1 to 6), effort (0 to 10), or a heuristic from `sonde --list-options`. */
sonde_status sonde_set_option(sonde *s, const char *name, const char *value);

/* Stops the running search, or else the next. Safe from another thread or a signal handler. */
void sonde_interrupt(sonde *s);

/* A long call then asks `go_on` about 50 times a second, in the caller's thread, and is interrupted
 * if that returns 0. A null function removes it. */
sonde_status sonde_set_watcher(sonde *s, int (*go_on)(void *user), void *user);

/* Gives a file that a text imports. If it has the file, it sets `bytes` to `length` bytes of UTF-8
 * and returns 1. Otherwise it returns 0, and may set `bytes` to a terminated reason. The bytes
 * are copied at once. The path is joined to the importing file's folder, with `.` and `..`
 * resolved. It must return. */
typedef int (*sonde_loader)(void *user, const char *path, const char **bytes, size_t *length);

/* The library reads no file; `load` does, for later texts of `sonde_parse`, `sonde_run` and
 * `sonde_machine_load`. `path` is where those texts come from, or null. Each text asks for a file
 * once, and keeps it; that of a run asks in `sonde_next_line`. A null function removes the loader.
 * `sonde_copy` keeps the files, but not the loader. */
sonde_status sonde_set_loader(sonde *s, sonde_loader load, void *user, const char *path);

/* The bytes that the context holds now, and the ticks that it has spent since it was made. */
size_t sonde_memory_used(sonde *s);
uint64_t sonde_work_done(sonde *s);

/* ---- Terms. An Int is accepted where a Real is expected. ---- */

sonde_term sonde_bool_var(sonde *s, const char *name);
sonde_term sonde_int_var(sonde *s, const char *name);
sonde_term sonde_real_var(sonde *s, const char *name);
sonde_term sonde_string_var(sonde *s, const char *name);

sonde_term sonde_bool(sonde *s, int truth);
sonde_term sonde_int(sonde *s, int64_t n);
sonde_term sonde_real(sonde *s, int64_t numerator, int64_t denominator);
sonde_term sonde_number(sonde *s, const char *digits); /* any size: "-12", "0.25" or "1/3" */
sonde_term sonde_string(sonde *s, const char *characters);
sonde_term sonde_sized_string(sonde *s, const char *characters, size_t size); /* may hold zeros */

sonde_term sonde_not(sonde *s, sonde_term a);
sonde_term sonde_and(sonde *s, sonde_term a, sonde_term b);
sonde_term sonde_or(sonde *s, sonde_term a, sonde_term b);
sonde_term sonde_implies(sonde *s, sonde_term a, sonde_term b);
sonde_term sonde_ite(sonde *s, sonde_term condition, sonde_term then, sonde_term otherwise);

sonde_term sonde_eq(sonde *s, sonde_term a, sonde_term b);
sonde_term sonde_ne(sonde *s, sonde_term a, sonde_term b);
sonde_term sonde_lt(sonde *s, sonde_term a, sonde_term b);
sonde_term sonde_le(sonde *s, sonde_term a, sonde_term b);
sonde_term sonde_gt(sonde *s, sonde_term a, sonde_term b);
sonde_term sonde_ge(sonde *s, sonde_term a, sonde_term b);

sonde_term sonde_neg(sonde *s, sonde_term a);
sonde_term sonde_abs(sonde *s, sonde_term a);
sonde_term sonde_add(sonde *s, sonde_term a, sonde_term b);
sonde_term sonde_sub(sonde *s, sonde_term a, sonde_term b);
sonde_term sonde_mul(sonde *s, sonde_term a, sonde_term b);

/* A division by zero has no value, and a comparison that reads one is false. */
sonde_term sonde_div(sonde *s, sonde_term a, sonde_term b);     /* exact: gives a Real */
sonde_term sonde_int_div(sonde *s, sonde_term a, sonde_term b); /* so that `mod` is not negative */
sonde_term sonde_mod(sonde *s, sonde_term a, sonde_term b);

sonde_term sonde_length(sonde *s, sonde_term string);
sonde_term sonde_concat(sonde *s, sonde_term a, sonde_term b);
sonde_term sonde_contains(sonde *s, sonde_term string, sonde_term part);
sonde_term sonde_starts_with(sonde *s, sonde_term string, sonde_term part);
sonde_term sonde_ends_with(sonde *s, sonde_term string, sonde_term part);
sonde_term sonde_matches(sonde *s, sonde_term string, const char *pattern); /* as in .sonde */

sonde_term sonde_all(sonde *s, const sonde_term *terms, size_t count);
sonde_term sonde_any(sonde *s, const sonde_term *terms, size_t count);
sonde_term sonde_sum(sonde *s, const sonde_term *terms, size_t count);
sonde_term sonde_distinct(sonde *s, const sonde_term *terms, size_t count);

/* Bit-vectors have from 1 to 65,536 bits. `sonde_eq`, `sonde_ne`, `sonde_distinct` and `sonde_ite`
 * take those of one width. As an objective or a result, one stands for its unsigned number. */
sonde_term sonde_bits_var(sonde *s, const char *name, size_t width);
sonde_term sonde_bits(sonde *s, uint64_t n, size_t width); /* n must fit */
size_t sonde_width(sonde *s, sonde_term bits);             /* 0 on failure */

/* Further operators, by name. Those on bit-vectors have the names and meanings of SMT-LIB: "bvnot",
 * "bvadd", "bvslt", "concat", "ubv_to_int", and with an index "zero_extend" or "rotate_left". The
 * index of "int_to_bv" is a width, so with `sonde_number` it makes a constant of any size. Those on
 * integers are as in .sonde: "~", "popcount", "&", "|", "^", "<<", ">>", "**" and "wrap". */
sonde_term sonde_unary(sonde *s, const char *name, sonde_term a);
sonde_term sonde_binary(sonde *s, const char *name, sonde_term a, sonde_term b);
sonde_term sonde_indexed(sonde *s, const char *name, size_t index, sonde_term a);
sonde_term sonde_extract(sonde *s, size_t high, size_t low, sonde_term bits); /* with both ends */

/* The newest variable of this name, or a part of one: "lines[0].sku". */
sonde_term sonde_find(sonde *s, const char *name);

/* The type of a variable or of such a part as JSON: {"type": "list", "of": {"type": "date"}}. With
 * a null name, an object with the type of each variable. */
const char *sonde_describe(sonde *s, const char *name);

/* ---- Statements ---- */

sonde_status sonde_assert(sonde *s, sonde_term formula);

/* The same, with a name for conflicts and invalid rows. */
sonde_status sonde_assert_named(sonde *s, sonde_term formula, const char *name);

/* Adds the variables, constraints and objectives of a text in the .sonde language or SMT-LIB. */
sonde_status sonde_parse(sonde *s, const char *source);

/* Objectives are numbered from 0 in the order given. The preferences of one group are one
 * objective: the least total weight of those that do not hold. The group's name may be null. */
sonde_status sonde_minimize(sonde *s, sonde_term number);
sonde_status sonde_maximize(sonde *s, sonde_term number);
sonde_status sonde_prefer(sonde *s, sonde_term formula, int64_t weight, const char *group);

/* These two hold for the next search only, unless a pop comes first. SONDE_MIN and SONDE_MAX take
 * the selected variables first, in the order of the calls; SONDE_EVERY tells solutions apart by
 * them alone, and SONDE_COVER combines only them. */
sonde_status sonde_assume(sonde *s, sonde_term formula);
sonde_status sonde_select(sonde *s, const char *name);

sonde_status sonde_push(sonde *s);
sonde_status sonde_pop(sonde *s);

/* ---- Searches. What they find lasts until the next search, statement or new variable. ---- */

/* SONDE_ANY, SONDE_MIN and SONDE_MAX meet the objectives first; the three random choices
 * ignore them. After SONDE_UNKNOWN, the best solution so far can be read if there is one. With the
 * priority pareto, SONDE_ANY gives another point of the front each time, and then SONDE_END. */
sonde_status sonde_solve(sonde *s, sonde_choice choice);

/* Prepares the rows of SONDE_RANDOM or a later choice. After SONDE_SAT, each `sonde_next` makes one
 * of them the solution, and returns SONDE_SAT or SONDE_END. */
sonde_status sonde_prepare(sonde *s, sonde_choice choice);
sonde_status sonde_next(sonde *s);

/* Passes over so many of the prepared rows; random ones in a time that does not grow with it. */
sonde_status sonde_skip(sonde *s, uint64_t count);

typedef enum {
    SONDE_ATTAINED,
    SONDE_STRICT,    /* solutions come as close to the value as one likes */
    SONDE_UNBOUNDED, /* there is no value */
    SONDE_UNPROVED   /* the value is the best so far */
} sonde_extent;

/* The infimum (SONDE_MIN) or supremum (SONDE_MAX) of a number, whatever the objectives. After
 * SONDE_SAT, it is read as the optimum of objective 0. If the number may have no value, the search
 * assumes that it has one, and a core can hold that assumption. */
sonde_status sonde_bound(sonde *s, sonde_term number, sonde_choice choice);

/* ---- Results ---- */

sonde_status sonde_get_bool(sonde *s, sonde_term t, int *value);
sonde_status sonde_get_int64(sonde *s, sonde_term t, int64_t *value); /* fails unless it is exact */
sonde_status sonde_get_uint64(sonde *s, sonde_term t, uint64_t *value); /* likewise */
sonde_status sonde_get_double(sonde *s, sonde_term t, double *value);

/* Any value in its own form: "1/3", "12.50", "2026-02-28", a label, or a string's characters. Null
 * on failure. `length` may be null; it is there for strings that hold a zero. */
const char *sonde_get_text(sonde *s, sonde_term t, size_t *length);

/* A variable of any type as JSON; with a null name, an object of all of them. */
const char *sonde_get_json(sonde *s, const char *name);

/* Why a boundary row is there, a line for each reason; the goals that a row of SONDE_COVER is to
 * meet; or the constraint that an invalid row breaks and, on a second line, how. */
const char *sonde_get_reasons(sonde *s);

/* How the random rows of the last search fall short, a line for each way: variables that are not
 * exactly uniform under SONDE_RANDOM, a plug-in that accepts too few rows, a `usually` that misses
 * its share, or what is dull about the first 1,000 rows of another mode. For SONDE_EVERY, a string
 * with characters that the list leaves out. Also after SONDE_UNSAT, a hint for each pattern that
 * seems to be meant as a search. Also the warnings about a machine that is loaded. Empty if there
 * is nothing to say.
 */
const char *sonde_get_warnings(sonde *s);

/* `value` becomes the text of a number, or null if unbounded. An objective that is left without a
 * value, such as a division by zero, counts as unbounded. Either pointer may be null. */
sonde_status sonde_get_optimum(sonde *s, size_t objective, sonde_extent *extent,
                               const char **value);

/* After SONDE_UNSAT: a minimal set of the assumptions that cannot hold. It lasts like a solution.
 */
sonde_status sonde_get_core(sonde *s, const sonde_term **members, size_t *count);

/* After SONDE_UNSAT: a minimal set of the constraints that cannot hold, a line for each. If
 * it cannot be decided whether fewer would do, `sonde_get_warnings` says so. */
const char *sonde_get_conflict(sonde *s);

/* ---- Plug-ins: rules and heuristics in your own code. The manual is docs/plugins.md. ---- */

/* Zero it, set `size`, `name` and the functions that you need; later releases may add members.
 * Each function must return. It may use only `view`, and only until it returns: to make terms, to
 * read their values, and for the calls below. If one of those fails and the function
 * does not ask `sonde_error` why, the search ends with SONDE_ERROR. */
typedef struct {
    size_t size; /* sizeof(sonde_plugin) */
    const char *name;
    void *user;

    /* The whole rule: whether it holds for the values of the watched terms. It must depend on
     * nothing else, and take any values at any time. Only a plug-in that just decides needs none.
     */
    int (*accepts)(void *user, sonde *view);

    /* The rest guide a search. It assigns the watched formulas and bit-vectors one by one, and
     * `backtrack` keeps only the first `count` of those assignments. Each search starts with a
     * count of 0. A bit-vector is assigned once all its bits are, and its `truth` is then 1. */
    void (*assign)(void *user, sonde *view, size_t index, int truth);
    void (*backtrack)(void *user, sonde *view, size_t count);

    /* May imply formulas, add lemmas, or blame assignments that break the rule together. */
    void (*propagate)(void *user, sonde *view);

    /* Must blame those of the first `count` assignments for which it implied this. Without this
     * function, all of them are blamed. */
    void (*explain)(void *user, sonde *view, size_t index, int truth, size_t count);

    /* May pick the next decision. */
    void (*decide)(void *user, sonde *view);
} sonde_plugin;

/* The formula that the plug-in accepts these terms: assert it, assume it, or use it in another.
 * They are formulas, numbers, strings or bit-vectors, and are known by their index from then on.
 * The struct is copied. `user` must last as long as the formula, and `sonde_copy` shares it. */
sonde_term sonde_plug(sonde *s, const sonde_plugin *functions, const sonde_term *watched,
                      size_t count);

/* A watched term as a term of the view. A rejection rules out the values of just those that
 * `accepts` has asked for. In the other functions, only such a term can be read, and only while it
 * is assigned. */
sonde_term sonde_watched(sonde *view, size_t index);

/* Outside `accepts`: the `truth` of a watched formula or bit-vector, or -1 unless it is assigned.
 */
int sonde_truth(sonde *view, size_t index);

/* In `propagate`: this watched formula must have this truth. */
sonde_status sonde_imply(sonde *view, size_t index, int truth);

/* In `propagate` or `explain`: names assignments. Several calls add up to one reason. */
sonde_status sonde_blame(sonde *view, const size_t *indices, size_t count);

/* In `decide`, at most once: the search tries this truth for an unassigned watched formula. */
sonde_status sonde_decide(sonde *view, size_t index, int truth);

/* In `accepts` or `propagate`: a formula of the view that follows from the rule. It may have new
 * comparisons. SONDE_UNKNOWN means that a limit is reached, and the function should return. */
sonde_status sonde_add_lemma(sonde *view, sonde_term formula);

/* Makes the search end with SONDE_ERROR and this reason, once the function has returned. */
sonde_status sonde_fail(sonde *view, const char *reason);

/* ---- Commands. One lasts until the next search, statement or new variable. ---- */

/* Sets up any command of the program, such as "check", "tests" or "mutate", or "solve" for a
 * script. `source` is the text of its first file, or null for the context's own problem. `data` is
 * that of its second file, the rows or the suite, or null. `flags` is null or ends with null, and
 * has the command's flags without their dashes: "cover=mcdc", "n=100", "unique". The context's
 * seed, epsilon, range, max-length, alphabet and heuristics are their defaults. */
sonde_status sonde_run(sonde *s, const char *command, const char *source, const char *data,
                       const char *const *flags);

/* Gives the next piece of a text, in whole characters and with a terminating zero, or null at the
 * end. The piece is copied at once. It must return. */
typedef const char *(*sonde_reader)(void *user);

/* After a `sonde_run` without `data`, and before its first line: `read` gives the data instead, as
 * `sonde_next_line` needs it. Rows then stream through "fill" or "check" in flat memory. */
sonde_status sonde_stream_data(sonde *s, sonde_reader read, void *user);

/* What the command "run" asks of the system that it tests. The lines are those of a program. */
typedef enum {
    SONDE_START,   /* before the first line, and again after each stop */
    SONDE_SEND,    /* take `line`, which has no newline */
    SONDE_RECEIVE, /* set `*answer` to the next line, if one comes within `wait` seconds */
    SONDE_STOP,    /* once for each start that was served, however the run ends */
    SONDE_REPORT,  /* with the flag "junit=NAME": `line` is the report so far */
} sonde_request;

typedef enum {
    SONDE_GIVE_UP, /* ends the command with SONDE_ERROR; `*answer` may say why */
    SONDE_SERVED,
    SONDE_SILENT,  /* there is no line to receive */
    SONDE_CRASHED, /* fails the test, and stops the system; `*answer` may say why */
} sonde_reply;

/* The answer is copied at once. The function must return, and may not use the context. */
typedef sonde_reply (*sonde_system)(void *user, sonde_request request, const char *line,
                                    double wait, const char **answer);

/* After a `sonde_run` of "run", and before its first line: `serve` stands for the program. The
 * command's data, if it has any, is the stored suite. */
sonde_status sonde_set_system(sonde *s, sonde_system serve, void *user);

/* Takes what the flags "trace=NAME" and "proof=NAME" ask for. The first call for a name has no
 * bytes: make that file, or empty it. Each later one adds to it. It returns 0, or why it cannot as
 * `errno` would. It must return, and may not use the context. */
typedef int (*sonde_writer)(void *user, const char *name, const char *bytes, size_t length);

/* After a `sonde_run`, and before its first line. */
sonde_status sonde_set_writer(sonde *s, sonde_writer write, void *user);

/* Does the work for the next line that the command prints, by default a row as JSON, and returns
 * SONDE_OK. After the last line it says how the command has ended: SONDE_END, SONDE_UNSAT,
 * SONDE_REJECTED, SONDE_UNKNOWN or SONDE_ERROR. `length` may be null; CSV can hold a zero. */
sonde_status sonde_next_line(sonde *s, const char **line, size_t *length);

/* What the command has said beside its rows so far, such as its summary: a line for each note. */
const char *sonde_get_notes(sonde *s);

/* The figures of that summary as a JSON object, once the command has ended: {"rows":9,"bad":2}. */
const char *sonde_get_totals(sonde *s);

/* Gets a row as JSON, and returns 1 if it fails, 0 if it passes, or -1 to end with the best row so
 * far. It must return, and may not use the context. */
typedef int (*sonde_predicate)(void *user, const char *row);

/* Finds a simpler row that also fails, and that breaks just the rules that `row` breaks. `source`
 * and `flags` are as for "check". After SONDE_OK, `least` is that row as JSON. It is an error if
 * `row` itself passes. */
sonde_status sonde_shrink(sonde *s, const char *source, const char *row, const char *const *flags,
                          sonde_predicate fails, void *user, const char **least);

/* ---- Stepping a machine beside a running system. Values travel as JSON. ---- */

/* Starts the machine or system of this name in a .sonde text; with a null name, its last system or
 * only machine. It replaces the one before, and is apart from the context's constraints. A model
 * in which nothing can fire at the start is an error. */
sonde_status sonde_machine_load(sonde *s, const char *source, const char *name);

/* Its types, as from `sonde_describe`: {"state": {NAME: TYPE, ...}, "gates": {NAME: {"direction":
 * "input", "parameters": {NAME: TYPE, ...}}, ...}, "transitions": {NAME: GATE, ...}}. */
const char *sonde_machine_describe(sonde *s);

/* What can fire now: [{"transition": "Till.pay", "gate": "coin", "direction": "input"}, ...]. */
const char *sonde_machine_fireable(sonde *s);

/* Finds parameters with which a transition can fire, as an object, and takes no step. Returns
 * SONDE_SAT or SONDE_UNSAT. The choice is SONDE_ANY, _MIN, _MAX, _RANDOM or _BOUNDARY. */
sonde_status sonde_machine_choose(sonde *s, const char *transition, sonde_choice choice,
                                  const char **parameters);

/* Takes an input that was sent or an output that was seen; `parameters` may be null if there are
 * none. Returns SONDE_OK, or SONDE_REJECTED and stays where it was. It also stays after
 * SONDE_UNKNOWN: the system may have gone past a bound of the model, such as the size of a list. */
sonde_status sonde_machine_step(sonde *s, const char *gate, const char *parameters);

/* Likewise for the observation that no output comes. */
sonde_status sonde_machine_silence(sonde *s);

/* The outputs that the model allows now, in words for a message: "change(20) or sold_out", or "no
 * output". After SONDE_REJECTED, it says what was expected. */
const char *sonde_machine_expected(sonde *s);

/* Undoes the last step or silence; SONDE_END if there is none. */
sonde_status sonde_machine_back(sonde *s);

/* Every state that the machine can be in, as an array of objects. */
const char *sonde_machine_states(sonde *s);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
