/* Disjoint sets of small integers, as a forest: each member has a parent, and a root is its own. To
 * join two sets, make one root the parent of the other.
 */
#ifndef SONDE_BASE_UNION_FIND_H
#define SONDE_BASE_UNION_FIND_H

#include <stdint.h>

/* Halves the path as it goes (Tarjan and van Leeuwen, 1984). */
static inline uint32_t union_find_root(uint32_t *parents, uint32_t member)
{
    while (parents[member] != member) {
        parents[member] = parents[parents[member]];
        member = parents[member];
    }
    return member;
}

#endif
