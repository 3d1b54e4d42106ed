/* The table of operators: a row for each kind of term. term.h describes the columns. */
#include "terms/arrays.h"
#include "terms/bitvectors.h"
#include "terms/build.h"
#include "terms/datatypes.h"
#include "terms/plugin.h"
#include "terms/strings.h"

static term build_ite(term_store *ts, const term *args, uint32_t count)
{
    (void)count;
    return term_ite(ts, args[0], args[1], args[2]);
}

static term build_division(term_store *ts, const term_node *head, const term *args)
{
    return term_divide(ts, head->kind, args[0], args[1]);
}

static term build_call(term_store *ts, const term_node *head, const term *args)
{
    return term_apply(ts, head->data, args);
}

/* The columns that the operators of a theory share. */
#define CONNECTIVE THEORY_CORE, OPERATOR_CONNECTIVE
#define EQUALITY THEORY_CORE, OPERATOR_INTERPRETED
#define ARITHMETIC THEORY_ARITHMETIC, OPERATOR_INTERPRETED
#define ARRAYS THEORY_ARRAYS, OPERATOR_APPLICATION, .general = array_build, .evaluate = array_eval
#define DATATYPES                                                                                  \
    .theory = THEORY_DATATYPES, OPERATOR_APPLICATION, .general = datatype_build,                   \
    .evaluate = datatype_eval, .write = datatype_write_operator
#define STRINGS                                                                                    \
    .theory = THEORY_STRINGS, OPERATOR_APPLICATION, .general = string_build, .evaluate = string_eval
#define BITVECTORS                                                                                 \
    .theory = THEORY_BITVECTORS, OPERATOR_INTERPRETED, .general = bits_build,                      \
    .evaluate = bits_eval, .write = bits_write_operator, .needs_sort = true

const operator_info operator_table[TERM_KIND_COUNT] = {
    [TERM_BOOL] = {.theory = THEORY_CORE, OPERATOR_CONSTANT},
    [TERM_NUMBER] = {.theory = THEORY_ARITHMETIC, OPERATOR_CONSTANT},
    [TERM_STRING] = {.theory = THEORY_CORE, OPERATOR_CONSTANT},
    [TERM_ELEMENT] = {.theory = THEORY_CORE, OPERATOR_CONSTANT},
    [TERM_VAR] = {.theory = THEORY_CORE, OPERATOR_VARIABLE},

    [TERM_NOT] = {"not", "B", CONNECTIVE, .unary = term_not},
    [TERM_AND] = {"and", "b*", CONNECTIVE, .variadic = term_all},
    [TERM_OR] = {"or", "b*", CONNECTIVE, .variadic = term_any},
    [TERM_ITE] = {"ite", "B??", CONNECTIVE, .variadic = build_ite},
    [TERM_EQ] = {"=", "??*", EQUALITY, .binary = term_eq},
    [TERM_DISTINCT] = {"distinct", "??*", EQUALITY, .variadic = term_distinct},

    [TERM_LE] = {"<=", "NN*", ARITHMETIC, .binary = term_le},
    [TERM_ADD] = {"+", "N*", ARITHMETIC, .variadic = term_sum},
    [TERM_MUL] = {"*", "N*", ARITHMETIC, .binary = term_mul},
    [TERM_DIV] = {"/", "NN*", ARITHMETIC, .general = build_division},
    [TERM_INT_DIV] = {"div", "II*", ARITHMETIC, .general = build_division},
    [TERM_MOD] = {"mod", "II", ARITHMETIC, .general = build_division},
    [TERM_TO_INT] = {"to_int", "N", ARITHMETIC, .unary = term_to_int},
    [TERM_TO_REAL] = {"to_real", "N", ARITHMETIC, .unary = term_to_real},

    [TERM_APPLY] = {.theory = THEORY_FUNCTIONS,
                    OPERATOR_APPLICATION,
                    .general = build_call,
                    .is_lookup = true},

    [TERM_SELECT] = {"select", "A?*", ARRAYS, .is_lookup = true},
    [TERM_STORE] = {"store", "A??*", ARRAYS, .is_chain = true},
    [TERM_CONST_ARRAY] = {"const", "?", ARRAYS, .write = array_write_const, .needs_sort = true},

    [TERM_CONSTRUCT] = {DATATYPES, .needs_sort = true},
    [TERM_FIELD] = {DATATYPES},
    [TERM_IS] = {DATATYPES},

    [TERM_STRING_OP] = {STRINGS, .variants = string_operators},
    [TERM_REGEX_OP] = {STRINGS, .variants = regex_operators},

    [TERM_BITS] = {.theory = THEORY_BITVECTORS, OPERATOR_CONSTANT},
    [TERM_BITS_OP] = {BITVECTORS, .variants = bits_operators},
    [TERM_EXTRACT] = {.name = "extract", BITVECTORS},

    [TERM_PLUGIN] = {.theory = THEORY_PLUGINS,
                     OPERATOR_INTERPRETED,
                     .general = plugin_build,
                     .evaluate = plugin_eval,
                     .write = plugin_write_operator},
};

term term_build(term_store *ts, const term_node *head, const term *args)
{
    const operator_info *op = &operator_table[head->kind];
    if (op->binary)
        return op->binary(ts, args[0], args[1]);
    if (op->variadic)
        return op->variadic(ts, args, head->arity);
    return op->unary ? op->unary(ts, args[0]) : op->general(ts, head, args);
}

term term_rebuild(term_store *ts, term t, const term *args)
{
    term_node head = ts->nodes.items[t]; /* a copy, since nodes move when a term is made */
    return term_is_leaf(ts, t) ? t : term_build(ts, &head, args);
}
