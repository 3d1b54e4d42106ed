/* Problems that are built from types, with no text. */
#include "terms/builder/builder.h"

#include "opt/optimizer.h"
#include "tests/support.h"

static const place nowhere = {0};

typedef struct {
    problem problem;
    problem_builder *builder;
    symbolic lines, discount;
} order_form;

static type_range from_to(term_store *ts, int64_t low, int64_t high)
{
    term least = term_int(ts, low);
    return (type_range){least, term_int(ts, high)};
}

/* lines: list(1..3) of {size: enum {small, large}, count: int in 1..9}
 * discount: optional decimal(2) */
static order_form *declare_order(pool *p)
{
    term_store *ts = terms_new(p);
    order_form *order = pool_make(p, order_form);
    order->problem = problem_in(p, ts);
    problem_builder *pb = order->builder = builder_new(p, ts, &order->problem, 0);

    name_list sizes = {0}, names = {0};
    name_list_add(pb, &sizes, "small", nowhere);
    name_list_add(pb, &sizes, "large", nowhere);
    name_list_add(pb, &names, "size", nowhere);
    name_list_add(pb, &names, "count", nowhere);
    type_range *digits = pool_make(p, type_range);
    *digits = from_to(ts, 1, 9);
    const data_type **members = pool_array(p, const data_type *, 2);
    members[0] = type_enum(pb, "Size", sizes, nowhere);
    members[1] =
        type_limited(pb, type_plain(TYPE_INT), (type_limits){digits, 1, .text = " in 1..9"});
    const data_type *line = type_record(pb, "Line", names, members, nowhere);
    type_limits size = {.length = from_to(ts, 1, 3), .text = "1..3"};

    order->lines =
        builder_declare(pb, "lines", type_collection(pb, NULL, line, size, nowhere), nowhere);
    order->discount =
        builder_declare(pb, "discount", type_optional(pb, type_decimal(pb, 2), nowhere), nowhere);
    return order;
}

static symbolic integer(problem_builder *pb, int64_t n)
{
    return symbolic_integer(pb, term_int(pb->terms, n));
}

static symbolic count_of_line(const order_form *order, int64_t index)
{
    problem_builder *pb = order->builder;
    symbolic line = collection_get(pb, order->lines, integer(pb, index), nowhere);
    return symbolic_member(line, type_find(line.type, "count"));
}

/* The best model, or null if there is none. */
static model *solve(const problem *p)
{
    solver *s = solver_new(p->pool, p->terms);
    vec_each (c, &p->constraints)
        solver_assert(s, c->formula);
    optimizer *o = optimizer_new(p->pool, p->terms);
    if (optimizer_start(o, s, NULL, 0) != ANSWER_SAT)
        return NULL;
    optimizer_meet(o, p->objectives.items, p->objectives.count, PRIORITY_LEX);
    return optimizer_model(o);
}

static void a_declaration_becomes_slots_fields_and_named_limits(void **state)
{
    static const char *const slots[] = {"length(lines)",  "lines[0].size",     "lines[0].count",
                                        "lines[1].size",  "lines[1].count",    "lines[2].size",
                                        "lines[2].count", "present(discount)", "discount"};
    const problem *p = &declare_order(*state)->problem;
    assert_int_equal(p->slots.count, sizeof slots / sizeof *slots);
    for (uint32_t i = 0; i < p->slots.count; i++)
        assert_string_equal(p->slots.items[i].name, slots[i]);
    assert_int_equal(p->slots.items[8].places, 2);
    assert_int_equal(p->fields.items[0].kind, FIELD_LIST);
    assert_int_equal(p->fields.items[0].children[2].kind, FIELD_RECORD);
    assert_int_equal(p->fields.items[1].kind, FIELD_OPTIONAL);

    text rules = text_in(*state);
    vec_each (c, &p->constraints)
        if (!c->structural)
            text_format(&rules, "%s; ", c->text);
    assert_string_equal(text_string(&rules), "length(lines) in 1..3; lines[].count in 1..9; ");
}

static void rules_and_objectives_on_symbolic_values_are_met(void **state)
{
    order_form *order = declare_order(*state);
    problem_builder *pb = order->builder;
    symbolic first = count_of_line(order, 0), second = count_of_line(order, 1);
    symbolic total = arithmetic_apply(pb, "+", first, second, nowhere);
    term is_below = symbolic_compare(pb, "<", order->discount, total, nowhere);
    builder_require(pb, is_below, "cap", NULL, nowhere);
    builder_prefer(pb, symbolic_compare(pb, "==", first, integer(pb, 4), nowhere), NUM_ONE);
    builder_optimize(pb, OBJECTIVE_MAXIMIZE, order->discount, "most", nowhere);
    builder_optimize(pb, OBJECTIVE_MINIMIZE, symbolic_integer(pb, order->lines.parts[0]), "fewest",
                     nowhere);

    model *m = solve(&order->problem);
    assert_non_null(m);
    assert_true(model_holds(m, order->discount.parts[0]));
    assert_int_equal(model_number(m, *symbolic_contents(order->discount).parts).top, 1299);
    assert_int_equal(model_number(m, order->lines.parts[0]).top, 2); /* the rule reads line 1 */
    assert_int_equal(model_number(m, *count_of_line(order, 2).parts).top, 1); /* pinned */
}

static void a_rule_on_an_element_that_cannot_exist_has_no_solution(void **state)
{
    order_form *order = declare_order(*state);
    problem_builder *pb = order->builder;
    symbolic fourth = count_of_line(order, 3);
    builder_require(pb, symbolic_compare(pb, ">=", fourth, integer(pb, 0), nowhere), NULL, NULL,
                    nowhere);
    assert_null(solve(&order->problem));
}

static void compare_lines_with_discount(void *argument)
{
    order_form *order = argument;
    symbolic_compare(order->builder, "==", order->lines, order->discount, (place){7, 3, NULL});
}

static void a_type_error_is_reported_at_the_place_that_was_given(void **state)
{
    env *e = ((pool *)*state)->env;
    assert_false(env_protect(e, compare_lines_with_discount, declare_order(*state)));
    assert_string_equal(e->failure.message, "list of Line and decimal(2) do not go together");
    assert_int_equal(e->failure.where.line, 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(a_declaration_becomes_slots_fields_and_named_limits),
        pool_test(rules_and_objectives_on_symbolic_values_are_met),
        pool_test(a_rule_on_an_element_that_cannot_exist_has_no_solution),
        pool_test(a_type_error_is_reported_at_the_place_that_was_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
