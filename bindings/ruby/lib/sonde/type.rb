# frozen_string_literal: true

module Sonde
  # A type as sonde_describe gives it. Terms can be compared if they are of one +family+.
  class Type
    COMPOUNDS = %i[record list map optional other].freeze
    NUMBERS = %i[int real decimal].freeze
    MOMENTS = %i[date time datetime].freeze
    MAX_WIDTH = 65_536

    attr_reader :name, :labels, :width, :text, :family

    def self.record(members) = new("type" => "record", "members" => members)

    def self.bits(width)
      is_allowed = width.is_a?(Integer) && width.between?(1, MAX_WIDTH)
      return new("type" => "bits", "width" => width) if is_allowed

      raise ArgumentError, "expected a width from 1 to #{MAX_WIDTH} bits, found #{width.inspect}"
    end

    def initialize(described)
      @name = described["type"].to_sym
      @labels, @width = described.values_at("labels", "width")
      @text = written(described["places"])
      @family = number? ? :number : @text
      @members = described["members"]&.transform_values { Type.new(_1) }
      @keys, @of = described.values_at("keys", "of").map { _1 && Type.new(_1) }
      freeze
    end

    def number? = NUMBERS.include?(name)
    def moment? = MOMENTS.include?(name)
    def scalar? = !COMPOUNDS.include?(name)

    # The term of an optional variable is its value.
    def as_term = name == :optional ? @of : self

    # Takes a value as JSON has it.
    def read(value)
      case name
      when :real then value.to_r
      when :decimal then BigDecimal(value)
      when :date, :datetime then read_moment(value)
      when :record, :list, :map, :optional then value && read_compound(value)
      else value
      end
    end

    # The value that a term of this type stands for when its number is +digits+.
    def read_number(digits)
      case name
      when :real, :decimal then read(digits)
      when :enum then labels[digits.to_i]
      when :date then Values::EPOCH.gregorian + digits.to_i
      when :datetime then Time.at(digits.to_i).utc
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

    def written(places)
      return "decimal(#{places})" if places
      return "bits(#{width})" if width

      labels ? "enum { #{labels.join(", ")} }" : name.name
    end

    def read_time(seconds)
      (0...86_400).cover?(seconds) ? Time.at(seconds).utc.strftime("%T") : seconds
    end

    # An invalid row may lie outside the calendar, and then has a number.
    def read_moment(value)
      return value unless value.is_a?(String)

      parts = value.split(/[-T:]/).map(&:to_i)
      name == :date ? Date.new(*parts, Date::GREGORIAN) : Time.utc(*parts)
    end

    def read_compound(value)
      case name
      when :record then value.to_h { |member, item| [member, @members[member].read(item)] }
      when :list then value.map { @of.read(_1) }
      when :map then value.to_h { |key, item| [@keys.read_key(key), @of.read(item)] }
      else @of.read(value)
      end
    end

    BOOL, INT, REAL, STRING, DATE, TIME, DATETIME =
      %w[bool int real string date time datetime].map { new("type" => _1) }
  end
end
