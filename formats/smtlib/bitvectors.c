/* The operators of terms/bits_names.h, as a script applies them. */
#include "formats/smtlib/operators.h"
#include "terms/bits_names.h"

static term apply_named(const application *a, const builtin *b)
{
    if (b->most_indices == 2 && a->head->index_count < 2)
        env_fail_at(a->reader->env, FAILURE_INPUT, a->head->where,
                    "'%s' needs the highest and then the lowest bit to take, as in (_ %s 7 0)",
                    b->name, b->name);
    if (b->most_indices > 0)
        required_index(a, b, 0);
    return bits_call_build(&(bits_call){a->reader->terms, &named_bits_ops[b->variant], a->args,
                                        a->count, a->head->indices, a->head->where,
                                        &a->reader->temporary});
}

const builtin *make_bits_builtins(pool *p)
{
    uint32_t count = 0;
    while (named_bits_ops[count].name)
        count++;
    builtin *all = pool_array(p, builtin, count + 1);
    for (uint32_t i = 0; i < count; i++)
        all[i] = (builtin){named_bits_ops[i].name, named_bits_ops[i].signature, apply_named,
                           .variant = i, .most_indices = named_bits_ops[i].index_count};
    return all;
}
