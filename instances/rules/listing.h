/* The least, the greatest and all values under rules. The mentioned parts come first in the order,
 * and the rest of a value is settled as it is without rules.
 */
#ifndef SONDE_INSTANCES_RULES_LISTING_H
#define SONDE_INSTANCES_RULES_LISTING_H

#include "instances/rules/rules.h"

/* As `instances_find_extreme`. */
query_outcome schema_rules_find_extreme(schema_rules *r);

/* As an `instance_lister`. */
typedef struct rule_lister rule_lister;

rule_lister *rule_lister_new(schema_rules *r);
bool rule_lister_step(rule_lister *l);
num rule_lister_count(rule_lister *l);
query_outcome rule_lister_finish(rule_lister *l);

#endif
