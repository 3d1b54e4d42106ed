/* What follows `usually`: a condition with its share or a value with a table of weights, and either
 * perhaps for each element. */
#ifndef SONDE_FORMATS_SONDE_SHARES_H
#define SONDE_FORMATS_SONDE_SHARES_H

#include "formats/sonde/spec.h"

typedef struct share_rule share_rule;

const share_rule *share_rule_read(spec *s);
void share_rule_lower(spec *s, const share_rule *rule);

#endif
