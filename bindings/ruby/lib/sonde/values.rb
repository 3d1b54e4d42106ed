# frozen_string_literal: true

require "bigdecimal"
require "date"
require "json"

module Sonde
  # Values on their way between Ruby and sonde's texts.
  module Values
    EPOCH = Date.new(1970, 1, 1)
    MAX_PLACES = 9 # of a second
    JSON_OPTIONS = { decimal_class: BigDecimal, max_nesting: false }.freeze
    UNLABELLED = [Encoding::BINARY, Encoding::US_ASCII].freeze

    module_function

    # A frozen copy in UTF-8.
    def characters(given)
      return given.name.encode(Encoding::UTF_8).freeze if given.is_a?(Symbol)
      raise TypeError, "expected a String, found #{given.inspect}" unless given.is_a?(String)

      copy = UNLABELLED.include?(given.encoding) ? utf8(given.dup) : given.encode(Encoding::UTF_8)
      raise ArgumentError, "expected UTF-8, found #{copy[0, 40].dump}" unless copy.valid_encoding?

      copy.freeze
    end

    # A name or a source, which a zero would cut short.
    def text(given)
      return -given if given.is_a?(String) && given.ascii_only? && !given.include?("\0")

      copy = characters(given)
      raise ArgumentError, "a name or text cannot hold the character U+0000" if copy.include?("\0")

      copy
    end

    def utf8(bytes) = bytes.force_encoding(Encoding::UTF_8)

    def count(what, given, least = 0)
      return given if given.is_a?(Integer) && given >= least && given.bit_length < 64

      raise ArgumentError,
            "expected an Integer from #{least} to 2**63 - 1 as #{what}, found #{given.inspect}"
    end

    # "12", "0.5" or "1/3". Only an integer has neither point nor slash.
    def number_text(number)
      case number
      when Integer, Rational then number.to_s
      when Float, BigDecimal then exact_decimal(number).to_s("F")
      else raise TypeError, "expected a number, found #{number.inspect}"
      end
    end

    def exact_decimal(number)
      raise ArgumentError, "expected a finite number, found #{number}" unless number.finite?

      written = BigDecimal(number.to_s)
      return written if number.is_a?(BigDecimal) || written.to_r == number.to_r

      raise ArgumentError,
            "the Float #{number} is not exactly that number: write #{written.to_s("F")}r"
    end

    def option_text(value)
      case value
      when String, Symbol then text(value)
      when Variable then value.name
      when Array then value.map { option_text(_1) }.join(",")
      when Float then number_text(BigDecimal(value.to_s))
      when Range
        "#{option_text(value.begin)}..#{option_text(value.exclude_end? ? value.max : value.end)}"
      else number_text(value)
      end
    end

    # A list that holds lists repeats its flag.
    def flag_texts(flags)
      flags.flat_map do |name, value|
        uses = value.is_a?(Array) && (value.empty? || value.any?(Array)) ? value : [value]
        uses.map { flag_text(name, _1) }
      end
    end

    def flag_text(name, value)
      dashed = text(name).tr("_", "-")
      value = value.to_path if value.respond_to?(:to_path)
      value == true ? dashed : "#{dashed}=#{option_text(value)}"
    end

    # Since the start of 1970 in UTC.
    def seconds(moment) = moment.is_a?(DateTime) ? (moment.ajd - EPOCH.ajd) * 86_400 : moment.to_r

    # How many units of a second with so many places that is. It is never rounded.
    def units(seconds, places, shown)
      exact = seconds * (10**places)
      return exact.to_i if (exact % 1).zero?

      wanted = places.zero? ? "whole seconds" : "at most #{places} places of a second"
      raise ArgumentError, "expected #{wanted}, found #{shown.inspect}"
    end

    # Any text as a name of the .sonde language.
    def quoted(name) = %("#{name.gsub(/[\x00-\x1f"\\]/) { "\\u{#{_1.ord.to_s(16)}}" }}")

    def moment_json(moment)
      whole, fraction = units(seconds(moment), MAX_PLACES, moment).divmod(10**MAX_PLACES)
      digits = fraction.zero? ? "" : ".#{fraction.to_s.rjust(MAX_PLACES, "0")}"
      Time.at(whole).utc.strftime(%("%FT%T#{digits}"))
    end

    def from_json(source) = JSON.parse(utf8(source), JSON_OPTIONS)

    def json(value)
      case value
      when Hash then "{#{value.map { |key, item| "#{key_json(key)}:#{json(item)}" }.join(",")}}"
      when Array then "[#{value.map { json(_1) }.join(",")}]"
      else scalar_json(value)
      end
    end

    def key_json(key)
      written = json(key)
      written.start_with?('"') ? written : %("#{written}")
    end

    def scalar_json(value)
      case value
      when nil, true, false then JSON.generate(value)
      when String, Symbol then JSON.generate(characters(value))
      when Time, DateTime then moment_json(value)
      when Date then value.gregorian.strftime('"%F"')
      when Rational then %("#{value}")
      else number_text(value)
      end
    end
  end
end
