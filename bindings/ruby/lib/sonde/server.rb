# frozen_string_literal: true

module Sonde
  # From a system's +send_line+ or +receive+: the test fails, and the system is started again. Any
  # other exception ends the run, and comes out of it.
  class Crash < StandardError; end

  # Answers the library for the system that the command :run tests. That has +send_line(line)+ and
  # +receive(wait)+, which gives a line or nil. It may have +start+ and +stop+ too.
  class Server
    REQUESTS = %i[start send_line receive stop report].freeze
    GIVE_UP, SERVED, SILENT, CRASHED = *0..3

    CALLBACK = FFI::Function.new(:int, %i[pointer int string double pointer]) do |_, *arguments|
      Thread.current[:sonde].server.answer(*arguments)
    end

    def initialize(system, junit)
      @system = system
      @junit = junit
      @raised = nil
    end

    def answer(request, line, wait, place)
      line &&= Values.utf8(+line)
      reply, text = Session.without_jump { serve(REQUESTS[request], line, wait) }
      place.write_pointer(@answer = FFI::MemoryPointer.from_string(text.b.gsub("\0") { "\\0" }))
      reply
    rescue Exception => e # rubocop:disable Lint/RescueException -- it must not cross the library
      @raised ||= e
      GIVE_UP
    end

    def raise_again
      raise @raised if @raised
    end

    private

    def receive(wait) = @system.receive(wait)&.then { [SERVED, _1] } || [SILENT, ""]

    # The system may use Timeout, which the library's call holds back.
    def serve(request, line, wait)
      Thread.handle_interrupt(Exception => :immediate) do
        case request
        when :receive then next receive(wait)
        when :send_line then @system.send_line(line)
        when :report then File.binwrite(@junit, line)
        else @system.public_send(request) if @system.respond_to?(request)
        end
        [SERVED, ""]
      end
    rescue Crash => e
      [CRASHED, e.message]
    end
  end
end
