# frozen_string_literal: true

module Sonde
  # A session with the handles that terms have in it. An exception may come between any two steps
  # here, so a solver never uses a context again that has raised one.
  class Context < Session
    DECLARATIONS = { bool: :bool_var, int: :int_var, real: :real_var, string: :string_var }.freeze
    VARIADIC = %i[all any sum distinct].freeze
    IRREGULAR = [*VARIADIC, :named].freeze
    RECURSION = 16 # levels of a term; deeper ones take a slower way

    # In a context +for_reports+, a constraint without a name gets its own text as one.
    def initialize(options, alarm, for_reports: false)
      super(options, alarm)
      @for_reports = for_reports
      @handles = {}.compare_by_identity
      forget_all
    end

    # ---- Terms ----

    # Of a variable or a part of one; nil if there is none.
    def type_of(name)
      return @types[name]&.as_term if @types.key?(name) || !@has_text

      described = Library.describe(@pointer, name)
      described ? Type.new(Values.from_json(described)) : nothing_found
    end

    # Builds each node once, from left to right.
    def handle(term, depth = 0)
      return integer(term) if term.is_a?(Integer)

      @handles[term] ||
        (depth > RECURSION ? build_from_below(term) : remember(term, build(term, depth + 1)))
    end

    # ---- Statements ----

    def parse(source)
      status(:parse, import_for(source))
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
      forget_all
    end

    # ---- Results ----

    def row(names)
      values = Values.from_json(Library.get_json(@pointer, nil) || raise(error))
      values = values.slice(*names) if names && names != values.keys
      values.each { |name, value| values[name] = @types[name].read(value) }
    end

    # For a row that a command has printed. What it has only carried comes from +given+.
    def typed(values, names, given)
      own, carried = values.keys.partition { @types.key?(_1) }
      drawn = ((names || own) & own).to_h { [_1, @types[_1].read(values[_1])] }
      carried.to_h { [_1, given.fetch(_1, values[_1])] }.merge(drawn)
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

    # Yields each line that a command prints, and returns how it has ended.
    def command(texts, flags, reader = nil)
      strings = flags.map { FFI::MemoryPointer.from_string(_1) }
      list = FFI::MemoryPointer.new(:pointer, flags.size + 1)
      status(:run, texts[0], import_for(texts[1]), texts[2], list.write_array_of_pointer(strings))
      give_callbacks(reader)
      line = FFI::MemoryPointer.new(:pointer)
      length = FFI::MemoryPointer.new(:size_t)
      while (found = run(:next_line, line, length)) == Library::OK
        yield Values.utf8(line.read_pointer.read_bytes(length.read(:size_t)))
        raise_if_interrupted
      end
      found
    end

    private

    def give_callbacks(reader)
      check(Library.stream_data(@pointer, reader, nil)) if reader
      check(Library.set_system(@pointer, Server::CALLBACK, nil)) if server
      check(Library.set_writer(@pointer, WRITER, nil))
    end

    def forget_all
      @handles.clear
      @built = [] # the keys of @handles, oldest first
      @types = {}
      @declared = [] # likewise for @types
      @scopes = []
      @has_text = false
    end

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

    def integer(number)
      return Library.int(@pointer, number) if number.bit_length < 64

      Library.number(@pointer, number.to_s).nonzero? || raise(error)
    end

    def build(term, depth)
      operator = term.operator
      return variable(term.name, term.type) if operator == :variable

      a, b, c = term.operands
      return build_other(term, depth) if c || b.nil? || IRREGULAR.include?(operator)

      Library.send(operator, @pointer, handle(a, depth), handle(b, depth))
    end

    def build_other(term, depth)
      operands = term.operands.map { handle(_1, depth) }
      case (operator = term.operator)
      when :integer then operands[0]
      when :named then build_named(operands, *term.data)
      when :matches then run(:matches, *operands, *term.data)
      when *VARIADIC then Library.send(operator, @pointer, operands.pack("Q*"), operands.size)
      else Library.send(operator, @pointer, *operands.concat(term.data))
      end
    end

    def build_named(operands, name, *indices)
      return Library.extract(@pointer, *indices, *operands) if name == :extract
      return Library.indexed(@pointer, name.name, *indices, *operands) if indices.any?

      Library.send(operands.one? ? :unary : :binary, @pointer, name.name, *operands)
    end

    # Builds every operand before its user, so that none has far to recurse.
    def build_from_below(root)
      pending = [root]
      while (term = pending.pop)
        missing = @handles.key?(term) ? [] : term.operands.grep(Term).reject { @handles.key?(_1) }
        missing.empty? ? handle(term) : pending.push(term).concat(missing.reverse!)
      end
      @handles[root]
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
      return Library.bits_var(@pointer, name, type.width) if type.width

      status(:parse, "#{Values.quoted(name)}: #{type.text}")
      Library.find(@pointer, name)
    end
  end
end
