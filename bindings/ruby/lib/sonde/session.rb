# frozen_string_literal: true

module Sonde
  # Counts the calls of +interrupt+. A search stops if the count changes while it runs.
  Alarm = Struct.new(:rings)

  # One context of the C library: its memory, its errors, and calls that can be interrupted.
  class Session
    # What a finalizer needs, apart from the session, which it must not keep alive.
    Memory = Struct.new(:pointer, :reported) do
      def report
        change = Library.memory_used(pointer) - reported
        Library.report_memory(change) unless change.zero?
        self.reported += change
      end

      def call(_id = nil)
        freed = pointer
        self.pointer = nil
        Library.free(freed)
        Library.report_memory(-reported)
        self.reported = 0
      end
    end

    # Signal handlers run in these two. What one raises is kept for the end of the call, since ffi
    # would forget it at the next callback.
    # rubocop:disable Lint/RescueException
    WATCHER = FFI::Function.new(:int, [:pointer]) do
      Thread.current[:sonde].go_on? ? 1 : 0
    rescue Exception => e
      Thread.current[:sonde].raised ||= e
      0
    end

    # Starts the file of a trace or a proof, or adds to it.
    WRITER = FFI::Function.new(:int, %i[pointer string pointer size_t]) do |_, name, piece, length|
      File.binwrite(name, piece.read_bytes(length), mode: length.zero? ? "wb" : "ab")
      0
    rescue SystemCallError => e
      e.errno
    rescue Exception => e
      Thread.current[:sonde].raised ||= e
      Errno::EINTR::Errno
    end
    # rubocop:enable Lint/RescueException

    # Thread#kill and Timeout would jump out of the watcher, over the library's own frames.
    DEFERRED = { Object => :never }.freeze

    FAILURES = [Library::UNKNOWN, Library::ERROR].freeze

    attr_reader :importer
    attr_accessor :server, :raised

    # For the user's code in a callback. A jump would pass over the library's own frames, and only
    # an exception can take its place.
    def self.without_jump
      jumps = true
      yield.tap { jumps = false }
    rescue Exception # rubocop:disable Lint/RescueException -- it is raised again
      jumps = false
      raise
    ensure
      raise LocalJumpError, "a throw, break, return or timeout cannot leave a callback" if jumps
    end

    def initialize(options, alarm)
      @pointer = Library.new_context(nil)
      raise NoMemoryError, "sonde could not make a context" if @pointer.null?

      @memory = Memory.new(@pointer, 0)
      ObjectSpace.define_finalizer(self, @memory)
      @alarm = alarm
      listen
      Library.set_watcher(@pointer, WATCHER, nil)
      { name_cases: 1, **options }.each { |name, value| set_option(name, value) }
      @memory.report
    end

    # Frees the context now. Any later call fails.
    def close
      @pointer = nil
      @memory.call
    end

    # Lets only later calls of +interrupt+ count.
    def listen
      @heard = @alarm.rings
    end

    # Between calls that are too short to ask the watcher.
    def raise_if_interrupted
      raise(Unknown.new("interrupted").tap { _1.kind = :interrupted }) if @heard != @alarm.rings
    end

    # After an interrupt, the next message would repeat that call's.
    def forget_error = Library.error(@pointer)

    def go_on? = !raised && @heard == @alarm.rings && !Thread.pending_interrupt?

    # Calls a slow function.
    def run(function, *arguments)
      outer = Thread.current[:sonde]
      Thread.current[:sonde] = self
      Thread.handle_interrupt(DEFERRED) { Library.send(function, @pointer, *arguments) }
            .tap { raised ? raise(raised) : server&.raise_again }
    ensure
      self.raised = nil
      Thread.current[:sonde] = outer
      @memory.report
    end

    def status(function, *arguments)
      found = run(function, *arguments)
      FAILURES.include?(found) ? raise(error) : found
    end

    def text(function, *arguments) = Values.utf8(run(function, *arguments) || raise(error))

    def error
      place = FFI::MemoryPointer.new(:uint64, 2)
      cause = Library::CAUSES[Library.error_cause(@pointer, place, place + 8)]
      message = Values.utf8(+Library.error(@pointer)).scrub
      refusal = { bad_input: InputError, unsupported: Unsupported }[cause]
      return Unknown.new(message).tap { _1.kind = cause } unless refusal

      refusal.new(message).tap do |made|
        made.line, made.column = place.read_array_of_uint64(2).map(&:nonzero?)
        made.file = Library.error_file(@pointer)&.then { Values.utf8(+_1) }
      end
    end

    # Lets the next text import files, if it is a Source. Returns the text as a String.
    def import_for(text)
      if text.is_a?(Source)
        @importer = Importer.new(text)
        check(Library.set_loader(@pointer, Importer::CALLBACK, nil, text.path))
      elsif importer
        check(Library.set_loader(@pointer, nil, nil, nil))
      end
      text&.to_s
    end

    def set_option(name, value)
      check(Library.set_option(@pointer, name.to_s.tr("_", "-"), Values.option_text(value)))
    end

    private

    def check(status)
      raise error unless status == Library::OK
    end
  end
end
