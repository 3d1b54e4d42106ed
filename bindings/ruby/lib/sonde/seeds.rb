# frozen_string_literal: true

module Sonde
  # A first seed, and a series of others from it for each purpose.
  class Seeds
    LIMIT = 2**63
    STEP = 0x1E3779B97F4A7C15

    attr_reader :first

    # Ruby seeds +rand+ anew after a fork.
    def initialize(given = nil)
      @first = given || Random.rand(LIMIT)
      @chosen_in = given ? nil : Process.pid
      @counts = Hash.new(0)
    end

    # A copy starts the same series again.
    def initialize_copy(_original)
      @counts = Hash.new(0)
    end

    # Whether sonde chose it before a fork, so that another process has it too.
    def inherited? = !@chosen_in.nil? && @chosen_in != Process.pid

    def next(purpose)
      index = (@counts[purpose] += 1) - 1
      index.zero? ? first : (Integer(first) + (index * STEP)) % LIMIT
    end
  end
end
