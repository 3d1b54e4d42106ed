#include "tune/knobs.h"

#include <string.h>

#define KNOB(option, counter, least, ...)                                                          \
    {                                                                                              \
        offsetof(options, option), offsetof(counters, counter), least,                             \
            sizeof((int32_t[]){__VA_ARGS__}) / sizeof(int32_t),                                    \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }
#define KNOB_IN_ANY_RUN(option, ...) KNOB(option, checks, 0, __VA_ARGS__)

static const knob for_solver[] = {
    KNOB(dive_after, checks, 1, 0, 8, 1000),
    KNOB(local_after, decisions, 1, 0, 10),
    KNOB(arith_phase, arith_atoms, 1, 0),
    KNOB(arith_propagate_length, arith_slacks, 1, 0, 8),
    KNOB(sat_decay, conflicts, 10, 850, 990),
    KNOB(sat_restarts, conflicts, 20, 0, 1, 2),
    KNOB(sat_phase_saving, decisions, 10, 0),
    KNOB(sat_minimize, conflicts, 10, 0, 1),
    KNOB(substitute, checks, 1, 0),
    KNOB(substitute_sum, arith_slacks, 1, 1, 32),
    KNOB(flatten, clauses, 100, 0, 8),
    KNOB(lift_ite, arith_atoms, 1, 0),
    KNOB(rewrite_ite, arith_atoms, 1, 0),
    KNOB(nest_ite, arith_atoms, 1, 1, 64),
    KNOB(common_equalities, clauses, 100, 0),
    KNOB(congruence_work, arith_slacks, 1, 0),
    KNOB(count_clauses, counted_sums, 1, 0),
    KNOB(sat_roam_after, conflicts, 200, 0, 100),
    KNOB(sat_reduce, conflicts, 500, 300, 5000),
    KNOB(sat_restart_gap, restarts, 5, 3, 100),
    KNOB(sat_tier_glue, deleted_clauses, 1, 3, 8),

    KNOB(symmetry, symmetry_clauses, 1, 0),
    KNOB(table_cells, table_terms, 1, 0),
    KNOB(counters_after, counter_atoms, 1, 0, 5),
    KNOB(tokens, merges, 1, 0),
    KNOB(separate, splits, 1, 0),
    KNOB(ackermann_uses, merges, 1000, 0, 2, 100),
    KNOB(ackermann_pause, merges, 1000, 1 << 14, 1 << 22),

    KNOB(bits_eager, bits_buses, 1, 0, 100000),
    KNOB(bits_sum, bits_buses, 1, 0, 16),
    KNOB(bits_rewrite, bits_buses, 1, 0),

    KNOB(arith_propagate_share, arith_implied, 1, 5, 80),
    KNOB(arith_derived_bounds, arith_slacks, 1, 0, 8),
    KNOB(arith_weaken, arith_conflicts, 10, 0),
    KNOB(arith_lazy_pivots, arith_repairs, 10, 0),
    KNOB(arith_bold_pivots, arith_pivots, 10, 0, 1000),
    KNOB(arith_eliminate_after, arith_pivots, 100, 0, 1 << 10),
    KNOB(arith_drop_columns, arith_dropped, 1, 0),
    KNOB(arith_guess_cells, arith_pivots, 100, 0),
    KNOB(arith_closure_nodes, arith_closures, 1, 0),
    KNOB(arith_closure_density, arith_slacks, 20, 5),
    KNOB(arith_closure_delay, arith_closures, 1, 5),
    KNOB(arith_lattice_period, arith_branches, 1, 1, 64),
    KNOB(arith_thin_period, arith_branches, 4, 4, 256),
    KNOB(arith_cube_period, arith_branches, 1, 1, 256),
    KNOB(arith_proof_period, arith_branches, 1, 2, 128),
    KNOB(arith_gomory_period, arith_branches, 1, 0, 2),
    KNOB(arith_cuts_per_round, arith_gomory_cuts, 1, 1, 8),
    KNOB(arith_patch_steps, arith_branches, 1, 0, 128),
    KNOB(arith_pause, arith_branches, 10, 10, 1000),
    KNOB(arith_tangents_after, arith_product_rounds, 1, 0, 8),

    KNOB(flat_turn, flat_encodings, 1, 20000, 10000000),
    KNOB(string_guesses, spelling_lemmas, 1, 1, 12),
    KNOB(string_core_size, regex_states, 1, 0),
    KNOB(eager_stores, array_lemmas, 1, 0, 64),
    KNOB(eager_reads, array_lemmas, 1, 0),

    KNOB(opt_steps, opt_probes, 1, 1, 12),
    KNOB(opt_patience, opt_probes, 1, 8),
    KNOB(opt_project_after, opt_probes, 1, 1, 64),
    KNOB(opt_large, opt_probes, 1, 0, 10000),
    KNOB(opt_count_by_cores, opt_cores, 1, 0),
    KNOB(opt_core_size, opt_cores, 1, 0, 300),
    KNOB(opt_prune, opt_prunings, 1, 0),
};

static const knob for_machines[] = {
    KNOB_IN_ANY_RUN(walk_length, 8, 20),        KNOB_IN_ANY_RUN(walk_edges, 0, 6, 8),
    KNOB_IN_ANY_RUN(walk_reuse, 0, 5),          KNOB(sweep_visits, region_visits, 1, 5, 2000),
    KNOB(search_greed, region_visits, 1, 1, 8),
};

static const knob for_dataflow[] = {
    KNOB_IN_ANY_RUN(lustre_feedback, 0),
    KNOB_IN_ANY_RUN(lustre_edges, 0),
    KNOB_IN_ANY_RUN(lustre_patience, 4, 100),
    KNOB_IN_ANY_RUN(lustre_scrambles, 0, 8),
    KNOB_IN_ANY_RUN(lustre_observe, 0),
    KNOB(lustre_replacements, lustre_mutant_runs, 1, 12),
    KNOB(lustre_refine_work, lustre_mutant_runs, 1, 400),
    KNOB(lustre_selection_work, lustre_mutant_runs, 1, 400),
    KNOB(lustre_detections, lustre_mutant_runs, 1, 1, 32),
    KNOB(lustre_mutant_patience, lustre_mutant_runs, 1, 32),
};

_Static_assert(sizeof for_solver / sizeof(knob) <= MAX_KNOBS, "each knob needs a bit");

const knob_list solver_knobs = {for_solver, sizeof for_solver / sizeof(knob)};
const knob_list machine_knobs = {for_machines, sizeof for_machines / sizeof(knob)};
const knob_list dataflow_knobs = {for_dataflow, sizeof for_dataflow / sizeof(knob)};

uint64_t knobs_in_use(const knob_list *knobs, const counters *counted)
{
    uint64_t in_use = 0;
    for (uint32_t i = 0; i < knobs->count; i++) {
        uint64_t count;
        memcpy(&count, (const char *)counted + knobs->items[i].counter, sizeof count);
        if (count >= knobs->items[i].least)
            in_use |= UINT64_C(1) << i;
    }
    return in_use;
}
