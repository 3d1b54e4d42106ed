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
      bvult: ["<", 4], bvule: ["<=", 4], bvugt: [">", 4], bvuge: [">=", 4],
      "|": ["|", 5], bvor: ["|", 5], "^": ["^", 6], bvxor: ["^", 6], "&": ["&", 7], bvand: ["&", 7],
      "<<": ["<<", 8], ">>": [">>", 8], bvshl: ["<<", 8], bvlshr: [">>", 8],
      add: ["+", 9], sub: ["-", 9], concat: ["+", 9], bvadd: ["+", 9], bvsub: ["-", 9],
      mul: ["*", 10], div: ["/", 10], int_div: ["div", 10], mod: ["mod", 10],
      bvmul: ["*", 10], bvudiv: ["div", 10], bvurem: ["mod", 10], "**": ["**", 11]
    }.freeze
    GROUP_LEFT = [2, 3, 5, 6, 7, 8, 9, 10].freeze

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
      name = name_of(term)
      return term.operands[0].to_s if name == :int_to_bv && term.operands[0].is_a?(Integer)

      is_infix = INFIX.key?(name) && !(name == :concat && term.width)
      is_infix ? infix(term, depth - 1, outer_level) : call(term, depth - 1)
    end

    def name_of(term) = term.operator == :named ? term.data[0] : term.operator

    def leaf(term, datum)
      return (datum == 1).to_s if term.operator == :bool

      term.operator == :sized_string || datum.empty? ? datum.inspect : datum
    end

    def infix(term, depth, outer_level)
      symbol, level = INFIX[name_of(term)]
      left = part(term.operands[0], depth, GROUP_LEFT.include?(level) ? level - 1 : level)
      text = "#{left} #{symbol} #{part(term.operands[1], depth, level)}"
      level > outer_level ? text : "(#{text})"
    end

    def call(term, depth)
      parts = term.operands.first(OPERANDS).map { part(_1, depth, 0) }
      parts << "..." if term.operands.size > OPERANDS
      data = term.operator == :named ? term.data.drop(1) : term.data
      "#{name_of(term)}(#{(parts + data.map(&:inspect)).join(", ")})"
    end
  end
end
