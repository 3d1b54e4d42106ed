# frozen_string_literal: true

module Sonde
  # The base of sonde's exceptions.
  class Error < StandardError; end

  # A text, name or option is wrong. In a text, +line+ and +column+ count from 1. +file+ names the
  # imported file that they are in, if they are not in the text itself.
  class InputError < Error
    attr_accessor :file, :line, :column
  end

  # The text is fine, but sonde lacks something that it uses.
  class Unsupported < InputError; end

  # There is no answer. +kind+ is :limit, :memory, :interrupted or :too_hard, and the message gives
  # the reason. +best+ is the best row so far of an optimisation, or the text so far of a run.
  class Unknown < Error
    attr_accessor :kind, :best
  end

  # The machine does not allow the step, and has stayed where it was. From Machine#run, +log+ has
  # the steps of the shrunk test.
  class Rejected < Error
    attr_accessor :log
  end

  # Some rows could not be filled. The message has a line for each, with its place and why.
  class Incomplete < Error; end

  # There is no solution.
  class Unsatisfiable < Error
    # A message must not take much longer than the search that it is about.
    SECONDS_FOR_MESSAGE = 1
    private_constant :SECONDS_FOR_MESSAGE

    # For a context whose command has found no solution.
    def self.of(context) # :nodoc:
      new(nil, [context.lines(:get_conflict), context.lines(:get_warnings)])
    end

    # The conflict is a pair: the names of its constraints, and the library's hints on them.
    def initialize(query, conflict = nil)
      super()
      @query = query
      @conflict = conflict
    end

    # A minimal set of the constraints that cannot hold, which is found when first read.
    def conflict
      (@conflict ||= @query.conflict).first
    end

    def to_s
      names, hints = @conflict ||= @query.conflict(timeout: SECONDS_FOR_MESSAGE)
      return "no solution" if names.empty?

      ["no solution: these cannot all hold: #{names * "; "}", *hints].join("\n")
    rescue Unknown
      "no solution"
    end
  end
end
