/* What the tables tell their checker (checkers/equality/lookups.h). Each call stands within
 * CERTIFY.
 */
#ifndef SONDE_THEORIES_EQUALITY_CERTIFY_TABLES_H
#define SONDE_THEORIES_EQUALITY_CERTIFY_TABLES_H

#include "checkers/equality/lookups.h"
#include "theories/certify.h"
#include "theories/equality/tables.h"

typedef struct {
    pool *pool;
    env *env; /* of the search */
    lookup_checker *checker;
    table_solver *tables;
    theory_id id;
    uint32_t last_lookup;
    index_vec lookup_behind; /* by Boolean variable that the tables have implied */
    literal_vec clause;      /* in `sat_pool` */
} table_certifier;

/* From now on, the checker rules on every conflict and reason. */
table_certifier *certify_tables(pool *p, sat *core, theory_id id, table_solver *t, uint32_t width);

/* The next conflict or implication comes from this lookup. */
static inline void certify_next_by(table_certifier *c, uint32_t lookup)
{
    c->last_lookup = lookup;
}

#endif
