# frozen_string_literal: true

module Sonde
  # Terms of times and datetimes, which count units of 10^-places seconds.
  module Clocks
    TIME_OF_DAY = /\A([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?\z/

    module_function

    def lift(value)
      seconds = Values.seconds(value)
      constant(seconds, Type.timed("datetime", (seconds % 1).zero? ? 0 : Values::MAX_PLACES), value)
    end

    def constant(seconds, type, shown)
      Operands.integer(Values.units(seconds, type.places, shown), type)
    end

    # Gives times or datetimes the most places that one of them has.
    def in_finest(terms)
      return terms unless terms[0].type.clock?

      type = terms.map(&:type).max_by(&:places)
      terms.map do |term|
        more = type.places - term.type.places
        more.zero? ? term : Term.new(:mul, type, [term, 10**more])
      end
    end

    def seconds_of_day(text)
      found = TIME_OF_DAY.match(text)
      raise ArgumentError, "expected a time such as 09:30:00, found #{text.inspect}" unless found

      found.captures.reduce(0) { |total, part| (total * 60) + part.to_r }
    end
  end
end
