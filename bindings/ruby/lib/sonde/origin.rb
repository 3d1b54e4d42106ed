# frozen_string_literal: true

module Sonde
  # Where a condition was written, which is kept to catch <tt>a && b</tt> and <tt>a ? b : c</tt>.
  #
  # Ruby takes a term as true, so each of those is just b. Its sign is a condition that was built
  # just before b, on the same line or above it, and never used. A table of conditions looks
  # the same, so the line must also test something, if its source can be read.
  #
  # Every comparison makes one of these, so places are looked at only once a condition is left over.
  class Origin
    OWN_FILES = File.dirname(__dir__).then { ["#{_1}/sonde/", "#{_1}/sonde.rb"] }.freeze
    FRAMES = 6 # above a new term, among which is the user's
    REMEMBERED = 8 # unused conditions, in each thread

    # The part that a later condition keeps alive. It leads to no earlier one.
    Site = Struct.new(:frames, :used) do
      def location = frames.find { !_1.path&.start_with?(*OWN_FILES) }
    end

    # +suspects+ has pairs of sites: a condition that may have been dropped, and the one after it.
    attr_reader :site, :suspects

    class << self
      # Takes the terms that a solver is given together. A bare variable counts as written here.
      def check(terms)
        origins = terms.map { _1.origin || new(caller_locations(1, 2 * FRAMES), Operands::NONE) }
        origins.each { _1.site.used = true }.flat_map(&:suspects).each do |earlier, following|
          refuse(earlier.location) if !earlier.used && tested?(earlier.location, following.location)
        end
        terms
      end

      private

      def follows?(own, after)
        own && after && own.path == after.path && own.lineno <= after.lineno
      end

      def tested?(own, after)
        return false unless follows?(own, after)

        source = SourceLine.at((own.absolute_path || own.path).to_s, own.lineno)
        own.lineno < after.lineno ? source&.tests_for_next_line? : source.nil? || source.tests?
      end

      def refuse(location)
        Thread.current[:sonde_unused]&.clear
        raise TypeError, "#{location.path}:#{location.lineno}: a condition here is built and " \
                         "then dropped. Ruby takes it as true: write (a) & (b) for a && b, " \
                         "and Sonde.if or implies for a choice"
      end
    end

    def initialize(frames, operands)
      @site = Site.new(frames, false)
      @suspects = Operands::NONE
      operands.each { absorb(_1.origin) if _1.is_a?(Term) && _1.origin }
      follow(Thread.current[:sonde_unused] ||= [])
    end

    # Frames mean nothing in another process.
    def marshal_dump = nil
    def marshal_load(_nothing) = initialize(Operands::NONE, Operands::NONE)

    private

    def absorb(inner)
      inner.site.used = true
      return if inner.suspects.empty?

      @suspects = (@suspects + inner.suspects).reject { _1[0].used }.last(REMEMBERED)
    end

    def follow(unused)
      unused.pop while unused.last&.used
      @suspects += [[unused.last, site]] unless unused.empty?
      unused.push(site)
      unused.shift if unused.size > REMEMBERED
    end
  end
end
