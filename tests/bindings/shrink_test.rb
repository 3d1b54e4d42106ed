# frozen_string_literal: true

require "minitest/autorun"
require "sonde/minitest"

# Shrinking, and the helper for Minitest.
class ShrinkTest < Minitest::Test
  RULES = "price: decimal(2) in 1..500  total: decimal(2)  require total == 3 * price"

  def test_a_total_follows_its_price
    least = Sonde.shrink(RULES, { price: 400, total: 1200 }) { _1["total"] > 100 }
    assert_equal({ "price" => BigDecimal("33.34"), "total" => BigDecimal("100.02") }, least)
  end

  def test_a_schemas_value_is_shrunk
    schema = Sonde::Schema.new({ type: "array", items: { type: "integer", minimum: 3 } })
    assert_equal [3, 3], Sonde.shrink(schema, [9, 40, 7]) { _1.size > 1 }
  end

  def test_a_row_that_passes_is_refused
    assert_raises(ArgumentError) { Sonde.shrink("x: int", { x: 1 }) { false } }
  end

  def test_rows_have_native_values
    given(RULES, count: 20) { assert_kind_of BigDecimal, _1["total"] }
  end

  def test_invalid_rows_come_alone
    given("x: int in 1..9", invalid: true) { assert_includes [0, 10], _1["x"] }
  end

  def test_the_failure_is_that_of_the_least_row_and_has_the_seed
    failure = assert_raises(Minitest::Assertion) do
      given("x: int in 1..1000", seed: 77) { assert_operator _1["x"], :<, 321 }
    end
    assert_match(/Expected 321 to be < 321.*"x" ?=> ?321.*SONDE_SEED=77/m, failure.message)
  end

  def test_a_skip_while_shrinking_does_not_hide_the_failure
    has_failed = false
    failure = assert_raises(Minitest::Assertion) do
      given("x: int in 1..1000", seed: 1) do |row|
        skip if has_failed && row["x"] < 500
        has_failed ||= row["x"] > 600
        assert_operator row["x"], :<=, 600
      end
    end
    assert_match(/Expected 601 to be <= 600/, failure.message)
  end

  def test_a_skip_ends_the_test
    assert_raises(Minitest::Skip) { given("x: int") { skip } }
  end
end
