# frozen_string_literal: true

# Ruby's signals, threads, forks and collector.
require "timeout"
require_relative "support"

class HostTest < SondeTest
  def setup
    @solver = solver_for("x: int in 1..5")
    @hard = pigeons
  end

  def assert_usable = assert_equal({ "x" => 5 }, @solver.solve(nil, [], :max))

  def test_ctrl_c_and_timeout_end_a_search_and_leave_the_solver_usable
    trap("INT", "DEFAULT")
    [0.0001, 0.001, 0.004, 0.01, 0.03, 0.1].each do |delay|
      assert_raises(Interrupt) do
        Thread.new { Process.kill("INT", Process.pid) if sleep(delay) }
        @solver.solve(nil, @hard)
      end
      assert_raises(Timeout::Error) { Timeout.timeout(delay) { @solver.sample(nil, @hard).first } }
      assert_usable
    end
  end

  def test_another_thread_runs_asks_and_interrupts_during_a_search
    search = Thread.new { assert_raises(Sonde::Unknown) { @solver.solve(nil, @hard) } }
    until search.join(0.1)
      assert_usable
      @solver.interrupt
    end
    assert_equal :interrupted, search.value.kind
  end

  def test_threads_share_a_solver
    solver = solver_for("x, y: int in 0..")
    work = ->(n) { solver.add(Sonde.int("v#{n}").eq(n)).solve([x, y], [(x + y).eq(n)], :min)["y"] }
    threads = (0...200).each_slice(50).map { |numbers| Thread.new { numbers.map(&work) } }
    assert_equal [*0...200], threads.flat_map(&:value)
    assert_equal 202, solver.solve.size
  end

  def test_the_collector_knows_what_a_context_holds
    GC.disable
    before = GC.stat(:malloc_increase_bytes)
    solver_for("(assert (= \"#{"a" * 100_000}\" \"\"))")
    assert_operator GC.stat(:malloc_increase_bytes) - before, :>, 400_000
  ensure
    GC.enable
  end

  def in_child
    IO.popen("-") do |child|
      next child.read if child

      $stdout.syswrite(yield.inspect)
    ensure
      exit!(0) unless child
    end
  end

  def test_after_a_fork_only_a_given_seed_gives_the_same_rows
    [nil, 7].each do |seed|
      solver = solver_for("x: int in 0..1e15", seed: seed)
      rows = solver.sample(mode: :uniform).tap(&:next)
      machine = Sonde::Machine.new("machine M { input a(n: int in 0..1e15)  initial s\n" \
                                   "t: s -> s on a(n) }", seed: seed)
      [-> { solver.solve(nil, [], :random) }, -> { rows.next }, -> { solver.dup.seed },
       -> { solver.sample(mode: :uniform).first }, -> { machine.choose("t") }].each do |work|
        found = [in_child(&work), in_child(&work), work.call.inspect].uniq
        assert_equal seed ? 1 : 3, found.size, found.inspect
      end
    end
  end

  def test_a_timeout_or_another_thread_ends_a_command
    run = solver_for.add(*pigeons).run(:min)
    assert_raises(Timeout::Error) { Timeout.timeout(0.3) { run.to_a } }
    reading = Thread.new { assert_raises(Sonde::Unknown) { run.to_a } }
    run.interrupt until reading.join(0.1)
    assert_equal :interrupted, reading.value.kind
  end
end
