# frozen_string_literal: true

# The Ruby gem. test_python.py holds the same tests for Python.
require "minitest/autorun"
require "sonde"
require "timeout"

# What the tests share.
class SondeTest < Minitest::Test
  def x = Sonde.int("x")
  def y = Sonde.int("y")
  def r = Sonde.real("r")
  def s = Sonde.string("s")
  def solver_for(...) = Sonde::Solver.new(...)
  def model(name) = File.read("#{__dir__}/#{name}.sonde")

  def value_of(variable, term, *constraints)
    solver_for.solve([variable], [variable.eq(term), *constraints])[variable.name]
  end

  # No solution, and no quick way to see it.
  def pigeons(holes = 14)
    sits = (0..holes).map { |i| (1..holes).map { |j| Sonde.bool("p#{i}_#{j}") } }
    apart = sits.transpose.flat_map { |hole| hole.combination(2).map { |a, b| !(a & b) } }
    sits.map { Sonde.any(_1) } + apart
  end
end

class ValuesTest < SondeTest
  def test_constants_come_back_as_they_went_in
    [[x, -2**63], [x, 2**63], [x, -10**5000], [r, Rational(1, 3**10_000)], [r, 5r], [r, -5/4r],
     [s, "a\0\"\\\n\u00e9\u{1F600}"], [s, ""], [Sonde.bool("b"), true], [Sonde.bool("b"), false],
     [Sonde.decimal("d", 30), BigDecimal("-1234567890.#{"123" * 10}")],
     [Sonde.date("d"), Date.new(1, 1, 1, Date::GREGORIAN)], [Sonde.time("t"), "23:59:59"],
     [Sonde.datetime("t"), Time.utc(9999, 12, 31, 1, 2, 3)],
     [Sonde.enum("e", %i[a b]), "b"]].each do |variable, value|
      assert value.eql?(value_of(variable, value)), value.inspect[0, 40]
    end
    assert_equal "\u00e9", value_of(s, "\u00e9".encode("UTF-16LE"))
  end

  def test_a_text_gives_native_values
    price = BigDecimal("1.5")
    wanted = { "line" => { "price" => price, "due" => Date.new(1500, 3, 1, Date::GREGORIAN) },
               "opens" => { -3 => "09:30:00" }, "flags" => { true => [1/3r] },
               "prices" => { { "price" => price, "due" => nil } => BigDecimal("7") },
               "placed" => Time.at(-1).utc, "size" => "large", "note" => nil, "none_yet" => [] }
    assert_equal wanted.inspect, solver_for(model("types")).solve.inspect
  end

  def test_an_inexact_value_is_refused
    assert_equal 3/8r, value_of(r, 0.375)
    [[r, 0.1], [r, 1e23], [r, Float::NAN], [s, "\xff"], [Sonde.datetime("t"), Time.at(0.5)],
     [Sonde.time("t"), "24:00"], [Sonde.enum("e", ["a"]), :b]].each do |variable, value|
      assert_raises(ArgumentError) { variable.eq(value) }
    end
  end
end

