/* A specification being read: its tokens, the names in scope, and the lowering of its expressions
 * to calls on a problem builder. Data files and machines share all of it. Every error unwinds with
 * its place.
 */
#ifndef SONDE_FORMATS_SONDE_SPEC_H
#define SONDE_FORMATS_SONDE_SPEC_H

#include "base/files.h"
#include "formats/sonde/expression.h"
#include "terms/builder/builder.h"

typedef enum { MEANING_VALUE, MEANING_LABEL, MEANING_TYPE, MEANING_FUNCTION } meaning_kind;

typedef struct defined_function defined_function;

typedef struct {
    meaning_kind kind;
    const char *name;
    place where;
    symbolic value;                   /* of a type, only `type` */
    uint32_t hidden;                  /* the meaning that the name had before, or MAP_NONE */
    bool is_set_of_times;             /* such as {1:10, 2:25}, which looks like a map */
    bool is_quoted;                   /* it was declared in quotes */
    bool is_local;                    /* a loop or the like has bound it */
    statement_set sources;            /* of a `let`: itself and those that it uses */
    const defined_function *function; /* whose `name` then ends with "()" */
} meaning;

/* Meanings by their indices, without the end. */
typedef struct {
    uint32_t first, end;
} meaning_span;

typedef enum {
    PASSAGE_RULE,     /* after `require` or `where` */
    PASSAGE_VALUE,    /* of a `let` or `const`; a declared size; or what follows a declared `in` */
    PASSAGE_BODY,     /* of a function */
    PASSAGE_PATTERN,  /* a declared one */
    PASSAGE_WIDTH,    /* a type such as `u8`, without `in` */
    PASSAGE_STANDARD, /* the name of a type of the standard module */
} passage_kind;

/* A part of the text that has a say in which rows are valid. */
typedef struct {
    passage_kind kind;
    const lexeme *first;
    const expression *body; /* null for a pattern or a type */
} passage;

typedef vec(passage) passage_vec;

typedef struct {
    const char *path;
    struct spec *module;
} named_module;

/* For a text whose variables are declared elsewhere. `ask` hears of a variable, or a member of the
 * record `owner`, that is not there. If it returns, the reader refuses the name in its own words.
 */
typedef struct {
    void (*ask)(void *user, const data_type *owner, const char *name, place where);
    void *user;
} variable_supplier;

typedef struct spec {
    pool *pool;
    env *env;
    term_store *terms;
    arena memory; /* tokens and trees */
    problem_builder *builder;
    lexer in;
    vec(meaning) meanings;
    map by_name;           /* from a name's hash to its newest meaning */
    problem *phrased;      /* if not null, it learns the words for each condition */
    passage_vec *passages; /* if not null, it gets each that is read */
    uint32_t type_depth;
    uint32_t statement_count;
    statement_set used; /* the present statement, and the definitions that it has used so far */

    /* For functions and imports; see modules.h. */
    const lexeme *tokens;
    const loaded_file *file; /* null for the main text */
    struct spec *main;
    meaning_span unseen; /* by the function whose body is being lowered */
    text key;            /* scratch */
    vec(const expression *) reworded;
    map reworded_at;              /* from the address of a call to its body in `reworded` */
    vec(named_module) imports;    /* by the paths as written */
    map has_taken;                /* the addresses of the modules whose names it has */
    vec(const lexeme *) sections; /* of an imported file: where its machines and systems start */
    bool sees_standard, is_standard;

    /* Only in the main one. */
    vec(named_module) modules;           /* by each name that a file has */
    vec(const loaded_file *) open_files; /* that are being imported, outermost first */
    struct spec *standard;               /* or null until it is needed */
    uint32_t open_calls;
    variable_supplier supplier; /* or all zeros */
} spec;

static inline void spec_ask_supplier(spec *s, const data_type *owner, const char *name, place where)
{
    if (s->main->supplier.ask && (owner || s == s->main))
        s->main->supplier.ask(s->main->supplier.user, owner, name, where);
}

static inline void spec_note_passage(spec *s, passage_kind kind, const expression *body)
{
    if (s->passages)
        vec_push(s->pool, s->passages, (passage){kind, body ? body->first : s->in.at, body});
}

/* It lives in `p`. Slots, fields and constraints point into it, so `p` must last as they do. */
spec *spec_new(pool *p, term_store *ts, const char *bytes, size_t length);

/* One for another file, with the same builder. It has no tokens until it is given its text. */
spec *spec_beside(spec *s, const loaded_file *file);
void spec_open_text(spec *s, const char *bytes, size_t length);

/* "line 3", with the file if a reader at `from` would not guess it. */
const char *spec_line_words(spec *s, place where, place from);

/* Moves past `{ ... }`, which belongs to the name. */
void spec_skip_braces(spec *s, const lexeme *name);

#define spec_fail(s, where, ...) env_fail_at((s)->env, FAILURE_INPUT, where, __VA_ARGS__)

/* Names. A new meaning hides an older one until its scope is left. A name may be dotted, such as
 * `Till.credit`. It is not copied. */
void spec_bind(spec *s, const char *name, place where, symbolic v);
const meaning *spec_find(const spec *s, const char *name); /* null, or valid until the next bind */
uint32_t spec_enter_scope(const spec *s);
void spec_leave_scope(spec *s, uint32_t scope);

/* Reads an `enum`, `record`, `type`, `const` or `let` if one comes next. */
bool spec_read_definition(spec *s);

/* Reads a type with its ranges and patterns. It stops before `=`, `,` and `)`. */
const data_type *spec_read_type(spec *s);

/* `builder_declare` for a reader that fills several problems. It does not bind the name. */
symbolic spec_declare(spec *s, problem *into, const char *name, place where, const data_type *type);

symbolic spec_lower(spec *s, const expression *e);

/* A formula. It is false where the expression is not defined. */
term spec_lower_condition(spec *s, const expression *e);

/* The expression as a value of `type`; see `symbolic_fit`. */
symbolic spec_lower_as(spec *s, const expression *e, const data_type *type);

/* The value of a variable after `target = e`, where the target is the variable or a part of it such
 * as `v.lines[i].price` or `v[new_key]`. `before` is its value so far; the result fits its type. */
symbolic spec_lower_update(spec *s, symbolic before, const expression *target, const expression *e);

/* The name that a target starts with. */
const lexeme *expression_root(const expression *target);

#endif
