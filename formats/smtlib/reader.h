/* The reader carries out the commands that state a problem, and keeps the stack of what they have
 * stated. It knows nothing of solving: script/ and problem.c build on it.
 *
 * A function named `read_...` starts at the current token and ends on the last token of what it
 * reads. Terms are built as they are read, with no syntax tree in between. After a failure,
 * `reader_abandon_command` leaves the reader as it was before the command.
 */
#ifndef SONDE_FORMATS_SMTLIB_READER_H
#define SONDE_FORMATS_SMTLIB_READER_H

#include "formats/smtlib/lexer.h"
#include "formats/smtlib/symbols.h"
#include "terms/problem.h"
#include "terms/walk.h"

/* A `define-fun` with parameters. */
typedef struct {
    uint32_t parameter_count;
    term parameters[];
} macro;

/* A `minimize`, `maximize` or `assert-soft`. */
typedef struct {
    objective_kind kind;
    term term;
    num weight;
    const char *name; /* as written; for a soft constraint, its group's */
} script_goal;

typedef struct {
    uint32_t names, families, instances, constraints, goals;
    arena_mark data;
    terms_mark terms;
} reader_mark;

typedef struct {
    pool *pool;
    env *env;
    term_store *terms;
    smtlib_lexer lexer;
    arena data;      /* lives and dies with the scopes */
    arena temporary; /* lasts for one command */

    symbol_table names, locals, families, instances;
    vec(const struct sort_instance *) origins; /* by sort, for those that a family made */
    vec(constraint) constraints;
    vec(script_goal) goals;
    vec(reader_mark) scopes;
    reader_mark start;     /* after the built-in names */
    reader_mark command;   /* before the current command */
    reader_mark lingering; /* older names have outlived their scope, and may be declared again */
    place command_place;
    bool awaits_command; /* the name of the next one has not been read yet */

    size_t text_limit;        /* how much of each assertion's text is kept */
    bool global_declarations; /* a pop keeps names */
    bool names_are_text;      /* they go into rows, so they must be UTF-8 */
    bool old_strings;         /* before version 2.6, strings have C's escapes */
    bool real_numerals;       /* the logic has no integers */

    /* The work space of reading a term. */
    vec(struct term_frame) frames;
    term_vec operands;
    index_vec code_points;
    substitution expansion;
    uint64_t expanded;    /* terms that macros have made in this command */
    bool has_parameters;  /* the term is the body of a function */
    uint32_t last_label;  /* the newest `:named` of this command, or NO_SYMBOL */
    vec(sort) unfinished; /* datatypes that do not have their constructors yet */
    text scratch;
} smtlib_reader;

/* The reader lives in `p`, and dies with it. */
smtlib_reader *reader_new(pool *p, term_store *ts, byte_source source);

/* Moves to the name of the next command. False at the end of the input. */
bool reader_begin_command(smtlib_reader *r);

/* Carries out a command that states something, up to its last parenthesis. If the current token
 * names no such command, returns false and reads nothing. */
bool reader_state(smtlib_reader *r);

_Noreturn void reader_fail_unknown_command(smtlib_reader *r);

/* Undoes the command, and leaves the lexer where it is. */
void reader_abandon_command(smtlib_reader *r);

/* Expects the command's last parenthesis. */
void reader_end_command(smtlib_reader *r);

/* For text that is passed over: fails if the current token starts an assertion, which only a
 * missing parenthesis can have put there. */
void reader_refuse_assertion(smtlib_reader *r);

/* Moves on in that way until no parenthesis is open, or the input ends. */
void reader_skip_rest(smtlib_reader *r);

/* The same, but the input must not end first. */
void reader_skip_command(smtlib_reader *r);

/* Whether the current token names a command, of the standard or of Z3, that only asks or prints. */
bool reader_at_query(const smtlib_reader *r);

/* After a failure: whether it was at text outside any command, or at an assertion inside one. */
bool reader_at_lost_text(const smtlib_reader *r);

/* The rest of a `push` or `pop`: the number of levels, which for a pop is checked. */
uint32_t reader_levels(smtlib_reader *r, bool popping);

void reader_push(smtlib_reader *r);
void reader_pop(smtlib_reader *r);

/* Names linger, as they do in Z3: they may be used, or declared again. */
void reader_reset_assertions(smtlib_reader *r);

/* Forgets everything that was stated, and the terms. */
void reader_reset(smtlib_reader *r);

/* Makes a variable that exists already known by a name. Before the first command. */
void reader_import(smtlib_reader *r, const char *name, term variable);

/* Appends the variables and assertions in force. Their texts stay the reader's. */
void reader_export(const smtlib_reader *r, problem *p);

/* Appends the goals; soft constraints of one group become one objective. */
void reader_export_objectives(const smtlib_reader *r, problem *p);

/* Adds the formula that starts at the current token to the constraints. */
void read_constraint(smtlib_reader *r, place where);

term read_term(smtlib_reader *r);

/* A term of this sort; an Int is converted to a Real. */
term read_term_of(smtlib_reader *r, sort expected);

/* ---- For the reader's own files ---- */

/* The current token as a sort or label that is to be added to a table, with its name copied to `a`.
 * Fails if the name is taken there. */
smtlib_symbol read_new_name(smtlib_reader *r, const symbol_table *table, arena *a);

/* The same for `reader_add_function`. Only the names of Core and reserved words count as taken. */
smtlib_symbol read_new_function_name(smtlib_reader *r, arena *a);

/* Adds a constant or function beside the others of its name. Fails if one has the same sorts. */
void reader_add_function(smtlib_reader *r, smtlib_symbol s, place where);

/* Whether a name of the script has outlived its scope. */
bool reader_is_lingering(const smtlib_reader *r, const smtlib_symbol *s);

/* Stages the current token as a local name. */
smtlib_symbol *read_local(smtlib_reader *r, symbol_kind kind);

/* Reveals the locals from `first` on, which must differ. */
void reader_reveal_locals(smtlib_reader *r, uint32_t first);

void reader_add_syntax(smtlib_reader *r);

/* The rest of a command, from its name on. */
void state_declare_const(smtlib_reader *r);
void state_declare_fun(smtlib_reader *r);
void state_define_const(smtlib_reader *r);
void state_define_fun(smtlib_reader *r);
void state_define_fun_rec(smtlib_reader *r);
void state_define_funs_rec(smtlib_reader *r);
void state_declare_sort(smtlib_reader *r);
void state_define_sort(smtlib_reader *r);
void state_declare_datatype(smtlib_reader *r);
void state_declare_datatypes(smtlib_reader *r);

#endif
