AC_PREREQ([2.70])
AC_INIT([weft], [0.3.0])
AC_CONFIG_SRCDIR([src/weft.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects nostdinc tar-ustar -Wall -Werror])
AM_SILENT_RULES([yes])

AC_PROG_CC
: ${AR_FLAGS=cr} ${ARFLAGS=cr}
AC_SUBST([ARFLAGS])
AM_PROG_AR
LT_INIT
LT_LIB_M

# weft-opt loads plugins. The library does not, and so does not link this.
weft_user_libs=$LIBS
AC_SEARCH_LIBS([dlopen], [dl], [], [AC_MSG_ERROR([weft-opt needs dlopen])])
AS_IF([test "$ac_cv_search_dlopen" != "none required"], [LIBDL=$ac_cv_search_dlopen])
LIBS=$weft_user_libs
AC_SUBST([LIBDL])

# A release tarball holds the generated scanner and parser, so only a checkout needs these.
# The default, "bison -y", would refuse the grammar's directives.
AC_PROG_LEX([noyywrap])
: ${YACC="bison -o y.tab.c"}
AC_PROG_YACC

AC_CHECK_HEADER([uthash.h], [],
    [AC_MSG_ERROR([uthash.h is missing: install uthash (uthash-dev on Debian and Ubuntu)])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])

# Keep the warnings that this compiler knows. Clang takes any unknown -Wno-* without -Werror.
weft_user_cflags=$CFLAGS
for flag in -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wvla -Wformat=2 \
    -Wno-clobbered; do
    CFLAGS="-Werror $flag"
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([[int weft;]])], [WARNING_CFLAGS="$WARNING_CFLAGS $flag"])
done
CFLAGS=$weft_user_cflags
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

# Only the tests need what follows.
PKG_PROG_PKG_CONFIG
PKG_CHECK_MODULES([CHECK], [check >= 0.13], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test $have_check = yes])

AC_DEFUN([WEFT_LLVM_TOOL], [
    AC_ARG_VAR([$1], [LLVM's $2, for the tests])
    AC_MSG_CHECKING([for $2])
    $1=${$1-`$SHELL "$srcdir/tests/find-llvm-tool" $2`}
    AC_MSG_RESULT([${$1:-no}])
])
WEFT_LLVM_TOOL([FILECHECK], [FileCheck])
WEFT_LLVM_TOOL([MLIR_OPT], [mlir-opt])
WEFT_LLVM_TOOL([MLIR_RUNNER], [mlir-runner])

AC_ARG_WITH([cmsis-nn],
    [AS_HELP_STRING([--with-cmsis-nn=DIR], [test and benchmark emitted C with Arm's CMSIS-NN: DIR
        holds include/, m4/libcmsis-nn.a and m55/libcmsis-nn.a])])
AS_IF([test "${with_cmsis_nn:-no}" != no], [
    AS_IF([test -f "$with_cmsis_nn/include/arm_nnfunctions.h"], [],
        [AC_MSG_ERROR([there is no $with_cmsis_nn/include/arm_nnfunctions.h])])
    CMSIS_NN=`cd "$with_cmsis_nn" && pwd`
])
AC_SUBST([CMSIS_NN])

# Automake makes this directory only for objects and their dependencies, and bison needs it first.
AC_CONFIG_COMMANDS([grammar-directory], [AS_MKDIR_P([grammar])])
AC_CONFIG_FILES([Makefile weft.pc:src/weft.pc.in weft-config.cmake:src/weft-config.cmake.in
    weft-config-version.cmake:src/weft-config-version.cmake.in])
AC_OUTPUT
