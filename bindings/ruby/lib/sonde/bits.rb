# frozen_string_literal: true

module Sonde
  # Builds the operators on bits, which sonde.h knows by their names.
  module Bits
    module_function

    def named(name, type, operands, *indices) = Term.new(:named, type, operands, [name, *indices])
    def in?(term) = term.type.name == :int || term.type.name == :bits

    def constant(number, type)
      fits = number.is_a?(Integer) && number.bit_length <= type.width - (number.negative? ? 1 : 0)
      return named(:int_to_bv, type, [number], type.width) if fits

      raise ArgumentError, "expected an Integer within #{type.text}, found #{number.inspect}"
    end

    def vector(value)
      term = Operands.lift(value)
      term.width ? term : raise(Operands.mismatch("a bit-vector", term))
    end

    def unsigned(value)
      return value unless value.is_a?(Integer) && value.negative?

      raise ArgumentError, "expected an unsigned number, found #{value}: only the methods for " \
                           "signed bit-vectors, such as signed_lt, take it for negative"
    end

    def complement(term) = named(term.width ? :bvnot : :~, term.type, [term])
    def pair(term, other) = [vector(term), Operands.like(term, other)]
    def binary(name, term, other) = named(name, term.type, pair(term, other))
    def test(name, term, other) = named(name, Type::BOOL, pair(term, other))
    def on_ints(name, *values) = named(name, Type::INT, values.map { Operands.of(Type::INT, _1) })

    # The names are for ints and for bit-vectors. nil if an operand is a condition.
    def combine(names, term, other)
      return unless in?(term) && Operands.lift(other).type.name != :bool

      term.width ? binary(names[1], term, other) : on_ints(names[0], term, other)
    end

    def shift(names, term, distance)
      Values.count("distance", distance) if distance.is_a?(Integer)
      return on_ints(names[0], term, distance) unless term.width

      binary(names[1], term, distance.is_a?(Integer) ? [distance, term.width].min : distance)
    end

    def divide(operator, term, other)
      raise ZeroDivisionError, "divided by 0" if other.is_a?(Integer) && other.zero?

      binary(operator == :mod ? :bvurem : :bvudiv, term, unsigned(other))
    end

    def overflows(operator, term, other, signed)
      test(:"bv#{signed ? "s" : "u"}#{operator}o", term, signed ? other : unsigned(other))
    end

    def widen(name, term, added)
      named(name, Type.bits(vector(term).width + Values.count("added bits", added)), [term], added)
    end

    def rotate(name, term, places)
      named(name, term.type, [term], Values.count("places", places) % vector(term).width)
    end
  end

  # What a Term can do with bits. Its operators take bit-vectors for unsigned.
  module BitMethods
    def <<(other) = Bits.shift(%i[<< bvshl], self, other)

    # A bit-vector is filled with zeros.
    def >>(other) = Bits.shift(%i[>> bvlshr], self, other)

    # The number of ones, as an int.
    def popcount = Bits.on_ints(:popcount, width ? to_number : self)

    # The low bits of an int, as an int that is not negative.
    def wrap(width) = Bits.on_ints(:wrap, self, Values.count("width", width))

    # The low bits of an int, as a bit-vector.
    def to_bits(width)
      Bits.named(:int_to_bv, Type.bits(width), [Operands.of(Type::INT, self)], width)
    end

    # ---- Bit-vectors ----

    # nil unless it is one.
    def width = type.width

    # As an int. Ruby would take a method called to_int for a conversion.
    def to_number(signed: false)
      Bits.named(signed ? :sbv_to_int : :ubv_to_int, Type::INT, [Bits.vector(self)])
    end

    def signed_lt(other) = Bits.test(:bvslt, self, other)
    def signed_le(other) = Bits.test(:bvsle, self, other)
    def signed_gt(other) = Bits.test(:bvsgt, self, other)
    def signed_ge(other) = Bits.test(:bvsge, self, other)

    # These two round towards zero, as in C.
    def signed_div(other) = Bits.binary(:bvsdiv, self, other)
    def signed_rem(other) = Bits.binary(:bvsrem, self, other)

    # Has the sign of the divisor, as in Ruby.
    def signed_mod(other) = Bits.binary(:bvsmod, self, other)
    def signed_shift_right(distance) = Bits.binary(:bvashr, self, Bits.unsigned(distance))

    def add_overflows(other, signed: false) = Bits.overflows(:add, self, other, signed)
    def sub_overflows(other, signed: false) = Bits.overflows(:sub, self, other, signed)
    def mul_overflows(other, signed: false) = Bits.overflows(:mul, self, other, signed)

    # Both ends are included, and bit 0 is the least significant.
    def extract(high, low)
      if Values.count("bit", low) > Values.count("bit", high) || high >= Bits.vector(self).width
        raise ArgumentError, "expected the highest and then the lowest bit to take, from " \
                             "#{width - 1} down to 0, found #{high} and #{low}"
      end

      Bits.named(:extract, Type.bits(high - low + 1), [self], high, low)
    end

    # The condition that this bit is set.
    def bit(index) = extract(index, index).eq(1)

    def concat(low)
      Bits.named(:concat, Type.bits([self, low].sum { Bits.vector(_1).width }), [self, low])
    end

    def zero_extend(added) = Bits.widen(:zero_extend, self, added)
    def sign_extend(added) = Bits.widen(:sign_extend, self, added)
    def rotate_left(places) = Bits.rotate(:rotate_left, self, places)
    def rotate_right(places) = Bits.rotate(:rotate_right, self, places)
  end
end
