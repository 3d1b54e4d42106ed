/* A plug-in is code of the user's. To all other code it is one opaque formula, TERM_PLUGIN, whose
 * operands are the terms that it watches.
 *
 * Its verdict on the operands' values is the formula's whole meaning, so the evaluator confirms
 * models and rows as for any operator, and a method that does not know the operator must decline.
 * All else that a plug-in says only guides a search: see smt/propagators.c.
 */
#ifndef SONDE_TERMS_PLUGIN_H
#define SONDE_TERMS_PLUGIN_H

#include "terms/value.h"

typedef enum {
    PLUGIN_ACCEPTS,
    PLUGIN_ASSIGN,
    PLUGIN_BACKTRACK,
    PLUGIN_PROPAGATE,
    PLUGIN_EXPLAIN,
    PLUGIN_DECIDE,
} plugin_request;

/* An operand's index, and a truth value for it. That of an assigned bit-vector is true. */
typedef struct {
    uint32_t index;
    bool truth;
} plugin_literal;

typedef struct {
    plugin_request request;
    term_store *terms;
    const term *operands;
    uint32_t count;
    const value *values;       /* of all operands for PLUGIN_ACCEPTS, else of the assigned ones */
    const uint32_t *positions; /* for the others, by operand: 1 + its place in `trail`, or 0 */
    const plugin_literal *trail;
    plugin_literal subject; /* that is assigned, or to be explained */
    uint32_t earlier;       /* how many assignments are kept, or may serve as reasons */
    bool takes_lemmas;
} plugin_call;

/* It has been checked against the call, and lasts until the next one. */
typedef struct {
    bool accepts;
    bool has_blamed;
    bool lemmas_reject;           /* one of the lemmas is false for the values */
    index_vec read;               /* the operands on which the verdict may depend */
    index_vec blamed;             /* assigned operands */
    vec(plugin_literal) literals; /* that are implied, or the one decision */
    term_vec lemmas;              /* in the store of the call */
} plugin_reply;

typedef struct {
    const char *name;
    uint32_t requests; /* a bit for each one that it answers */
} plugin;

/* The plug-ins of a context. A TERM_PLUGIN has an index into them as its data, in every store. */
typedef struct plugin_host {
    const plugin *(*find)(const struct plugin_host *host, uint32_t index);

    /* Unwinds if the plug-in misbehaves, but only after its function has returned. */
    const plugin_reply *(*call)(struct plugin_host *host, uint32_t index, const plugin_call *call);
} plugin_host;

static inline const plugin *plugin_of(const term_store *ts, term t)
{
    return ts->env->plugins->find(ts->env->plugins, term_data(ts, t));
}

static inline bool plugin_answers(const plugin *p, plugin_request request)
{
    return p->requests >> request & 1;
}

/* Whether it is the formula of a plug-in that only decides, which always holds. */
static inline bool term_is_heuristic(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_PLUGIN && !plugin_answers(plugin_of(ts, t), PLUGIN_ACCEPTS);
}

/* For the table of operators. */
term plugin_build(term_store *ts, const term_node *head, const term *args);
value plugin_eval(struct model *m, term t, const value *args);
void plugin_write_operator(text *out, const term_store *ts, term t);

#endif
