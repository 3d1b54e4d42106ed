# frozen_string_literal: true

module Sonde
  # A term in short, in the notation of the .sonde language, for messages and reports.
  module Show
    DEPTH = 7
    OPERANDS = 4
    LENGTH = 200

    # Each operator has a symbol, and a level that says how tightly it binds.
    INFIX = {
      implies: ["implies", 1], or: ["or", 2], and: ["and", 3],
      eq: ["==", 4], ne: ["!=", 4], lt: ["<", 4], le: ["<=", 4], gt: [">", 4], ge: [">=", 4],
      add: ["+", 5], sub: ["-", 5], concat: ["+", 5],
      mul: ["*", 6], div: ["/", 6], int_div: ["div", 6], mod: ["mod", 6]
    }.freeze
    GROUP_LEFT = [2, 3, 5, 6].freeze

    module_function

    def term(term)
      text = part(term, DEPTH, 0).gsub("\n", "\\n")
      text.size <= LENGTH ? text : "#{text[0, LENGTH]}..."
    end

    def part(term, depth, outer_level)
      return term.to_s if term.is_a?(Integer)
      return term.type.read_number(term.operands[0].to_s).to_s if term.operator == :integer
      return leaf(term, term.data[0]) if term.operands.empty? && term.data.any?

      depth.zero? ? "..." : compound(term, depth, outer_level)
    end

    def compound(term, depth, outer_level)
      INFIX.key?(term.operator) ? infix(term, depth - 1, outer_level) : call(term, depth - 1)
    end

    def leaf(term, datum)
      return (datum == 1).to_s if term.operator == :bool

      term.operator == :sized_string || datum.empty? ? datum.inspect : datum
    end

    def infix(term, depth, outer_level)
      symbol, level = INFIX[term.operator]
      left = part(term.operands[0], depth, GROUP_LEFT.include?(level) ? level - 1 : level)
      text = "#{left} #{symbol} #{part(term.operands[1], depth, level)}"
      level > outer_level ? text : "(#{text})"
    end

    def call(term, depth)
      parts = term.operands.first(OPERANDS).map { part(_1, depth, 0) }
      parts << "..." if term.operands.size > OPERANDS
      "#{term.operator}(#{(parts + term.data.map(&:inspect)).join(", ")})"
    end
  end
end
