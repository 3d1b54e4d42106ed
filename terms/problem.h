/* A problem is what the data commands work on, whichever language it was written in.
 *
 * Rich types are lowered to *slots*: plain variables, in the order in which `min` takes them. An
 * enumeration, a date or a decimal is an Int; an optional value is a flag and a value; a list is a
 * length and its greatest number of elements; a union is the label of its case and a value of each
 * case. Structural constraints pin the slots that are not in use, so rows of slots and the user's
 * values correspond one to one. A *row* is an array with a value per slot. *Fields* say how slots
 * make up the user's variables, for reading and printing.
 */
#ifndef SONDE_TERMS_PROBLEM_H
#define SONDE_TERMS_PROBLEM_H

#include "base/map.h"
#include "terms/value.h"

typedef enum {
    SLOT_PLAIN,    /* means what its sort says */
    SLOT_DECIMAL,  /* an Int that counts units of 10^-places */
    SLOT_ENUM,     /* an Int that indexes `labels` */
    SLOT_DATE,     /* an Int: days since 1970-01-01 */
    SLOT_TIME,     /* an Int: units of 10^-places seconds since midnight */
    SLOT_DATETIME, /* an Int: the same since 1970-01-01T00:00:00 */
    SLOT_LENGTH,   /* an Int: the size of a list or map */
    SLOT_PRESENCE, /* a Bool: whether an optional value is there */
} slot_kind;

typedef struct {
    const char *name; /* a path, such as `lines[0].sku` */
    term variable;
    term in_use; /* when the slot is part of the user's value; TRUE_TERM if always */
    term idle;   /* the constant that it is pinned to otherwise, or NO_TERM if always in use */
    slot_kind kind;
    uint32_t places;
    uint32_t label_count;
    const char *const *labels;
    bool is_case; /* a SLOT_ENUM that says which case a union has */
} slot;

#define NO_SLOT UINT32_MAX

typedef enum {
    FIELD_SCALAR,   /* `slot` holds the value */
    FIELD_RECORD,   /* the children are named */
    FIELD_LIST,     /* `slot` holds the length; the children are the elements */
    FIELD_MAP,      /* `slot` holds the size; the children are keys and values in turn */
    FIELD_OPTIONAL, /* `slot` holds the flag; the one child is the value */
    FIELD_UNION,    /* `slot` holds the number of the child that is the value */
} field_kind;

typedef struct field {
    field_kind kind;
    const char *name;
    uint32_t slot, slot_count; /* all the slots of the field, which are consecutive */
    uint32_t child_count;
    const struct field *children;
    bool is_auxiliary;     /* outside the sampling set of a DIMACS file */
    bool omits_none;       /* an optional whose key JSON leaves out where it is none */
    bool needs_json_types; /* a union that tells a case with a number from one with a text */
    term allowed;          /* of a case of a union: that it keeps its declared limits */
} field;

/* Children of a field, from `first` to before `end`. */
typedef struct {
    uint32_t first, end;
} child_range;

static inline child_range field_children_in_use(const field *f, const value *row)
{
    if (f->kind == FIELD_SCALAR || f->kind == FIELD_RECORD)
        return (child_range){0, f->child_count};
    if (f->kind == FIELD_OPTIONAL)
        return (child_range){0, row[f->slot].index};
    uint64_t n = (uint64_t)row[f->slot].number.top;
    if (f->kind == FIELD_UNION)
        return n < f->child_count ? (child_range){(uint32_t)n, (uint32_t)n + 1}
                                  : (child_range){0, 1};
    uint64_t used = f->kind == FIELD_MAP ? 2 * n : n;
    return (child_range){0, used < f->child_count ? (uint32_t)used : f->child_count};
}

/* Statements of a text, each as the bit of its number modulo 64. So the set of a long text may seem
 * to have more members than it has, but never fewer. */
typedef uint64_t statement_set;

typedef struct {
    term formula;
    const char *name; /* or null */
    const char *text; /* as written, perhaps shortened; or null */
    place where;
    bool structural; /* part of the lowering: never named in a report, never broken on purpose */
    bool declared;   /* it states the range, set, size or pattern of a type */
    bool is_trusted; /* a declared range: some rule may be lowered wrongly where it does not hold */
    statement_set sources; /* the rule and the definitions that it uses; 0 if that is not known */
} constraint;

/* Whether a constraint is one of the user's rules, which may be named or broken. Structural ones
 * are not, nor is the equation that defines a regular expression. */
bool constraint_is_rule(const term_store *ts, const constraint *c);

/* What reports call a constraint: its name, or else its line and text. */
void constraint_write_label(text *out, const constraint *c);

/* A condition that some row of `boundary` and `cover` should meet. It does not limit the rows. */
typedef struct {
    term formula;
    const char *name; /* or, if it has none, its text */
    place where;
} stated_goal;

