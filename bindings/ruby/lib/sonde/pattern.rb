# frozen_string_literal: true

require "strscan"

module Sonde
  # Writes a Regexp as a pattern of the .sonde language that matches the same whole strings.
  #
  # The two read classes differently: Ruby has <tt>[a-z&&[^b]]</tt>, <tt>\h</tt> and <tt>\p{L}</tt>,
  # and its <tt>[[:alpha:]]</tt> is not only ASCII. So Ruby is asked which characters a class holds.
  module Pattern
    OPTIONS = Regexp::IGNORECASE | Regexp::EXTENDED | Regexp::MULTILINE
    ANY_CLASS = /(?<class>\[\^?\]?(?:\\.|\g<class>|[^\\\[\]])*\])|\\[hH]|\\[pP]\{[^}]*\}/m
    ANCHORS = { "\\A" => "^", "\\z" => "$", "\\Z" => "(?=\\n?$)" }.freeze
    PLAIN_CLASS = /\A\[\^?(?:[[:alnum:]]-[[:alnum:]]|[[:alnum:]_ .,:;@+=]|\\[dws.-])+-?\]\z/
    NEGATION = /\^|\\[DHPSW]/
    LAST_CHARACTER = 0x2FFFF

    module_function

    def source_of(regexp)
      raise ArgumentError, "a pattern cannot have options" if regexp.options.anybits?(OPTIONS)

      scanner = StringScanner.new(regexp.source.encode(Encoding::UTF_8))
      written = +""
      written << piece(scanner) until scanner.eos?
      written
    end

    def piece(scanner)
      return class_of(scanner.matched) if scanner.scan(ANY_CLASS)
      return anchor_of(scanner) if scanner.scan(/\\[AzZbB]|[$^]/)
      return "(?:" if scanner.skip(/\(\?-mix:/) # an interpolated Regexp without options
      raise ArgumentError, "a pattern cannot have options" if scanner.match?(/\(\?[imxadu-]/)
      return scanner.scan(/\\?./m) unless scanner.scan(/\{\d+\}\?/)

      raise ArgumentError, "Ruby reads x#{scanner.matched} as (?:x#{scanner.matched.chop})?: " \
                           "write that, or leave out the ?"
    end

    # In Ruby, ^ and $ also match at the ends of lines, and \b knows words beyond ASCII.
    def anchor_of(scanner)
      case scanner.matched
      when *ANCHORS.keys then ANCHORS[scanner.matched]
      when "^" then scanner.pos == 1 ? "^" : "(?:^|(?<=\\n)(?!$))"
      when "$" then scanner.eos? ? "$" : "(?![^\\n])"
      else raise ArgumentError, "Ruby reads #{scanner.matched} its own way: use (?<!\\w) or (?!\\w)"
      end
    end

    def class_of(source)
      return source if PLAIN_CLASS.match?(source)

      members = ranges_of(source)
      raise ArgumentError, "no character is in #{source}" if members.empty?
      return "[#{members}]" unless negated?(source)

      others = ranges_of("(?!#{source})(?m:.)")
      others.empty? ? "[\\s\\S]" : "[^#{others}]"
    end

    # Such a class must stay negated, or it would ask for control characters by name.
    def negated?(source)
      NEGATION.match?(source) && [LAST_CHARACTER].pack("U").match?(/#{source}/)
    end

    def ranges_of(source)
      runs = characters.flat_map { _1.scan(/(?:#{source})+/) }
      runs.map { format("\\u{%<from>X}-\\u{%<to>X}", from: _1.ord, to: _1[-1].ord) }.join
    end

    # All that a string can hold, in order: those before the surrogates, and those after them.
    def characters
      @characters ||= [0..0xD7FF, 0xE000..LAST_CHARACTER].map { _1.to_a.pack("U*") }
    end
  end
end
