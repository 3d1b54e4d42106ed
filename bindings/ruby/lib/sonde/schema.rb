# frozen_string_literal: true

module Sonde
  # A JSON Schema, or one schema of an OpenAPI file. Each question reads it anew.
  #
  # Further keywords of a question are the command's flags, as for Sonde.run.
  class Schema
    NAME = /\A(?!\s*\{)(.+?\.(?:json|ya?ml))(?:#(.*))?\z/i
    READING = %i[draft message assert_formats rules].freeze
    UNNAMED = "<schema>.json" # marks a text as a schema
    private_constant :NAME, :READING, :UNNAMED

    # Takes a path, which may have a fragment, a text or a Hash. The options are +draft+, +message+,
    # +assert_formats+, +rules+ and those of a solver. A number with a fraction is a BigDecimal, or
    # with +floats+ the nearest Float.
    def initialize(schema, pointer = nil, floats: false, **options)
      @source, fragment = source_of(schema)
      raise ArgumentError, "give the pointer after a # or apart, not both" if pointer && fragment

      @flags = options.slice(*READING).merge(pointer: pointer || fragment)
      @floats = floats
      @solver = Solver.new(**options.except(*READING))
    end

    def inspect = "#<#{self.class} #{[@source.path, @flags[:pointer]].compact.join(" ")}>"

    # Like Sonde.run, for the command's text, notes and totals.
    def run(command, data = nil, **flags)
      flags = @flags.merge(flags)
      flags[:rules] &&= File.path(flags[:rules])
      @solver.send(:start, command, @source, data, flags)
    end

    # Draws random values, without end unless there is a +count+.
    def sample(count = nil, **flags, &block)
      count ||= flags[:n] || Library::MOST_ROWS
      rows(:sample, nil, flags.merge(n: count), &:itself).each(&block)
    end

    def min(**flags) = rows(:min, nil, flags, &:itself).to_a.first
    def max(**flags) = rows(:max, nil, flags, &:itself).to_a.first

    # Lists each value once. Without a +count+ there must be finitely many.
    def enumerate(count = nil, **flags, &block)
      rows(:enumerate, nil, flags.merge(n: count || flags[:n]), &:itself).each(&block)
    end

    # Lists a few valid values that together touch every edge, as [value, reasons].
    def boundary(**flags, &block)
      rows(:boundary, nil, flags) { [_1["value"], _1["sonde"]["why"]] }.each(&block)
    end

    # Lists values that each break one keyword, as [value, pointer, how].
    def invalid(**flags, &block)
      rows(:invalid, nil, flags) { [_1["value"], *_1["sonde"].values_at("breaks", "why")] }
        .each(&block)
    end

    # Lists few valid values that hold every feasible combination of +strength+ choices.
    def cover(**flags, &block) = rows(:cover, nil, flags) { _1["value"] }.each(&block)

    # Those of the values that are not valid, as [position, value, pointers].
    def check(values, **flags)
      raise TypeError, "expected a list of values, found a Hash" if values.is_a?(Hash)

      given = values.to_a
      return [] if given.empty?

      lines = given.map { line_of(_1) }.join
      rows(:check, lines, flags) { _1["sonde"] }
        .map { [_1["row"] - 1, given[_1["row"] - 1], _1["breaks"]] }
    end

    private

    attr_reader :solver

    def line_of(value) = "#{Feed.json({ value: with_decimals(value), sonde: {} })}\n"

    def source_of(given)
      case given
      when Source then [given]
      when Hash, true, false then [Source.new(Feed.json(with_decimals(given)), UNNAMED)]
      else
        is_path = given.respond_to?(:to_path)
        named = NAME.match(is_path ? given.to_path : given)
        return [Source.read(named[1]), named[2]] if named

        [is_path ? Source.read(given) : Source.new(given, UNNAMED)]
      end
    end

    # A number that JSON lacks must not go as its text, which would pass for a string.
    def with_decimals(value)
      case value
      when Hash then value.transform_values { with_decimals(_1) }
      when Array then value.map { with_decimals(_1) }
      when Rational, Float, BigDecimal then decimal_of(value)
      else value
      end
    end

    def decimal_of(number)
      return number if number.finite? && !number.is_a?(Rational)

      places = number.finite? && number.denominator.bit_length
      units = places && (number * (10**places))
      raise ArgumentError, "JSON has no number #{number}" unless units && units.denominator == 1

      BigDecimal("#{units.numerator}e-#{places}")
    end

    def rows(command, data, flags)
      started = run(command, data, **flags)
      Enumerator.new do |out|
        started.send(:run, warner(command)) { out << yield(parsed(_1)) }
      end
    end

    def parsed(line) = @floats ? JSON.parse(line, max_nesting: false) : Values.from_json(+line)

    def warner(command)
      heard = []
      lambda do |notes|
        (notes - heard).each { warn "sonde: #{_1}" if command == :sample || _1["warning: "] }
        heard = notes
      end
    end
  end
end
