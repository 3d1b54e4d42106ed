/* Rules over a schema's properties, as a problem.
 *
 * Its variables are the mentioned properties. Its constraints are what the schema says about them,
 * and then the rules. A keyword that it cannot state counts as met, so the problem is a relaxation:
 * it allows every value that the schema and the rules allow, as far as its variables have room.
 */
#ifndef SONDE_INSTANCES_RULES_LOWERING_H
#define SONDE_INSTANCES_RULES_LOWERING_H

#include "base/files.h"
#include "formats/sonde/token.h"
#include "instances/rules/mentions.h"
#include "terms/builder/builder.h"

#define REST_OF_OBJECT "<other members>"

typedef struct {
    pool *pool;
    const json_schema *schema;
    const loaded_file *file;
    mention *root;
    bool has_range;     /* the question bounds the numbers that the schema does not */
    bool drops_formats; /* of strings and numbers, but for dates and times */
} rule_source;

typedef struct {
    pool *pool;
    const rule_source *source;
    rule_purpose purpose;
    problem problem;
    problem_builder *builder;
    field whole;              /* the value of the root's mention */
    uint32_t first_rule;      /* among the constraints */
    vec(constraint) declared; /* the keywords that the declared limits state already */
    map is_branch_link;       /* by a constraint's index: it ties a branch to its variable */
    vec(const data_type *) enums;
    map patterns; /* of formats, by the address of their text */

    /* While the mentions are being found, each record ends with a member that stands for all that
     * it leaves out. */
    bool marks_rest;

    /* Each choice gets a variable, after all others, for the sampler to vary. */
    bool names_branches;
} lowered_rules;

/* ---- lowering.c ---- */

/* Finds the mentions. A mistake in the rules unwinds with its place. */
rule_source *rule_source_new(pool *p, const json_schema *schema, const loaded_file *file);

/* In a child of the source's pool. For judging, the keywords are left out. */
lowered_rules *rules_lower(const rule_source *source, rule_purpose purpose, bool names_branches);

/* With constraints of its own, in `p`, so that either problem may get more. */
problem rules_copy_problem(const lowered_rules *l, pool *p);

/* ---- mention_types.c ---- */

const data_type *mention_type(lowered_rules *l, const mention *m);

/* Whether its variable has room for every number, array and string that the schema allows. */
bool mention_has_all_places(const mention *m, rule_purpose purpose);
bool mention_has_all_items(const mention *m, rule_purpose purpose);
bool mention_has_all_forms(const mention *m, rule_purpose purpose);

/* The digits after the point, or TYPE_MAX_PLACES + 1 if there are more. */
uint32_t decimal_places(arena *a, num n);

/* The greatest number of the type's units that is at most `n`, or below it; and likewise the least.
 * For a real, both are `n`. */
term units_at_most(problem_builder *pb, const data_type *type, num n, bool is_exclusive);
term units_at_least(problem_builder *pb, const data_type *type, num n, bool is_exclusive);

/* The strings of a format, or NO_TERM if it is about others; and the ends of one such as int32. */
term format_strings(lowered_rules *l, const mention *m, const schema_format *format);
bool format_ends(lowered_rules *l, const schema_format *format, num *low, num *high);

/* ---- ordinary.c ---- */

/* Once the rules with these tokens are stated: steers random rows to values that look real. */
void aim_at_ordinary_values(lowered_rules *l, const lexeme *tokens);

/* Gives the mentions room for the constants that stand beside them, so that a case such as
 * `bulk implies length(lines) > 20` is not kept out. */
void make_room_for_constants(mention *m, const lexeme *tokens);

/* ---- keyword_formulas.c ---- */

/* Adds a constraint for each keyword that says something about the variables. */
void state_keywords(lowered_rules *l, symbolic whole);

#endif
