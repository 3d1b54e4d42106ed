# frozen_string_literal: true

module Sonde
  # A type as sonde_describe gives it. Terms can be compared if they are of one +family+.
  class Type
    COMPOUNDS = %i[record list map optional union other].freeze
    NUMBERS = %i[int real decimal].freeze
    MOMENTS = %i[date time datetime].freeze
    MAX_WIDTH = 65_536

    attr_reader :name, :labels, :width, :places, :text, :family

    def self.record(members) = new("type" => "record", "members" => members)

    def self.bits(width)
      is_allowed = width.is_a?(Integer) && width.between?(1, MAX_WIDTH)
      return new("type" => "bits", "width" => width) if is_allowed

      raise ArgumentError, "expected a width from 1 to #{MAX_WIDTH} bits, found #{width.inspect}"
    end

    def self.timed(name, places)
      is_allowed = places.is_a?(Integer) && places.between?(0, Values::MAX_PLACES)
      return new("type" => name, "places" => places.nonzero?) if is_allowed

      raise ArgumentError, "expected from 0 to 9 places of a second, found #{places.inspect}"
    end

    def initialize(described)
      @name = described["type"].to_sym
      @labels, @width = described.values_at("labels", "width")
      @text = written(described["places"])
      @places = described["places"] || 0
      @family = family_name
      @members = (described["members"] || described["cases"])&.transform_values { Type.new(_1) }
      @keys, @of = described.values_at("keys", "of").map { _1 && Type.new(_1) }
      freeze
    end

    def number? = NUMBERS.include?(name)
    def moment? = MOMENTS.include?(name)
    def clock? = name == :time || name == :datetime
    def scalar? = !COMPOUNDS.include?(name)

    # The term of an optional variable is its value.
    def as_term = name == :optional ? @of : self

    # Takes a value as JSON has it.
    def read(value)
      case name
      when :real then value.to_r
      when :decimal then BigDecimal(value)
      when :date, :datetime then read_moment(value)
      when :record, :list, :map, :optional, :union then value.nil? ? nil : read_compound(value)
      else value
      end
    end

    # The value that a term of this type stands for when its number is +digits+.
    def read_number(digits)
      case name
      when :real, :decimal then read(digits)
      when :enum then labels[digits.to_i]
      when :date then Values::EPOCH.gregorian + digits.to_i
      when :datetime then Time.at(Rational(digits.to_i, 10**places)).utc
      when :time then read_time(digits.to_i)
      else digits.to_i
      end
    end

    protected

    def read_key(key)
      return key == "true" if name == :bool

      name == :int ? key.to_i : read(key)
    end

    private

    def family_name
      return :number if number?

      clock? ? name : text
    end

    def written(places)
      return "#{name}(#{places})" if places
      return "bits(#{width})" if width
      return name.name unless labels

      "enum { #{labels.map { _1.match?(/\A[a-z_]\w*\z/i) ? _1 : Values.quoted(_1) }.join(", ")} }"
    end

    def read_time(units)
      seconds = Rational(units, 10**places)
      return units unless (0...86_400).cover?(seconds)

      Time.at(seconds).utc.strftime(places.zero? ? "%T" : "%T.%#{places}N")
    end

    # An invalid row may lie outside the calendar, and then has a number.
    def read_moment(value)
      return value unless value.is_a?(String)

      *parts, last = value.split(/[-T:]/)
      parts.map!(&:to_i)
      name == :date ? Date.new(*parts, last.to_i, Date::GREGORIAN) : Time.utc(*parts, last.to_r)
    end

    def read_compound(value)
      case name
      when :record then value.to_h { |member, item| [member, @members[member].read(item)] }
      when :union then @members[value.keys[0]].read(value.values[0])
      when :list then value.map { @of.read(_1) }
      when :map then value.to_h { |key, item| [@keys.read_key(key), @of.read(item)] }
      else @of.read(value)
      end
    end

    BOOL, INT, REAL, STRING, DATE = %w[bool int real string date].map { new("type" => _1) }
  end
end
