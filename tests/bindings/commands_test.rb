# frozen_string_literal: true

# Commands and machines from Ruby.
require_relative "support"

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
