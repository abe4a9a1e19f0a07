# The whole build. docs/building.md describes its targets.

ACLOCAL_AMFLAGS = -I build-aux/m4
GNUMAKEFLAGS = --no-print-directory

# parser.h is in the build tree for a checkout, and in the source tree for a tarball.
PUBLIC_CPPFLAGS = -D_POSIX_C_SOURCE=200809L -I$(srcdir)/src
AM_CPPFLAGS = $(PUBLIC_CPPFLAGS) -I$(srcdir) -Igrammar -I$(srcdir)/grammar -I$(srcdir)/tests
LANGUAGE_CFLAGS = -std=c11 -fvisibility=hidden
AM_CFLAGS = $(LANGUAGE_CFLAGS) $(WARNING_CFLAGS)
AM_YFLAGS = -d -Wall -Werror

## The library

# Each source is compiled once, as position-independent code, into libcore. Both installed
# libraries are made of that, and the tool and the tests link it directly.
AM_LIBTOOLFLAGS = --tag=disable-static
noinst_LTLIBRARIES = libcore.la libgenerated.la
libcore_la_LIBADD = libgenerated.la $(LIBM)
libcore_la_SOURCES =

# What flex and bison write is not held to our warnings.
libgenerated_la_SOURCES = grammar/lexer.l grammar/parser.y
libgenerated_la_CFLAGS = $(LANGUAGE_CFLAGS)
BUILT_SOURCES = grammar/parser.h
# `make weft-opt` skips BUILT_SOURCES.
$(libcore_la_OBJECTS) $(libgenerated_la_OBJECTS): grammar/parser.h

lib_LTLIBRARIES = libweft.la
libweft_la_SOURCES =
libweft_la_LIBADD = libcore.la
libweft_la_LIBTOOLFLAGS =
# current:revision:age, by "Updating version info" in libtool's manual.
libweft_la_LDFLAGS = -version-info 0:0:0 -no-undefined
include_HEADERS = src/weft.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = weft.pc

## The tool

bin_PROGRAMS = weft-opt
weft_opt_SOURCES =
weft_opt_CPPFLAGS = $(PUBLIC_CPPFLAGS)
weft_opt_LDADD = libcore.la
dist_man_MANS = docs/weft-opt.1

## Tests

check_PROGRAMS = example-build example-custom-pass example-embed
if HAVE_CHECK
check_PROGRAMS += unit-tests
endif

# The examples link the shared library, so they can use only what it exports.
LDADD = libweft.la
AM_LDFLAGS = -no-install
weft_opt_LDFLAGS =
example_build_SOURCES = tests/examples/build.c
example_custom_pass_SOURCES = tests/examples/custom-pass.c
example_embed_SOURCES = tests/examples/embed.c

unit_tests_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS) -pthread
unit_tests_LDADD = libcore.la $(CHECK_LIBS)
unit_tests_SOURCES =

TOOLS = WEFT_OPT='$(abs_builddir)/weft-opt$(EXEEXT)' FILECHECK='$(FILECHECK)' MLIR_OPT='$(MLIR_OPT)'

.PHONY: test-programs
test-programs: $(check_PROGRAMS)

check-local:
	@$(TOOLS) $(srcdir)/tests/run-all

TEST_FILES =

EXTRA_DIST = README.md bootstrap docs testdata $(TEST_FILES)
