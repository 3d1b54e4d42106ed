# frozen_string_literal: true

require "monitor"

module Sonde
  # +direction+ is :input or :output.
  Transition = Struct.new(:name, :gate, :direction)

  # Steps a state machine beside a running system, and tracks every state that it can be in.
  class Machine
    CHOICES = %i[any min max random boundary].freeze
    private_constant :CHOICES

    # Starts the machine or system of this name; by default the last system or only machine.
    def initialize(text, name = nil, seed: nil, **options)
      @seeds = Seeds.new(seed)
      @lock = Monitor.new
      @alarm = Alarm.new(0)
      @session = Session.new(options.compact.merge(seed: @seeds.first), @alarm)
      @source = Source.of(text)
      @options = options.merge(main: name)
      status(:machine_load, @session.import_for(@source), name && Values.text(name))
      exclusively { _1.text(:get_warnings) }.each_line { warn "sonde: #{_1}" }
      read_types
    end

    def initialize_copy(_original) = raise(TypeError, "a machine cannot be copied")
    def seed = own_seeds.first
    def inspect = "#<#{self.class} seed=#{seed}>"

    # From another thread or a trap: makes the call that is running raise Unknown.
    def interrupt
      @alarm.rings += 1
      self
    end

    def states = json(:machine_states).map { @state.read(_1) }

    def fireable
      json(:machine_fireable).map do |found|
        Transition.new(found["transition"], found["gate"], found["direction"].to_sym)
      end
    end

    # Finds parameters with which a transition can fire now, or nil, and takes no step.
    def choose(transition, choice = :random)
      name = Values.text(transition.is_a?(Transition) ? transition.name : transition)
      place = FFI::MemoryPointer.new(:pointer)
      @lock.synchronize do
        own_seeds
        found = status(:machine_choose, name, Library.choice(choice, CHOICES), place)
        next unless found == Library::SAT

        parameters_of(name).read(Values.from_json(place.read_pointer.read_string))
      end
    end

    # Takes an input that was sent or an output that was seen, or raises Rejected. A step past a
    # bound of the model raises Unknown, since the system may be right.
    def step(gate, parameters = {})
      name = Values.text(gate)
      given = parameters.keys.map(&:to_s)
      stranger = (given - (@gates[name]&.keys || given)).first
      raise InputError, "'#{name}' has no parameter '#{stranger}'" if stranger

      written = Values.json(parameters)
      accept(given.empty? ? name : "#{name} #{written}", status(:machine_step, name, written))
    end

    # Takes the observation that no output comes, or raises Rejected or Unknown.
    def silence = accept("silence", status(:machine_silence))

    # Undoes the last step or silence, and says whether there was one.
    def back = status(:machine_back) == Library::OK

    # Tests a system online, or with a stored suite, as the command :run does. A failure raises
    # Rejected, and an open verdict Unknown. The machine's own state stays.
    def run(adapter, suite = nil, seed: nil, **flags)
      system = AdaptedSystem.new(adapter, @gates)
      given = @options.merge(flags, system: system, name_cases: 1, seed: seed || self.seed)
      outcome = Sonde.run(:run, @source, suite, **given)
      return outcome if outcome.passed?

      rejected = Rejected.new(outcome.notes.join("\n"))
      rejected.log = outcome.to_a
      raise rejected, cause: system.raised
    end

    private

    def exclusively = @lock.synchronize { yield @session.tap(&:listen).tap(&:forget_error) }
    def status(*call) = exclusively { _1.status(*call) }
    def json(function) = Values.from_json(exclusively { _1.text(function) })

    def read_types
      described = json(:machine_describe)
      @gates = described["gates"].transform_values { _1["parameters"] }
      @gate_of = described["transitions"]
      @state = Type.record(described["state"])
    end

    def own_seeds
      exclusively { _1.set_option(:seed, (@seeds = Seeds.new).first) } if @seeds.inherited?
      @seeds
    end

    def parameters_of(transition)
      gate = @gate_of[transition] || @gate_of.find { |name, _| name.end_with?(".#{transition}") }[1]
      Type.record(@gates[gate])
    end

    def accept(what, status)
      return self unless status == Library::REJECTED

      expected = Values.utf8(+exclusively { _1.text(:machine_expected) })
      raise Rejected, "the model does not allow #{what} in #{Values.json(states.first(3))}; " \
                      "expected #{expected}"
    end
  end
end
