# frozen_string_literal: true

module Sonde
  # A line of the user's program, read for the places where Ruby itself tests a value.
  class SourceLine
    OPERATORS = %w[&& and ?].freeze
    KEYWORDS = %w[if elsif].freeze
    BLANKS = %i[on_sp on_nl on_ignored_nl on_comment].freeze

    # Nil if the source cannot be read, as in irb.
    def self.at(path, number)
      (@files ||= {})[path] ||= read(path)
      @files[path][number]
    end

    # Ripper tells operators from the words of strings and comments.
    def self.read(path)
      return {} unless File.file?(path)

      require "ripper"
      tokens = Ripper.lex(File.read(path, encoding: "bom|utf-8"))
      tokens.group_by { |(line, _), *| line }.transform_values { new(_1) }
    end

    def initialize(tokens)
      @words = tokens.reject { |_, kind| BLANKS.include?(kind) }
                     .map { |_, kind, text| text if %i[on_op on_kw].include?(kind) }
    end

    def tests? = (@words & (OPERATORS + KEYWORDS)).any?
    def tests_for_next_line? = OPERATORS.include?(@words.last) || KEYWORDS.include?(@words.first)
  end
end
