# frozen_string_literal: true

# Asks the gem one question about a file, and prints each row with its reasons for test_doors.py.
# usage: ask.rb QUESTION MOST-ROWS < FILE
require "json"
require "sonde"

def plain(value)
  case value
  when Hash then value.transform_values { plain(_1) }
  when Array then value.map { plain(_1) }
  when BigDecimal then value.to_s("F")
  when Time then value.strftime("%FT%T")
  else value
  end
end

def answers(solver, question)
  case question
  when :min, :max then [[solver.solve(nil, [], question)]]
  when :spread, :uniform then solver.sample(mode: question).lazy.map { [_1] }
  when :enumerate then solver.solutions.lazy.map { [_1] }
  else solver.public_send(question)
  end
end

solver = Sonde::Solver.new($stdin.read.force_encoding("UTF-8"), seed: 1)
answers(solver, ARGV[0].to_sym).first(Integer(ARGV[1])).each do |row, *reasons|
  puts JSON.generate(plain(row)), *reasons, ""
end
