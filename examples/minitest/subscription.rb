# frozen_string_literal: true

# The program under test: it checks the form that ../subscription.sonde describes.
class Subscription
  # The form is not valid.
  class Refused < StandardError; end

  SEATS = { "free" => 1..3, "team" => 1..500, "site" => 100..500 }.freeze
  EMAIL = /\A[a-z]{3,10}@example\.(com|org)\z/

  attr_reader :days

  def initialize(form)
    @days = (form["end"] - form["start"]).to_i
    raise Refused, "seats" unless SEATS[form["plan"]].cover?(form["seats"])
    raise Refused, "price" unless priced?(*form.values_at("plan", "seats", "price"))
    raise Refused, "dates" unless starts_well?(form["start"]) && days.between?(28, 365)
    raise Refused, "email" unless EMAIL.match?(form["email"])
  end

  private

  def priced?(plan, seats, price) = price == (plan == "free" ? 0 : seats * 12.5r) && price <= 5000
  def starts_well?(start) = start.year.between?(2024, 2030) && start.cwday <= 5
end
