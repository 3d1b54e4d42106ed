/* A regular expression as its author wrote it: classes, words, sequences, branches and counts.
 *
 * The normal form of terms/strings/regex.h is for deciding. It merges a branch of one character
 * into the class beside it, and has no words. This form is for giving each part its due, in random
 * strings and at the edges.
 *
 * Invariants: one term has one node, so nodes may be shared. No path down from a node is longer
 * than MAX_PATTERN_HEIGHT, which lets readers recurse. Only `source` depends on the terms.
 */
#ifndef SONDE_ANALYSIS_PATTERN_TREE_H
#define SONDE_ANALYSIS_PATTERN_TREE_H

#include "terms/strings/regex.h"

enum { MAX_PATTERN_HEIGHT = 64 };

typedef enum {
    PATTERN_CLASS,
    PATTERN_WORD,
    PATTERN_SEQUENCE,
    PATTERN_CHOICE,  /* its ranges of characters together are one branch */
    PATTERN_REPEAT,  /* of its one child */
    PATTERN_ALL_OF,  /* a pattern with look-aheads, or several rules about one string */
    PATTERN_NONE_OF, /* the strings that its one child lacks */
    PATTERN_OPAQUE,  /* nested too deep, or without strings */
} pattern_kind;

typedef struct pattern_node pattern_node;
typedef vec(const pattern_node *) pattern_nodes;

struct pattern_node {
    pattern_kind kind;
    term source;
    uint32_t index; /* in the tree's `nodes` */
    uint32_t height;
    uint32_t shortest, longest; /* bounds on its strings' lengths, not always tight */
    uint32_t least, most;       /* the counts of a repeat; REGEX_UNBOUNDED if it has no most */
    uint32_t stated; /* the longest, if each repeat without a most stops as soon as it has begun */
    bool has_wildcard; /* a dot or a negated class, or a part that is no better known */
    index_vec word;
    index_vec set; /* if its strings are single characters: as the parts of a set in regex.h */
    pattern_nodes children;
};

typedef struct {
    pool *pool; /* of the nodes */
    term_store *terms;
    regexes *store; /* needed only while reading, as is `index_of` in its pool */
    map index_of;
    pattern_nodes nodes;
} pattern_tree;

/* For an expression without variables. */
const pattern_node *pattern_tree_read(pattern_tree *tree, term regex);

/* Whether a set, given as its parts in regex.h, has the character. */
bool character_set_has(const uint32_t *parts, uint32_t count, uint32_t c);

static inline bool pattern_class_has(const pattern_node *n, uint32_t c)
{
    return character_set_has(n->set.items, n->set.count, c);
}

/* Whether it says nothing but how long a string is. */
static inline bool pattern_is_length(const pattern_node *n)
{
    if (n->kind == PATTERN_REPEAT)
        n = n->children.items[0];
    return n->set.count == 2 && n->set.items[0] == 0 && n->set.items[1] > MAX_CODE_POINT;
}

#endif
