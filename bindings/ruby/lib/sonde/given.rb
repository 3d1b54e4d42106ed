# frozen_string_literal: true

module Sonde
  # Rules or a schema, with a block as the system under test. The command :run has the loop. It
  # picks the rows, shrinks the first that fails, and tries no other.
  class Subject
    # Speaks for a block, on rows that are all valid or all invalid.
    class Predicate
      attr_reader :least

      def initialize(are_valid, &fails)
        @fails = fails
        @pass = %({"accepted":#{are_valid}})
        @least = @answer = nil
      end

      def send_line(line)
        @answer = @pass
        return unless line == @least || @fails.call(line)

        @least = line
        @answer = '{"error":"the test fails"}'
      end

      def receive(_wait) = @answer.tap { @answer = nil }
    end

    def initialize(rules, constraints = [])
      @schema = schema_of(rules)
      raise ArgumentError, "a schema takes further rules as rules:" if @schema && constraints.any?

      @solver = @schema ? @schema.send(:solver) : rules
      @solver = Solver.new(rules) unless @solver.is_a?(Solver)
      @query = @solver.send(:query, nil, constraints)
    end

    def seed = @solver.seed

    def shrink(row, &fails)
      data = @schema ? @schema.send(:line_of, row) : Feed.text_of([row])
      least = least_failing(run(:check, data).passed?, data, seed: seed, &fails)
      raise ArgumentError, "the row does not fail, so there is nothing to shrink" unless least

      least[0]
    end

    # These give the least row for which the block is true, in an array; or nil.

    def least_valid(count, seed, &fails)
      least_failing(true, nil, seed: seed, n: count, valid_only: true, &fails)
    end

    def least_invalid(count, seed, &fails)
      raise ArgumentError, "count is for valid rows; a test gets all the invalid ones" if count

      rows = run(:invalid, nil).text
      raise ArgumentError, "no row breaks these rules, so the test would never run" if rows.empty?

      least_failing(false, rows, seed: seed, &fails)
    end

    private

    def schema_of(rules)
      return rules if rules.is_a?(Schema)

      Schema.new(rules) if rules.respond_to?(:to_path) && rules.to_path.match?(/\.json(#|\z)/i)
    end

    def run(command, data, **flags)
      return @schema.run(command, data, **flags) if @schema

      Run.new(@query, command, nil, data, flags.merge(name_cases: command == :run ? 1 : 0))
    end

    def least_failing(are_valid, data, **flags)
      @query.in_new_context({}) do |context|
        system = Predicate.new(are_valid) { yield read(context, _1) }
        started = run(:run, data, system: system, **flags).tap(&:text)
        system.least ? [read(context, system.least)] : tell_shortfalls(started)
      end
    end

    def tell_shortfalls(started)
      raise Error, started.notes.join("\n") unless started.passed?

      started.notes.grep(/warning: |are left out: /) { warn "sonde: #{_1}" }
      nil
    end

    def read(context, line)
      @schema ? @schema.send(:parsed, line) : context.typed(Values.from_json(+line), nil, {})
    end
  end
end
