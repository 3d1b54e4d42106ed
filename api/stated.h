/* What a context has been told: a problem, and the log of the statements that made it.
 *
 * The log lets the problem be stated again in another store: for a copy of the context, and for the
 * questions that need longer lists than were declared, since a list's slots are made when its text
 * is read.
 */
#ifndef SONDE_API_STATED_H
#define SONDE_API_STATED_H

#include "base/files.h"
#include "terms/copy.h"
#include "terms/problem.h"

typedef enum {
    STATED_VARIABLE,
    STATED_CONSTRAINT,
    STATED_MINIMUM,
    STATED_MAXIMUM,
    STATED_PREFERENCE,
    STATED_TEXT,
    STATED_ROOM, /* that the lowering of a bit operator has left */
} statement_kind;

typedef struct {
    statement_kind kind;
    term term;         /* the variable, formula or number */
    const char *words; /* a constraint's name or null, a preference's group, or the text */
    union {
        term defined;   /* when the number has a value */
        int64_t weight; /* of a preference */
        room_limit limit;
        struct {
            pool *memory;            /* of the text, and its names and fields */
            const file_store *files; /* that it has imported, or null */
            uint32_t slot_count;     /* that it has added */
        };
    };
} api_statement;

typedef struct {
    problem problem;
    vec(api_statement) log;
    index_vec preferred; /* for each preference, its objective */
} stated;

/* How much has been stated. */
typedef struct {
    uint32_t slots, fields, constraints, objectives, target_frequencies, phrases, log, preferred;
    uint32_t room_limits, goals;
} stated_mark;

stated_mark stated_here(const stated *st);
void stated_rewind(stated *st, const stated_mark *mark);

/* Not for a text. The words are copied. A failure adds nothing. */
void stated_add(stated *st, api_statement said);

/* Reads a text into a problem that has the slots so far and lives in `memory`. Returns the copy of
 * the text that `stated_adopt` needs. Its files are those of the environment. */
const char *stated_read(const stated *st, problem *read, pool *memory, const char *source,
                        uint32_t spare_elements);

/* Adds what was read, and takes its memory over. After a failure, rewind and free the memory. */
void stated_adopt(stated *st, problem *read, const char *source, const file_store *files);

/* Says all of `from` again, to a `to` that is empty. Afterwards the copier has the variables of
 * `from` bound, and `slots` says for each of its slots which one that is in `to`. */
void stated_repeat(stated *to, const stated *from, uint32_t spare_elements, term_copier *copier,
                   uint32_t *slots);

#endif
