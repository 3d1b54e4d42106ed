# frozen_string_literal: true

# What tiny_python.py does, from Ruby; bindings.py runs it.
require "sonde"

WIDE = 268_435_455
BATCHES = 15
BATCH_SECONDS = 0.04

def holes(solver, low, choice)
  x = Sonde.int("x")
  either = ((x > low) & (x < low + 9)) | ((x > low + 20) & (x < low + 29))
  value = solver.solve([x], [either], choice)["x"]
  choice == :min ? value == low + 1 : value > low && value < low + 29
end

def sum(solver, total, choice)
  x = Sonde.int("x")
  y = Sonde.int("y")
  a, b = solver.solve([x, y], [(x + y).eq(total), x >= 0, y >= 0], choice).values
  a + b == total && (choice == :min ? a.zero? : a.between?(0, total))
end

def mixed(solver, low, choice)
  all = [Sonde.int("i"), Sonde.int("j"), Sonde.real("p"), Sonde.real("q"), Sonde.string("s")]
  row = solver.solve(all, mixed_rules(all, low), choice)
  row["s"] == "text" && (choice == :min ? row["j"] == low + 1 : row["j"] > low)
end

def mixed_rules(variables, low)
  i, j, p, q, s = variables
  [i > 0, i < WIDE, j > low, j <= WIDE, p > 0, p < WIDE, q > low, q <= WIDE, s.eq("text")]
end

def cpu_seconds = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)

def time_batch
  start = cpu_seconds
  rounds = 0
  while (spent = cpu_seconds - start) < BATCH_SECONDS
    20.times { abort "wrong result" unless yield(rounds += 1) }
  end
  1e6 * spent / rounds
end

def print_times(solver)
  %i[min any].product(%i[holes sum mixed]) do |choice, workload|
    times = Array.new(BATCHES) { time_batch { send(workload, solver, _1, choice) } }
    puts "#{workload} #{choice} #{times.min}"
  end
end

def peak_kilobytes = File.read("/proc/self/status")[/VmHWM:\s*(\d+)/, 1]

def print_memory(lasting, solves)
  marks = [100, 10, 2, 1].map { solves / _1 }
  (1..solves).each do |n|
    solver = (n % 10).zero? ? Sonde::Solver.new : lasting
    abort "wrong result" unless send(%i[holes sum][n % 2], solver, n, %i[min any random][n % 3])
    puts "#{n} #{peak_kilobytes}" if marks.include?(n)
  end
end

if ARGV[0] == "memory"
  print_memory(Sonde::Solver.new, Integer(ARGV[1]))
else
  print_times(Sonde::Solver.new)
end
