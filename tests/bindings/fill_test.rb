# frozen_string_literal: true

require "minitest/autorun"
require "pathname"
require "sonde"
require "tmpdir"

class FillTest < Minitest::Test
  RULES = "id: int in 1..50  day: date  credit, total: decimal(2) in 0..900 require total <= credit"

  def solver = Sonde::Solver.new(RULES)

  def test_values_keep_their_types_and_other_columns_their_objects
    own = Object.new
    row = solver.fill([{ own: own, day: Date.new(2026, 2, 28), credit: 9.99 }]).first
    assert_same own, row["own"]
    assert_equal [Date.new(2026, 2, 28), BigDecimal("9.99")], row.values_at("day", "credit")
  end

  def test_rows_are_read_only_as_they_are_needed
    endless = (0..).lazy.map { { n: _1 } }
    assert_equal([0, 0, 1, 1, 2], solver.fill(endless, count: 2).first(5).map { _1["n"] })
  end

  def test_a_command_takes_its_rows_as_hashes_or_from_a_path
    assert_predicate Sonde.run("check", "n: int in 7..8", [{ n: 7 }]), :passed?
    refute_predicate Sonde.run("check", "n: int in 7..8", [{ n: 9 }]), :passed?
    Dir.mktmpdir do |folder|
      path = Pathname(folder).join("rows.csv").tap { _1.write("n\n7\n") }
      assert_predicate Sonde.run("check", "n: int in 7..8", path), :passed?
    end
  end

  def test_the_name_of_a_file_in_place_of_a_text_gets_a_hint
    error = assert_raises(Sonde::InputError) { Sonde::Solver.new("rules/pay.sonde") }
    assert_match(/pass Pathname/, error.message)
  end

  def test_a_row_that_fails_raises_after_the_others
    found = []
    error = assert_raises(Sonde::Incomplete) do
      solver.fill([{ id: 0 }, { id: 1 }], [:id]) { found << _1 }
    end
    assert_equal [{ "id" => 1 }], found
    assert_match(/row 1 .*id = 0 conflicts with id/, error.message)
  end

  def test_an_exception_of_the_callers_rows_is_passed_on
    assert_raises(ZeroDivisionError) { solver.fill([1, 0].lazy.map { { id: 1 / _1 } }).to_a }
  end

  def test_a_flat_list_is_one_key_and_a_nested_one_is_several
    pair = Sonde::Solver.new("a, b: int in 1..4")
    assert_equal 16, pair.sample(unique_by: %i[a b]).count
    assert_equal 4, pair.sample(unique_by: [[:a], [:b]]).count
  end
end
