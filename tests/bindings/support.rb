# frozen_string_literal: true

# What the tests of the Ruby gem share. Those of the Python package are their twins.
require "minitest/autorun"
require "sonde"

class SondeTest < Minitest::Test
  def x = Sonde.int("x")
  def y = Sonde.int("y")
  def r = Sonde.real("r")
  def s = Sonde.string("s")
  def solver_for(...) = Sonde::Solver.new(...)
  def model(name) = File.read("#{__dir__}/#{name}.sonde")

  def value_of(variable, term, *constraints)
    solver_for.solve([variable], [variable.eq(term), *constraints])[variable.name]
  end

  # No solution, and no quick way to see it.
  def pigeons(holes = 14)
    sits = (0..holes).map { |i| (1..holes).map { |j| Sonde.bool("p#{i}_#{j}") } }
    apart = sits.transpose.flat_map { |hole| hole.combination(2).map { |a, b| !(a & b) } }
    sits.map { Sonde.any(_1) } + apart
  end
end
