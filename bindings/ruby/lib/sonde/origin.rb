# frozen_string_literal: true

module Sonde
  # Where a condition was written, which is kept to catch <tt>a && b</tt>.
  #
  # Ruby takes a term as true, so that expression is just b. Its sign is a condition that was built
  # just before b, on the same line, and never used. A table of conditions on one line looks the
  # same, so the line must also hold an && if its source can be read.
  class Origin
    OWN_FILES = File.dirname(__dir__).then { ["#{_1}/sonde/", "#{_1}/sonde.rb"] }.freeze
    OWN_FRAMES = 5 # between the user and users_location, in any version of Ruby
    REMEMBERED = 8 # unused conditions, in each thread
    AND = /&&|\band\b/
    OPEN_AND = /#{AND}\s*(?:#.*)?$/

    # Those before it, or before one of its operands, that may have been dropped.
    attr_reader :suspects

    # For a new term. Nil unless it is a condition or holds one.
    def self.of(type, operands)
      has_inner = operands.any? { _1.is_a?(Term) && _1.origin }
      return new(operands.grep(Term).filter_map(&:origin)) if has_inner

      new(Operands::NONE) if type.name == :bool && !operands.empty?
    end

    # Takes the formulas that a solver is given together.
    def self.check(formulas)
      formulas.each { _1.origin&.use }.each { _1.origin&.check_suspects }
    end

    def self.lines_of(path)
      (@lines ||= {})[path] ||= File.file?(path) ? File.binread(path).lines : []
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

      source = Origin.lines_of(path.to_s)[line - 1]
      return unless is_on_line_above ? source&.match?(OPEN_AND) : source.nil? || source.match?(AND)

      Thread.current[:sonde_unused]&.clear
      raise TypeError, "#{path}:#{line}: a condition here is built and then dropped. " \
                       "Ruby reads a && b as just b: write (a) & (b)"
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
      distance = line - earlier.line
      @suspects << [earlier, distance == 1] if distance.between?(0, 1) && earlier.path == path
    end
  end
end
