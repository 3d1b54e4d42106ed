/* What an `ite` tree of constants, such as an unrolled program counter, can be. */
#ifndef SONDE_SMT_PREPROCESS_ITE_RANGES_H
#define SONDE_SMT_PREPROCESS_ITE_RANGES_H

#include "terms/scoped_map.h"

enum { RESIDUE_WORDS = 16 };

typedef struct {
    term least, greatest;
    uint64_t residues[RESIDUE_WORDS]; /* a bit per leaf, by its value modulo the number of bits */
} ite_range;

typedef struct {
    pool *pool;
    const term_store *terms;
    scoped_map index; /* of each `ite`: its place in `ranges` plus one, or 0 if it has none */
    vec(ite_range) ranges;
    index_vec scopes;
    term_vec stack;
} ite_ranges;

/* Null unless the term is an `ite` whose leaves are all numbers. Valid until the next new tree. */
const ite_range *range_of_tree(ite_ranges *r, term t);

/* False if the term is a number or a tree that is certain to differ from the number `n`. */
bool tree_may_equal(const ite_ranges *r, term tree, term n);

/* A truth value if `t` compares numbers or trees and their ranges decide it; otherwise `t`. */
term decide_by_ranges(ite_ranges *r, term t);

void ite_ranges_push(ite_ranges *r);
void ite_ranges_pop(ite_ranges *r);

#endif
