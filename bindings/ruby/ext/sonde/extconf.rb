# frozen_string_literal: true

# Writes a Makefile for the library. It is called through ffi, so mkmf and Ruby's headers are not
# needed. CC, CFLAGS and LDFLAGS are taken from the environment.
require "rbconfig"

compiler = ENV.fetch("CC", "cc")
flags = "-O2 -std=c11 -fPIC -shared #{ENV.fetch("CFLAGS", "")} #{ENV.fetch("LDFLAGS", "")}"

File.write("probe.c", "#include <gmp.h>\nconst char *probe(void) { return gmp_version; }\n")
has_gmp = system("#{compiler} #{flags} probe.c -lgmp -o probe.so", err: File::NULL)
File.delete(*Dir["probe.*"])
warn "sonde: GMP was not found, so a number past 63 bits will raise Sonde::Unknown" unless has_gmp

File.write("Makefile", <<~MAKE)
  sitearchdir = #{RbConfig::CONFIG["sitearchdir"]}

  libsonde.so: sonde.c sonde.h
  \t#{compiler} #{flags} sonde.c #{"-DSONDE_GMP -lgmp" if has_gmp} -o $@
  install: libsonde.so
  \tmkdir -p "$(DESTDIR)$(sitearchdir)/sonde"
  \tcp libsonde.so "$(DESTDIR)$(sitearchdir)/sonde"
  clean:
  \trm -f libsonde.so
MAKE
