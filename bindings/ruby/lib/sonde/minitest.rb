# frozen_string_literal: true

require "minitest"
require "minitest/test"
require_relative "../sonde"

module Sonde
  # What a Minitest::Test gains from this file.
  module Given
    SEED_VARIABLE = "SONDE_SEED"

    # Keeps the failure of the least row so far.
    class Failures
      attr_reader :last

      # Another class of failure does not count, or shrinking would slip to another bug.
      def fails?
        yield
        false
      rescue ::Minitest::Skip
        raise if last.nil?

        false # it must not hide the failure that is being shrunk
      rescue ::Minitest::Assertion, StandardError => e
        return false unless last.nil? || e.instance_of?(last.class)

        @last = e
        true
      end
    end
    private_constant :Failures

    def self.seed_from_environment
      text = ENV.fetch(SEED_VARIABLE, "").strip
      return text.empty? ? nil : text.to_i if text.match?(/\A\d*\z/)

      raise ArgumentError, "expected a whole number in #{SEED_VARIABLE}, found #{text.inspect}"
    end

    # Runs the block on the valid rows of the command :run, or with +invalid+ on invalid ones. A
    # failure is shrunk, and raised with the row and the seed in its message.
    def given(rules, constraints = [], invalid: false, count: nil, seed: nil, &test)
      raise ArgumentError, "expected a block that tests a row" unless test

      subject = Subject.new(rules, constraints)
      seed ||= Given.seed_from_environment || subject.seed
      failures = Failures.new
      search = invalid ? :least_invalid : :least_valid
      least = subject.public_send(search, count, seed) { |row| failures.fails? { test.call(row) } }
      least ? raise(Given.noted(failures.last, least[0], seed)) : pass
    end

    def self.noted(error, row, seed) # :nodoc:
      error.exception("#{error.message}\nsonde: the test fails for #{row.inspect}\n" \
                      "sonde: to repeat it, set #{SEED_VARIABLE}=#{seed} or give seed: #{seed}")
    end
  end
end

Minitest::Test.include(Sonde::Given)
