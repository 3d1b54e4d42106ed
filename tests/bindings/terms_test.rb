# frozen_string_literal: true

# Terms from Ruby, and the values that go in and come out.
require_relative "support"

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
    assert_includes error.message, "terms_test.rb:#{__LINE__ - 1}"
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
