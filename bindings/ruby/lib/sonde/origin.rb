# frozen_string_literal: true

module Sonde
  # Where a condition was written, which is kept to catch <tt>a && b</tt> and <tt>a ? b : c</tt>.
  #
  # Ruby takes a term as true, so each of those is just b. Its sign is a condition that was built
  # just before b, on the same line or above it, and never used. A table of conditions looks
  # the same, so the line must also test something, if its source can be read.
  class Origin
    OWN_FILES = File.dirname(__dir__).then { ["#{_1}/sonde/", "#{_1}/sonde.rb"] }.freeze
    OWN_FRAMES = 5 # between the user and users_location, in any version of Ruby
    REMEMBERED = 8 # unused conditions, in each thread

    # Those before it, or before one of its operands, that may have been dropped.
    attr_reader :suspects

    # For a new term. Nil unless it is a condition or holds one.
    def self.of(type, operands)
      has_inner = operands.any? { _1.is_a?(Term) && _1.origin }
      return new(operands.grep(Term).filter_map(&:origin)) if has_inner

      new(Operands::NONE) if type.name == :bool && !operands.empty?
    end

    # Takes the terms that a solver is given together. A bare variable counts as written here.
    def self.check(terms)
      terms.map { _1.origin || new(Operands::NONE) }.each(&:use).each(&:check_suspects)
      terms
    end

    # +inner+ has the origins of the condition's operands.
    def initialize(inner)
      location = users_location
      @path = location.absolute_path || location.path
      @line = location.lineno
      @used = false
      @suspects = inner.empty? ? [] : inherited_suspects(inner)
      follow(Thread.current[:sonde_unused] ||= [])
    end

    def used? = @used

    def use
      @used = true
    end

    def check_suspects = suspects.each { |earlier, is_above| earlier.check(is_above) }

    def check(is_on_line_above)
      return if used?

      source = SourceLine.at(path.to_s, line)
      return unless is_on_line_above ? source&.tests_for_next_line? : source.nil? || source.tests?

      Thread.current[:sonde_unused]&.clear
      raise TypeError, "#{path}:#{line}: a condition here is built and then dropped. " \
                       "Ruby takes it as true: write (a) & (b) for a && b, " \
                       "and Sonde.if or implies for a choice"
    end

    protected

    attr_reader :path, :line

    private

    def inherited_suspects(inner)
      inner.each(&:use).flat_map(&:suspects).reject { _1[0].used? }.uniq.last(REMEMBERED)
    end

    def users_location
      near = caller_locations(OWN_FRAMES, OWN_FRAMES).find { users?(_1) }
      near || caller_locations.find { users?(_1) } || caller_locations.last
    end

    def users?(location) = !location.path&.start_with?(*OWN_FILES)

    def follow(unused)
      unused.pop while unused.last&.used?
      suspect(unused.last) if unused.any?
      unused.push(self)
      unused.shift if unused.size > REMEMBERED
    end

    def suspect(earlier)
      @suspects << [earlier, earlier.line < line] if earlier.line <= line && earlier.path == path
    end
  end
end
