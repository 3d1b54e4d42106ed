# frozen_string_literal: true

module Sonde
  # What a command of the program prints. No work is done until it is read.
  #
  # A loop keeps no rows, so a later reading runs the command again, with the same seed. Once #text
  # has been read, everything comes from that.
  class Run
    include Enumerable

    CONTEXT_OPTIONS = %i[seed timeout work memory name_cases].freeze
    Ending = Struct.new(:status, :notes, :totals, :error)
    private_constant :CONTEXT_OPTIONS, :Ending

    def initialize(query, command, source, data, keywords) # :nodoc:
      given = keywords.select { |_, value| value }
      @options = given.slice(*CONTEXT_OPTIONS)
      given[:junit] = File.path(given[:junit]) if given[:junit]
      @system, @junit = given.values_at(:system, :junit)
      @flags = Values.flag_texts(given.except(:system, *CONTEXT_OPTIONS))
      @texts = [Values.text(command), source, data && Values.text(data)]
      @query = query
      @kept = @ending = nil
    end

    def inspect = "#<#{self.class} #{[@texts[0], *@flags].join(" ")}>"

    def each
      return enum_for(:each) unless block_given?

      lines do |line|
        next yield Values.from_json(+line) if line.start_with?("{")

        raise InputError, "expected a row as JSON, found #{line.inspect}: read text or lines"
      end
    end

    # Gives the output line by line, without the newlines.
    def lines(&block) = (@kept || Enumerator.new { |out| run { out << _1 } }).each(&block)

    # The whole output, such as a suite, the replies to a script, or DOT.
    def text
      found = []
      lines { found << _1 }
      (@kept = found).map { "#{_1}\n" }.join
    rescue Unknown => e
      e.best = found.map { "#{_1}\n" }.join unless found.empty?
      raise
    end

    # What the command says beside its rows, such as its summary.
    def notes = ending(raises: false).notes

    # The figures of the summary, by name.
    def totals = ending.totals

    # Whether the program would exit with 0: no row was bad, and no test failed.
    def passed? = ending.status == Library::FINISHED

    def seed = Integer(@options[:seed])

    # From another thread or a trap: makes it raise Unknown, as its solver's other searches do.
    def interrupt = tap { @query.alarm.rings += 1 }

    private

    def ending(raises: true)
      begin
        text unless @ending
      rescue Error
        raise unless @ending
      end
      raise @ending.error if raises && @ending.error

      @ending
    end

    # +hear+ gets the notes so far before the first line, and all of them after the last.
    def run(hear = nil)
      @query.in_new_context({ name_cases: 0, **@options }, for_reports: true) do |context|
        first = hear
        context.server = @system && Server.new(@system, @junit)
        status = context.command(@texts, @flags) do |line|
          first&.call(context.lines(:get_notes))
          first = nil
          yield line
        end
        error = context.error if Session::FAILURES.include?(status)
        error = Unsatisfiable.of(context) if status == Library::UNSAT
        totals = Values.from_json(context.text(:get_totals))
        @ending = Ending.new(status, context.lines(:get_notes), totals, error)
        raise error if error

        hear&.call(@ending.notes)
      end
    end
  end
end
