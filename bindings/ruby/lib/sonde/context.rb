# frozen_string_literal: true

module Sonde
  # A session with the handles that terms have in it. An exception may come between any two steps
  # here, so a solver never uses a context again that has raised one.
  class Context < Session
    DECLARATIONS = { bool: :bool_var, int: :int_var, real: :real_var, string: :string_var }.freeze

    # In a context +for_reports+, a constraint without a name gets its own text as one.
    def initialize(options, alarm, for_reports: false)
      super(options, alarm)
      @for_reports = for_reports
      @handles = {}.compare_by_identity
      @built = [] # the keys of @handles, oldest first
      @types = {}
      @declared = [] # likewise for @types
      @scopes = []
      @has_text = false
    end

    # ---- Terms ----

    # Of a variable or a part of one; nil if there is none.
    def type_of(name)
      return @types[name] if @types.key?(name) || !@has_text

      described = Library.describe(@pointer, name)
      described ? Type.new(Values.from_json(described)) : nothing_found
    end

    # Builds each node once, from left to right, and with no recursion.
    def handle(root)
      pending = [root]
      while (term = pending.pop)
        next if @handles.key?(term)

        operands = term.operands.map { @handles[_1] }
        next remember(term, build(term, operands)) if operands.all?

        pending.push(term).concat(term.operands.reverse)
      end
      @handles[root]
    end

    # ---- Statements ----

    def parse(source)
      status(:parse, source)
      @has_text = true
      Values.from_json(text(:describe, nil)).each do |name, described|
        note(name, Type.new(described)) unless @types.key?(name)
      end
    end

    def declare(variables) = variables.each { handle(_1) }
    def select(names) = names.each { check(Library.select(@pointer, _1)) }

    def add(formulas, name = nil)
      formulas.each do |formula|
        made = handle(formula)
        label = name || (@for_reports && formula.inspect)
        check(label ? Library.assert_named(@pointer, made, label) : Library.assert(@pointer, made))
      end
    end

    def aim(function, term, *arguments)
      check(Library.public_send(function, @pointer, handle(term), *arguments))
    end

    def push
      status(:push)
      @scopes << [@built.size, @declared.size]
    end

    def pop
      check(Library.pop(@pointer))
      built, declared = @scopes.pop
      @handles.delete(@built.pop) while @built.size > built
      @types.delete(@declared.pop) while @declared.size > declared
    end

    def reset
      Library.reset(@pointer)
      [@handles, @built, @types, @declared, @scopes].each(&:clear)
      @has_text = false
    end

    # ---- Results ----

    def row(names)
      values = Values.from_json(Library.get_json(@pointer, nil) || raise(error))
      (names || values.keys).to_h { [_1, @types[_1].read(values[_1])] }
    end

    # Like +status+, but an Unknown has the best row so far.
    def solve(choice, names)
      status(:solve, choice)
    rescue Unknown => e
      e.best = row(names) if Library.get_json(@pointer, nil)
      raise
    end

    # An objective's value as text and whether that is attained; nil past the last.
    def optimum(index)
      extent = FFI::MemoryPointer.new(:int)
      digits = FFI::MemoryPointer.new(:pointer)
      return nothing_found if Library.get_optimum(@pointer, index, extent, digits) != Library::OK

      value = digits.read_pointer
      [value.null? ? nil : value.read_string, extent.read_int == Library::ATTAINED]
    end

    def lines(function) = text(function).scrub.split("\n")

    private

    def nothing_found
      failure = error
      raise failure if failure.is_a?(Unknown)
    end

    def remember(term, handle)
      raise error if handle.zero?

      @built << term
      @handles[term] = handle
    end

    def note(name, type)
      @declared << name
      @types[name] = type
    end

    def build(term, operands)
      case term.operator
      when :variable then variable(term.name, term.type)
      when :matches then run(:matches, *operands, *term.data)
      when :all, :any, :sum, :distinct
        Library.public_send(term.operator, @pointer, operands.pack("Q*"), operands.size)
      else Library.public_send(term.operator, @pointer, *operands, *term.data)
      end
    end

    def variable(name, wanted)
      found = type_of(name)
      return new_variable(name, wanted) unless found
      return Library.find(@pointer, name) if found.text == wanted.text

      raise TypeError, "the variable #{name.inspect} has the type #{found.text}, not #{wanted.text}"
    end

    def new_variable(name, type)
      note(name, type)
      function = DECLARATIONS[type.name]
      return Library.public_send(function, @pointer, name) if function

      status(:parse, "#{name}: #{type.text}")
      Library.find(@pointer, name)
    end
  end
end
