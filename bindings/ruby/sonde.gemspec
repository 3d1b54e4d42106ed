# frozen_string_literal: true

root = File.expand_path("../..", __dir__)
single_file = %w[ext/sonde/sonde.c ext/sonde/sonde.h]

# The gem ships the library as one C file, which is made here and compiled when it is installed.
system("python3", "-B", "#{root}/tools/amalgamate.py", "#{__dir__}/ext/sonde", exception: true)

Gem::Specification.new do |spec|
  spec.name = "sonde"
  spec.version = File.read("#{root}/meson.build")[/^  version: '(.+)'/, 1]
  spec.summary = "An SMT solver for test data: least, greatest, random, boundary and invalid values"
  spec.authors = ["The sonde project"]
  spec.files = Dir.glob("lib/**/*.rb", base: __dir__) + single_file
  spec.extensions = ["ext/sonde/extconf.rb"]
  spec.required_ruby_version = ">= 3.0"
  spec.metadata["rubygems_mfa_required"] = "true"

  spec.add_dependency "bigdecimal", ">= 3.0"
  spec.add_dependency "ffi", "~> 1.15"
end
