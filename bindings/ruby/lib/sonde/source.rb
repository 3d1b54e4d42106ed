# frozen_string_literal: true

module Sonde
  # A text with the means to import files. Every call that takes a text takes one.
  #
  # The block gets the path of a file, joined to the folder of the importing one, and returns its
  # contents or nil. It is asked once for each, so later changes to the files do not count.
  class Source
    # The mark of UTF-32 starts as that of UTF-16 does.
    MARKS = %w[UTF-32LE UTF-32BE UTF-16LE UTF-16BE UTF-8].to_h { [_1, "\uFEFF".encode(_1).b] }
                                                         .freeze
    FILE_NAME = %r{\A[[:word:]./\\:~-]+\.(sonde|smt2|lus|cnf|csv|tsv|jsonl?)\z}
    private_constant :MARKS, :FILE_NAME

    attr_reader :path

    # Reads a file that may import others. +encoding+ is for those that are not in Unicode.
    def self.read(path, encoding: nil, &loader)
      name = File.path(path)
      content = loader ? loader.call(name) : File.binread(name)
      raise InputError, "cannot read #{name}: the loader does not have it" unless content

      new(decode(content, encoding), name, encoding: encoding, &loader)
    rescue EncodingError => e
      raise InputError, "cannot read #{name}: #{e.message}"
    end

    # A Pathname stands for its file.
    def self.of(given) # :nodoc:
      return given if given.is_a?(Source)
      return read(given) if given.respond_to?(:to_path)

      text = Values.text(given)
      return text unless text.valid_encoding? && FILE_NAME.match?(text)

      raise InputError,
            "#{text.inspect} is taken as a text; to read that file, pass Pathname(#{text.inspect})"
    end

    # As the program does: by the byte-order mark, or as UTF-8, or else by the encoding.
    def self.decode(content, encoding) # :nodoc:
      is_raw = [Encoding::BINARY, Encoding::UTF_8].include?(content.encoding)
      return content.encode("UTF-8") unless is_raw

      bytes = content.b
      marked, = MARKS.find { |_, mark| bytes.start_with?(mark) }
      is_unicode = bytes.force_encoding(marked || "UTF-8").valid_encoding?
      return bytes.encode("UTF-8") if is_unicode
      raise EncodingError, "it is not #{bytes.encoding}" if marked || !encoding

      bytes.encode("UTF-8", encoding)
    end

    # Takes the text of the file +path+. Without a block, it imports from the disk.
    def initialize(text, path = nil, encoding: nil, &loader)
      @text = Values.text(text)
      @path = path && File.path(path)
      @encoding = encoding
      @loader = loader
      @folder = Dir.pwd
      @files = {}
    end

    def to_s = @text
    alias to_str to_s

    def load(path) # :nodoc:
      @files[path] ||= begin
        content = @loader ? @loader.call(path) : read_file(File.absolute_path(path, @folder))
        Source.decode(content || raise(KeyError), @encoding)
      end
    end

    private

    def read_file(whole)
      raise IOError, "it is not a regular file" unless File.stat(whole).file?

      File.binread(whole)
    end
  end

  # Answers the library for one session.
  class Importer
    # If the loader raises anything else, ffi returns 0, and raises it again after the call.
    CALLBACK = FFI::Function.new(:int, %i[pointer string pointer pointer]) do |_, path, *places|
      Thread.current[:sonde].importer.answer(Values.utf8(+path), *places)
    end

    def initialize(source)
      @source = source
    end

    def answer(path, place, length)
      found, content = attempt(path)
      @answer = FFI::MemoryPointer.new(content.bytesize + 1).put_bytes(0, content)
      place.write_pointer(@answer)
      length.write(:size_t, content.bytesize)
      found
    end

    private

    def attempt(path)
      [1, Session.without_jump { @source.load(path) }]
    rescue KeyError
      [0, "the loader does not have it"]
    rescue SystemCallError => e
      [0, SystemCallError.new(e.errno).message]
    rescue IOError, EncodingError => e
      [0, e.message]
    end
  end
end
