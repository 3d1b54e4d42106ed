# frozen_string_literal: true

module Sonde
  # An immutable expression that belongs to no solver. Types are checked as it is built.
  class Term
    include BitMethods

    # For sonde's own use: +operator+ names a builder of sonde.h, which takes the +operands+ and
    # then the +data+. An Integer operand needs no term of its own. For the operator :named,
    # +data+ is the name of an operator and its indices.
    attr_reader :operator, :type, :operands, :data, :origin # :nodoc:

    def initialize(operator, type, operands, data = Operands::NONE) # :nodoc:
      @operator = operator
      @type = type
      @operands = operands
      @data = data
      return unless type.name == :bool ? !operands.empty? : holds_condition?

      @origin = Origin.new(caller_locations(2, Origin::FRAMES), operands)
    end

    def inspect = Show.term(self)
    def to_s = inspect

    # Lets a number stand on the left of an operator.
    def coerce(other) = [Operands.beside(self, other), self]

    # Ruby takes any answer of these as the truth, so they refuse to give one.
    def ==(other) = equal?(other) || (!other.nil? && refuse("eq or ne"))
    def <=>(_other) = refuse("<, between or one_of, with the term on the left")

    # ---- Comparisons ----

    def eq(other) = Term.new(:eq, Type::BOOL, Operands.sides(self, other, false))
    def ne(other) = Term.new(:ne, Type::BOOL, Operands.sides(self, other, false))
    def <(other) = compare(:lt, other)
    def <=(other) = compare(:le, other)
    def >(other) = compare(:gt, other)
    def >=(other) = compare(:ge, other)

    # Both ends are included.
    def between(low, high) = (self >= low) & (self <= high)

    # Takes a list, or a Range, which it reads as +cover?+ does.
    def one_of(values)
      return Sonde.any(values.map { eq(_1) }) unless values.is_a?(Range)

      low = values.begin && (self >= values.begin)
      high = values.end && compare(values.exclude_end? ? :lt : :le, values.end)
      Sonde.all([low, high].compact)
    end

    # ---- Logic, and the same on the bits of an int or a bit-vector ----

    def ~ = Bits.in?(self) ? Bits.complement(self) : !self
    def ! = Term.new(:not, Type::BOOL, [Operands.formula(self)])
    def &(other) = Bits.combine(%i[& bvand], self, other) || connect(:and, other)
    def |(other) = Bits.combine(%i[| bvor], self, other) || connect(:or, other)
    def ^(other) = Bits.combine(%i[^ bvxor], self, other) || connect(:ne, other)
    def implies(other) = connect(:implies, other)

    # ---- Arithmetic, with Ruby's rules for division ----

    def -@ = width ? Bits.named(:bvneg, type, [self]) : Operands.arithmetic(:neg, [self])
    def +@ = width ? self : Operands.number(self)
    def abs = Operands.arithmetic(:abs, [self])
    def *(other) = Operands.binary(:mul, self, other)
    def quo(other) = Term.new(:div, Type::REAL, [Operands.number(self), Operands.divisor(other)])
    def div(other) = floored(:int_div, other)
    def %(other) = floored(:mod, other)

    def /(other)
      return div(other) if width

      Operands.widest([self, Operands.lift(other)]).name == :int ? div(other) : quo(other)
    end

    def +(other)
      return Operands.binary(:add, self, other) if width || plain_sum?(other)

      term = Operands.lift(other)
      return Term.new(:add, type, [self, span(term)]) if type.moment?
      return term + self if term.type.moment?
      return with_string(:concat, Type::STRING, term) if type.name == :string

      Operands.binary(:add, self, term)
    end

    def -(other)
      return Operands.binary(:sub, self, other) unless type.moment?

      term = other.is_a?(String) ? Operands.like(self, other) : Operands.lift(other)
      return time_since(term) if term.type.name == type.name

      Term.new(:sub, type, [self, span(term)])
    end

    def **(other)
      return Bits.on_ints(:**, self, other) if other.is_a?(Term)
      return other.zero? ? Operands.integer(1) : +self if Values.count("exponent", other) < 2

      half = self**(other / 2)
      other.odd? ? half * half * self : half * half
    end

    # ---- Strings ----

    def length = Term.new(:length, Type::INT, [Operands.of(Type::STRING, self)])
    def contains(part) = with_string(:contains, Type::BOOL, part)
    def starts_with(part) = with_string(:starts_with, Type::BOOL, part)
    def ends_with(part) = with_string(:ends_with, Type::BOOL, part)

    # The whole string matches a pattern of the .sonde language, given as a String or a Regexp.
    def matches(pattern)
      source = pattern.is_a?(Regexp) ? Pattern.source_of(pattern) : pattern
      Term.new(:matches, Type::BOOL, [Operands.of(Type::STRING, self)], [Values.text(source)])
    end

    private

    def plain_sum?(other) = other.is_a?(Integer) && type.family == :number
    def holds_condition? = operands.any? { _1.is_a?(Term) && _1.origin }

    # Days or seconds, in this term's units. A constant may have a fraction of a second.
    def span(amount)
      if type.places.positive? && amount.operator == :number
        return Operands.integer(Values.units(amount.data[0].to_r, type.places, amount))
      end

      whole = Operands.of(Type::INT, amount)
      type.places.zero? ? whole : whole * (10**type.places)
    end

    def time_since(other)
      both = Clocks.in_finest([self, other])
      units = Term.new(:sub, Type::INT, both)
      both[0].type.places.zero? ? units : units.quo(10**both[0].type.places)
    end

    def refuse(advice)
      raise TypeError, "#{inspect} has no value yet: to make a constraint, use #{advice}"
    end

    def compare(operator, other)
      return Bits.test(:"bvu#{operator}", self, Bits.unsigned(other)) if width

      Term.new(operator, Type::BOOL, Operands.sides(self, other, true))
    end

    def connect(operator, other)
      Term.new(operator, Type::BOOL, [Operands.formula(self), Operands.formula(other)])
    end

    def with_string(operator, result, other)
      Term.new(operator, result, [self, other].map { Operands.of(Type::STRING, _1) })
    end

    # Ruby rounds a quotient down, and sonde so that the remainder is not negative.
    def floored(operator, other)
      return Bits.divide(operator, self, other) if width

      pair = [self, Operands.divisor(other)].map { Operands.of(Type::INT, _1) }
      by_positive = Term.new(operator, Type::INT, pair)
      mirrored = Term.new(operator, Type::INT, pair.map(&:-@))
      by_negative = operator == :mod ? -mirrored : mirrored
      return other.positive? ? by_positive : by_negative if other.is_a?(Integer)

      Sonde.if(other >= 0, by_positive, by_negative)
    end
  end

  # Two variables of one name are the same variable.
  class Variable < Term
    def initialize(name, type) # :nodoc:
      super(:variable, type, Operands::NONE, [Values.text(name)])
    end

    def name = data[0]
  end
end
