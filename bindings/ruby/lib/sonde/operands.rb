# frozen_string_literal: true

module Sonde
  # Turns what an operator is given into terms, and checks their types.
  module Operands
    NONE = [].freeze

    module_function

    def integer(number, type = Type::INT) = Term.new(:integer, type, [number])

    def lift(value)
      case value
      when Term then value
      when Integer then integer(value)
      when true, false then Term.new(:bool, Type::BOOL, NONE, [value ? 1 : 0])
      when String, Symbol then string(Values.characters(value))
      else lift_moment(value) || Term.new(:number, Type::REAL, NONE, [Values.number_text(value)])
      end
    end

    def string(text) = Term.new(:sized_string, Type::STRING, NONE, [text, text.bytesize])

    def lift_moment(value)
      case value
      when Time, DateTime then Clocks.lift(value)
      when Date then integer(value.jd - Values::EPOCH.jd, Type::DATE)
      end
    end

    def mismatch(expected, found)
      TypeError.new("expected #{expected}, found #{found.inspect} of type #{found.type.text}")
    end

    def of(type, value)
      term = lift(value)
      term.type.name == type.name ? term : raise(mismatch(type.name, term))
    end

    # Ruby's own true and false are refused, since they are what is left of a mistake.
    def formula(value)
      return value.type.name == :bool ? value : of(Type::BOOL, value) if value.is_a?(Term)

      raise TypeError, "expected a term of type bool, found #{value.inspect}: " \
                       "compare with eq and ne, and put the term first"
    end

    # Those that a solver is given together.
    def constraints(values) = Origin.check(values.map { formula(_1) })

    def number(value)
      term = lift(value)
      term.type.family == :number ? term : raise(mismatch("a number", term))
    end

    def ordered(value)
      term = lift(value)
      return term unless term.type.name == :bool || term.type.name == :string

      raise mismatch("a number, date, time or label", term)
    end

    # Beside a bit-vector, an Integer is one of the same width.
    def beside(model, value)
      is_like = model.type.name == :datetime && (value.is_a?(Time) || value.is_a?(DateTime))
      return Clocks.constant(Values.seconds(value), model.type, value) if is_like

      model.type.width && value.is_a?(Integer) ? Bits.constant(value, model.type) : lift(value)
    end

    def like(model, value)
      type = model.type
      is_spelled = value.is_a?(String) || value.is_a?(Symbol)
      term = is_spelled ? spelled(type, value.to_s) : beside(model, value)
      return term if term.type.family == type.family

      raise mismatch("a value like #{model.inspect} of type #{type.text}", term)
    end

    def sides(model, value, needs_order)
      return [model, value] if value.is_a?(Integer) && model.type.family == :number

      Clocks.in_finest([needs_order ? ordered(model) : model, like(model, value)])
    end

    # A label or a time of day, if the type asks for one.
    def spelled(type, text)
      case type.name
      when :enum then integer(label_index(type, text), type)
      when :time then Clocks.constant(Clocks.seconds_of_day(text), type, text)
      else lift(text)
      end
    end

    def label_index(type, text)
      type.labels.index(text) ||
        raise(ArgumentError, "expected one of #{type.labels.join(", ")}, found #{text.inspect}")
    end

    def alike(values)
      return values if values.empty?

      model = values.find { _1.is_a?(Term) } || lift(values[0])
      Clocks.in_finest(values.map { like(model, _1) })
    end

    def widest(numbers) = numbers.all? { _1.type.name == :int } ? Type::INT : Type::REAL

    def arithmetic(operator, values)
      numbers = values.map { number(_1) }
      Term.new(operator, widest(numbers), numbers)
    end

    def binary(operator, term, other)
      return Bits.binary(:"bv#{operator}", term, other) if term.type.width

      is_whole = other.is_a?(Integer) || (other.is_a?(Term) && other.type.name == :int)
      return Term.new(operator, Type::INT, [term, other]) if is_whole && term.type.name == :int

      arithmetic(operator, [term, other])
    end

    def divisor(value)
      raise ZeroDivisionError, "divided by 0" if value.is_a?(Numeric) && value.zero?

      number(value)
    end
  end
end
