# frozen_string_literal: true

module Sonde
  # An object that takes and gives a machine's steps, as the system that the command :run tests.
  # An exception of the adapter fails the test, so that it is shrunk. +raised+ has the last.
  class AdaptedSystem
    attr_reader :raised

    def initialize(adapter, gates)
      @adapter = adapter
      @types = gates.transform_values { Type.record(_1) }
      @lines = []
      @raised = nil
    end

    def start = (@lines = lines_of(@adapter.reset))

    def send_line(line)
      gate, values = Values.from_json(+line).values_at("gate", "values")
      return @lines.concat(outputs(:input, gate, @types[gate].read(values))) if gate

      @lines.concat(late_outputs(0), [line], outputs(:reset))
    end

    def receive(wait)
      @lines.concat(late_outputs(wait)) if @lines.empty?
      @lines.shift
    end

    private

    def late_outputs(wait) = @adapter.respond_to?(:receive) ? outputs(:receive, wait) : []

    def outputs(*call)
      given = @adapter.public_send(*call)
    rescue StandardError => e
      @raised = e
      raise Crash, "#{e.class}: #{e.message}"
    else
      lines_of(given)
    end

    # A single output stands for a list of one.
    def lines_of(given)
      is_one = !given.is_a?(Array) || given[1].is_a?(Hash)
      (is_one ? [given].compact : given).map do |output|
        gate, values = output
        unless gate.is_a?(String) || gate.is_a?(Symbol)
          raise TypeError, "expected nil, a gate, or a gate and its values, found #{output.inspect}"
        end

        Values.json({ gate: gate.to_s, values: values || {} })
      end
    end
  end
end
