# frozen_string_literal: true

require "minitest/autorun"
require "sonde"
require_relative "subscription"

# A Minitest suite whose cases come from the rules of the form. Run it with `ruby FILE -v`.
class SubscriptionTest < Minitest::Test
  RULES = Sonde::Solver.new(File.read("#{__dir__}/../subscription.sonde"), seed: 1)

  RULES.boundary.with_index do |(form, reasons), index|
    define_method("test_form_#{index}_on_the_edges_is_accepted") do
      assert_operator Subscription.new(form).days, :>=, 28, reasons.join("; ")
    end
  end

  RULES.invalid.with_index do |(form, _rule, how), index|
    define_method("test_form_#{index}_is_refused: #{how}") do
      assert_raises(Subscription::Refused) { Subscription.new(form) }
    end
  end

  def test_random_site_plans_run_for_at_most_a_year
    RULES.sample(nil, [RULES["plan"].eq(:site)], count: 500) do |form|
      assert_operator Subscription.new(form).days, :<=, 365
    end
  end
end
