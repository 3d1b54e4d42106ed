# frozen_string_literal: true

require "minitest/autorun"
require "sonde/minitest"
require_relative "subscription"

# A Minitest suite whose cases come from the rules of the form. Run it with `ruby FILE -v`.
class SubscriptionTest < Minitest::Test
  RULES = Sonde::Solver.new(File.read("#{__dir__}/../subscription.sonde"), seed: 1)

  def test_a_valid_form_is_accepted
    given(RULES, count: 300) { |form| assert_operator Subscription.new(form).days, :>=, 28 }
  end

  def test_a_form_that_breaks_one_rule_is_refused
    given(RULES, invalid: true) do |form|
      assert_raises(Subscription::Refused) { Subscription.new(form) }
    end
  end

  def test_a_site_plan_runs_for_at_most_a_year
    given(RULES, [RULES["plan"].eq(:site)], count: 100) do |form|
      assert_operator Subscription.new(form).days, :<=, 365
    end
  end

  RULES.boundary.with_index do |(form, reasons), index|
    define_method("test_form_#{index}_on_the_edges_can_be_a_test_of_its_own") do
      assert_operator Subscription.new(form).days, :>=, 28, reasons.join("; ")
    end
  end
end
