# frozen_string_literal: true

require "ffi"

module Sonde
  # The functions of sonde.h, without their prefix. The slow ones let other threads run, and call
  # the context's watcher.
  module Library
    extend FFI::Library

    OK, SAT, UNSAT, UNKNOWN, FINISHED, REJECTED, ERROR = *0..6
    CHOICES = %i[any min max random spread boundary invalid every even cover]
              .each_with_index.to_h.freeze
    CAUSES = %i[none bad_input unsupported too_hard limit interrupted memory].freeze
    ATTAINED = 0
    WATCHED_ROWS = 1000
    MOST_ROWS = (2**63) - 1

    # Each line has names, their parameters after the context, and their result.
    QUICK = [
      [%i[free reset], [], :void],
      [%i[error get_reasons get_warnings get_notes get_totals machine_describe], [], :string],
      [%i[error_cause], %i[pointer pointer], :int],
      [%i[set_option], %i[string string], :int],
      [%i[set_watcher set_system set_writer stream_data], %i[pointer pointer], :int],
      [%i[error_file], [], :string],
      [%i[set_loader], %i[pointer pointer string], :int],
      [%i[memory_used], [], :size_t],
      [%i[bool_var int_var real_var string_var number find], %i[string], :uint64],
      [%i[bool], %i[int], :uint64],
      [%i[int], %i[int64], :uint64],
      [%i[sized_string], %i[buffer_in size_t], :uint64],
      [%i[not neg abs length], %i[uint64], :uint64],
      [%i[and or implies eq ne lt le gt ge add sub mul div int_div mod concat contains starts_with
          ends_with], %i[uint64 uint64], :uint64],
      [%i[ite], %i[uint64 uint64 uint64], :uint64],
      [%i[all any sum distinct], %i[buffer_in size_t], :uint64],
      [%i[bits_var], %i[string size_t], :uint64],
      [%i[unary], %i[string uint64], :uint64],
      [%i[binary], %i[string uint64 uint64], :uint64],
      [%i[indexed], %i[string size_t uint64], :uint64],
      [%i[extract], %i[size_t size_t uint64], :uint64],
      [%i[describe get_json], %i[string], :string],
      [%i[assert minimize maximize], %i[uint64], :int],
      [%i[assert_named], %i[uint64 string], :int],
      [%i[prefer], %i[uint64 int64 string], :int],
      [%i[select], %i[string], :int],
      [%i[pop], [], :int],
      [%i[get_optimum], %i[size_t pointer pointer], :int]
    ].freeze
    SLOW = [
      [%i[matches], %i[uint64 string], :uint64],
      [%i[parse], %i[string], :int],
      [%i[push next machine_silence machine_back], [], :int],
      [%i[solve prepare], %i[int], :int],
      [%i[skip], %i[uint64], :int],
      [%i[bound], %i[uint64 int], :int],
      [%i[run], %i[string string string pointer], :int],
      [%i[next_line], %i[pointer pointer], :int],
      [%i[get_conflict machine_fireable machine_states machine_expected], [], :string],
      [%i[machine_load machine_step], %i[string string], :int],
      [%i[machine_choose], %i[string int pointer], :int]
    ].freeze

    def self.path
      built = [File.dirname(__dir__), *$LOAD_PATH].map { File.join(_1, "sonde", "libsonde.so") }
      ENV.fetch("SONDE_LIBRARY", nil) || built.find { File.exist?(_1) } ||
        raise(LoadError, "sonde's library is missing: install the gem, or set SONDE_LIBRARY")
    end

    ffi_lib File.expand_path(path)
    attach_function :version, :sonde_version, [], :string
    attach_function :new_context, :sonde_new, [:pointer], :pointer
    { QUICK => false, SLOW => true }.each do |table, blocking|
      table.each do |names, parameters, result|
        names.each do |name|
          attach_function name, "sonde_#{name}", [:pointer, *parameters], result, blocking: blocking
        end
      end
    end

    # Ruby's collector would otherwise take a context for a few bytes, and let thousands pile up.
    begin
      ffi_lib FFI::CURRENT_PROCESS
      attach_function :report_memory, :rb_gc_adjust_memory_usage, [:ssize_t], :void
    rescue FFI::NotFoundError
      def self.report_memory(_bytes) = nil
    end

    def self.choice(given, allowed)
      return CHOICES[given] if allowed.include?(given)

      raise ArgumentError, "expected one of #{allowed.inspect}, found #{given.inspect}"
    end
  end
end
