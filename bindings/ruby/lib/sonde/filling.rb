# frozen_string_literal: true

module Sonde
  # Hands the caller's rows to the library, and keeps those that it has not finished.
  class Feed
    # A column that the command carries, and that leads back to the caller's row.
    NUMBER = "sonde.row"

    attr_reader :reader, :raised

    # The library judges the values, so one that JSON lacks goes as its text.
    def self.json(value)
      case value
      when Hash then "{#{value.map { |key, item| "#{Values.key_json(key)}:#{json(item)}" } * ","}}"
      when Array then "[#{value.map { json(_1) } * ","}]"
      else Values.json(value.is_a?(Float) ? BigDecimal(value.to_s) : value)
      end
    rescue TypeError, ArgumentError
      JSON.generate(value.to_s)
    end

    # The data of a command: a Pathname stands for its file, and hashes for their lines of JSON.
    def self.text_of(data)
      return Source.of(data).to_s if data.respond_to?(:to_path) || !data.is_a?(Enumerable)

      data.map do |row|
        raise TypeError, "expected a row as a Hash, found #{row.class}" unless row.is_a?(Hash)

        "#{json(row)}\n"
      end.to_a.join
    end

    def initialize(rows)
      @rows = rows.to_enum
      @waiting = []
      @first = 0 # the number of the oldest that waits
      @reader = FFI::Function.new(:pointer, [:pointer]) { read }
    end

    # The row that these values complete, with strings for keys.
    def given_for(values)
      number = values.delete(NUMBER)
      @waiting.shift(number - @first)
      @first = number
      @waiting.first
    end

    private

    # An exception cannot cross the library, so it ends the rows, and is raised after them.
    def read
      row = @rows.next.to_h.transform_keys(&:to_s)
      line = Feed.json(row.merge(NUMBER => @first + @waiting.size))
      @waiting << row
      @line = FFI::MemoryPointer.from_string("#{line}\n")
    rescue StopIteration
      nil
    rescue StandardError => e
      @raised = e
      nil
    end
  end

  # Typed rows from the commands that keep keys unique or complete the caller's rows.
  class CommandRows
    def initialize(query, command, seed, flags, rows = nil)
      @query = query
      @texts = [command, nil, nil]
      @options = { seed: seed }
      @flags = Values.flag_texts(flags.compact)
      @rows = rows
      @is_endless = flags[:n] == Library::MOST_ROWS
    end

    def each(&block)
      feed = @rows && Feed.new(@rows)
      @told = feed && []
      @query.in_new_context(@options, for_reports: true) do |context|
        status = context.command(@texts, @flags, feed&.reader) { give(context, _1, feed, &block) }
        raise feed.raised if feed&.raised

        conclude(context, status, @told.to_a)
      end
    end

    private

    def give(context, line, feed)
      @told ||= tell(context.lines(:get_notes))
      values = Values.from_json(+line)
      yield context.typed(values, @query.names, feed ? feed.given_for(values) : {})
      context.listen
    end

    def tell(notes) = notes.each { warn "sonde: #{_1}" }

    def conclude(context, status, told)
      raise context.error if Session::FAILURES.include?(status)
      raise Unsatisfiable.of(context) if status == Library::UNSAT

      notes = context.lines(:get_notes)
      raise Incomplete, notes.join("\n") if status == Library::REJECTED

      tell(notes - told) unless @is_endless
    end
  end

  # The methods of Solver that run those commands.
  module Filling
    # Completes each partial row +count+ times. If some fail, Incomplete comes at the end.
    def fill(rows, variables = nil, constraints = [], count: 1, mode: :spread, seed: nil,
             unique_by: nil, &block)
      asked = query(variables, constraints)
      flags = { n: count, mode: mode, unique_by: unique_by }
      found = CommandRows.new(asked, "fill", seed || @seeds.next(:samples), flags, rows)
      found.to_enum.each(&block)
    end

    private

    def with_unique_keys(plain_rows, query, request)
      return plain_rows unless request[:unique_by]

      flags = request.except(:count, :seed).merge(n: request[:count] || Library::MOST_ROWS)
      CommandRows.new(query, "sample", request[:seed], flags).to_enum
    end
  end
end
