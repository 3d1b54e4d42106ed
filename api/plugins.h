/* A context's plug-ins, and the *view* through which they speak.
 *
 * The view is a second context. It has its own guard, so a call that fails in a plug-in's function
 * returns there, and no jump crosses the user's frames. It has its own terms, in which a variable
 * stands for each watched term, so a lemma suits whichever store and engine has asked.
 *
 * A plug-in's first failure is kept until the public call reports it. Searches take a failure
 * for a limit and may go on, so it also stops the budget, and each later call of a plug-in fails.
 */
#ifndef SONDE_API_PLUGINS_H
#define SONDE_API_PLUGINS_H

#include "api/context.h"
#include "terms/plugin.h"

typedef struct {
    plugin head;
    sonde_plugin given;
    uint64_t serial; /* unlike its index, never used again */
} api_plugin;

enum { REMEMBERED_VERDICTS = 1024 };

typedef struct api_plugins {
    plugin_host host; /* first, so that the two have one address */
    sonde *owner;
    sonde *view; /* null until a plug-in is first called */
    vec(api_plugin) list;
    uint64_t last_serial;
    failure failure; /* FAILURE_NONE if there is none to report */

    /* Of the call that is running. The vectors grow in the view's pool. */
    const api_plugin *called;
    const plugin_call *call;
    plugin_reply reply;
    term_vec stand_ins; /* for the operands in `reply.read` */
    pool *copying;      /* the owner's, while the lemmas are copied; or null */

    uint64_t verdicts[REMEMBERED_VERDICTS]; /* hashes of values, with the verdict as the last bit */
} api_plugins;

/* Keeps a failure of the plug-in that is being called, unless there is one already. */
void api_blame_plugin(api_plugins *all, failure_kind kind, const char *message);

/* Fails unless a term of the view can be read in the call that is running. */
void api_require_viewed_value(sonde *view, term t);

#endif
