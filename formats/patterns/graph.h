/* The automata of look_around.c. They read *letters*: classes of characters that no part of the
 * pattern tells apart.
 */
#ifndef SONDE_FORMATS_PATTERNS_GRAPH_H
#define SONDE_FORMATS_PATTERNS_GRAPH_H

#include "formats/patterns/parts.h"

enum {
    MAX_LOOKS = 64, /* one bit each */
    MAX_GRAPH_ARCS = 1 << 19,
    MAX_MINIMAL_STATES = 1000,
};

typedef enum {
    ARC_LETTER,
    ARC_FREE,
    ARC_IF_SEEN, /* free where the look-around with this index finds what it looks for */
    ARC_IF_UNSEEN,
} arc_kind;

typedef struct {
    uint32_t from, to;
    arc_kind kind;
    uint32_t label; /* a letter, or the index of a look-around */
} graph_arc;

typedef struct {
    bool is_initial, is_final;
    uint64_t seen; /* the look-arounds that find what they look for at a position with this state */
} graph_state;

typedef struct {
    vec(graph_state) states;
    vec(graph_arc) arcs;
} letter_graph;

typedef struct {
    pool *pool;
    term_store *terms;
    place where;      /* for a refusal */
    index_vec starts; /* of the runs into which the characters are cut, ascending from 0 */
    index_vec letter_of_run;
    uint32_t letter_count;
} graph_space;

/* ---- graph.c ---- */

_Noreturn void graph_refuse(const graph_space *space);
uint32_t graph_add_state(const graph_space *space, letter_graph *g, graph_state state);
void graph_add_arc(const graph_space *space, letter_graph *g, graph_arc arc);
void graph_reverse(letter_graph *g);

/* One state, which reads every string. */
letter_graph graph_of_all_strings(const graph_space *space);

/* Runs `matcher` along the paths of `guide`, which has only arcs with letters. A state of the
 * result is one of the guide with the set of the matcher's states there.
 *
 * With a `mark`, a match may start anywhere, and the states in which one ends get the mark in
 * `seen`. With 0, it starts at the start, and only the states in which it ends stay final. */
letter_graph graph_follow(const graph_space *space, const letter_graph *guide,
                          const letter_graph *matcher, uint64_t mark);

/* ---- elimination.c ---- */

/* For a deterministic automaton that starts in state 0, and has every letter in every state. */
term graph_to_regex(const graph_space *space, const letter_graph *g);

#endif
