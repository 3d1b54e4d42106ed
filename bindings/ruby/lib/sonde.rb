# frozen_string_literal: true

require_relative "sonde/errors"
require_relative "sonde/library"
require_relative "sonde/values"
require_relative "sonde/type"
require_relative "sonde/clocks"
require_relative "sonde/operands"
require_relative "sonde/show"
require_relative "sonde/source_line"
require_relative "sonde/origin"
require_relative "sonde/pattern"
require_relative "sonde/bits"
require_relative "sonde/term"
require_relative "sonde/seeds"
require_relative "sonde/source"
require_relative "sonde/server"
require_relative "sonde/session"
require_relative "sonde/context"
require_relative "sonde/query"
require_relative "sonde/run"
require_relative "sonde/filling"
require_relative "sonde/solver"
require_relative "sonde/schema"
require_relative "sonde/given"
require_relative "sonde/adapted_system"
require_relative "sonde/machine"

# sonde finds test data that satisfies constraints.
#
#   x = Sonde.int("X")
#   y = Sonde.int("Y")
#   Sonde::Solver.new.solve([x, y], [(x + y).eq(10), x >= 0, y >= 0], :min)
#   # => {"X" => 0, "Y" => 10}
module Sonde
  VERSION = Library.version.freeze

  private_constant :Library, :Values, :Type, :Operands, :Show, :Alarm, :Session, :Context, :Log,
                   :Query, :Origin, :SourceLine, :Pattern, :Seeds, :Bits, :BitMethods, :Importer,
                   :Clocks, :Server, :Subject, :AdaptedSystem, :Feed, :CommandRows, :Filling

  class << self
    def bool(name) = Variable.new(name, Type::BOOL)
    def int(name) = Variable.new(name, Type::INT)
    def real(name) = Variable.new(name, Type::REAL)
    def string(name) = Variable.new(name, Type::STRING)
    def date(name) = Variable.new(name, Type::DATE)
    def time(name, places = 0) = Variable.new(name, Type.timed("time", places))
    def datetime(name, places = 0) = Variable.new(name, Type.timed("datetime", places))

    # A bit-vector. In a row it is an Integer that is not negative.
    def bits(name, width) = Variable.new(name, Type.bits(width))

    # A negative number is in two's complement.
    def bits_constant(number, width) = Bits.constant(number, Type.bits(width))

    def decimal(name, places)
      Variable.new(name, Type.new("type" => "decimal", "places" => Integer(places)))
    end

    # The labels are ordered as listed.
    def enum(name, labels)
      Variable.new(name, Type.new("type" => "enum", "labels" => labels.map { Values.text(_1) }))
    end

    def all(formulas) = Term.new(:all, Type::BOOL, formulas.to_a.map { Operands.formula(_1) })
    def any(formulas) = Term.new(:any, Type::BOOL, formulas.to_a.map { Operands.formula(_1) })
    def sum(numbers) = Operands.arithmetic(:sum, numbers.to_a)
    def distinct(values) = Term.new(:distinct, Type::BOOL, Operands.alike(values.to_a))

    def if(condition, consequent, alternative)
      branches = Operands.alike([consequent, alternative])
      type = branches[0].type.number? ? Operands.widest(branches) : branches[0].type
      Term.new(:ite, type, [Operands.formula(condition), *branches])
    end

    # Reads a file that may import others; see Source.
    def read(path, encoding: nil, &loader) = Source.read(path, encoding: encoding, &loader)

    # A simpler row for which the block is true, and that breaks just the rules that +row+ does.
    def shrink(rules, row, &fails) = Subject.new(rules).shrink(row, &fails)

    # Runs any command of the program, such as :check or :tests, on the texts of its files.
    def run(command, source, data = nil, **flags)
      Solver.new.send(:start, command, Source.of(source), data, flags)
    end
  end
end
