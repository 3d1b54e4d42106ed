# frozen_string_literal: true

module Sonde
  # +value+ is nil if there is no bound. One that is not +attained+ can only be approached.
  Bound = Struct.new(:value, :attained)

  # Statements as a linked list that never changes, so that it can be kept as it was.
  class Log
    attr_reader :earlier, :statement

    def initialize(earlier = nil, statement = nil)
      @earlier = earlier
      @statement = statement
    end

    def empty? = earlier.nil?
    def inspect = "#<#{self.class}>"

    def replay(context)
      statements = []
      entry = self
      until entry.empty?
        statements << entry.statement
        entry = entry.earlier
      end
      statements.reverse_each { context.public_send(*_1) }
      context
    end
  end

  # A solver as it was when it was asked, and what holds for this question alone.
  class Query
    ANY = Library::CHOICES[:any]

    attr_reader :log, :options, :alarm, :names

    # The +subject+ is a term whose bounds are wanted.
    def initialize(snapshot, variables, constraints, subject = nil)
      @log, @options, @alarm = snapshot
      unless constraints.is_a?(Enumerable) && (variables.nil? || variables.is_a?(Enumerable))
        raise TypeError, "expected lists of variables and of constraints"
      end

      given = variables.to_a
      @variables = given.grep(Variable)
      @names = variables && given.map { name_of(_1) }
      @subject = subject
      @formulas = Operands.constraints([*constraints, *subject&.eq(subject)])
      @has_value = @formulas.pop if subject # stated only to explain a conflict
    end

    def needs_scope? = !log.empty? && !(names.nil? && @formulas.empty? && @subject.nil?)

    def state(context, always_selects: false)
      context.declare(@variables)
      context.add(@formulas)
      return unless names

      # In an empty context, variables that were declared first already come first.
      context.select(names) if always_selects || !log.empty? || names.size > @variables.size
    end

    def optimum(context)
      objectives = []
      while (found = context.optimum(objectives.size))
        value = found[0]&.to_r
        objectives << Bound.new(value&.denominator == 1 ? value.to_i : value, found[1])
      end
      [context.row(names), objectives]
    end

    def conflict(**more)
      in_new_context(more, for_reports: true) do |context|
        context.add([@has_value], "#{@subject} has a value") if @subject
        next [[], []] unless context.status(:solve, ANY) == Library::UNSAT

        [context.lines(:get_conflict), context.lines(:get_warnings)]
      end
    end

    # Yields each row with its context.
    def each_row(choice, skip: 0, count: nil, **more, &block)
      in_new_context(more, for_reports: %i[boundary invalid].include?(choice)) do |context|
        next unless prepare(context, choice, &block)

        warned = give_warnings(context, [])
        context.status(:skip, skip) if skip.positive?
        reviewed = [count, Library::WATCHED_ROWS].compact.min if %i[spread even].include?(choice)
        (1..count).each do |number|
          break unless context.status(:next) == Library::SAT

          row = context.row(names)
          give_warnings(context, warned) if number == reviewed
          yield row, context
          context.listen
        end
      end
    end

    # Gives the warnings that are new, and returns them all.
    def give_warnings(context, warned)
      lines = context.lines(:get_warnings)
      (lines - warned).each { |line| warn "sonde: #{line}" }
      lines
    end

    # After a fork, goes on with other rows than the parent, unless the user chose the seed.
    def each_sample(choice, seeds, seed:, count:, skip:)
      loop do
        was_forked = each_row(choice, seed: seed, count: count, skip: skip) do |row|
          break :forked if seeds&.inherited?

          yield row
          count &&= count - 1
        end
        break unless was_forked == :forked

        seed = (seeds = Seeds.new).first
      end
    end

    def each_point
      in_new_context({ priority: :pareto }) do |context|
        while (status = context.status(:solve, ANY)) == Library::SAT
          point = optimum(context)
          raise InputError, "a front needs objectives" if point[1].empty?

          yield point
          context.listen
        end
        raise Unsatisfiable, self if status == Library::UNSAT
      end
    end

    def in_new_context(more, **purpose)
      context = Context.new(options.merge(more), alarm, **purpose)
      state(log.replay(context), always_selects: true)
      yield context
    ensure
      context&.close
    end

    private

    def name_of(variable)
      return variable.name if variable.is_a?(Variable)
      raise TypeError, "expected a variable, found #{variable.inspect}" if variable.is_a?(Term)

      Values.text(variable)
    end

    # Whether there are rows. A limit may leave some, which come before the exception.
    def prepare(context, choice)
      status = context.run(:prepare, Library::CHOICES[choice])
      return true if status == Library::SAT
      return choice == :every ? false : raise(Unsatisfiable, self) if status == Library::UNSAT

      error = context.error
      yield context.row(names), context while context.run(:next) == Library::SAT
      raise error
    end
  end
end