typedef struct {
    term formula;
    num weight; /* the penalty if it does not hold */
} preference;

typedef enum { OBJECTIVE_MINIMIZE, OBJECTIVE_MAXIMIZE, OBJECTIVE_PREFERENCES } objective_kind;

typedef struct {
    objective_kind kind;
    term term;                   /* to minimize or maximize */
    vec(preference) preferences; /* or the group whose penalty is minimized */
    const char *name;
    bool is_implied; /* nobody stated it: it prefers that the next objective has a value */
} objective;

typedef struct {
    term formula;      /* it implies `given` */
    double share;      /* of the sampled rows in which it should hold */
    const char *text;  /* as written, perhaps shortened */
    bool is_declared;  /* a type states it, so that its values look real; it yields to any rule */
    term given;        /* only the rows in which this holds count, or all for NO_TERM */
    const void *table; /* the same for neighbours of which exactly one holds; or null */
} target_frequency;

typedef enum {
    PHRASE_CONDITION,
    PHRASE_COMPARISON, /* of two scalars; any further conditions in it come from the lowering */
    PHRASE_OPERAND,    /* a side of a comparison */
    PHRASE_FLOOR,      /* the floor to which `floor`, `ceil` or `div` is lowered */
    PHRASE_NEAREST,    /* the floor of a magnitude plus a half, to which `round` is lowered */
    PHRASE_PATTERN,    /* a regular expression, as it was written between slashes */
} phrase_kind;

/* A condition or a number in the user's own words. */
typedef struct {
    const char *text; /* or null, if the term comes from the lowering alone */
    bool negated;     /* the words say the opposite of the formula */
    bool is_mask;     /* a remainder that was written as the low bits of a number */
    phrase_kind kind;
    term meaning;          /* just what the words say, where the formula may be a part of that */
    statement_set sources; /* in which the user wrote it */
} phrase;

typedef struct {
    term formula; /* no negation */
    phrase words;
} phrased_formula;

/* Bit operators are lowered with room for values outside their declared ranges: for so many more
 * bits, or for an exponent or a shift that is greater by so much. */
enum { USUAL_ROOM = 16, MOST_ROOM = 4096 };

/* Where that room ends. A formula that has `holds` in it may be wrong where that is false. */
typedef struct {
    term holds;
    term number; /* that it limits */
    bool is_exponent;
} room_limit;

typedef struct {
    pool *pool; /* of the vectors */
    term_store *terms;
    vec(slot) slots;
    vec(field) fields;
    vec(constraint) constraints;
    vec(objective) objectives; /* most important first */
    vec(target_frequency) target_frequencies;
    vec(stated_goal) goals;
    vec(phrased_formula) phrases; /* none where the terms are already what the user wrote */
    map phrase_of;                /* from a formula that is no negation */
    statement_set sources;        /* of the phrases that a reader is adding */
    uint32_t room;                /* what a reader gives bit operators, if it gives any */
    vec(room_limit) room_limits;
} problem;

static inline problem problem_in(pool *p, term_store *ts)
{
    return (problem){.pool = p, .terms = ts, .room = USUAL_ROOM};
}

/* Adds a named variable as a plain slot and a scalar field. */
static inline void problem_add_variable(problem *p, term variable)
{
    const char *name = term_var_name(p->terms, variable);
    vec_push(p->pool, &p->fields, (field){.name = name, .slot = p->slots.count, .slot_count = 1});
    vec_push(p->pool, &p->slots, (slot){.name = name, .variable = variable, .in_use = TRUE_TERM});
}

/* That each slot has its value in the row. Function symbols are left free. */
term problem_row_formula(const problem *p, const value *row);

/* Rows in which the objective has a value, where `defined` holds, are better than all others. */
void problem_add_objective(problem *p, objective added, term defined);

/* The implied objective that comes first for that. */
void problem_prefer_value(problem *p, term defined, const char *name);

static inline phrase problem_phrase(const problem *p, term formula)
{
    bool is_negation = kind_of(p->terms, formula) == TERM_NOT;
    uint32_t index = map_get(&p->phrase_of, is_negation ? term_arg(p->terms, formula, 0) : formula);
    if (index == MAP_NONE)
        return (phrase){0};
    phrase found = p->phrases.items[index].words;
    found.negated ^= is_negation;
    return found;
}

/* The same, if the rule says so itself. The lowering of one rule may have a part that is written
 * only in another, as `1 << n` has `n <= 3`. */
static inline phrase problem_phrase_in(const problem *p, const constraint *rule, term formula)
{
    phrase found = problem_phrase(p, formula);
    return rule->sources == 0 || (found.sources & rule->sources) != 0 ? found : (phrase){0};
}

/* The first words that a formula gets are the ones that it keeps. They are not copied. */
void problem_add_phrase(problem *p, term formula, phrase words);

/* Forgets all but the first `count`. */
void problem_keep_phrases(problem *p, uint32_t count);

#endif
