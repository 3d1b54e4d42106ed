# frozen_string_literal: true

# The questions of a Solver, and how they fail.
require_relative "support"

class QuestionsTest < SondeTest
  def test_the_variables_give_the_order_and_leave_no_trace
    solver = solver_for("x, y: int in 0..10  require x + y == 10")
    assert_equal [["y", 0], ["x", 10]], solver.solve([y, :x], [r.eq(y)], :min).to_a
    assert_equal({ "x" => 0, "y" => 10 }, solver.solve(nil, [], :min))
    assert_raises(KeyError) { solver["r"] }
  end

  def test_parts_of_a_text_are_terms
    solver = solver_for("xs: list(1..3) of int in 0..9  due: optional date")
    wanted = [solver["length(xs)"].eq(2), solver["xs[1]"] > 4, solver["present(due)"],
              solver["due"] > Date.new(2026, 1, 1)]
    assert_equal [[0, 5], Date.new(2026, 1, 2)], solver.solve(nil, wanted, :min).values
    assert_raises(TypeError) { solver["xs"] }
  end

  def test_a_pop_forgets_and_a_copy_goes_its_own_way
    solver = solver_for << x.one_of(0...10)
    large = y > 5
    twins = Array.new(2) do
      solver.scope { solver.add(large).parse("(declare-const z Int)(assert (= z (+ x y)))").dup }
    end
    assert_equal({ "x" => 9 }, solver.solve(nil, [], :max))
    assert_equal({ "x" => 0, "y" => 6, "z" => 6 }, twins[1].solve(nil, [], :min))
    assert_raises(Sonde::Error) { solver.pop }
  end

  def test_objectives_give_optima_and_a_front
    solver = solver_for("x, y: int in 0..2  require x + y == 2  maximize x  maximize y")
    assert_equal [0, 1, 2], solver.front.map { |row, _| row["x"] }.sort
    row, objectives = solver.prefer(x.eq(0), weight: 3).minimize(r).optimize([x], [2 * r > 1])
    assert_equal({ "x" => 2 }, row)
    assert_equal [[2, true], [0, true], [3, true], [1/2r, false]], objectives.map(&:to_a)
  end

  def test_bounds_are_native_values
    solver = solver_for(model("types"))
    { "line.due" => Date.new(1500, 3, 1, Date::GREGORIAN), "line.price" => BigDecimal("1.5"),
      "values(opens)[0]" => "09:30:00", "size" => "large" }.each do |name, value|
      assert_equal [Sonde::Bound.new(value, true)] * 2, solver.bounds(solver[name])
    end
  end

  def test_bounds_leave_no_trace_and_add_nothing_to_a_conflict
    solver = solver_for("age: optional int in 1..5")
    age = solver["age"]
    assert_equal [1, 5], solver.bounds(age + (x * 0)).map(&:value)
    assert_raises(KeyError) { solver["x"] }
    failure = ->(rule) { assert_raises(Sonde::Unsatisfiable) { solver.bounds(age, [rule]) } }
    assert_equal ["age", "age > 7"], failure.call(age > 7).conflict
    assert_equal ["age", "not(age > 0)", "age has a value"], failure.call(~(age > 0)).conflict
  end

  def test_enumerators_keep_to_the_solver_as_it_was
    solver = solver_for("x: int in 0..1000000", seed: 7)
    first, second = Array.new(2) { solver.sample(seed: 3) }
    rows = Array.new(20) do
      refute_predicate solver << (x < -1), :satisfiable?
      first.next.tap { assert_equal _1, second.next }
    end
    fresh = solver_for("x: int in 0..1000000", seed: 3)
    assert_equal rows[15..], fresh.sample(count: 5, skip: 15).to_a
    refute_equal rows, fresh.sample.first(20)
  end

  def test_random_solutions_differ_and_follow_the_seed
    draw = ->(solver) { Array.new(9) { solver.solve([x], [x.between(0, 10**9)], :random) } }
    solver = solver_for
    found = draw.call(solver)
    assert_equal 9, found.uniq.size
    assert_equal found, draw.call(solver_for(seed: solver.seed))
  end

  def test_edges_and_invalid_rows_have_reasons
    solver = solver_for("xs: list(0..1) of bool").add(x >= 3, name: "large")
    assert_includes solver.invalid.map { |row, breaks| [row["x"], breaks] }, [2, "large"]
    assert_includes solver.invalid.map { |row, _| row["xs"].size }, 2
    assert(solver.boundary.all? { |row, reasons| reasons.any? && row["x"] >= 3 })
    assert_equal 3, solver.solutions(["xs"]).count
    assert_empty solver.solutions([x], [x < 1]).to_a
    assert_match "infinitely many", assert_raises(Sonde::InputError) { solver.solutions.first }.to_s
  end

  def test_even_rows_give_each_case_the_same_share
    solver = Sonde::Solver.new("rare: bool  x: int in 0..9999  require rare implies x < 5", seed: 1)
    assert_in_delta 500, solver.sample(mode: :even, count: 1000).count { _1["rare"] }, 80
  end

  def test_rows_that_are_not_quite_uniform_come_with_a_warning
    solver = solver_for("x, y: real in 0..1  require y == x * x")
    assert_output("", /x, y may be far from uniform/) { solver.sample(mode: :uniform).first }
  end
end

class FailuresTest < SondeTest
  def test_a_conflict_outlives_the_scope_and_the_process
    solver = solver_for("x: int in 1..5  y: int in 1..5")
    error = assert_raises(Sonde::Unsatisfiable) do
      solver.scope { solver.add(x > 7, name: "large").sample.first }
    end
    assert_equal %w[x large], Marshal.load(Marshal.dump(error)).conflict
    assert_match "x; large", error.message
  end

  def test_bad_input_has_a_place_and_changes_nothing
    solver = solver_for("x: int in 1..5")
    error = assert_raises(Sonde::InputError) { solver.parse("y: int\nrequire y > z") }
    assert_equal [2, 13], [error.line, error.column]
    assert_raises(Sonde::Unsupported) { solver.parse("(declare-const b Float32)") }
    assert_raises(Sonde::InputError) { solver.add(x > 3, s.matches("a(")) }
    assert_raises(Sonde::InputError) { solver.parse("x: bool") }
    assert_raises(Sonde::InputError) { solver.configure(colour: 1) }
    assert_raises(ArgumentError) { solver.parse("y: int\0 require false") }
    assert_equal({ "x" => 1 }, solver.solve(nil, [], :min))
  end

  def test_a_limit_raises_unknown_with_the_best_so_far
    solver = solver_for(work: 1_000_000).add(x.between(0, 1), x.eq(1).implies(Sonde.all(pigeons)))
    error = assert_raises(Sonde::Unknown) { solver.maximize(x).solve([x]) }
    assert_equal ["work limit", :limit, { "x" => 0 }], [error.message, error.kind, error.best]
    error = assert_raises(Sonde::Unknown) { solver_for("xs: list(100000) of int", memory: 1) }
    assert_equal :memory, error.kind
  end
end

class ManualTest < SondeTest
  def test_the_examples_give_what_they_show
    page = File.read("#{__dir__}/../../docs/ruby.md", encoding: "UTF-8")
    program = page.scan(/^```ruby\n(.*?)^```/m).join
    instance_eval(program.gsub(/^(.*) # => (.*)$/, 'assert_equal((\2), (\1))'), "ruby.md")
    assert_equal program.scan("# =>").size, assertions
  end
end