class MeaningTest < SondeTest
  def matches?(text, pattern) = solver_for.satisfiable?([s.eq(text), s.matches(pattern)])

  def test_nothing_is_divided_by_zero
    [(10 / y).eq(5), (10 % y).ne(3), x.quo(y).eq(0)].each do |rule|
      assert_operator solver_for.solve([y], [rule, y.between(0, 2)], :min)["y"], :>, 0
    end
  end

  def test_a_comparison_on_an_absent_value_is_false
    form = solver_for("age: optional int in 1..2")
    assert_equal [{ "age" => 1 }], form.solutions(nil, [form["age"].ne(2)]).to_a
    assert_equal [{ "age" => nil }], form.solutions(nil, [~(form["age"] > 0)]).to_a
  end

  def test_a_regexp_matches_what_it_does_in_ruby
    texts = ["a", "b", "e", "F", "&", "[", "]", "a]", "-", "\u00e9", "\\", "7", "aa", ""]
    [/[a-f&&[^b]]/, /[a[b-e]]/, /[^a[bF]]/, /\h+/, /[[:alpha:]]/, /\p{Upper}/, /[a&b]/, /[\[\]]/,
     /\Aa\z|\Ab\z/, /\\\z/, /#{/a|b/}{2}/, /[a-z0-9_-]*/, /[\w-]/].product(texts) do |pattern, text|
      assert_equal(/\A#{pattern}\z/.match?(text), matches?(text, pattern), [pattern, text].inspect)
    end
  end

  def test_inner_anchors_and_look_arounds_mean_what_they_do_in_ruby
    patterns = [/a$\n^b/, /a\n^/, /(?:(?!ab).)+/, /.*(?<!a)b/, /(?:^|\n)a$|b/, /a\Z\n?b?/]
    patterns.product(%W[a\nb a\n ab bb \na a]) do |pattern, text|
      assert_equal(/\A#{pattern}\z/.match?(text), matches?(text, pattern), [pattern, text].inspect)
    end
  end

  def test_a_pattern_that_is_meant_as_a_search_gets_a_hint_beside_the_conflict
    error = assert_raises(Sonde::Unsatisfiable) do
      solver_for.solve([s], [s.matches(/\d/), s.length.eq(8)])
    end
    assert_includes error.message, "write /.*\\d.*/"
    assert_equal 2, error.conflict.size
  end

  def test_a_negated_class_asks_for_no_control_characters
    assert_equal " ", solver_for.solve([s], [s.matches(/[^"]/)], :min)["s"]
  end

  def test_a_regexp_that_would_mean_something_else_is_refused
    [/a{2}?/, /a/i, /(?i)a/, /(?m:.)/, /[a&&b]/, /\ba/].each do |pattern|
      assert_raises(ArgumentError) { s.matches(pattern) }
    end
    assert_raises(Sonde::InputError) { matches?("a", /a++/) }
  end

  def test_rubys_own_and_is_refused
    error = assert_raises(TypeError) { solver_for.add(x >= 18 && x <= 65) }
    assert_includes error.message, "ruby_test.rb:#{__LINE__ - 1}"
    assert_raises(TypeError) { solver_for.solve([x], [y > 0, (x >= 18 and x.ne(65))]) }
    assert_raises(TypeError) { solver_for.add(x >= 18 && Sonde.bool("member")) }
    nested = Sonde.any([x > 1 &&
                        # a remark
                        x < 5,
                        y > 0])
    assert_raises(TypeError) { solver_for.prefer(nested) }
  end

  def test_rubys_own_choices_are_refused
    assert_raises(TypeError) { solver_for.add(x > 3 ? y > 1 : y < 1) }
    assert_raises(TypeError) { solver_for.add(y > 1) if x > 3 }
    assert_raises(TypeError) { solver_for.minimize(x > 3 ? x : y) }
    assert_raises(TypeError) do
      if x > 3
        solver_for.add(y > 1)
      else
        solver_for.add(y < 1)
      end
    end
  end

  def test_conditions_that_are_never_used_are_freed
    live = lambda do
      GC.start
      GC.stat(:heap_live_slots)
    end
    before = live.call
    20_000.times { x > _1 }
    assert_operator live.call, :<, before + 10_000
  end

  def test_conditions_may_be_kept_for_later
    kinds = { "young and old": x < 18, adult: x >= 18 } # child && adult, if needed
    assert_equal 18, solver_for.solve([x], [kinds[:adult]], :min)["x"]
    assert solver_for.satisfiable?([x > 1, x < 5]) && solver_for.satisfiable?([x > 7])
  end

  def in_child
    IO.popen("-") do |child|
      next child.read if child

      $stdout.syswrite(yield.inspect)
    ensure
      exit!(0) unless child
    end
  end

  def test_even_rows_give_each_case_the_same_share
    solver = Sonde::Solver.new("rare: bool  x: int in 0..9999  require rare implies x < 5", seed: 1)
    assert_in_delta 500, solver.sample(mode: :even, count: 1000).count { _1["rare"] }, 80
  end

  def test_rows_that_are_not_quite_uniform_come_with_a_warning
    solver = solver_for("x, y: real in 0..1  require y == x * x")
    assert_output("", /x, y may be far from uniform/) { solver.sample(mode: :uniform).first }
  end

  def test_after_a_fork_only_a_given_seed_gives_the_same_rows
    [nil, 7].each do |seed|
      solver = solver_for("x: int in 0..1e15", seed: seed)
      rows = solver.sample(mode: :uniform).tap(&:next)
      machine = Sonde::Machine.new("machine M { input a(n: int in 0..1e15)  initial s\n" \
                                   "t: s -> s on a(n) }", seed: seed)
      [-> { solver.solve(nil, [], :random) }, -> { rows.next }, -> { solver.dup.seed },
       -> { solver.sample(mode: :uniform).first }, -> { machine.choose("t") }].each do |work|
        found = [in_child(&work), in_child(&work), work.call.inspect].uniq
        assert_equal seed ? 1 : 3, found.size, found.inspect
      end
    end
  end
end

class TermsTest < SondeTest
  def test_operators_agree_with_ruby
    [-7, 0, 6].product([-3, 2, 6], %i[+ - * / % div quo < <= > >=]) do |a, b, operator|
      wanted = a.public_send(operator, b)
      result = wanted.is_a?(Numeric) ? r : Sonde.bool("b")
      [[x, y], [x, b], [a, y]].each do |left, right|
        next if operator == :quo && left.is_a?(Integer)

        assert_equal wanted, value_of(result, left.public_send(operator, right), x.eq(a), y.eq(b))
      end
    end
    assert_equal 37, value_of(y, ((-x).abs**5) + [x, x].sum + (x**0), x.eq(2))
    assert_equal 7/4r, value_of(r, (1/2r * x) / 2, x.eq(7))
  end

  def test_dates_move_and_strings_join
    day = Sonde.date("day")
    assert_equal Date.new(2024, 3, 1),
                 value_of(Sonde.date("other"), 1 + day + 1, day.eq(Date.new(2024, 2, 28)))
    assert_equal 29, value_of(x, day - Date.new(2024, 2, 1), day.eq(Date.new(2024, 3, 1)))
    assert_equal "cabcab", value_of(Sonde.string("t"), s + s, s.matches(/\A[a-c]{3}\z/),
                                    s.starts_with("c"), s.ends_with("b"), s.contains("a"))
  end

  def test_a_mistake_raises_at_once
    [-> { x == 1 }, -> { x != y }, -> { [1, 2].include?(x) }, -> { (1..2).cover?(x) },
     -> { [x, y].max }, -> { x > 1 & y < 2 }, -> { x.eq("1") }, -> { x.eq(nil) }, -> { r % 2 },
     -> { s < "a" }, -> { Sonde.date("d").eq(Time.at(0)) }, -> { Sonde.date("d") > 5 },
     -> { solver_for.add(x) }, -> { solver_for.add(true & (x > 1)) },
     -> { solver_for.solve([x + 1]) },
     -> { solver_for.solve([x, Sonde.real("x")]) }].each { assert_raises(TypeError, &_1) }
    assert_raises(ZeroDivisionError) { x / 0 }
  end

  def test_depth_and_sharing_cost_nothing
    deep = 20_000.times.reduce(x > 1) { |term, i| i.odd? ? !term : term & (x > 1) }
    shared = 200.times.reduce(x) { |term, _| term + term }
    assert_equal 2**200, value_of(y, shared, x.eq(1), deep | !deep)
    assert_operator (deep.inspect + shared.inspect).size, :<, 1000
  end

  def test_a_term_shows_as_it_would_be_written
    early = Sonde.date("d") < Date.new(2026, 1, 2)
    assert_equal 'd < 2026-01-02 and (x - (y - 1) - 2) * 3 == r or not(matches(s, "a"))',
                 ((early & ((x - (y - 1) - 2) * 3).eq(r)) | !s.matches("a")).inspect
  end
end

class BitsTest < SondeTest
  def a = Sonde.bits("a", 8)
  def b = Sonde.bits("b", 8)
  def out = Sonde.bits("out", 8)

  def test_operators_on_bit_vectors_wrap_round_and_are_unsigned
    %i[+ - * / % & | ^ << >>].each do |op|
      terms = [a.send(op, b), a.send(op, 3)]
      terms << 200.send(op, b) unless %i[<< >>].include?(op)
      terms.each { assert_equal 200.send(op, 3) % 256, value_of(out, _1, a.eq(200), b.eq(3)), _1 }
    end
  end

  def test_methods_of_bit_vectors_have_their_meanings
    [[~a, 55], [-a, 56], [a << 999, 0], [a + -1, 199], [a.signed_div(5), 245],
     [a.signed_rem(5), 255], [a.signed_mod(5), 4], [a.signed_shift_right(3), 0xf9],
     [a.rotate_left(4), 0x8c], [a.rotate_right(9), 100], [x.to_bits(8), 0xfe],
     [a.extract(7, 4).zero_extend(4), 12], [a.extract(7, 4).sign_extend(4), 0xfc],
     [a.extract(3, 0).concat(Sonde.bits_constant(-1, 4)), 0x8f]].each do |term, wanted|
      assert_equal wanted, value_of(out, term, a.eq(200), x.eq(-2)), term
    end
    numbers = [a.to_number, a.to_number(signed: true), a.popcount]
    assert_equal([200, -56, 3], numbers.map { value_of(x, _1, a.eq(200)) })
  end

  def test_conditions_on_bit_vectors_say_whether_they_are_signed
    [[a > 100, 101, 255], [a.signed_gt(100), 101, 127], [a.signed_le(-2), 128, 254],
     [a.signed_lt(0), 128, 255], [a.signed_ge(0), 0, 127], [a.bit(6), 64, 255],
     [a.one_of(250..255), 250, 255], [a.add_overflows(6), 250, 255], [a.sub_overflows(6), 0, 5],
     [a.mul_overflows(2, signed: true), 64, 191]].each do |condition, *ends|
      assert_equal ends, solver_for.bounds(a, [condition]).map(&:value), condition
    end
  end

  def test_wide_values_and_those_of_a_script_come_back_as_integers
    assert_equal 3**12_000, value_of(Sonde.bits("wide", 20_000), 3**12_000)
    solver = solver_for("(declare-const w (_ BitVec 70))")
    solver.maximize(solver["w"] >> 1)
    assert_equal [70, { "w" => (2**70) - 2 }], [solver["w"].width, solver.solve(nil, [], :min)]
  end

  def test_bit_operators_on_ints_mean_what_they_do_in_ruby
    forms = [-> { _1 & 0x35 }, -> { 0x35 | _1 }, -> { _1 ^ -6 }, :~.to_proc, -> { _1 << 3 },
             -> { _1 >> 2 }, -> { 2**(_1 & 7) }, -> { (_1 & 255) ^ (_1 >> 4) }]
    [-77, 1234].product(forms).each do |n, form|
      assert_equal form.call(n), value_of(y, form.call(x), x.eq(n))
    end
    assert_equal 7, value_of(y, x.wrap(8).popcount, x.eq(-2))
  end

  def test_mistakes_with_bits_are_refused
    [-> { a.eq(256) }, -> { a < -1 }, -> { Sonde.bits("b", 0) }, -> { a.extract(8, 0) },
     -> { x << -1 }].each { assert_raises(ArgumentError, &_1) }
    [-> { a + Sonde.bits("b", 9) }, -> { a.eq(x) }, -> { x + a }, -> { r & 1 }, -> { !a },
     -> { x.signed_lt(1) }].each { assert_raises(TypeError, &_1) }
    assert_raises(ZeroDivisionError) { a / 0 }
    assert_raises(Sonde::InputError) { solver_for.add((x & y).eq(1)) }
  end

  def test_terms_on_bits_are_shown_as_they_were_written
    assert_equal "a + 1 & 15 < rotate_left(a, 2)", ((a + 1) & 15 < a.rotate_left(2)).inspect
    assert_equal "(x | 1) << 2", ((x | 1) << 2).inspect
  end
end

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

class CommandsTest < SondeTest
  def example(name) = File.read("#{__dir__}/../../examples/#{name}", encoding: "UTF-8")

  def test_a_suite_for_a_machine_is_made_replayed_and_scored
    model = example("account/account.sonde")
    suite = Sonde.run(:tests, model, values: :min, seed: 1)
    assert_equal "deposit", suite.first["steps"][0]["gate"]
    assert_equal [7, 7], suite.totals.values_at("goals", "covered")
    assert_predicate Sonde.run(:simulate, model, suite.text), :passed?
    other = model.sub("accepted(balance)", "accepted(balance + 1)")
    refute_predicate Sonde.run(:simulate, other, suite.text), :passed?
    score = Sonde.run(:mutate, model, suite.text)
    assert_equal [73, 73 - score.count], score.totals.values_at("faults", "exposed")
    assert_includes score.map { _1["transition"] }, "Account.pay_out"
    strong = Sonde.run(:tests, model, cover: %i[mcdc boundary], seed: 1)
    assert_operator Sonde.run(:mutate, model, strong.text).count, :<, score.count
    assert_match(/\Adigraph.*too_much.*}\n\z/m, Sonde.run(:draw, model).text)
  end

  def test_a_suite_for_a_lustre_model_is_made_replayed_and_scored
    model = example("pump.lus")
    suite = Sonde.run(:tests, model, cover: :mcdc, seed: 1)
    steps = suite.flat_map { _1["steps"] }
    assert_equal [24, 24, steps.size], suite.totals.values_at("goals", "covered", "steps")
    assert_equal %w[Filling Idle Locked], steps.map { _1["mode"] }.uniq.sort
    replay = Sonde.run(:simulate, model, suite.text, cover: :mcdc)
    assert_equal [true, 24], [replay.passed?, replay.totals["covered"]]
    score = Sonde.run(:mutate, model, suite.text, seed: 1)
    assert_equal({ "faults" => 153, "exposed" => 153 - score.count }, score.totals)
    assert_operator score.totals["exposed"], :>, 100
  end

  def test_a_csv_file_is_checked_against_texts_and_built_constraints
    solver = solver_for("x: int in 1..9  price: decimal(2)")
    solver.add(solver["price"] <= x * 10).add(x.ne(7), name: "unlucky")
    checked = solver.run(:check, File.read("#{__dir__}/prices.csv"))
    solver << (x < 0)
    assert_equal [[1, BigDecimal("10.01"), { "row" => 2, "breaks" => ["price <= x * 10"] }],
                  [7, BigDecimal("0.1"), { "row" => 3, "breaks" => ["unlucky"] }]],
                 checked.map(&:values)
    assert_equal [false, { "rows" => 3, "bad" => 2, "undecided" => 0 }, ["3 rows checked, 2 bad"]],
                 [checked.passed?, checked.totals, checked.notes]
    assert_predicate Sonde.run(:check, "x: int in 1..9", "\ufeffx\r\n5\r\n"), :passed?
  end

  def rows(command, **flags) = Sonde.run(command, "x: int  y: int in 0..1  s: string", **flags).to_a

  def test_a_line_may_hold_a_zero
    assert_equal "s\r\n\"a\0b\"\r\n",
                 Sonde.run("min", "s: string matches /a\\x00b/", format: "csv").text
  end

  def test_an_interrupt_ends_a_stream_and_a_limit_leaves_the_text_so_far
    stream = Sonde.run(:sample, "x: int", n: 10**15)
    error = assert_raises(Sonde::Unknown) { stream.each { stream.interrupt } }
    assert_equal :interrupted, error.kind
    endless = Sonde.run(:enumerate, "s: string matches /a*/", n: 999)
    assert_match(/\A{"s":""}\n/, assert_raises(Sonde::Unknown) { endless.text }.best)
  end

  def test_the_alphabet_is_an_option
    solver = Sonde::Solver.new("s: string(1..9)", seed: 1)
    refute solver.sample(count: 99).all? { _1["s"].ascii_only? }
    solver.configure(alphabet: :ascii)
    assert solver.sample(count: 99).all? { _1["s"].ascii_only? }
  end

  def test_keywords_become_flags
    assert_equal [[4, 1, "~"]], rows(:max, range: -3..4, max_length: 1, vars: nil).map(&:values)
    assert_equal 3, rows(:enumerate, vars: [y, "x"], n: 3, count: false).size
    assert_equal [0, 1], rows(:sample, vars: :y, n: 2, unique: true).map { _1["y"] }.sort
    assert_match "no flag 'colour'", assert_raises(Sonde::InputError) { rows(:min, colour: 1) }.to_s
    assert_match "no command", assert_raises(Sonde::InputError) { rows(:least) }.to_s
  end

  def test_rows_come_lazily_and_every_reading_gives_the_same
    rules = "x: int in 0..1e30"
    assert_includes Sonde.run(:sample, rules, n: 10**15).first, "x"
    drawn = Sonde.run(:sample, rules)
    found = drawn.to_a
    assert_equal found.map { "#{JSON.generate(_1)}\n" }.join, drawn.text
    assert_equal found, solver_for(rules, seed: drawn.seed).run(:sample).to_a
    refute_equal found, Sonde.run(:sample, rules).to_a
  end

  def test_a_script_gives_its_replies_before_its_error
    script = Sonde.run(:solve, "(check-sat) (assert y)")
    lines = []
    assert_raises(Sonde::InputError) { script.lines { lines << _1 } }
    assert_equal ["sat", []], [lines.first, script.notes]
    assert_raises(Sonde::InputError) { script.passed? }
    assert_match 'found "sat"', assert_raises(Sonde::InputError) { script.first }.to_s
  end

  def test_failures_raise_what_they_do_elsewhere
    error = assert_raises(Sonde::InputError) { Sonde.run(:min, "y: int\nrequire y > z").to_a }
    assert_equal [2, 13], [error.line, error.column]
    impossible = Sonde.run(:min, "x: int in 1..5  require large: x > 7")
    assert_equal %w[x large], assert_raises(Sonde::Unsatisfiable) { impossible.to_a }.conflict
    hard = solver_for.add(*pigeons)
    runs = [hard.run(:min, timeout: 0.05), hard.run(:sample, work: 10_000),
            Sonde.run(:min, "xs: list(100000) of int", memory: 1)]
    kinds = runs.map { |run| assert_raises(Sonde::Unknown) { run.to_a }.kind }
    assert_equal %i[limit limit memory], kinds
  end

  def test_a_timeout_or_another_thread_ends_a_command
    run = solver_for.add(*pigeons).run(:min)
    assert_raises(Timeout::Error) { Timeout.timeout(0.3) { run.to_a } }
    reading = Thread.new { assert_raises(Sonde::Unknown) { run.to_a } }
    run.interrupt until reading.join(0.1)
    assert_equal :interrupted, reading.value.kind
  end
end

class HostTest < SondeTest
  def setup
    @solver = solver_for("x: int in 1..5")
    @hard = pigeons
  end

  def assert_usable = assert_equal({ "x" => 5 }, @solver.solve(nil, [], :max))

  def test_ctrl_c_and_timeout_end_a_search_and_leave_the_solver_usable
    trap("INT", "DEFAULT")
    [0.0001, 0.001, 0.004, 0.01, 0.03, 0.1].each do |delay|
      assert_raises(Interrupt) do
        Thread.new { Process.kill("INT", Process.pid) if sleep(delay) }
        @solver.solve(nil, @hard)
      end
      assert_raises(Timeout::Error) { Timeout.timeout(delay) { @solver.sample(nil, @hard).first } }
      assert_usable
    end
  end

  def test_another_thread_runs_asks_and_interrupts_during_a_search
    search = Thread.new { assert_raises(Sonde::Unknown) { @solver.solve(nil, @hard) } }
    until search.join(0.1)
      assert_usable
      @solver.interrupt
    end
    assert_equal :interrupted, search.value.kind
  end

  def test_threads_share_a_solver
    solver = solver_for("x, y: int in 0..")
    work = ->(n) { solver.add(Sonde.int("v#{n}").eq(n)).solve([x, y], [(x + y).eq(n)], :min)["y"] }
    threads = (0...200).each_slice(50).map { |numbers| Thread.new { numbers.map(&work) } }
    assert_equal [*0...200], threads.flat_map(&:value)
    assert_equal 202, solver.solve.size
  end

  def test_the_collector_knows_what_a_context_holds
    GC.disable
    before = GC.stat(:malloc_increase_bytes)
    solver_for("(assert (= \"#{"a" * 100_000}\" \"\"))")
    assert_operator GC.stat(:malloc_increase_bytes) - before, :>, 400_000
  ensure
    GC.enable
  end
end

class MachinesTest < SondeTest
  def test_a_misspelt_location_is_warned_of
    model = "machine M { initial idle a: idle -> idle b: idle -> idel }"
    assert_output("", /did you mean 'idle'/) { Sonde::Machine.new(model) }
  end

  def test_native_values_go_in_and_out
    echo = Sonde::Machine.new(model("echo"))
    note = { "day" => Date.new(2024, 2, 29), "price" => BigDecimal("1.5"), "share" => 1/3r,
             "tags" => { 10**30 => "a\0\u{1F600}" } }
    assert_nil echo.choose(:answer)
    assert_equal [{ "Echo" => "busy", "Echo.last" => note }], echo.step(:say, note: note).states
    assert_equal({ "note" => note }, echo.choose(*echo.fireable))
    assert_raises(Sonde::Rejected) { echo.silence }
    assert_raises(Sonde::Rejected) { echo.step("reply", note: note.merge("price" => 2)) }
    assert_raises(Sonde::InputError) { echo.step("reply", note: note, extra: 1) }
    assert_raises(Sonde::InputError) { echo.step("shout") }
    echo.step("reply", "note" => note)
    assert_equal [true, true, false], Array.new(3) { echo.back }
  end

  def test_a_step_past_a_bound_is_unknown
    stack = Sonde::Machine.new("machine M { var xs: list(0..1) of int = []  input push(x: int) " \
                               "initial s  put: s -> s on push(x) do xs = xs + [x] }")
    error = assert_raises(Sonde::Unknown) { stack.step(:push, x: 1).step(:push, x: 2) }
    assert_equal :too_hard, error.kind
    assert_includes error.message, "M.xs"
    assert_equal [{ "M" => "s", "M.xs" => [1] }], stack.states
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

class RichTypesTest < SondeTest
  CASES = <<~TEXT
    record A { kind: enum { a }, v: string in {"2026-01-01"} }
    record B { kind: enum { b }, v: date in {2026-01-01}, note?: bool in {false} }
    u: A | B | int in {1} | decimal(1) in {1.5} | real in {1/3} | list(1) of time in {9:30}
  TEXT

  def test_a_union_gives_the_value_of_its_case
    day = Date.new(2026, 1, 1, Date::GREGORIAN)
    wanted = [{ "kind" => "a", "v" => "2026-01-01" }, { "kind" => "b", "v" => day }, 1, 1/3r,
              { "kind" => "b", "v" => day, "note" => false }, BigDecimal("1.5"), ["09:30:00"]]
    found = solver_for(CASES).solutions.to_a.map { _1["u"].inspect }
    assert_equal wanted.map(&:inspect).sort, found.sort
  end

  def test_limits_tell_cases_of_one_form_apart
    solver = solver_for(<<~TEXT)
      record A { n: int in {1}, v: date in {2026-01-01} }
      record B { n: int in {2}, v: string in {"2026-01-01"} }
      u: A | B
    TEXT
    assert_equal({ 1 => Date, 2 => String },
                 solver.solutions.to_a.to_h { [_1["u"]["n"], _1["u"]["v"].class] })
    assert_equal [1, 2], solver.run("enumerate").map { _1["u"]["n"] }.sort
  end

  def test_the_key_of_a_none_may_be_left_out
    solver = solver_for("note?: bool  n: int in 1..2")
    assert_equal({ "n" => 1 }, solver.solve(nil, [], :min))
    assert_equal({}, solver.solve(["note"], [], :min))
  end

  def test_any_text_is_a_name_or_a_label
    lang = Sonde.enum(%(the "lang"\\), %w[en-GB if é])
    assert_equal(%w[en-GB é], %w[en-GB é].map { value_of(lang, _1) })
  end

  def test_fractions_of_a_second_are_exact
    at = Sonde.datetime("at", 3)
    moment = Time.at(-3/4r).utc
    assert_equal "01:02:03.04", value_of(Sonde.time("t", 2), "01:02:03.04")
    assert_equal moment + 1, value_of(Sonde.datetime("fine", 9), at + 1, at.eq(moment))
    assert_equal Time.at(0), value_of(Sonde.datetime("w"), at + Rational(3, 4), at.eq(moment))
    assert_equal(-3/4r, value_of(r, at - Time.at(0), at.eq(moment)))
  end

  def test_fractions_of_a_second_are_never_rounded
    at = Sonde.datetime("at", 3)
    [-> { at.eq(Time.at(1/10_000r)) }, -> { at + 0.0001r }, -> { Sonde.time("t", 10) }]
      .each { assert_raises(ArgumentError, &_1) }
  end
end
