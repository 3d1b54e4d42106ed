# frozen_string_literal: true

require "monitor"

module Sonde
  # Holds constraints, and answers questions about them.
  #
  # Each question takes the +variables+ that its rows should have, as variables or names; nil stands
  # for all. It also takes +constraints+ that hold for that question alone.
  #
  # Inside, a solver is a log of statements, and a context that has heard them is only a cache. A
  # question takes the context away while it runs and gives it back only if nothing was raised. So
  # no two threads share one, and Ctrl-C spoils none.
  class Solver
    include Filling

    CHOICES = %i[any min max random spread].freeze
    MODES = { spread: :spread, uniform: :random, even: :even }.freeze
    private_constant :CHOICES, :MODES

    # Takes a text for #parse and options for #configure.
    def initialize(text = nil, **options)
      start_afresh
      @log = Log.new
      @outer_logs = []
      @options = {}
      configure(seed: nil, **options)
      parse(text) if text
    end

    # A copy has the same statements, scopes and options, and is independent.
    def initialize_copy(_original)
      start_afresh
      @outer_logs = @outer_logs.dup
      @seeds = @seeds.dup
    end

    def inspect = "#<#{self.class} #{@options}>"

    # ---- Options ----

    # Sets seed, timeout, work, memory, priority, epsilon, range, max_length or alphabet.
    # A nil unsets one.
    def configure(**options)
      raise InputError, "use front for the priority pareto" if options[:priority].to_s == "pareto"

      @lock.synchronize do
        seeds = options.key?(:seed) ? Seeds.new(options[:seed]) : @seeds
        merged = @options.merge(options, seed: seeds.first).compact
        is_current = options.key?(:seed) && @log.empty?
        keep(@log, merged, Context.new(merged, @alarm), is_current)
        seeds.next(:contexts) if is_current
        @options = merged
        @seeds = seeds
      end
      self
    end

    # The same seed and calls give the same rows. If none was given, +rand+ chose it.
    def seed = Integer(own_seeds.first)

    # From another thread or a trap: makes the searches that are running raise Unknown.
    def interrupt
      @alarm.rings += 1
      self
    end

    # ---- Statements ----

    # Adds the variables, constraints and objectives of a .sonde or SMT-LIB text.
    def parse(text) = state(:parse, Source.of(text))

    # Adds variables in this order. Otherwise they are added where they are first used.
    def declare(*variables)
      raise TypeError, "expected variables, found #{variables}" unless variables.all?(Variable)

      state(:declare, variables)
    end

    # Conflicts and invalid rows call the constraints by the name.
    def add(*constraints, name: nil)
      state(:add, Operands.constraints(constraints), name && Values.text(name))
    end

    def <<(constraint) = add(constraint)
    def minimize(term) = aim(:minimize, term)
    def maximize(term) = aim(:maximize, term)

    # Each group is one objective: the least total weight of those that do not hold.
    def prefer(constraint, weight: 1, group: "")
      state(:aim, :prefer, *Operands.constraints([constraint]), Values.count("weight", weight, 1),
            Values.text(group))
    end

    def push
      @lock.synchronize do
        outer = @log
        state(:push).tap { @outer_logs << outer }
      end
    end

    # Forgets all that was stated since the matching push.
    def pop
      @lock.synchronize do
        raise Error, "there is no push to pop" if @outer_logs.empty?

        log, options, context = @cache.pop
        is_current = log.equal?(@log)
        @log = @outer_logs.pop
        context.pop if is_current
        keep(@log, options, context, is_current)
      end
      self
    end

    # Pushes, and pops after the block.
    def scope
      push
      begin
        yield self
      ensure
        pop
      end
    end

    # ---- Questions ----

    # A variable of a text, or a part of one such as "lines[0].sku".
    def [](name)
      text = Values.text(name)
      type = ask(query(nil, [])) { _1.type_of(text) }
      raise KeyError.new("there is no variable #{text.inspect}", key: name) unless type
      raise TypeError, "#{text} is a #{type.name}: only single values are terms" unless type.scalar?

      Variable.new(text, type)
    end

    def satisfiable?(constraints = [])
      ask(query(nil, constraints)) { _1.status(:solve, Query::ANY) } == Library::SAT
    end

    # Finds one row. :min and :max meet the objectives, and then go by the variables.
    def solve(variables = nil, constraints = [], choice = :any)
      asked = query(variables, constraints)
      find(asked, Library.choice(choice, CHOICES)) { _1.row(asked.names) }
    end

    # Finds a row that meets the objectives, and returns it with a Bound for each.
    def optimize(variables = nil, constraints = [])
      asked = query(variables, constraints)
      find(asked, Query::ANY) { asked.optimum(_1) }
    end

    # Finds the lower and the upper Bound of a term, whatever the objectives.
    def bounds(term, constraints = [])
      subject = Operands.ordered(term)
      asked = query(nil, constraints, subject)
      ask(asked) { |context| %i[min max].map { bound(asked, context, subject, _1) } }
    end

    # ---- Enumerators. Each finds rows only as they are read, for the solver as it was at the call.

    # Draws random rows, without end unless there is a +count+, from row number +skip+ on.
    def sample(variables = nil, constraints = [], count: nil, mode: :spread, seed: nil, skip: 0,
               unique_by: nil, &block)
      choice = MODES.fetch(mode) { Library.choice(mode, MODES.keys) }
      asked = query(variables, constraints)
      request = { count: count && Values.count("count", count), skip: Values.count("skip", skip),
                  seed: seed || @seeds.next(:samples) }
      plain = asked.enum_for(:each_sample, choice, seed ? nil : @seeds, **request)
      with_unique_keys(plain, asked, request.merge(mode: mode, unique_by: unique_by)).each(&block)
    end

    # Lists each combination of the variables' values once. There must be finitely many.
    def solutions(variables = nil, constraints = [], &block)
      asked = query(variables, constraints)
      rows(asked, :every, block, count: asked.names == [] ? 1 : nil) { |row| row }
    end

    # Lists a few valid rows that together touch every edge, as [row, reasons].
    def boundary(variables = nil, constraints = [], &block)
      rows(query(variables, constraints), :boundary, block) do |row, context|
        [row, context.lines(:get_reasons)]
      end
    end

    # Lists rows that each break one constraint, as narrowly as possible, as [row, breaks, how].
    def invalid(variables = nil, constraints = [], &block)
      rows(query(variables, constraints), :invalid, block) do |row, context|
        breaks, *how = context.lines(:get_reasons)
        [row, breaks, how.join("\n")]
      end
    end

    # Lists few valid rows that hold every feasible combination of +strength+ columns.
    def cover(variables = nil, constraints = [], strength: 2, effort: 5, seed: nil, &block)
      aim = { strength: strength, effort: effort, seed: seed }.compact
      rows(query(variables, constraints), :cover, block, **aim) { |row| row }
    end

    # Lists the points of the objectives' Pareto front, each as from #optimize.
    def front(variables = nil, constraints = [], &block)
      query(variables, constraints).enum_for(:each_point).each(&block)
    end

    # Like Sonde.run, with this solver's problem as the first file, and with its options.
    def run(command, data = nil, **flags) = start(command, nil, data, flags)

    private

    def start(command, source, data, flags)
      seed = flags[:seed] || own_seeds.next(:runs)
      Run.new(query(nil, []), command, source, data && Feed.text_of(data), flags.merge(seed: seed))
    end

    def start_afresh
      @lock = Monitor.new
      @alarm = Alarm.new(0)
      @cache = []
    end

    def own_seeds
      configure(seed: nil) if @seeds.inherited?
      @seeds
    end

    def aim(direction, term) = state(:aim, direction, *Origin.check([Operands.ordered(term)]))

    def take(log, options)
      its_log, its_options, context = @cache.pop
      return context.tap(&:listen) if its_log.equal?(log) && its_options.equal?(options)

      context&.close
      log.replay(Context.new(options.merge(seed: @seeds.next(:contexts)), @alarm))
    end

    def keep(log, options, context, is_sound)
      is_sound ? @cache.replace([[log, options, context]]) : context&.close
    end

    def state(*statement)
      @lock.synchronize do
        options = @options
        context = take(@log, options)
        context.public_send(*statement)
        keep(@log = Log.new(@log, statement), options, context, true)
      end
      self
    end

    def query(variables, constraints, subject = nil)
      own_seeds
      Query.new([@log, @options, @alarm], variables, constraints, subject)
    end

    def ask(query)
      context = take(query.log, query.options)
      context.push if query.needs_scope?
      query.state(context)
      answer = yield context
      context.pop if query.needs_scope?
      context.reset if query.log.empty?
      is_sound = true
      answer
    ensure
      keep(query.log, query.options, context, is_sound)
    end

    def find(query, choice)
      found = ask(query) { yield _1 if _1.solve(choice, query.names) == Library::SAT }
      found || raise(Unsatisfiable, query)
    end

    def bound(query, context, term, choice)
      status = context.status(:bound, context.handle(term), Library::CHOICES[choice])
      raise Unsatisfiable, query if status == Library::UNSAT

      digits, attained = context.optimum(0)
      Bound.new(digits && term.type.read_number(digits), attained)
    end

    def rows(query, choice, block, **request)
      found = Enumerator.new do |out|
        query.each_row(choice, **request) { |row, context| out << yield(row, context) }
      end
      found.each(&block)
    end
  end
end
