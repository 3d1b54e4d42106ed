# frozen_string_literal: true

module Sonde
  # Reads a value of a union by the case whose form explains most of it.
  class Union
    MISFIT = -Float::INFINITY
    TEXT_FORMS = {
      "real" => %r{\A-?\d+/\d+\z}, "date" => /\A\d{4}-\d\d-\d\d\z/,
      "time" => /\A\d\d:\d\d:\d\d(\.\d+)?\z/,
      "datetime" => /\A\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?\z/
    }.freeze
    KINDS = {
      TrueClass => %w[bool], FalseClass => %w[bool], Integer => %w[int real],
      BigDecimal => %w[decimal real]
    }.freeze

    # Each case is as sonde_describe gives it.
    def initialize(cases)
      @cases = cases.map { [_1, Type.new(_1)] }
      freeze
    end

    def read(value) = @cases.max_by { |described, _| fit(described, value) }[1].read(value)

    private

    # How many of the value's parts only this type explains.
    def fit(described, value)
      case described["type"]
      when "union" then described["cases"].values.map { fit(_1, value) }.max
      when "optional" then value.nil? ? 0 : fit(described["of"], value)
      when "record" then record_fit(described["members"], value)
      when "list", "map" then collection_fit(described, value)
      else value.is_a?(String) ? text_fit(described, value) : plain_fit(described, value)
      end
    end

    def record_fit(members, value)
      return MISFIT unless value.is_a?(Hash) && (value.keys - members.keys).empty?
      return MISFIT unless members.all? { |key, member| value.key?(key) || member["omitted"] }

      value.sum { |key, item| fit(members[key], item) }
    end

    def collection_fit(described, value)
      has_pairs = Type::COMPOUNDS.include?(described.dig("keys", "type")&.to_sym)
      return value.is_a?(Array) ? 0 : MISFIT if has_pairs
      return MISFIT unless value.is_a?(described["type"] == "list" ? Array : Hash)

      items_fit(described["of"], value.is_a?(Hash) ? value.values : value)
    end

    def items_fit(described, items) = items.sum { described ? fit(described, _1) : MISFIT }

    def text_fit(described, text)
      return 0 if described["type"] == "string"

      is_own = TEXT_FORMS[described["type"]]&.match?(text) || described["labels"]&.include?(text)
      is_own ? 1 : MISFIT
    end

    def plain_fit(described, value) = KINDS[value.class]&.include?(described["type"]) ? 0 : MISFIT
  end
end
