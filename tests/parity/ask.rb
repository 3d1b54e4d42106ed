# frozen_string_literal: true

# Asks the gem the questions of test_doors.py. Each line of input is one as JSON, and gets one line
# back. The ways are those of ask.c.
require "json"
require "sonde"

MOST_ROWS = 100

def plain(value)
  case value
  when Hash then value.transform_values { plain(_1) }
  when Array then value.map { plain(_1) }
  when BigDecimal then value.to_s("F")
  when Time then value.strftime("%FT%T.%N")
  else value
  end
end

def run_command(way, command, source, data, flags)
  named = flags.transform_keys(&:to_sym).merge(seed: 1)
  run = if way == "own"
          Sonde::Solver.new(source).run(command, data, **named)
        else
          Sonde.run(command, source, data, **named)
        end
  [run.text, run.notes, run.passed?, run.totals]
rescue Sonde::Unsatisfiable
  ["", run.notes, false, {}]
end

def conflict(solver)
  [[solver.solve]]
rescue Sonde::Unsatisfiable => e
  [[nil, e.conflict]]
end

def rows(solver, question)
  case question
  when :min, :max then [[solver.solve(nil, [], question)]]
  when :spread, :even, :uniform then solver.sample(mode: question).lazy.map { [_1] }
  when :enumerate then solver.solutions.lazy.map { [_1] }
  when :conflict then conflict(solver)
  else solver.public_send(question)
  end
end

# The size of a list is a variable called `length(name)`. That of a string is a term.
def number_named(solver, name)
  solver[name]
rescue KeyError
  solver[name[/\Alength\((.*)\)\z/, 1]].length
end

def filled(source, rows, keys)
  solver = Sonde::Solver.new(source)
  [solver.fill(rows, count: 0..3, seed: 1, unique_by: keys).to_a,
   solver.sample(count: 20, seed: 1, unique_by: keys).to_a]
end

def answer(way, *question)
  return filled(*question) if way == "filled"

  way == "typed" ? ask_typed(*question) : run_command(way, *question)
end

def ask_typed(question, source, names)
  solver = Sonde::Solver.new(source, seed: 1)
  if question == "bounds"
    return names.flat_map { solver.bounds(number_named(solver, _1)) }.map { [_1.to_a, []] }
  end

  rows(solver, question.to_sym).first(MOST_ROWS).map { |row, *reasons| [row, reasons.flatten] }
end

$stdout.sync = true
$stdin.each_line do |line|
  puts JSON.generate(plain(answer(*JSON.parse(line))))
rescue Sonde::Error => e
  puts JSON.generate("error" => e.message)
end
